"""Finding the calls of an op that can be stretched past 2**31 elements, and still have a known result.

A small case is three tiles long. The huge one repeats the middle tile. It is planned only where the
reference, given more middle tiles, merely repeats the middle tile of its result. One of the added tiles is
magnified, to stand for the thousands that a norm or a sum would have to take in.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from optest.calls import Stretch, owner
from optest.cases.frames import Frame
from optest.cases.geometry import resolve
from optest.cases.model import Axis, Case, Recipe
from optest.cases.traits import costly_axes
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job, admits, is_ordinary
from optest.errors import OptestError
from optest.formats import Array
from optest.specs.expressions import Expression
from optest.specs.model import Shape

ELEMENTS = 2**31 + 2**20
_TILE_ELEMENTS = 2**15
_ROW_LENGTHS = (1031, 1024, 128)  # the first that the kernel takes; failing those, the planned one
_MOST_SETTINGS = 12  # of the attrs, for each way that an op can run over a matrix
_MOST_ELEMENTS = 2**18  # in a tile
_LEAST_ROWS = 31
_MAGNIFIED = 2.0**20


@dataclass(frozen=True, kw_only=True)
class Huge(Case):
    """Its shapes and dims are those that the kernel gets."""

    small: Case
    one_tile: Case
    stretch: Stretch
    reach: Mapping[str, int]  # for an index into a stretched axis, the length of a tile

    @property
    def is_slow(self) -> bool:
        return True

    def small_expectation(self, job: Job) -> Expectation:
        return _pointing_at_the_end(job, self.small, self.one_tile, self.reach)


@np.errstate(all="ignore")
def huge_jobs(forward: Sequence[Job], where: Expression | None) -> tuple[list[Job], dict[str, list[str]]]:
    """A job for each case, and the ops that have none, by reason."""
    jobs: list[Job] = []
    untried: dict[str, list[str]] = {}
    for job in forward:
        cases = [] if job.spec.is_random else _cases(job, where)
        jobs += (replace(job, cases=(case,), pooled=()) for case in cases)
        if not cases:
            reason = "random" if job.spec.is_random else "no call that the kernel takes can grow by independent rows"
            untried.setdefault(reason, []).append(job.spec.op)
    return jobs, untried


def _cases(job: Job, where: Expression | None) -> list[Huge]:
    """One for each set of tensors that can be the huge ones, with attrs as near their defaults as can be."""
    plain = [each.recipe for each in job.cases if is_ordinary(each) and not each.recipe.listed]
    plain = [each for each in plain if each.values == "normal" and not (each.broadcast or each.opt_in)]
    found: dict[frozenset[str], Huge] = {}
    for along in dict.fromkeys(each.along for each in plain):
        settings: dict[object, Recipe] = {}
        for recipe in (each for each in plain if each.along == along):
            settings.setdefault(tuple(sorted(recipe.picks.items())), recipe)
        tried = (list(_stretchable(job, recipe, where)) for recipe in islice(settings.values(), _MOST_SETTINGS))
        for case in next(filter(None, tried), []):
            found.setdefault(case.stretch.leaves, case)
    return list(found.values())


def _stretchable(job: Job, recipe: Recipe, where: Expression | None) -> Iterator[Huge]:
    spec, rank = job.spec, len(recipe.batch)
    frame = Frame(spec, spec.attrs.keys() & job.kernel.names, rank, {})
    capped = replace(frame, caps=costly_axes(spec, rank))
    for axis in frame.axes:
        inner = [each for each in frame.main_axes[-1:] if each != axis]
        rows = [*(capped.sized(recipe, dict.fromkeys(inner, length)) for length in _ROW_LENGTHS if inner), recipe]
        grown = (_Growth(job, frame, each, axis, where).huge() for each in rows)
        if case := next(filter(None, grown), None):
            yield case


@dataclass(frozen=True)
class _Growth:
    """One recipe, lengthened along one axis."""

    job: Job
    frame: Frame
    recipe: Recipe
    axis: Axis
    where: Expression | None

    def huge(self) -> Huge | None:
        try:
            return self._huge()
        except OptestError:  # the spec's expressions need not hold for lengths that no ordinary case has
            return None

    def _case(self, length: int) -> Case | None:
        case = resolve(self.job.spec, self.frame.sized(self.recipe, {self.axis: length}), self.frame.named_attrs)
        return case if case and case.largest and not case.raises else None

    def _huge(self) -> Huge | None:
        if not (rows := self._tile_rows()):
            return None
        one, three, five = (self._case(count * rows) for count in (1, 3, 5))
        if not (one and three and five) or (reach := self._reach(one, three)) is None:
            return None
        small = _pointing_at_the_end(self.job, three, one, reach)
        grown = _grown(three.shapes, five.shapes, 3, 5) or set()
        outputs = _repeating_outputs(small, five, grown, reach)
        # A result shows nothing if it is empty, or neither grows nor is picked from the last tile, as a maximum.
        if outputs is None or not (outputs or reach) or not all(each.size for each in small.point.outputs.values()):
            return None
        arrays = {**small.inputs, **small.point.outputs}
        leaves = frozenset((grown | outputs) & arrays.keys())
        tiles = 3 * ELEMENTS // max(arrays[leaf].size for leaf in leaves) + 2
        whole = self._case(tiles * rows)
        if not (whole and whole.attrs == three.attrs and _grown(three.shapes, whole.shapes, 3, tiles) == grown):
            return None
        fits = (tiles * each <= np.iinfo(small.input_format(leaf).carrier).max for leaf, each in reach.items())
        if not (all(fits) and admits(self.job, whole, self.where)):
            return None
        named = replace(whole, name=whole.name.replace("-normal", "-huge"), recipe=replace(whole.recipe, values="huge"))
        return Huge(**vars(named), small=three, one_tile=one, stretch=Stretch(tiles, leaves), reach=reach)

    def _tile_rows(self) -> int | None:
        """Odd, so that an offset which has wrapped by a power of two lands elsewhere in the tile."""
        short, long = self._case(_LEAST_ROWS), self._case(2 * _LEAST_ROWS)
        if not (short and long and _grown(short.shapes, long.shapes, 1, 2)) or short.largest > _MOST_ELEMENTS:
            return None
        largest = max(short.largest, *(each.size for each in Expectation(self.job, short).point.outputs.values()))
        return max(_LEAST_ROWS, _LEAST_ROWS * _TILE_ELEMENTS // largest) | 1 if largest <= _MOST_ELEMENTS else None

    def _reach(self, one: Case, three: Case) -> dict[str, int] | None:
        """None if an index that has to reach the last tile cannot."""
        reach = {}
        for leaf in three.shapes:
            if (bound := self.job.spec.inputs[owner(leaf)].index_into) is None:
                continue
            tile, whole = (int(bound.evaluate(each.extents())) for each in (one, three))
            if whole == 3 * tile and one.shapes[leaf] == three.shapes[leaf]:
                reach[leaf] = tile
            elif whole != tile:
                return None
        return reach


def _grown(before: Mapping[str, Shape], after: Mapping[str, Shape], old: int, new: int) -> set[str] | None:
    """The leaves that have gone from `old` tiles to `new` along their first axis. None if any other has changed."""
    if before.keys() != after.keys():
        return None
    grown = {leaf for leaf in before if before[leaf] != after[leaf]}
    for first, second in ((before[leaf], after[leaf]) for leaf in grown):
        if not (first and second) or first[0] % old or second != (first[0] // old * new, *first[1:]):
            return None
    return grown


def _pointing_at_the_end(job: Job, small: Case, one_tile: Case, reach: Mapping[str, int]) -> Expectation:
    indices = Expectation(job, one_tile).inputs if reach else {}
    moved = {leaf: shifted(indices[leaf], 2 * tile) for leaf, tile in reach.items() if leaf in indices}
    return Expectation(job, small, Expectation(job, small).inputs | moved)


def shifted(indices: Array, by: int) -> Array:
    """A negative one is a marker, or counts from the end."""
    return np.where(indices < 0, indices, indices + by)


def _with_five_tiles(array: Array) -> Array:
    first, middle, last = np.split(array, 3)
    return np.concatenate([first, middle, middle * _MAGNIFIED if array.dtype.kind == "f" else middle, middle, last])


def _outer_tiles(array: Array) -> Array:
    """Of five, all but the magnified one."""
    return np.delete(np.split(array, 5), 2, axis=0)


def _repeating_outputs(small: Expectation, five: Case, grown: set[str], reach: Mapping[str, int]) -> set[str] | None:
    """The outputs that grow by repeating their middle tile. None unless the others stay as they are."""
    if any(each.shape != small.case.shapes[leaf] for leaf, each in small.inputs.items() if leaf in grown):
        return None  # a `make` has chosen the shape
    inputs = {leaf: _with_five_tiles(each) if leaf in grown else each for leaf, each in small.inputs.items()}
    inputs |= {leaf: shifted(inputs[leaf], 2 * tile) for leaf, tile in reach.items() if leaf in inputs}
    before = small.point.outputs
    after = Expectation(small.job, five, inputs).point.outputs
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
