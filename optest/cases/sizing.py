"""Smaller shapes than an example's, at which most of its cases run."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from optest.ops.model import Example, Op

Dims = Mapping[str, int]
_USUAL_WORK = 40_000  # beyond that of the smallest call
_FLOORS = ((16, 1), (4, 8))  # no dim is halved below the first, unless the work is still so many times too much


def with_sizes(op: Op, takes: Callable[[Dims], bool]) -> Op:
    """`takes` says whether the kernel accepts a shape. Halving keeps what it is likeliest to ask for."""
    example = op.example
    assert example
    given = dict(example.given.dims)
    smallest = _halved(example, given, 3, 0)
    usual, room = {name: max(length, 2) for name, length in given.items()}, example.work(smallest, 0) + _USUAL_WORK
    for floor, times in _FLOORS:
        usual = _halved(example, usual, floor, room * times)
    usual = _accepted(example, usual, given, takes)
    smallest = _accepted(example, {name: min(smallest[name], usual[name]) for name in usual}, usual, takes)
    ones = _accepted(example, _halved(example, smallest, 1, 0), smallest, takes)
    dims = {name: replace(dim, usual=usual[name]) for name, dim in op.dims.items()}
    return replace(op, dims=dims, example=replace(example, smallest=(smallest, ones)))


def _halved(example: Example, start: Dims, floor: int, room: float) -> dict[str, int]:
    """The longest dim first, until the work fits or none is left above the floor."""
    dims, stuck = dict(start), set[tuple[str, ...]]()
    while free := [move for move in example.moves if dims[move[0]] > floor and move not in stuck]:
        # The lengths alone show that a large call is too much work, without making it.
        if room and math.prod(set(dims.values())) < 2**22 and example.work(dims, 0) <= room:
            break
        move = max(free, key=lambda each: dims[each[0]])
        halved = {**dims, **{name: -(-dims[name] // 2) for name in move}}
        if example.work(halved, 0) < math.inf:
            dims = halved
        else:
            stuck.add(move)
    return dims


def _accepted(example: Example, wanted: Dims, start: Dims, takes: Callable[[Dims], bool]) -> dict[str, int]:
    """As near to `wanted` as the kernel lets each dim go. It takes `start`."""

    def is_fine(dims: Dims) -> bool:
        return example.work(dims, 0) < math.inf and takes(dims)

    if wanted == start or is_fine(wanted):
        return dict(wanted)
    dims = dict(start)
    for move in sorted(example.moves, key=lambda each: (-start[each[0]], -len(each))):
        now, least = dims[move[0]], max(wanted[name] for name in move)
        halves = {-(-now // 2**power) for power in range(1, now.bit_length())}
        lengths = sorted({least, *(each for each in halves if each > least)} - {now})
        dims = next(filter(is_fine, ({**dims, **dict.fromkeys(move, each)} for each in lengths)), dims)
    return dims
