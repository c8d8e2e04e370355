"""The Python call for a hand-written test."""

import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from optest.backends.caller.held import HeldKernel
from optest.backends.caller.sessions import CallerSessions
from optest.cli.checking import Outputs, check_op
from optest.cli.choices import require_dtypes, selection, with_promises
from optest.errors import OptestError, Place
from optest.ops.deadlines import time_limit
from optest.ops.model import Op
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import open_suite
from optest.run.substitution import as_call


def check(
    op: str | Callable[..., Any] | None = None,
    kernel: Callable[..., Any] | str | None = None,
    *,
    reference: Callable[..., Any] | None = None,
    inputs: Any = None,
    kwargs: Mapping[str, Any] | None = None,
    parameters: Mapping[str, str | Callable[..., Any]] | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    name: str | None = None,
    accuracy: str | None = None,
    compute: object = None,
    keeps: Iterable[str] = (),
    level: str | None = None,
    dtypes: Iterable[object] = (),
    checks: Iterable[str] = (),
    where: str | None = None,
    case: str | None = None,
    backend: str = "torch",
    device: str | None = None,
    specs: str | Path | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    in_process: bool = False,
    json: str | Path | None = None,
    reproduce: str | Path | None = None,
) -> None:
    """Hold a kernel to a torch reference, or to the spec of an op.

        check(my_kernel, reference=my_torch_function, inputs=(x, weight, 1e-6))
        check("softmax", my_kernel)

    Raises AssertionError if the kernel fails, and OptestError if no verdict could be reached.
    """
    __tracebackhide__ = True
    of_example = {"inputs": inputs, "kwargs": kwargs, "parameters": parameters, "ranges": ranges, "name": name}
    if reference is not None:
        op, kernel = (None, op) if kernel is None else (op, kernel)
    _require_form(op, kernel, reference, of_example)
    suite = open_suite(None if specs is None else Path(specs))
    chosen = selection(
        read_settings(suite.root),
        backends=[backend],
        device=str(device).partition(":")[0] if device and reference is not None else device,
        dtypes=dtypes,
        checks=checks,
        case=case,
        where=where,
        seed=seed,
        timeout=timeout,
        level=level,
        accuracy=accuracy,
        compute=compute,
        keeps=keeps,
    )
    outputs = Outputs(suite, json, reproduce)
    limited = nullcontext() if in_process else time_limit(chosen.timeout)  # a debugger may take any time
    if reference is not None:
        from optest.cli.example_checking import check_example  # which imports torch

        caller = sys._getframe(1)
        place = Place(str(Path(caller.f_code.co_filename).absolute()), caller.f_lineno)
        with limited:
            return check_example(kernel, reference, of_example, place, chosen, device, outputs, in_process)
    assert isinstance(op, str) and kernel is not None
    loaded = with_promises(suite.resolve(op), chosen.keeps)
    require_dtypes([loaded], chosen)
    chosen = chosen.of_kernel(kernel if isinstance(kernel, str) else HeldKernel(kernel))
    function, calls = (None, _calls(loaded, kernel)) if isinstance(kernel, str) else (kernel, [])
    with limited:
        return check_op(lambda _: loaded, chosen, CallerSessions(function, calls, in_process), outputs)


def _require_form(op: object, kernel: object, reference: object, of_example: Mapping[str, object]) -> None:
    if reference is None:
        if given := [name for name, value in of_example.items() if value is not None]:
            raise OptestError(f"`{given[0]}` goes with a `reference`")
        if not isinstance(op, str) or kernel is None:
            forms = 'optest.check("softmax", my_kernel), or optest.check(my_kernel, reference=..., inputs=(x,))'
            raise OptestError(f"the op's name comes first, unless there is a reference: {forms}")
    elif op is not None:
        raise OptestError("give the name of an op or a `reference`, not both")
    elif not callable(reference):
        raise OptestError(f"the reference must be a callable, not {type(reference).__name__}")
    elif of_example["inputs"] is None and of_example["kwargs"] is None:
        raise OptestError("a reference needs one example call, as in inputs=(x, weight, 1e-6)")
    if not callable(kernel) and not (isinstance(kernel, str) and reference is None):
        raise OptestError(f"the kernel must be a callable, not {type(kernel).__name__}")


def _calls(op: Op, kernel: str) -> list[str]:
    """The expressions that a kernel given as text stands for."""
    named = [each for each in op.kernels if each.name == kernel]
    return [call.text for each in named for call in (each.forward, each.backward) if call] or [as_call(kernel, op)]
