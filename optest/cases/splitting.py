"""The axes along which an op keeps its rows independent. The reference shows them on a small call."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from optest.cases.arrays import make_inputs
from optest.cases.axes import FreeAxes
from optest.cases.fitting import fit
from optest.cases.geometry import resolve
from optest.cases.model import Axis, Case, Factors
from optest.cases.traits import reference_outputs
from optest.errors import OptestError, Place
from optest.formats.elements import Array, Shape
from optest.ops.leaves import owner
from optest.ops.model import Listed, Op, has_rank

_ROWS = 6  # of a small call
_LONG_PROBE = 2**19  # elements of its inputs
_ANCHORS = 16
Outputs = Callable[[Array], Mapping[str, Array]]  # of the call that has only these rows


@dataclass(frozen=True, eq=False)
class Split:
    axis: Axis
    positions: Mapping[str, int]  # of the axis, in each input and output that has it
    summed: frozenset[str]  # the outputs that add up over the slices
    averaged: frozenset[str]  # and those that are a mean over them, perhaps with weights


Rows = Mapping[Split, Array]  # which to take along each axis


def lengths_of(op: Op, case: Case) -> dict[Axis, int]:
    return dict([*enumerate(_batch(op, case)), *_dims(op, case).items()])


def _dims(op: Op, case: Case) -> Mapping[str, int]:
    """A listed shape sets a dim only where that stands alone in the input's shape, and not in an expression."""
    listed = case.factors.listed
    if not (listed and listed.shapes) or op.example:
        return case.dims
    return {**case.dims, **fit(op, case.shapes, case.attrs, listed.dims).dims}


def _batch(op: Op, case: Case) -> Shape:
    """A case that is given by its shapes has no batch among its factors."""
    batches = []
    for leaf, shape in case.shapes.items():
        form = next((each for each in op.inputs[owner(leaf)].forms if has_rank(each, len(shape))), None)
        if isinstance(form, tuple) and ... in form:
            batches.append(shape[form.index(...) :][: len(shape) - len(form) + 1])
    is_factor = case.factors.batch in batches or not batches
    return case.factors.batch if is_factor else max(batches, key=len)


def resized(op: Op, case: Case, lengths: Mapping[Axis, int]) -> Case | None:
    """The same call at other lengths, under the same name. The kernel need not take it."""
    factors, picks = case.factors, dict(case.factors.picks)
    for name, input_ in op.inputs.items():
        if len(input_.forms) > 1 and name in case.shapes and f"{name}.shape" not in picks:
            ranks = [has_rank(form, len(case.shapes[name])) for form in input_.forms]
            picks[f"{name}.shape"] = ranks.index(any(ranks))
    attrs = {name: case.attrs[name] for name in case.changed}
    listed = Listed(Place(str(op.path), 1), {}, attrs, {}, {}, inherited=True)
    factors = replace(factors, batch=_batch(op, case), picks=picks, listed=listed, strides=None)
    batch = tuple(lengths.get(at, length) for at, length in enumerate(factors.batch))
    own = {
        name: tuple(n if n == 1 else new for n, new in zip(each, batch[len(batch) - len(each) :], strict=True))
        for name, each in factors.broadcast.items()
    }
    dims = {name: lengths.get(name, length) for name, length in _dims(op, case).items()}
    factors = replace(factors, batch=batch, dims=dims, broadcast=own)
    if not (found := resolve(_unconditional(op), factors, op.attrs)):
        return None
    shapes = {leaf: shape for leaf, shape in found.shapes.items() if leaf in case.shapes}
    return replace(found, name=case.name, shapes=shapes, dtypes=case.dtypes, factors=replace(factors, listed=None))


@cache
def _unconditional(op: Op) -> Op:
    return replace(op, requires=None)


def shortened(op: Op, case: Case) -> Case | None:
    """At the lengths that most cases have."""
    usual = FreeAxes(op, op.attrs, len(_batch(op, case)), {}).base().lengths
    return resized(op, case, {axis: min(n, usual.get(axis, n)) for axis, n in lengths_of(op, case).items()})


