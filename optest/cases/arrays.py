"""The arrays of a case: seeded, and rounded to their dtype once."""

import hashlib
import math
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.random import Generator

from optest.cases import layouts, values
from optest.cases.block_values import draw_part
from optest.cases.model import Case
from optest.cases.special_values import MASKS, PLACED, SPREAD, special
from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops import limits
from optest.ops.leaves import nested, owner
from optest.ops.model import Op
from optest.ops.traces import ordered_strides


def hashed(*key: object) -> int:
    """The same number for the same key, on every machine and in any order of cases."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:16], "little")


def generator(*key: object) -> Generator:
    return np.random.default_rng(hashed(*key))


def input_format(case: Case, leaf: str, dtype: str) -> Format:
    dtype = case.dtypes_in.get(owner(leaf), {}).get(dtype, dtype)
    return FORMATS[case.dtypes.get(leaf) or case.dtypes.get(owner(leaf), dtype)]


def input_layout(op: Op, case: Case, leaf: str) -> str:
    factors, name = case.factors, owner(leaf)
    if op.inputs[name].is_state:
        return "contiguous"
    if factors.strides is not None:
        return (
            layouts.nearest_layout(case.shapes[leaf], factors.strides[leaf])
            if leaf in factors.strides
            else "contiguous"
        )
    # Repeating a slice would break a structured input, and nobody can write into a repeated one.
    is_structured = op.inputs[name].make or op.inputs[name].packed
    unfit = layouts.family_of(factors.layout) == "expanded" and (is_structured or name in op.written)
    return factors.layout if factors.layout_target in (None, name) and not unfit else "contiguous"


def input_strides(op: Op, case: Case, leaf: str, shape: Shape) -> tuple[int, ...] | None:
    """Where they are not those of its layout."""
    order, given = op.inputs[owner(leaf)].order, (case.factors.strides or {}).get(leaf)
    return given or (ordered_strides(shape, order) if order and input_layout(op, case, leaf) == "contiguous" else None)


def require_size(op: Op, case: Case, most: int = limits.CASE_ELEMENTS) -> None:
    # An empty input still counts its other axes: they reappear in a reduction or a product.
    sizes = {leaf: math.prod(length or 1 for length in shape) for leaf, shape in case.shapes.items()}
    if (elements := sum(sizes.values())) > most:
        place = (case.factors.listed or op.inputs[owner(max(sizes, key=sizes.__getitem__))]).place
        raise place.error(f"the case {case.name} has {elements:,} elements; the limit is {most:,}")


def make_inputs(
    op: Op, case: Case, dtype: str, seed: int, elementwise: bool, most: int = limits.CASE_ELEMENTS
) -> dict[str, Array]:
    """Wide arrays by leaf. Omitted inputs are still made, as later ones may depend on them."""
    require_size(op, case, most)
    arrays: dict[str, Array] = {}
    literals = case.factors.listed.literals if case.factors.listed else {}
    for name, input_ in op.inputs.items():
        fmt, rng = input_format(case, name, dtype), generator(seed + (name in case.redrawn), case.name, name)
        for leaf, shape in case.shapes.items():
            if owner(leaf) == name:
                with np.errstate(all="ignore"):
                    drawn = literals[name] if name in literals else draw(op, case, leaf, shape, fmt, rng, elementwise)
                    drawn = _predicted(op, case, name, drawn, arrays)
                layout = "contiguous" if name in literals and case.factors.strides else input_layout(op, case, leaf)
                arrays[leaf] = layouts.representable(fmt.round(drawn), layout)
        if input_.make and name not in literals:
            made = input_.make.evaluate({**case.dims, **case.attrs, **nested(arrays), "dtype": fmt.name, "rng": rng})
            if input_.counts and not isinstance(made, list | tuple):
                raise input_.make.place.error(f"with `count`, `make` must give a list, not {type(made).__name__}")
            members = {f"{name}[{i}]": each for i, each in enumerate(made)} if input_.counts else {name: made}
            arrays |= {leaf: fmt.round(_checked(op, name, each)) for leaf, each in members.items()}
    return arrays


def _checked(op: Op, name: str, made: Any) -> Array:
    place = (op.inputs[name].make or op.inputs[name]).place
    array = made if isinstance(made, np.ndarray) else np.array(made, dtype=object if _ragged(made) else None)
    if array.dtype.kind not in "biufc":
        raise place.error(f"`make` must give an array of numbers, not {type(made).__name__}")
    if array.size > limits.CASE_ELEMENTS:
        raise place.error(f"`make` gave {array.size:,} elements; a case is limited to {limits.CASE_ELEMENTS:,}")
    return array


def _ragged(made: Any) -> bool:
    try:
        np.shape(made)
    except ValueError:
        return True
    return False


def _predicted(op: Op, case: Case, name: str, drawn: Array, earlier: Mapping[str, Array]) -> Array:
    """In a `confident` case, a label is where its logits peak. So is one on a masked class, which has no gradient."""
    is_confident = case.factors.values == "confident"
    if op.inputs[name].index_into and (is_confident or (case.factors.order and case.factors.values in MASKS)):
        for leaf, logits in earlier.items():
            if logits.dtype.kind == "f" and logits.size and (axis := _class_axis(op, case, leaf, name)) is not None:
                peaks = logits.argmax(axis, keepdims=True)
                labels = drawn.astype(int).reshape(peaks.shape)
                is_masked = np.isneginf(np.take_along_axis(logits, labels % logits.shape[axis], axis))
                return np.where(is_confident | is_masked, peaks, labels).reshape(drawn.shape)
    return drawn


def _class_axis(op: Op, case: Case, logits: str, labels: str) -> int | None:
    """The axis of one input that another has an index into for each of its rows."""
    bound, shape = op.inputs[labels].index_into, case.shapes.get(logits, ())
    if bound is None or labels not in case.shapes:
        return None
    classes = int(bound.evaluate(case.extents()))
    if math.prod(case.shapes[labels]) * classes != math.prod(shape):
        return None
    return next((axis for axis in reversed(range(len(shape))) if shape[axis] == classes), None)


def _row_axis(op: Op, case: Case, leaf: str, rank: int) -> int:
    """The axis that the op runs along, as far as its attrs and indices tell."""
    given = (case.attrs[name] for name, attr in op.attrs.items() if attr.of == owner(leaf))
    classes = (_class_axis(op, case, leaf, name) for name in op.inputs)
    return next((axis for axis in chain(given, classes) if isinstance(axis, int) and -rank <= axis < rank), -1)


def draw(op: Op, case: Case, leaf: str, shape: Shape, fmt: Format, rng: Generator, elementwise: bool) -> Array:
    factors, input_ = case.factors, op.inputs[owner(leaf)]
    target = f"{input_.packed.whole}_codes" if input_.packed else owner(leaf)
    kind = factors.values if factors.target in (None, target) else factors.others
    if input_.is_state and factors.target is None and kind != "positive":
        kind = "normal"  # extreme weights beside extreme inputs would only overflow
    if input_.packed:
        return draw_part(input_.packed, case, kind, shape, fmt, rng)
    if input_.index_into:
        bound = min(int(input_.index_into.evaluate(case.extents())), fmt.limits[1])
        return values.indices(kind, rng, shape, bound)
    if kind in ("very_negative", "confident") and owner(leaf) != _first_drawn(op):
        kind = "positive" if kind == "very_negative" else "normal"  # so that a product of the two is very negative too
    if len(shape) > 1 and kind in (*PLACED, *values.POSITIONAL):
        axis = _row_axis(op, case, leaf, len(shape)) % len(shape)
        rows = _of_kind(op, case, leaf, kind, (*shape[:axis], *shape[axis + 1 :], shape[axis]), fmt, rng, elementwise)
        return np.ascontiguousarray(np.moveaxis(rows, -1, axis))
    return _of_kind(op, case, leaf, kind, shape, fmt, rng, elementwise)


def _first_drawn(op: Op) -> str | None:
    return next((name for name, each in op.inputs.items() if each.forms and not (each.dtypes or each.packed)), None)


def _of_kind(
    op: Op, case: Case, leaf: str, kind: str, shape: Shape, fmt: Format, rng: Generator, elementwise: bool
) -> Array:
    if fmt.kind == "bool":
        return values.booleans(kind, rng, shape)
    bounds = op.inputs[owner(leaf)].range

    def real() -> Array:
        if fmt.kind == "int":
            drawn = values.integers(kind, rng, shape, fmt)
        elif kind in PLACED or kind in SPREAD:
            top = _ladder_top(op, case, fmt.real, elementwise)
            drawn = special(kind, rng, shape, fmt.real, list(case.shapes).index(leaf), top)
        else:
            drawn = values.floats(kind, rng, shape, fmt.real) * values.scale_of(kind, op.inputs[owner(leaf)].scale)
        if fmt.inexact and not fmt.infinite:
            drawn = np.clip(drawn, -fmt.largest, fmt.largest)  # it would round to NaN
        if fmt.is_exponent:
            drawn = np.maximum(np.abs(drawn), fmt.smallest_normal)
        return values.confined(np.asarray(drawn), *bounds, fmt.real, rng) if bounds else drawn

    return real() + 1j * real() if fmt.kind == "complex" else real()


def _ladder_top(op: Op, case: Case, fmt: Format, elementwise: bool) -> float:
    """Overflow inside an op is outside the contract, so the ladder stops where its terms still fit."""
    rule = op.tolerance.for_output(fmt.name, next(iter(op.outputs)))
    room, terms = fmt.compute.largest, 1 if elementwise else max(case.largest, 1)
    if case.factors.order:
        return min(fmt.largest, room / 256)
    if rule.accuracy == "exact" or "full_range" in rule.keeps or (elementwise and len(case.shapes) == 1):
        return fmt.largest
    # Beyond a plain binary op, expect products of inputs.
    binary = elementwise and len(case.shapes) == 2
    return min(fmt.largest, room / 8 if binary else math.sqrt(room / terms) / 16)


def differentiated(op: Op, case: Case, dtype: str) -> list[str]:
    """The inputs whose gradients this case asks for."""
    factors = case.factors
    wanted = (name for name in op.grad if factors.order and name not in (*factors.frozen, *factors.omitted))
    return [name for name in wanted if input_format(case, name, dtype).inexact]
