"""The cases in which one dim goes past its bounds, while all else is at its default."""

import math
from collections.abc import Iterator
from dataclasses import replace

from optest.cases.model import Case, Factors
from optest.cases.space import Space
from optest.ops.model import Op


def alone_cases(space: Space, base: Factors) -> Iterator[Case]:
    """Only terms of one sign make a sum grow, so the longest length gets those too."""
    for name, longest in space.op.alone.items():
        calls = [*((length, "normal") for length in _lengths(space.op, name, longest)), (longest, "positive")]
        for length, values in calls:
            case = space.case(replace(base, dims={**base.dims, name: length}, values=values))
            if case and not case.raises:
                yield replace(case, quick=False)


def _lengths(op: Op, name: str, longest: int) -> list[int]:
    """Kernels are specialised for powers of two."""
    dim = op.dims[name]
    multiple = math.lcm(dim.multiple, *(each.multiples.get(name, 1) for each in op.inputs.values()))
    powers = (2**power for power in range((longest - 1).bit_length()))
    return [*(each for each in powers if each >= dim.least and not each % multiple and not dim.admits(each)), longest]
