"""The cases of the check `large`, in which a launch grid or a fast path for big tensors shows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, product

from optest.cases.arrays import make_inputs
from optest.cases.geometry import with_length
from optest.cases.model import Axis, Case, Factors
from optest.cases.space import Space
from optest.cases.tiling import ROW_LENGTHS, Size, Stretched, other_ranks, settings, stretched_along, stretched_cases
from optest.cases.traits import reference_outputs
from optest.errors import OptestError

SIZE = Size(2**22, tile_elements=2**13, least_rows=7)
_BLOCK, _WIDTH = 64, 1024  # the lengths of the aligned case
_SQUARE = Size(_WIDTH**2, tile_elements=1, least_rows=7, tiles_multiple=_BLOCK, most_in_a_tile=_WIDTH**2)
_MOST_WORK = 2**29  # the product of its lengths
_PROBES = (16, 32)  # the lengths that show how fast the tensors grow


def large_cases(space: Space, takes: Callable[[Case], bool]) -> list[Case]:
    """One whose lengths are odd if it can have those, and if that one is cheap, others for the fast paths."""
    first = _ragged_case(space, takes)
    others = _aligned_cases(space, first, takes) if isinstance(first, Stretched) else ()
    return list({case.name: replace(case, quick=False) for case in (first, *others) if case}.values())


def listed_large_cases(space: Space) -> Iterator[Case]:
    """Each as inference makes it, and with gradients."""
    for listed, order in product(space.op.large, range(1 + bool(space.op.grad))):
        omitted = tuple(name for name in listed.omitted if name in space.omittable)
        factors = replace(space.free.base("large"), values=listed.values, listed=listed, omitted=omitted, order=order)
        if case := space.case(factors):
            yield replace(case, quick=False)


def _aligned_cases(space: Space, ragged: Stretched, takes: Callable[[Case], bool]) -> Iterator[Case | None]:
    """The wide axis is one that the first input lacks, if there is one. A product's output is then the large tensor.

    A product gets a second case, in which its sum is that wide too.
    """
    free, small, one = replace(space.free, batch_rank=len(ragged.factors.batch)), ragged.small, ragged.one_tile
    grown = next(axis for axis in free.axes if one.factors.lengths[axis] != small.factors.lengths[axis])
    others = sorted((axis for axis in reversed(free.axes) if axis != grown), key=lambda axis: axis in free.main_axes)
    usual = replace(small.factors, batch=free.base().batch, dims=free.base().dims)

    def is_affordable(case: Case, most: int = _MOST_WORK) -> bool:
        return math.prod((*case.factors.batch, *case.dims.values())) <= most and takes(case)

    tries = [{**dict.fromkeys(others, _BLOCK), wide: _WIDTH} for wide in others[:1] if wide not in free.caps]
    tries += [{wide: _BLOCK * 2 if wide in free.caps else _WIDTH} for wide in others if wide in free.main_axes][:1]
    size = replace(SIZE, tiles_multiple=_BLOCK)
    cases = (stretched_along(space, free.sized(usual, each), grown, size, is_affordable) for each in tries or [{}])
    yield next(filter(None, cases), None)
    if len(others) == 2 and others[0] not in free.main_axes and others[1] in free.main_axes and not free.caps:
        square = free.sized(usual, dict.fromkeys(others, _WIDTH))
        yield stretched_along(space, square, grown, _SQUARE, partial(is_affordable, most=2 * _WIDTH**3))


def _ragged_case(space: Space, takes: Callable[[Case], bool]) -> Case | None:
    """Repeated tiles keep the reference cheap. Where rows are not independent, or are random, all of them are drawn."""
    calls = [factors for each in settings(space, "large") for factors in each]
    if space.op.is_random:  # a rate that is rounded to a few bits shows only where that changes it
        calls.sort(key=lambda factors: not _has_long_fraction(space, factors))
    if space.usual and not takes(space.usual):
        calls = [each for factors in calls for each in other_ranks(space, factors)]
    tiled = (case for each in calls if not space.op.is_random for case in stretched_cases(space, each, SIZE, takes))
    drawn = (case for each in calls for case in _drawn_cases(space, each) if takes(case))
    even = (case for each in calls if (case := _grown_evenly(space, each)) and takes(case))
    return next(chain(tiled, drawn, even), None)


def _has_long_fraction(space: Space, factors: Factors) -> bool:
    case = space.case(factors)
    return any(isinstance(each, float) and each * 256 % 1 > 0 for each in (case.attrs.values() if case else ()))


def _drawn_cases(space: Space, factors: Factors) -> Iterator[Case]:
    free = replace(space.free, batch_rank=len(factors.batch))
    for axis in (each for each in free.axes if each not in free.caps):
        inner = [each for each in free.main_axes or free.axes if each != axis][-1:]
        lengths = ROW_LENGTHS[-1:] if free.caps.keys() & inner else ROW_LENGTHS
        for rows in (*(free.sized(factors, dict.fromkeys(inner, length)) for length in lengths if inner), factors):
            if length := _length_needed(space, rows, axis):
                cases = (space.case(with_length(rows, axis, each)) for each in (length | 1, -(-length // 64) * 64))
                yield from (case for case in cases if case and not case.raises and _is_allowed(space, case))


def _grown_evenly(space: Space, factors: Factors) -> Case | None:
    """Where `dims` let no one axis grow far enough."""
    free = replace(space.free, batch_rank=len(factors.batch))
    for power in range(3, SIZE.elements.bit_length()):
        for count in range(1, len(free.main_axes) + 1):
            lengths = {axis: 2 ** (power - (at >= count)) for at, axis in enumerate(reversed(free.main_axes))}
            case = space.case(free.sized(factors, lengths))
            if case and not case.raises and case.largest >= SIZE.elements:
                return case if _is_allowed(space, case) else None
    return None


def _is_allowed(space: Space, case: Case) -> bool:
    fits = sum(map(math.prod, case.shapes.values())) <= 8 * SIZE.elements
    return fits and all(dim.admits(case.dims[name]) for name, dim in space.op.dims.items())


def _length_needed(space: Space, factors: Factors, axis: Axis) -> int:
    """For the largest input or output to be large. 0 if none grows with this axis."""
    op, sizes = space.op, []
    for length in _PROBES:
        if not (case := space.case(with_length(factors, axis, length))) or case.raises or not _is_allowed(space, case):
            return 0
        try:
            inputs = make_inputs(op, case, space.dtype, 0, space.elementwise)
            sizes.append([each.size for each in (*inputs.values(), *reference_outputs(op, case, inputs).values())])
        except (OptestError, ValueError):
            return 0
    # A size grows with the length or with its square, and may have a constant part, as a padded tensor's does.
    lengths = [
        math.sqrt(SIZE.elements / long) * _PROBES[1]
        if long > 3 * short
        else _PROBES[1] + (SIZE.elements - long) * _PROBES[0] / (long - short)
        for short, long in zip(*sizes, strict=False)
        if long > short > 0
    ]
    return max(math.ceil(min(lengths, default=0)), 0)