@np.errstate(all="ignore")
def splits_of(op: Op, case: Case, dtype: str, lengths: Mapping[Axis, int]) -> list[Split]:
    """Among these axes, up to these lengths. Those that add up the fewest outputs come first."""
    same, small = resized(op, case, {}), shortened(op, case)
    is_alike = same and same.shapes == case.shapes and repr(same.attrs) == repr(case.attrs)
    if op.is_random or not (is_alike and small):
        return []
    found = list[Split]()
    for axis in filter(lengths.__getitem__, lengths):
        with suppress(OptestError, ValueError, IndexError):  # the reference need not take a slice
            found += filter(None, [_split(op, small, dtype, axis, lengths[axis])])
    return sorted(found, key=lambda each: len(each.summed | each.averaged))


def _split(op: Op, small: Case, dtype: str, axis: Axis, longest: int) -> Split | None:
    def at(length: int) -> Case:
        if not (found := resized(op, small, {axis: length})) or found.raises:
            raise ValueError
        return found

    def drawn(length: int, factors: Factors) -> dict[str, Array]:
        made = make_inputs(op, replace(at(length), factors=factors), dtype, 0, elementwise=False)
        return {leaf: each for leaf, each in made.items() if owner(leaf) not in factors.omitted}

    def outputs_of(inputs: Mapping[str, Array], length: int, factors: Factors) -> Outputs:
        def outputs(rows: Array) -> dict[str, Array]:
            given = {leaf: taken(each, positions.get(leaf), rows, length) for leaf, each in inputs.items()}
            return reference_outputs(op, replace(at(len(rows)), factors=factors), given)

        return outputs

    def holds(split: Split, length: int, factors: Factors) -> bool:
        other = _joining(axis, positions, outputs_of(drawn(length, factors), length, factors), length)
        return other is not None and vars(other) == vars(split)

    plain = replace(small.factors, values="normal", target=None, layout="contiguous", order=0)
    inputs = drawn(_ROWS, plain)
    positions = _positions(drawn(1, plain), inputs, _ROWS)
    if not (found := _joining(axis, positions, outputs_of(inputs, _ROWS, plain), _ROWS) if positions else None):
        return None
    # A clamp of a sum shows only on large values.
    if (found.summed or found.averaged) and not holds(found, _ROWS, replace(plain, values="x300")):
        return None
    # A slice's gradient would miss how a weight moves the whole mean.
    moved = {leaf: each * 0.75 if owner(leaf) in op.grad else each for leaf, each in inputs.items()}
    for leaf in found.averaged if small.factors.order else ():
        before, after = (shares(outputs_of(each, _ROWS, plain), leaf, _parts(_ROWS), _ROWS) for each in (inputs, moved))
        if not np.allclose(before, after, equal_nan=True):
            return None
    # A dilation, a shift or a rule that goes by the position shows only on many rows.
    length = min(longest, _LONG_PROBE * _ROWS // max(sum(inputs[leaf].size for leaf in positions), 1))
    return found if length <= _ROWS or holds(found, length, plain) else None


def _parts(length: int) -> list[Array]:
    """Of unequal lengths."""
    return np.split(np.arange(length), [1, length // 2])


def _positions(one: Mapping[str, Array], whole: Mapping[str, Array], length: int) -> dict[str, int]:
    """Raises ValueError unless each tensor has the axis at most once, with so many elements for each row."""
    positions = {}
    for (leaf, row), rows in zip(one.items(), whole.values(), strict=True):
        short, long = row.shape, rows.shape
        grown = [at for at, (first, second) in enumerate(zip(short, long, strict=True)) if first != second]
        if len(grown) > 1 or any(long[at] != length * short[at] for at in grown):
            raise ValueError
        if grown:
            positions[leaf] = grown[0]
    return positions


def _joining(axis: Axis, positions: Mapping[str, int], outputs: Outputs, length: int) -> Split | None:
    whole, parts = outputs(np.arange(length)), [outputs(rows) for rows in _parts(length)]
    own, summed, averaged = _positions(parts[0], whole, length), set(), set()
    for leaf, due in whole.items():
        pieces = [each[leaf] for each in parts]
        if not (due.size and np.isfinite(due).any()):
            return None
        if leaf in own:
            if not _agree(np.concatenate(pieces, own[leaf]), due):
                return None
        elif due.dtype.kind != "f":
            return None
        elif _agree(np.sum(pieces, 0), due):
            summed.add(leaf)
        else:
            weights = shares(outputs, leaf, _parts(length), length)
            terms = [share * piece for share, piece in zip(weights, pieces, strict=True) if share]
            if not _agree(np.sum(terms, 0), due):
                return None
            averaged.add(leaf)
    return Split(axis, {**positions, **own}, frozenset(summed), frozenset(averaged))


@np.errstate(all="ignore")
def holds_for(split: Split, op: Op, case: Case, other: Case, inputs: Mapping[str, Array], rows: Array) -> bool:
    """Whether the reference gives these very rows the same results in the `other` call.

    A probe can agree by chance where values are few, as booleans are.
    """
    length = lengths_of(op, case)[split.axis]
    given = {leaf: taken(each, split.positions.get(leaf), rows, length) for leaf, each in inputs.items()}
    whole, part = reference_outputs(op, case, inputs), reference_outputs(op, other, given)
    own = whole.keys() & split.positions.keys()
    return all(_agree(part[leaf], taken(whole[leaf], split.positions[leaf], rows, length)) for leaf in own)


def _agree(found: Array, due: Array) -> bool:
    size = np.max(np.abs(due * 1.0), initial=0.0, where=np.isfinite(due))
    return found.shape == due.shape and np.allclose(found, due, 1e-9, 1e-12 * size, equal_nan=True)


@np.errstate(all="ignore")
def shares(outputs: Outputs, leaf: str, slices: Sequence[Array], length: int) -> Array:
    """The weight of each slice in a mean. A loss that ignores some labels does not weigh them by their lengths.

    One more row, the anchor, moves the mean of a slice the less, the more that slice weighs.
    """
    rows = np.unique(np.linspace(0, length - 1, _ANCHORS).astype(int))
    alone = np.array([outputs(row[None])[leaf].ravel() for row in rows])
    at = np.nan_to_num(np.fmax.reduce(alone) - np.fmin.reduce(alone), posinf=0.0).argmax()
    # Of the lowest row and the highest, one is far from any slice's mean.
    low, high = (np.nan_to_num(sign * alone[:, at], nan=np.inf).argmin() for sign in (1, -1))

    def weight(part: Array, mean: float, anchor: np.intp) -> float:
        """As a multiple of the anchor's."""
        joint = outputs(np.append(part, rows[anchor]))[leaf].ravel()[at]
        if np.isnan(mean) and np.isclose(joint, alone[anchor, at], 1e-12, 0):  # the mean of nothing
            return 0.0
        return (
            len(part) if np.isclose(mean, alone[anchor, at], 1e-12, 0) else (alone[anchor, at] - joint) / (joint - mean)
        )

    units, weights = {low: 1.0, high: weight(rows[high][None], alone[high, at], low)}, []
    for part in slices:
        mean = outputs(part)[leaf].ravel()[at]
        anchor = high if 2 * mean < alone[low, at] + alone[high, at] else low
        weights.append(units[anchor] * weight(part, mean, anchor))
    return np.array(weights) / np.sum(weights)


def taken(array: Array, position: int | None, rows: Array, length: int) -> Array:
    """Those of its `length` rows. Each may be several elements wide, as a group of heads is."""
    if position is None:
        return array
    elements = elements_of(rows, array.shape[position] // length)
    if elements.size and (np.diff(elements) == 1).all():  # a view saves a copy of gigabytes
        return array[(*[slice(None)] * position, slice(elements[0], elements[-1] + 1))]
    return array.take(elements, position)


def elements_of(rows: Array, width: int) -> Array:
    return (rows[:, None] * width + np.arange(width)).ravel()


def batch_splits(op: Op, case: Case, dtype: str, times: int) -> list[Split]:
    """Along the first two of the leading axes of the first input, if some output has rows there too.

    They hold for a batch so many `times` as large.
    """
    first, places, lengths = next(iter(case.shapes), None), dict[Axis, int](), lengths_of(op, case)
    for axis, length in lengths.items():
        if first and (longer := resized(op, case, {axis: length + 1})):
            leading = zip(case.shapes[first][:-1] or case.shapes[first], longer.shapes[first], strict=False)
            if grown := [at for at, (short, long) in enumerate(leading) if short != long]:
                places[axis] = grown[0]
    splits = splits_of(op, case, dtype, {at: times * lengths[at] for at in sorted(places, key=places.__getitem__)[:2]})
    return [each for each in splits if any(owner(leaf) in op.outputs for leaf in each.positions)]
