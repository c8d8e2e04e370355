"""A call as a case of its spec, with what keeps the spec from speaking for it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from optest.cases.fitting import Fit, contradicts, fit, usual_shape
from optest.cases.layouts import nearest_layout
from optest.cases.model import Case, Extent, Factors
from optest.cases.names import case_name
from optest.errors import OptestError
from optest.formats.elements import FORMATS, Format
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.leaves import nested, owner
from optest.ops.model import Attr, Op
from optest.ops.traces import span
from optest.run.replay.model import Call, Skip

KINDS = ("bool", "int", "float", "complex")


@dataclass(frozen=True)
class Caveat:
    """A reason that a finding may be the reference's limit, and no fault of the kernel."""

    reason: str
    findings: tuple[str, ...] = ()  # those that it bears on; empty for all about the results
    of_kind: bool = False  # the only trouble is the kind of dtype


@dataclass(frozen=True)
class Staged:
    call: Call
    dtype: str
    case: Case
    fit: Fit
    caveats: tuple[Caveat, ...]
    invalid: str  # why the kernel must raise, where that is plain before the reference runs
    contradictory: bool  # the spec allows each shape, but not these together


def stage(call: Call) -> Staged:
    op = call.op
    require_size(call, limits.LISTED_ELEMENTS)
    shapes = {leaf: call.operands[leaf].shape for name in op.inputs for leaf in call.operands if owner(leaf) == name}
    attrs = {name: attr.listed[0] for name, attr in op.attrs.items() if attr.listed} | dict(call.attrs)
    found = fit(op, shapes, attrs, call.dims)
    if op.attrs.keys() - attrs.keys():
        attrs = _with_dependent_defaults(op, attrs, {**found.dims, **_extents(shapes)})
        found = fit(op, shapes, attrs, call.dims)
    dtype = case_dtype(call)
    case = _case(call, shapes, {name: attrs[name] for name in op.attrs}, found, dtype)
    contradictory = not call.vetted and contradicts(op, found, shapes, attrs)
    caveats = tuple(_caveats(call, case, found, dtype))
    return Staged(call, dtype, case, found, caveats, call.invalid or _invalid(op, case), contradictory)


def scalar_accuracy(staged: Staged) -> str | None:
    """A framework may round a scalar operand to the tensors' dtype or not, and divide by way of its reciprocal."""
    call, fmt = staged.call, FORMATS[staged.dtype]
    for leaf, operand in call.operands.items():
        as_number = call.kernel and operand.values is not None
        other = operand.dtype != fmt.name and FORMATS[operand.dtype].inexact
        if fmt.inexact and not operand.shape and call.op.inputs[owner(leaf)].broadcast and (as_number or other):
            return "native" if fmt.computed_in else "strict"
    return None


def with_gradients(staged: Staged) -> Case:
    call, case = staged.call, staged.case
    frozen = tuple(leaf for leaf in call.operands if owner(leaf) in call.op.grad and leaf not in call.wrt)
    check = "gradient" if case.check == "forward" else case.check
    return replace(case, name=f"{case.name}-grad", factors=replace(case.factors, check=check, order=1, frozen=frozen))


def require_size(call: Call, most: int) -> None:
    elements = 0
    for leaf, operand in call.operands.items():
        if len(operand.shape) > limits.RANK:
            raise Skip(f"too large: {leaf} has {len(operand.shape)} axes; the limit is {limits.RANK}")
        # An empty input still counts its other axes: they reappear in a reduction or a product.
        size = math.prod(length or 1 for length in operand.shape)
        elements += max(size, span(operand.shape, operand.strides) if operand.strides else 0)
    if elements > most:
        raise Skip(f"too large: the inputs have {elements:,} elements; the limit is {most:,}")


def _extents(shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Any]:
    return nested({leaf: Extent(shape) for leaf, shape in shapes.items()})


def _with_dependent_defaults(op: Op, attrs: Mapping[str, Any], scope: Mapping[str, Any]) -> dict[str, Any]:
    settled = dict(attrs)
    for name, attr in op.attrs.items():
        if name not in settled and attr.values:
            try:
                settled[name] = attr.values.evaluate({**scope, **settled})[0]
            except (OptestError, LookupError, TypeError):
                raise Skip(f"the call gives no {name}, and {op.name} has no default for these shapes") from None
    return settled


def case_dtype(call: Call) -> str:
    """Operands that broadcast are promoted, and elsewhere the first one rules."""
    inputs = call.op.inputs
    free = [
        each
        for name in inputs
        if not inputs[name].dtypes
        for leaf, each in call.operands.items()
        if owner(leaf) == name
    ]
    if call.dtype or not free:
        return call.dtype or call.op.dtypes[0]
    if not next(each for each in inputs.values() if not each.dtypes).broadcast:
        return free[0].dtype
    # A scalar counts only for its kind.
    tensors = [FORMATS[each.dtype] for each in free if each.shape]
    top = max((KINDS.index(fmt.kind) for fmt in tensors), default=-1)
    scalars = [FORMATS[each.dtype] for each in free if not each.shape and KINDS.index(FORMATS[each.dtype].kind) > top]
    return reduce(promoted, tensors + scalars).name


def promoted(first: Format, second: Format) -> Format:
    low, high = sorted((first, second), key=lambda fmt: (KINDS.index(fmt.kind), fmt.itemsize))
    if low == high or low.kind == "bool" or (high.inexact and not low.inexact):
        return high
    if high.kind == "complex":
        return FORMATS[low.counterpart] if low.real.precision > high.real.precision and low.kind == "float" else high
    if high.kind == "int":
        return FORMATS.get(np.promote_types(low.name, high.name).name, high)
    return high.compute if low.itemsize == high.itemsize else high


