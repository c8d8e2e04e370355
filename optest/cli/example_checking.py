"""`optest.check` with a reference and an example call."""

import gc
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from optest.backends.caller.held import HeldKernel
from optest.backends.caller.sessions import CallerSessions
from optest.cli.checking import Outputs, check_op
from optest.cli.choices import with_promises
from optest.collector import without_collection
from optest.errors import OptestError, Place
from optest.ops.examples.modules import module_of
from optest.ops.examples.reading import ExampleCall, ExampleReader
from optest.ops.expressions import Expression
from optest.ops.model import Kernel, Op
from optest.report.fingerprints import project_of
from optest.run.examples import sized
from optest.run.selection import Selection

_LARGEST_REUSED = 2**25 - 2**16  # bytes, just under the most that glibc will take from its heap


def check_example(
    kernel: Any,
    reference: Callable[..., Any],
    given: Mapping[str, Any],
    place: Place,
    chosen: Selection,
    device: str | None,
    outputs: Outputs,
    in_process: bool,
) -> None:
    """`given` has the keywords that only this form takes. Without a `device`, the example's own is used."""
    __tracebackhide__ = True
    if chosen.backends != ("torch",):
        raise OptestError("a reference and an example are torch's; for another backend, write a spec")
    for keyword in ("kwargs", "parameters", "ranges"):
        if not isinstance(given[keyword] or {}, Mapping):
            raise OptestError(f"`{keyword}` must be a dict, not {type(given[keyword]).__name__}")
    args, kwargs = _arguments(given["inputs"], given["kwargs"] or {})
    call = ExampleCall(kernel, reference, args, kwargs, place, given["parameters"] or {}, given["ranges"] or {})
    root = project_of(outputs.suite)

    def op_of(sessions: CallerSessions) -> Op:
        sessions.get("torch", reader.device)  # it starts while the reference is being asked
        op = with_promises(reader.op(_name(given["name"] or reference), root, chosen.dtypes), chosen.keeps)
        names = ", ".join(f"{name}={name}" for name in (*op.inputs, *op.attrs))
        own = Kernel(
            _name(kernel),
            "torch",
            Expression(f"kernel({names})", place, root),
            # Few hand-written backwards can be differentiated, and most of the others do not say so.
            derivatives=2 if "double_gradient" in chosen.checks else 1,
            accuracy="native",
            function=HeldKernel(reader.kernel),
            substitute=True,
        )
        return sized(replace(op, kernels=(own,)), reader.device, chosen.seed, chosen.timeout, sessions)

    with ExitStack() as stack:
        reader = ExampleReader(call, str(device).lower() if device else None, stack)
        stack.enter_context(_cheap_memory(reader.preload))
        chosen = replace(chosen, device=reader.device)
        check_op(op_of, chosen, CallerSessions(reader.kernel, [], in_process), outputs, reader.late_notes)


@contextmanager
def _cheap_memory(preload: Callable[[], None]) -> Iterator[None]:
    """A tenth of a short check would go to collecting among torch's objects, and to faulting in fresh pages."""
    np.empty(_LARGEST_REUSED, np.uint8)  # once it has freed such a block, glibc keeps smaller ones for reuse
    was_frozen = gc.get_freeze_count()
    with without_collection():
        preload()
    if was_frozen:  # by the caller, whose objects a thaw would release too
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _arguments(inputs: Any, kwargs: Mapping[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if isinstance(inputs, Mapping):
        return (), {**inputs, **kwargs}
    return tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,) * (inputs is not None), dict(kwargs)


def _name(named: Any) -> str:
    module = module_of(named)
    module = getattr(module, "_orig_mod", module)
    text = named if isinstance(named, str) else getattr(named, "__name__", type(named).__name__)
    return re.sub(r"[^\w.-]+", "", type(module).__name__ if module is not None else text) or "kernel"
