"""The shapes and attrs to try on ops that move elements. In a list of alternatives, the first is the default."""

import math

from .arrays import Array, Axes

Shape = tuple[int, ...]
Lengths = list[int]


def partitions(length: int) -> list[Lengths]:
    """Ways to cut an axis: unevenly, not at all, in halves, and with an empty piece."""
    third, half = length // 3, length // 2
    return [[third, length - third], [length], [half, half, length % 2], [min(length, 1), 0, max(length - 1, 0)]]


def ragged(length: int, position: int, along: bool) -> int:
    """The length of one piece of several. Along the axis that joins them, some are longer, empty or single."""
    return (length, length + 3, 0, length, 1)[position % 5] if along else length


def broadcastable(rows: int, columns: int, position: int) -> Shape:
    return ((rows, columns), (2, 1, columns), (rows, 1), (), (2, 1, 1, 1))[position]


def expandable(y: Array, pattern: int) -> Shape:
    """A shape that broadcasts to y's: along the last axis, the first, every other, all, or none."""
    shape = y.shape
    alternate = tuple(length if at % 2 else 1 for at, length in enumerate(shape))
    return ((*shape[:-1], 1)[: y.ndim], shape[1:], alternate, (), shape)[pattern]


def corners(x: Array) -> list[Lengths | None]:
    return [None, [n // 3 for n in x.shape], [max(n - 1, 0) for n in x.shape], [0] * (x.ndim - 1) + [x.shape[-1] // 2]]


def windows(x: Array, offsets: Lengths | None) -> list[Lengths]:
    """Shapes that fit past `offsets`: a part, the rest, the rest written as -1, one element, and nothing."""
    room = [n - start for n, start in zip(x.shape, offsets or [0] * x.ndim, strict=True)]
    part = [n - n // 3 for n in room]
    return [part, room, [-1] * x.ndim, [-1, *part[1:]], [min(n, 1) for n in room], [*part[:-1], 0]]


def channels_last(x: Array) -> list[str | None]:
    return [None, {3: "NLC", 4: "NHWC", 5: "NDHWC"}.get(x.ndim)]


def paddings(x: Array, mode: str, data_format: str | None) -> list[Lengths]:
    """Widths up to the most that the mode allows. Only a constant can pad, or cut, the batch and the channels."""
    spatial = (x.shape[1:-1] if data_format else x.shape[2:])[::-1]
    uneven = [1, 2, 3, 0, 0, 1, 2, 1, 1, 0]
    if mode == "constant" and not data_format:
        cut = [-min(x.shape[-1], 1), 2]
        return [uneven[:2], uneven[: 2 * x.ndim], uneven[: 2 * max(len(spatial), 1)], [0, 0], cut, [0, 9]]
    if not spatial or (mode != "constant" and 0 in spatial):
        return []
    most = [min({"reflect": n - 1, "circular": n}.get(mode, 9), 9) for n in spatial for _ in "ab"]
    return [list(map(min, uneven, most)), most, [0] * len(most), [*[0] * (len(most) - 1), most[-1]]]


def reshapes(x: Array) -> list[Lengths]:
    """A -1 stands for the length that is left, which an empty remainder does not determine."""
    shape = list(x.shape)
    inferred = [shape[-1], -1, 1] if x.ndim and shape[-1] else [1, -1]
    return [shape[::-1], [-1], inferred, [1, *shape], [math.prod(shape[:2]), *shape[2:]], shape if x.size != 1 else []]


def shifts(length: int, axis: Axes) -> list[int | Lengths]:
    """Both ways, by nothing, and by a whole turn or more."""
    steps = [1, -2, length + 3, 0, length, -2 * length - 1]
    return [(steps * 2)[at : at + len(axis)] if isinstance(axis, tuple) else steps[at] for at in range(6)]


def views(source: Array) -> list[Lengths | None]:
    """Shapes to lay over a source's memory. None is the source's own."""
    return [None, [source.size], [source.size // 4, 2], [min(source.size, 2), 1, source.size // 3], [0, 3]]


def strides(shape: Lengths | None) -> list[Lengths | None]:
    """Row-major by default, then column-major, overlapping and repeating."""
    if shape is None:
        return [None]
    columns = [math.prod(max(n, 1) for n in shape[:at]) for at in range(len(shape))]
    return [None, columns, [1] * len(shape), [0, *columns[:-1]]]


def offsets(source: Array, shape: Lengths | None) -> Lengths:
    spare = 0 if shape is None else source.size - math.prod(shape)
    return [0, min(spare, 1), spare]


def permutations(rank: int) -> list[Lengths]:
    """Two cycles, each the other's inverse, then the reversal, two swaps and the identity."""
    axes = list(range(rank))
    backwards = [axis - rank for axis in axes[::-1]]
    swaps = [axes[:-2] + axes[-2:][::-1], axes[:2][::-1] + axes[2:]]
    return [axes[1:] + axes[:1], axes[-1:] + axes[:-1], backwards, *swaps, axes]