def _case(call: Call, shapes: Mapping[str, tuple[int, ...]], attrs: dict[str, Any], found: Fit, dtype: str) -> Case:
    op, present = call.op, set(map(owner, shapes))
    absent = [name for name in op.inputs if name not in present]
    for name in absent:
        if not op.inputs[name].optional and op.inputs[name].forms:
            raise Skip(f"the call gives no {name}, which {op.name} needs")
    omitted = tuple(name for name in absent if op.inputs[name].optional)
    strides = {leaf: each.strides for leaf, each in call.operands.items() if each.strides is not None}
    layouts = {leaf: nearest_layout(shapes[leaf], each) for leaf, each in strides.items()}
    target, layout = next(((owner(leaf), each) for leaf, each in layouts.items() if each != "contiguous"), (None, None))
    empty = any(0 in shape for shape in shapes.values())
    factors = Factors(
        check="zero_size" if empty else "layout" if layout else "forward",
        batch=found.batch,
        layout=layout or "contiguous",
        layout_target=target,
        omitted=omitted,
        strides=strides,
    )
    own = {name: each.dtypes[0] for name, each in op.inputs.items() if each.dtypes}
    for leaf, operand in call.operands.items():
        if operand.dtype != own.get(owner(leaf), dtype):
            own[owner(leaf) if owner(leaf) in own else leaf] = operand.dtype
    changed = tuple(
        name for name, attr in op.attrs.items() if name in call.attrs and not _is_default(attr, attrs[name])
    )
    typed = {name: each for name, each in own.items() if name in op.inputs and op.inputs[name].dtypes}
    name = case_name(op, factors, shapes, {name: attrs[name] for name in changed}, typed)[:200]
    # As in a planned case, a `where` can ask about an omitted input.
    scope = {**found.dims, **attrs, **_extents(shapes)}
    unused = {name: usual_shape(op, name, found, scope) for name in omitted if op.inputs[name].forms}
    return Case(name, factors, {**shapes, **unused}, found.dims, attrs, own, changed)


def _is_default(attr: Attr, value: Any) -> bool:
    return bool(attr.listed) and plain(value) == plain(attr.listed[0])


def plain(value: Any) -> Any:
    """An attr's value, with no difference between a list and a tuple."""
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def _invalid(op: Op, case: Case) -> str:
    extents = case.extents()
    for name, input_ in op.inputs.items():
        size = sum(math.prod(shape) for leaf, shape in case.shapes.items() if owner(leaf) == name)
        if input_.index_into and size and name not in case.factors.omitted and _value(input_.index_into, extents) == 0:
            return f"{name} holds indices into an empty axis"
    for name, attr in op.attrs.items():
        rank = max((len(shape) for leaf, shape in case.shapes.items() if owner(leaf) == attr.of), default=0) or 1
        axes = case.attrs[name] if isinstance(case.attrs[name], list | tuple) else [case.attrs[name]]
        if attr.is_axis and any(isinstance(axis, int) and not -rank <= axis < rank for axis in axes):
            return f"{attr.of} has no axis {case.attrs[name]}"
    if op.raises and _value(op.raises, extents):
        return f"the spec has `raises: {op.raises.text}`"
    return ""


def _value(expression: Expression, scope: Mapping[str, Any]) -> Any:
    try:
        return expression.evaluate(scope)
    except OptestError:
        return None


def _caveats(call: Call, case: Case, found: Fit, dtype: str) -> Iterator[Caveat]:
    op = call.op
    refusal = () if call.vetted else ("raised",)
    if call.caveat:
        yield Caveat(call.caveat)
    if call.refusable and call.kernel:
        yield Caveat(call.refusable, ("raised",))
    if FORMATS[dtype].kind not in {FORMATS[each].kind for each in op.dtypes}:
        yield Caveat(f"{op.name} declares no {FORMATS[dtype].kind} dtype", of_kind=True)
    for leaf, operand in call.operands.items():
        declared = op.inputs[owner(leaf)].dtypes
        if declared and FORMATS[operand.dtype].kind not in {FORMATS[each].kind for each in declared}:
            yield Caveat(f"{op.name} declares no {operand.dtype} {leaf}")
        elif operand.dtype not in (declared or [dtype]):
            yield Caveat(f"{op.name} does not mix {dtype} with a {operand.dtype} {leaf}", ("dtype", *refusal))
    for name, attr in op.attrs.items():
        if attr.kind == "listed" and _sort(case.attrs[name]) not in map(_sort, attr.listed):
            yield Caveat(f"{op.name} has no {name} like {case.attrs[name]!r:.80}")
    for name, dim in op.dims.items():
        if found.dims[name] < dim.least:
            yield Caveat(f"{op.name} has no {name} below {dim.least}")
    if op.requires and not _value(op.requires, {"dtype": dtype, **case.extents()}):
        yield Caveat(f"the call is outside `requires: {op.requires.text}`")
    if call.kernel and (where := call.kernel.where) and not _value(where, case.facts(dtype, "cpu")):
        yield Caveat(f"the call is outside `where: {where.text}`")
    if found.wrong_rank:
        yield Caveat(f"{op.name} has no {found.wrong_rank[0]} of this rank")
    if found.wrong_length and refusal:
        yield Caveat(f"{op.name} has no such shape for {found.wrong_length[0]}", refusal)


def _sort(value: Any) -> Any:
    """Equal for values that a reference can be trusted to read alike."""
    if isinstance(value, list | tuple):
        return frozenset(map(_sort, value))
    if isinstance(value, str) and value.isidentifier():  # the name of a mode, unlike an equation
        return value
    return float if isinstance(value, int) else type(value)
