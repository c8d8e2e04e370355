"""The arrays of a case: seeded, and rounded to their dtype once."""

import hashlib
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from optest.calls import nested, owner
from optest.cases import layouts, values
from optest.cases.model import Case
from optest.cases.special_values import PLACED, SPREAD, special
from optest.formats import FORMATS, Array, Format
from optest.specs import limits
from optest.specs.model import Shape, Spec


def generator(*key: object) -> Generator:
    """The same numbers for the same key, on every machine and in any order of cases."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:16], "little"))


def input_format(case: Case, leaf: str, dtype: str) -> Format:
    return FORMATS[case.dtypes.get(leaf) or case.dtypes.get(owner(leaf), dtype)]


def input_layout(spec: Spec, case: Case, leaf: str) -> str:
    recipe, name = case.recipe, owner(leaf)
    if recipe.strides is not None:
        return (
            layouts.nearest_layout(case.shapes[leaf], recipe.strides[leaf]) if leaf in recipe.strides else "contiguous"
        )
    # Repeating a slice would break a structured input, and nobody can write into a repeated one.
    unfit = recipe.layout == "expanded" and (spec.inputs[name].make or name in spec.written)
    return recipe.layout if recipe.layout_target in (None, name) and not unfit else "contiguous"


def require_size(spec: Spec, case: Case, most: int = limits.CASE_ELEMENTS) -> None:
    # An empty input still counts its other axes: they reappear in a reduction or a product.
    sizes = {leaf: math.prod(length or 1 for length in shape) for leaf, shape in case.shapes.items()}
    if (elements := sum(sizes.values())) > most:
        place = (case.recipe.listed or spec.inputs[owner(max(sizes, key=sizes.__getitem__))]).place
        raise place.error(f"the case {case.name} has {elements:,} elements; the limit is {most:,}")


def make_inputs(
    spec: Spec, case: Case, dtype: str, seed: int, elementwise: bool, most: int = limits.CASE_ELEMENTS
) -> dict[str, Array]:
    """Wide arrays by leaf. Omitted inputs are still made, as later ones may depend on them."""
    require_size(spec, case, most)
    arrays: dict[str, Array] = {}
    literals = case.recipe.listed.literals if case.recipe.listed else {}
    for name, input_ in spec.inputs.items():
        fmt, rng = input_format(case, name, dtype), generator(seed, case.name, name)
        for leaf, shape in case.shapes.items():
            if owner(leaf) == name:
                with np.errstate(all="ignore"):
                    drawn = literals[name] if name in literals else draw(spec, case, leaf, shape, fmt, rng, elementwise)
                arrays[leaf] = layouts.representable(fmt.round(drawn), input_layout(spec, case, leaf))
        if input_.make and name not in literals:
            made = input_.make.evaluate({**case.dims, **case.attrs, **nested(arrays), "dtype": fmt.name, "rng": rng})
            if input_.counts and not isinstance(made, list | tuple):
                raise input_.make.place.error(f"with `count`, `make` must give a list, not {type(made).__name__}")
            members = {f"{name}[{i}]": each for i, each in enumerate(made)} if input_.counts else {name: made}
            arrays |= {leaf: fmt.round(_checked(spec, name, each)) for leaf, each in members.items()}
    return arrays


def _checked(spec: Spec, name: str, made: Any) -> Array:
    place = (spec.inputs[name].make or spec.inputs[name]).place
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


def draw(spec: Spec, case: Case, leaf: str, shape: Shape, fmt: Format, rng: Generator, elementwise: bool) -> Array:
    recipe, input_ = case.recipe, spec.inputs[owner(leaf)]
    kind = recipe.values if recipe.target in (None, owner(leaf)) else recipe.others
    if input_.index_into:
        bound = min(int(input_.index_into.evaluate(case.extents())), np.iinfo(fmt.carrier).max)
        return values.indices(kind, rng, shape, bound)
    if fmt.kind == "bool":
        return values.booleans(kind, rng, shape)

    def real(kind: str) -> Array:
        if fmt.kind == "int":
            drawn = values.integers(kind, rng, shape, fmt)
        elif kind in PLACED or kind in SPREAD:
            top = _ladder_top(spec, case, fmt.real, elementwise)
            drawn = special(kind, rng, shape, fmt.real, list(case.shapes).index(leaf), top)
        else:
            drawn = values.floats(kind, rng, shape, fmt.real)
        if fmt.inexact and not fmt.infinite:
            drawn = np.clip(drawn, -fmt.largest, fmt.largest)  # it would round to NaN
        return values.confined(np.asarray(drawn), *input_.range, fmt.real, rng) if input_.range else drawn

    return real(kind) + 1j * real(kind) if fmt.kind == "complex" else real(kind)


def _ladder_top(spec: Spec, case: Case, fmt: Format, elementwise: bool) -> float:
    """Overflow inside an op is outside the contract, so the ladder stops where its terms still fit."""
    rule = spec.tolerance.for_output(fmt.name, next(iter(spec.outputs)))
    room, terms = fmt.compute.largest, 1 if elementwise else max(case.largest, 1)
    if case.recipe.order:
        return min(fmt.largest, room / 256)
    if rule.accuracy == "exact" or "full_range" in rule.keeps or (elementwise and len(case.shapes) == 1):
        return fmt.largest
    # Beyond a plain binary op, expect products of inputs.
    binary = elementwise and len(case.shapes) == 2
    return min(fmt.largest, room / 8 if binary else math.sqrt(room / terms) / 16)
