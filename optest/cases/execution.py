"""The cases of the check `execution`, each of which is called in several ways."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from optest.cases.model import Axis, Case, Factors
from optest.cases.shape_factors import Shapes
from optest.cases.space import Space
from optest.cases.tiling import other_ranks

# The first axis, the main one and the rest. Several blocks must race for a sum, and a tile size must meet a tail.
_RAGGED = ((67, 1031, 33), (67, 1031, 0), (67, 259, 0), (35, 129, 0), (9, 33, 0))
_ALIGNED = ((64, 256, 64), (64, 256, 0), (16, 64, 0), (8, 16, 0))
_MOST_ELEMENTS, _MOST_WORK = 80_000, 2**22
_MOST_SETTINGS = 12


def execution_cases(space: Space, takes: Callable[[Case], bool]) -> list[Case]:
    """One with odd lengths, one with multiples of a block, and one with gradients."""
    kinds = [(_RAGGED, 0), (_ALIGNED, 0), *[((*_RAGGED[2:], *_ALIGNED[1:]), 1)] * bool(space.op.grad)]
    found = (next(filter(takes, _candidates(space, sizes, order)), None) for sizes, order in kinds)
    return [replace(case, quick=sizes is _ALIGNED) for case, (sizes, _) in zip(found, kinds, strict=True) if case]


def _candidates(space: Space, sizes: tuple[tuple[int, int, int], ...], order: int) -> Iterator[Case]:
    base = replace(space.free.base("execution"), order=order)
    for picks in space.free.singles[:_MOST_SETTINGS]:
        for factors in other_ranks(space, replace(base, picks=picks)):
            free = replace(space.free, batch_rank=len(factors.batch))
            for lengths in (*(_lengths(space, factors, *each) for each in sizes), {}):
                sized = free.sized(factors, lengths)
                case = space.case(sized) if math.prod(sized.lengths.values()) <= _MOST_WORK else None
                if case and not case.raises and case.largest > 0 and (case.largest <= _MOST_ELEMENTS or not lengths):
                    yield case


def _lengths(space: Space, factors: Factors, first: int, main: int, rest: int) -> Mapping[Axis, int]:
    free = replace(space.free, batch_rank=len(factors.batch))
    axes, named = free.main_axes or list(free.axes), Shapes(space).main
    if not axes:
        return {}
    longest = named if named in free.axes else axes[-1]
    main = min(main, 129) if longest in free.caps else main
    return {**dict.fromkeys(free.axes if rest else (), rest), axes[0]: first, longest: main}
