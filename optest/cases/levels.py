"""The quick level: the fewest cheap cases that still try each feature of a check once."""

import bisect
import math
from collections.abc import Hashable, Iterator, Sequence

from optest.cases.model import Case

_BLOCKS = (1, 128, 1024, 4096)  # lengths on different sides of one of these take different paths through a kernel
_BEST_SIZE = 200  # has a vector body and a tail, and costs little more than a single element
_MOST_ELEMENTS = 20_000


def quick(cases: Sequence[Case]) -> tuple[Case, ...]:
    """`cases` are of one check, and keep their order."""
    tried: set[Hashable] = set()
    kept: set[str] = set()
    for case in sorted(cases, key=lambda each: abs(math.log((each.largest + 1) / _BEST_SIZE))):
        if (new := set(_features(case)) - tried) and (case.largest <= _MOST_ELEMENTS or not kept):
            tried |= new
            kept.add(case.name)
    return tuple(case for case in cases if case.name in kept)


def _features(case: Case) -> Iterator[Hashable]:
    recipe = case.recipe
    yield "order", recipe.order
    if case.check == "double_gradient":
        return
    yield "layout", recipe.layout
    yield "values", _kind(recipe.values)
    if case.check in ("special_values", "layout"):
        return
    yield from (("attr", name) for name in case.changed)
    yield from (("broadcast", name) for name in recipe.broadcast)
    yield "absent", bool(recipe.frozen), bool(recipe.unused), recipe.opt_in
    longest = max((length for shape in case.shapes.values() for length in shape), default=1)
    if case.check != "zero_size":
        # Only terms of one sign make a long sum grow.
        yield "length", bisect.bisect_left(_BLOCKS, longest), recipe.values == "positive"


def _kind(values: str) -> str:
    """`nan_tail` stands for NaN in any other place."""
    special, _, place = values.partition("_")
    return values if special not in ("nan", "inf", "-inf") else special + "_row" * (place in ("row", "prefix", "all"))
