"""A FlashInfer-Bench or SOL-ExecBench definition: JSON that has axes, tensors and the source of a reference."""

import functools
import inspect
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

from optest.files import read_text
from optest.ops.problems import float4
from optest.ops.problems.fields import Field, parsed
from optest.ops.problems.model import FunctionProgram, Problem, digest_of
from optest.ops.problems.sources import blamed, run_source
from optest.ops.problems.workloads import read_workload, workload_lines

_DTYPES = ("float64", "float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "bool", "uint8")
_DTYPES_AND_INTEGERS = (*_DTYPES, "int64", "int32", "int16", "int8", *float4.NAMES)


def read_definition(path: Path, name: str, workloads: Path | None) -> Problem:
    definition = parsed(text := read_text(path), str(path))
    own_name, source = definition["name"].text(), definition["reference"].text()
    for side in ("inputs", "outputs"):
        for tensor in definition[side].items().values():
            _require_tensor(tensor, definition["axes"].items())
    with blamed(str(path), "`reference`"):
        module = run_source(ModuleType("optest_problem"), f"<the reference of {name}>", source)
    run = _function(module, "run", definition["reference"])
    _require_arguments(run, [*definition["inputs"].items()], definition["inputs"])
    entry = definition.get("custom_inputs_entrypoint")
    if custom := _function(module, entry.text(), entry) if entry and entry.text() else None:
        _require_arguments(custom, ["axes", "device"], definition["custom_inputs_entrypoint"])
    lines = workload_lines(path, own_name, workloads)
    tensors = [each for side in ("inputs", "outputs") for each in definition[side].items().values()]
    packed = tuple(at for at, each in enumerate(tensors) if each["dtype"].value in float4.NAMES)
    program = FunctionProgram({"reference.py": source}, "reference.py", "run", packed=packed)
    return Problem(
        name,
        path,
        digest_of(text, [each.value for each in lines]),
        lambda seed: _as_reference(run, definition["outputs"], packed, "float4" in source),
        [read_workload(each, definition, custom) for each in lines],
        program,
    )


def _require_tensor(tensor: Field, axes: Mapping[str, Field]) -> None:
    if tensor["dtype"].choice("dtype", _DTYPES_AND_INTEGERS) in float4.NAMES and not tensor["shape"].value:
        raise tensor["shape"].error("float4 comes in pairs, so it needs an axis")
    for axis in [] if tensor["shape"].value is None else tensor["shape"].members():
        if not (axis.text().isdecimal() and len(axis.value) < 19):
            axis.choice("axis", axes)


def _function(module: ModuleType, name: str, blame: Field) -> Callable[..., Any]:
    if not callable(found := getattr(module, name, None)):
        raise blame.error(f"the reference defines no function {name!r}")
    return found


def _require_arguments(function: Callable[..., Any], names: list[str], blame: Field) -> None:
    try:
        taken = (signature := inspect.signature(function)).parameters
        signature.bind(*names)
        is_fit = [*taken] == names or {*taken} != {*names}  # otherwise the two differ in their order
    except TypeError:
        is_fit = False
    except ValueError:  # a builtin has no signature
        return
    if not is_fit:
        raise blame.error(f"the reference is called with ({', '.join(names)}), and takes ({', '.join(taken)})")


def _as_reference(
    run: Callable[..., Any], outputs: Field, packed: tuple[int, ...], has_float4: bool
) -> Callable[..., Any]:
    """It returns its outputs by their names."""
    names, called = list(outputs.items()), float4.taking_bytes(run, packed) if packed else run

    @functools.wraps(run)
    def reference(*arguments: Any) -> dict[str, Any]:
        with float4.SpelledProducts() if has_float4 or packed else nullcontext():
            returned = called(*arguments)
        if isinstance(returned, Mapping):
            returned = [returned[name] for name in names if name in returned]
        values = returned if isinstance(returned, list | tuple) else [] if returned is None else [returned]
        if len(values) != len(names):
            raise outputs.error(f"it lists {len(names)}, and the reference returned {len(values)} of them")
        return dict(zip(names, values, strict=True))

    return reference
