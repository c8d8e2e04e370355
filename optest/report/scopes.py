"""The settings that decide which calls a kernel gets. A tuple lists what is tried, and None is no setting."""

import hashlib
import math
from collections.abc import Iterator

from optest.ops.expressions import Expression
from optest.ops.model import Attr, Input, Kernel, Listed, Op


def scope_of(op: Op, kernel: Kernel) -> dict[str, object]:
    """With keys such as `x.least`."""
    found: dict[str, object] = {"where": kernel.where, "requires": op.requires, "accepts": kernel.accepts or None}
    found["cases.values"] = tuple(map(_digest, (*op.cases, *op.zero_size))) or None
    found["alone.values"] = tuple(f"{name}={length}" for name, length in op.alone.items()) or None
    for name, input_ in op.inputs.items():
        least, most = (each if math.isfinite(each) else None for each in input_.range or (-math.inf, math.inf))
        found |= {f"{name}.least": least, f"{name}.most": most, f"{name}.make": input_.make}
        found[f"{name}.values"] = tuple(_kinds(input_)) or None
    for name, dim in op.dims.items():
        found |= {f"{name}.lengths": dim.lengths or None, f"{name}.least": dim.least or None, f"{name}.most": dim.most}
        found[f"{name}.multiple"] = dim.multiple if dim.multiple > 1 else None
    for name, attr in op.attrs.items():
        found[f"{name}.values"] = _alternatives(attr, name in kernel.names)
    if op.grad:
        found |= {"grad.values": op.grad, "grad.most": kernel.derivatives if kernel.derivatives < 2 else None}
        found |= {f"grad.{name}": _gradient_limit(op, name) for name in op.outputs}
    return found


def _kinds(input_: Input) -> Iterator[str]:
    for form in input_.forms:
        axes = form if isinstance(form, tuple) else (form,)
        yield f"[{', '.join(axis.canonical if isinstance(axis, Expression) else '...' for axis in axes)}]"
    yield from input_.dtypes
    yield from (f"{own} in {dtype}" for dtype, own in input_.dtype_in.items())
    yield from (f"list of {count}" for count in input_.counts)
    yield from (flag for flag in ("broadcast", "optional") if getattr(input_, flag))


def _alternatives(attr: Attr, is_named: bool) -> object:
    if attr.is_axis and is_named:
        return ("each axis", *["tuples"] * (attr.kind == "axes_of"), *["None"] * attr.flatten, "default")
    if attr.is_axis:
        return ("default",)
    return attr.values or tuple(map(repr, attr.listed if is_named else attr.listed[:1]))


def _gradient_limit(op: Op, name: str) -> str | None:
    output = op.outputs[name]
    if name not in op.differentiable:
        return "none"
    if output.free_phase:
        return "moduli"
    return None if output.is_unique or output.grad else "where real"


def _digest(case: Listed) -> str:
    """A listed case may hold whole tensors."""
    literals = {name: array.tolist() for name, array in case.literals.items()}
    parts = (sorted(each.items()) for each in (case.dims, case.attrs, case.shapes, literals))
    return hashlib.sha256(repr((*parts, case.values, case.raises)).encode()).hexdigest()[:8]
