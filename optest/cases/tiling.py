"""Stretching a call to millions or billions of elements, so that its result is still known.

A small case is three tiles long, and the stretched one repeats the middle tile. That is sound only where the reference,
given more middle tiles, merely repeats the middle tile of its result. One of the added tiles is magnified, to stand for
the thousands that a norm or a sum would have to take in.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.cases.arrays import input_format, make_inputs
from optest.cases.axes import FreeAxes, fixed_rank
from optest.cases.geometry import resolve
from optest.cases.model import Axis, Case, Factors, Stretch
from optest.cases.space import Space
from optest.cases.traits import costly_axes, is_elementwise, reference_outputs
from optest.errors import OptestError
from optest.formats.elements import Array, Shape
from optest.ops.leaves import nested, owner
from optest.ops.model import Op

ROW_LENGTHS = (1031, 1024, 128)  # the first that the kernel takes; failing those, the usual one
_MOST_SETTINGS = 12  # of the attrs, for each axis that the op can run along
_MAGNIFIED = 2.0**20


@dataclass(frozen=True)
class Size:
    elements: int  # of the largest tensor, at least
    tile_elements: int
    least_rows: int  # of a tile
    tiles_multiple: int = 1  # what the number of tiles is a multiple of
    most_in_a_tile: int = 2**18  # elements


@dataclass(frozen=True, kw_only=True)
class Stretched(Case):
    """Its shapes and dims are those that the kernel gets."""

    small: Case
    one_tile: Case
    stretch: Stretch
    indexed: Mapping[str, int]  # for an index into a stretched axis, the length of a tile

    def small_inputs(self, op: Op, dtype: str, seed: int) -> dict[str, Array]:
        return _pointing_at_the_end(op, self.small, self.one_tile, self.indexed, dtype, seed)


def settings(space: Space, check: str) -> Iterator[list[Factors]]:
    """For each way that the op can run over a matrix, the calls whose attrs are nearest their defaults."""
    kinds = {attr.kind for name, attr in space.op.attrs.items() if attr.is_axis and name in space.named_attrs}
    for along in ((-1,), (0,), (None,))[: 2 + ("axes_of" in kinds)] if kinds else ((),):
        base = replace(space.free.base(check), along=along)
        yield [replace(base, picks=picks) for picks in space.free.singles[:_MOST_SETTINGS]]


def other_ranks(space: Space, factors: Factors) -> list[Factors]:
    """The call itself, and then with more axes under `...`, for a kernel that takes no matrix."""
    batches = [] if fixed_rank(space.op) is None else [(3,), (3, 2, 5), (3, 2, 2, 5), (3, 5)]
    return [factors, *(replace(factors, batch=each) for each in batches if len(each) != len(factors.batch))]


def stretched_along(
    space: Space, factors: Factors, axis: Axis, size: Size, takes: Callable[[Case], bool]
) -> Stretched | None:
    free = FreeAxes(space.op, space.named_attrs, len(factors.batch), {})
    return _Growth(space, free, factors, axis, size, takes).stretched()


def stretched_cases(space: Space, factors: Factors, size: Size, takes: Callable[[Case], bool]) -> Iterator[Stretched]:
    """One for each axis along which this call can grow by independent rows."""
    rank = len(factors.batch)
    free = FreeAxes(space.op, space.named_attrs, rank, {})
    caps = {} if space.elementwise else costly_axes(space.op, rank)
    for axis in free.axes:
        inner = [each for each in free.main_axes if each != axis][-1:]
        lengths = ROW_LENGTHS[-1:] if caps.keys() & inner else ROW_LENGTHS
        rows = [*(free.sized(factors, dict.fromkeys(inner, length)) for length in lengths if inner), factors]
        grown = (stretched_along(space, each, axis, size, takes) for each in rows)
        if case := next(filter(None, grown), None):
            yield case


@dataclass(frozen=True)
class _Growth:
    """One call, lengthened along one axis."""

    space: Space
    free: FreeAxes
    factors: Factors
    axis: Axis
    size: Size
    takes: Callable[[Case], bool]

    @np.errstate(all="ignore")
    def stretched(self) -> Stretched | None:
        try:
            return self._stretched()
        except (OptestError, ValueError):  # the op's expressions need not hold for lengths that no other case has
            return None

    def _case(self, length: int) -> Case | None:
        case = resolve(self.space.op, self.free.sized(self.factors, {self.axis: length}), self.free.named_attrs)
        return self.space.without_unnamed(case) if case and case.largest and not case.raises else None

    def _stretched(self) -> Stretched | None:
        op, dtype = self.space.op, self.space.dtype
        if not (rows := self._tile_rows()):
            return None
        one, three, five = (self._case(count * rows) for count in (1, 3, 5))
        if not (one and three and five) or (indexed := self._indexed(one, three)) is None:
            return None
        inputs = _pointing_at_the_end(op, three, one, indexed, dtype, 0)
        results = reference_outputs(op, three, inputs)
        grown = _grown(three.shapes, five.shapes, 3, 5) or set()
        if any(each.shape != three.shapes[leaf] for leaf, each in inputs.items() if leaf in grown):
            return None  # a `make` has chosen the shape
        if not _keeps_what_is_made(op, dtype, inputs, three, five, grown, indexed):
            return None
        outputs = _repeating_outputs(op, inputs, results, five, grown, indexed)
        # A result shows nothing if it is empty, or neither grows nor is picked from the last tile, as a maximum.
        if outputs is None or not (outputs or indexed) or not all(each.size for each in results.values()):
            return None
        arrays = {**inputs, **results}
        leaves = frozenset((grown | outputs) & arrays.keys())
        tiles = 3 * self.size.elements // max(arrays[leaf].size for leaf in leaves) + 2
        tiles += -tiles % self.size.tiles_multiple
        whole = self._case(tiles * rows)
        if not (whole and whole.attrs == three.attrs and _grown(three.shapes, whole.shapes, 3, tiles) == grown):
            return None
        fits = (tiles * each <= input_format(three, leaf, dtype).limits[1] for leaf, each in indexed.items())
        if not (all(fits) and self.takes(whole)):
            return None
        return Stretched(**vars(whole), small=three, one_tile=one, stretch=Stretch(tiles, leaves), indexed=indexed)

    def _tile_rows(self) -> int | None:
        """Odd, so that an offset which has wrapped by a power of two lands elsewhere in the tile."""
        op, least, most = self.space.op, self.size.least_rows, self.size.most_in_a_tile
        short, long = self._case(least), self._case(64 * least)
        if not (short and long and _grown(short.shapes, long.shapes, 1, 64)) or short.largest > most:
            return None
        results = reference_outputs(op, short, make_inputs(op, short, self.space.dtype, 0, self.space.elementwise))
        largest = max(short.largest, *(each.size for each in results.values()))
        needed = least * self.size.elements // largest
        if largest > most or self.free.nearest(self.axis, needed) < needed:
            return None
        return max(least, least * self.size.tile_elements // largest) | 1

    def _indexed(self, one: Case, three: Case) -> dict[str, int] | None:
        """None if an index that has to reach the last tile cannot."""
        indexed = {}
        for leaf in three.shapes:
            if (bound := self.space.op.inputs[owner(leaf)].index_into) is None:
                continue
            tile, whole = (int(bound.evaluate(each.extents())) for each in (one, three))
            if whole == 3 * tile and one.shapes[leaf] == three.shapes[leaf]:
                indexed[leaf] = tile
            elif whole != tile:
                return None
        return indexed


def _pointing_at_the_end(
    op: Op, small: Case, one_tile: Case, indexed: Mapping[str, int], dtype: str, seed: int
) -> dict[str, Array]:
    def inputs(case: Case) -> dict[str, Array]:
        made = make_inputs(op, case, dtype, seed, is_elementwise(op))
        return {leaf: array for leaf, array in made.items() if owner(leaf) not in case.factors.omitted}

    indices = inputs(one_tile) if indexed else {}
    return inputs(small) | {leaf: shifted(indices[leaf], 2 * tile) for leaf, tile in indexed.items() if leaf in indices}


def _grown(before: Mapping[str, Shape], after: Mapping[str, Shape], old: int, new: int) -> set[str] | None:
    """The leaves that have gone from `old` tiles to `new` along their first axis. None if any other has changed."""
    if before.keys() != after.keys():
        return None
    grown = {leaf for leaf in before if before[leaf] != after[leaf]}
    for first, second in ((before[leaf], after[leaf]) for leaf in grown):
        if not (first and second) or first[0] % old or second != (first[0] // old * new, *first[1:]):
            return None
    return grown


def shifted(indices: Array, by: int) -> Array:
    """A negative one is a marker, or counts from the end."""
    return np.where(indices < 0, indices, indices + by)


def _with_five_tiles(array: Array) -> Array:
    first, middle, last = np.split(array, 3)
    return np.concatenate([first, middle, middle * _MAGNIFIED if array.dtype.kind == "f" else middle, middle, last])


def _keeps_what_is_made(
    op: Op, dtype: str, small: Mapping[str, Array], three: Case, five: Case, grown: set[str], indexed: Mapping[str, int]
) -> bool:
    """Repeating tiles must not break a structure that `make` gives an input, such as an order or sizes that add up."""
    made = {leaf: make for leaf in small if (make := op.inputs[owner(leaf)].make) and leaf not in indexed}
    if made.keys() - grown:
        longer = make_inputs(op, replace(five, name=three.name), dtype, 0, is_elementwise(op))  # the name seeds it
        if not all(np.array_equal(small[leaf], longer[leaf]) for leaf in made.keys() - grown):
            return False

    def tiled(array: Array) -> Array:
        return np.concatenate([np.split(array, 3)[at] for at in Stretch(5, frozenset()).order()])

    inputs = {leaf: tiled(each) if leaf in grown else each for leaf, each in small.items()}
    for leaf, make in made.items():
        if leaf in grown and (structure := op.inputs[owner(leaf)].structure) and not structure.is_by_row:
            return False
        if leaf not in grown or ("rng" in make.names and owner(leaf) in make.names):
            continue  # a random change of drawn elements has no structure to test
        if "rng" in make.names or leaf != owner(leaf):
            return False
        absent = {**dict.fromkeys(op.inputs), "dtype": input_format(three, leaf, dtype).name}
        before, after = (
            np.asarray(make.evaluate({**absent, **case.dims, **case.attrs, **nested(arrays)}))
            for case, arrays in ((three, small), (five, inputs))
        )
        if not np.allclose(tiled(before), after, rtol=1e-10, atol=0):
            return False
    return True


def _outer_tiles(array: Array) -> Array:
    """Of five, all but the magnified one."""
    return np.delete(np.split(array, 5), 2, axis=0)


def _repeating_outputs(
    op: Op,
    small: Mapping[str, Array],
    before: Mapping[str, Array],
    five: Case,
    grown: set[str],
    indexed: Mapping[str, int],
) -> set[str] | None:
    """The outputs that grow by repeating their middle tile. None unless the others stay as they are."""
    inputs = {leaf: _with_five_tiles(each) if leaf in grown else each for leaf, each in small.items()}
    inputs |= {leaf: shifted(inputs[leaf], 2 * tile) for leaf, tile in indexed.items() if leaf in inputs}
    after = reference_outputs(op, five, inputs)
    shapes = [{leaf: each.shape for leaf, each in outputs.items()} for outputs in (before, after)]
    if (outputs := _grown(shapes[0], shapes[1], 3, 5)) is None:
        return None
    for leaf, array in before.items():
        got, due = after[leaf], array
        if leaf in outputs:
            got, due = _outer_tiles(got), _outer_tiles(_with_five_tiles(due))
        if not np.allclose(got, due, rtol=1e-10, atol=1e-12, equal_nan=True):
            return None
    return outputs
