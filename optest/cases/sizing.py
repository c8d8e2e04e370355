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
    dims, stuck = dict(start), set[str]()
    while free := [name for name, length in dims.items() if length > floor and name not in stuck]:
        # The inputs alone show that a large call is too much work, without making it.
        if room and math.prod(dims.values()) < 2**22 and example.work(dims, 0) <= room:
            break
        name = max(free, key=dims.__getitem__)
        halved = {**dims, name: -(-dims[name] // 2)}
        if example.work(halved, 0) < math.inf:
            dims = halved
        else:
            stuck.add(name)
    return dims


def _accepted(example: Example, wanted: Dims, start: Dims, takes: Callable[[Dims], bool]) -> dict[str, int]:
    """As near to `wanted` as the kernel lets each dim go. It takes `start`."""

    def is_fine(dims: Dims) -> bool:
        return example.work(dims, 0) < math.inf and takes(dims)

    if wanted == start or is_fine(wanted):
        return dict(wanted)
    dims = dict(start)
    for name in sorted(dims, key=lambda name: -start[name]):
        halves = {-(-start[name] // 2**power) for power in range(1, start[name].bit_length())}
        lengths = sorted({wanted[name], *(each for each in halves if each > wanted[name])} - {start[name]})
        dims[name] = next((each for each in lengths if is_fine({**dims, name: each})), start[name])
    return dims
