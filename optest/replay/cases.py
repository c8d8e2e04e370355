"""A call as a case of its spec, with what keeps the spec from speaking for it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from optest.calls import nested, owner
from optest.cases.geometry import case_name
from optest.cases.layouts import nearest_layout, span
from optest.cases.model import Case, Extent, Recipe
from optest.errors import OptestError
from optest.formats import FORMATS, Format
from optest.replay.fitting import Fit, contradicts, fit, usual_shape
from optest.replay.model import Call, Skip
from optest.specs import limits
from optest.specs.expressions import Expression
from optest.specs.model import Attr, Spec

KINDS = ("bool", "int", "float", "complex")


@dataclass(frozen=True)
class Doubt:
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
    doubts: tuple[Doubt, ...]
    invalid: str  # why the kernel must raise, where that is plain before the reference runs
    contradictory: bool  # the spec allows each shape, but not these together


def stage(call: Call) -> Staged:
    spec = call.spec
    _require_size(call)
    shapes = {leaf: call.operands[leaf].shape for name in spec.inputs for leaf in call.operands if owner(leaf) == name}
    attrs = {name: attr.listed[0] for name, attr in spec.attrs.items() if attr.listed} | dict(call.attrs)
    found = fit(spec, shapes, attrs, call.dims)
    if spec.attrs.keys() - attrs.keys():
        attrs = _with_dependent_defaults(spec, attrs, {**found.dims, **_extents(shapes)})
        found = fit(spec, shapes, attrs, call.dims)
    dtype = case_dtype(call)
    case = _case(call, shapes, {name: attrs[name] for name in spec.attrs}, found, dtype)
    contradictory = not call.vetted and contradicts(spec, found, shapes, attrs)
    doubts = tuple(_doubts(call, case, found, dtype))
    return Staged(call, dtype, case, found, doubts, call.invalid or _invalid(spec, case), contradictory)


def scalar_accuracy(staged: Staged) -> str | None:
    """A framework may round a scalar operand to the tensors' dtype or not, and divide by way of its reciprocal."""
    call, fmt = staged.call, FORMATS[staged.dtype]
    for leaf, operand in call.operands.items():
        as_number = call.kernel and operand.values is not None
        other = operand.dtype != fmt.name and FORMATS[operand.dtype].inexact
        if fmt.inexact and not operand.shape and call.spec.inputs[owner(leaf)].broadcast and (as_number or other):
            return "native" if fmt.computed_in else "strict"
    return None


def with_gradients(staged: Staged) -> Case:
    call, case = staged.call, staged.case
    frozen = tuple(leaf for leaf in call.operands if owner(leaf) in call.spec.grad and leaf not in call.wrt)
    check = "gradient" if case.check == "forward" else case.check
    return replace(case, name=f"{case.name}-grad", recipe=replace(case.recipe, check=check, order=1, frozen=frozen))


def _require_size(call: Call) -> None:
    elements = 0
    for leaf, operand in call.operands.items():
        if len(operand.shape) > limits.RANK:
            raise Skip(f"too large: {leaf} has {len(operand.shape)} axes; the limit is {limits.RANK}")
        # An empty input still counts its other axes: they reappear in a reduction or a product.
        size = math.prod(length or 1 for length in operand.shape)
        elements += max(size, span(operand.shape, operand.strides) if operand.strides else 0)
    if elements > limits.CASE_ELEMENTS:
        raise Skip(f"too large: the inputs have {elements:,} elements; the limit is {limits.CASE_ELEMENTS:,}")


def _extents(shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Any]:
    return nested({leaf: Extent(shape) for leaf, shape in shapes.items()})


def _with_dependent_defaults(spec: Spec, attrs: Mapping[str, Any], scope: Mapping[str, Any]) -> dict[str, Any]:
    settled = dict(attrs)
    for name, attr in spec.attrs.items():
        if name not in settled and attr.values:
            try:
                settled[name] = attr.values.evaluate({**scope, **settled})[0]
            except (OptestError, LookupError, TypeError):
                raise Skip(f"the call gives no {name}, and {spec.op} has no default for these shapes") from None
    return settled


def case_dtype(call: Call) -> str:
    """Operands that broadcast are promoted, and elsewhere the first one rules."""
    inputs = call.spec.inputs
    free = [
        each
        for name in inputs
        if not inputs[name].dtypes
        for leaf, each in call.operands.items()
        if owner(leaf) == name
    ]
    if call.dtype or not free:
        return call.dtype or call.spec.dtypes[0]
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
    spec, present = call.spec, set(map(owner, shapes))
    absent = [name for name in spec.inputs if name not in present]
    for name in absent:
        if not spec.inputs[name].optional and spec.inputs[name].forms:
            raise Skip(f"the call gives no {name}, which {spec.op} needs")
    omitted = tuple(name for name in absent if spec.inputs[name].optional)
    strides = {leaf: each.strides for leaf, each in call.operands.items() if each.strides is not None}
    layouts = {leaf: nearest_layout(shapes[leaf], each) for leaf, each in strides.items()}
    target, layout = next(((owner(leaf), each) for leaf, each in layouts.items() if each != "contiguous"), (None, None))
    empty = any(0 in shape for shape in shapes.values())
    recipe = Recipe(
        check="zero_size" if empty else "layout" if layout else "forward",
        batch=found.batch,
        layout=layout or "contiguous",
        layout_target=target,
        omitted=omitted,
        strides=strides,
    )
    own = {name: each.dtypes[0] for name, each in spec.inputs.items() if each.dtypes}
    for leaf, operand in call.operands.items():
        if operand.dtype != own.get(owner(leaf), dtype):
            own[owner(leaf) if owner(leaf) in own else leaf] = operand.dtype
    changed = tuple(
        name for name, attr in spec.attrs.items() if name in call.attrs and not _is_default(attr, attrs[name])
    )
    typed = {name: each for name, each in own.items() if name in spec.inputs and spec.inputs[name].dtypes}
    name = case_name(spec, recipe, shapes, {name: attrs[name] for name in changed}, typed)[:200]
    # As in the sweep, a `where` can ask about an omitted input.
    scope = {**found.dims, **attrs, **_extents(shapes)}
    unused = {name: usual_shape(spec, name, found, scope) for name in omitted if spec.inputs[name].forms}
    return Case(name, recipe, {**shapes, **unused}, found.dims, attrs, own, changed)


def _is_default(attr: Attr, value: Any) -> bool:
    return bool(attr.listed) and plain(value) == plain(attr.listed[0])


def plain(value: Any) -> Any:
    """An attr's value, with no difference between a list and a tuple."""
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def _invalid(spec: Spec, case: Case) -> str:
    extents = case.extents()
    for name, input_ in spec.inputs.items():
        size = sum(math.prod(shape) for leaf, shape in case.shapes.items() if owner(leaf) == name)
        if input_.index_into and size and name not in case.recipe.omitted and _value(input_.index_into, extents) == 0:
            return f"{name} holds indices into an empty axis"
    for name, attr in spec.attrs.items():
        rank = max((len(shape) for leaf, shape in case.shapes.items() if owner(leaf) == attr.of), default=0) or 1
        axes = case.attrs[name] if isinstance(case.attrs[name], list | tuple) else [case.attrs[name]]
        if attr.is_axis and any(isinstance(axis, int) and not -rank <= axis < rank for axis in axes):
            return f"{attr.of} has no axis {case.attrs[name]}"
    if spec.raises and _value(spec.raises, extents):
        return f"the spec has `raises: {spec.raises.text}`"
    return ""


def _value(expression: Expression, scope: Mapping[str, Any]) -> Any:
    try:
        return expression.evaluate(scope)
    except OptestError:
        return None


def _doubts(call: Call, case: Case, found: Fit, dtype: str) -> Iterator[Doubt]:
    spec = call.spec
    refusal = () if call.vetted else ("raised",)
    if call.doubt:
        yield Doubt(call.doubt)
    if call.refusable and call.kernel:
        yield Doubt(call.refusable, ("raised",))
    if FORMATS[dtype].kind not in {FORMATS[each].kind for each in spec.dtypes}:
        yield Doubt(f"{spec.op} declares no {FORMATS[dtype].kind} dtype", of_kind=True)
    for leaf, operand in call.operands.items():
        declared = spec.inputs[owner(leaf)].dtypes
        if declared and FORMATS[operand.dtype].kind not in {FORMATS[each].kind for each in declared}:
            yield Doubt(f"{spec.op} declares no {operand.dtype} {leaf}")
        elif operand.dtype not in (declared or [dtype]):
            yield Doubt(f"{spec.op} does not mix {dtype} with a {operand.dtype} {leaf}", ("dtype", *refusal))
    for name, attr in spec.attrs.items():
        if attr.kind == "listed" and _sort(case.attrs[name]) not in map(_sort, attr.listed):
            yield Doubt(f"{spec.op} has no {name} like {case.attrs[name]!r:.80}")
    for name, dim in spec.dims.items():
        if found.dims[name] < dim.least:
            yield Doubt(f"{spec.op} has no {name} below {dim.least}")
    if spec.requires and not _value(spec.requires, {"dtype": dtype, **case.extents()}):
        yield Doubt(f"the call is outside `requires: {spec.requires.text}`")
    if call.kernel and (where := call.kernel.where) and not _value(where, case.facts(dtype, "cpu")):
        yield Doubt(f"the call is outside `where: {where.text}`")
    if found.wrong_rank:
        yield Doubt(f"{spec.op} has no {found.wrong_rank[0]} of this rank")
    if found.wrong_length and refusal:
        yield Doubt(f"{spec.op} has no such shape for {found.wrong_length[0]}", refusal)


def _sort(value: Any) -> Any:
    """Equal for values that a reference can be trusted to read alike."""
    if isinstance(value, list | tuple):
        return frozenset(map(_sort, value))
    if isinstance(value, str) and value.isidentifier():  # the name of a mode, unlike an equation
        return value
    return float if isinstance(value, int) else type(value)
