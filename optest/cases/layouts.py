"""Laying a tensor out in memory, between guard bands."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from optest.formats.buffers import GUARD_BYTES, Buffer
from optest.formats.elements import Array, Format, Shape
from optest.ops.traces import ordered_strides, span

ROW_MAJOR = "row_major"  # contiguous, also for an input that usually has its axes in another order


@dataclass(frozen=True)
class Layout:
    family: str  # what a `where` knows it as
    group: str  # those of a group take the same path through most kernels
    least_rank: int  # below which it is the same as another
    strides: Callable[[Shape], tuple[int, ...]]
    offset: int = 0  # elements past an aligned address

    @property
    def broad(self) -> str:
        return {"channels_last": "permuted", "transposed": "permuted", "strided": "gaps", "padded": "gaps"}.get(
            self.family, self.family
        )


def _dense(shape: Shape) -> tuple[int, ...]:
    return ordered_strides(shape, list(range(len(shape))))


def _permuted(family: str, group: str, least_rank: int, order: Callable[[list[int]], list[int]]) -> Layout:
    def strides(shape: Shape) -> tuple[int, ...]:
        return ordered_strides(shape, order(list(range(len(shape))))) if len(shape) >= least_rank else _dense(shape)

    return Layout(family, group, least_rank, strides)


def _sliced(group: str, axis: int, longer: Callable[[int], int]) -> Layout:
    """The start of a buffer that is longer along one axis."""
    least_rank = 1 if axis < 0 else axis + 2

    def strides(shape: Shape) -> tuple[int, ...]:
        at = axis % len(shape) if len(shape) >= least_rank else None
        return _dense(tuple(longer(length) if each == at else length for each, length in enumerate(shape)))

    return Layout("padded", group, max(least_rank, 2), strides)


def _stepped(step: int) -> Layout:
    return Layout("strided", "strided", 1, lambda shape: tuple(step * stride for stride in _dense(shape)))


def _expanded(least_rank: int, which: slice) -> Layout:
    """Of the axes that are longer than 1, these have the stride 0."""

    def strides(shape: Shape) -> tuple[int, ...]:
        repeated = [axis for axis, length in enumerate(shape) if length > 1][which]
        held = _dense(tuple(1 if axis in repeated else length for axis, length in enumerate(shape)))
        return tuple(0 if axis in repeated else stride for axis, stride in enumerate(held))

    return Layout("expanded", "expanded", least_rank, strides)


LAYOUTS = {
    "transposed": _permuted("transposed", "transposed", 2, lambda axes: [*axes[:-2], axes[-1], axes[-2]]),
    "reversed": _permuted("transposed", "transposed", 3, lambda axes: axes[::-1]),
    "channels_first": _permuted("transposed", "transposed", 4, lambda axes: [0, axes[-1], *axes[1:-1]]),
    "channels_last": _permuted("channels_last", "channels_last", 4, lambda axes: [0, *axes[2:], 1]),
    "heads_inside": _permuted("transposed", "dense rows", 3, lambda axes: [*axes[:-3], axes[-2], axes[-3], axes[-1]]),
    "sequence_first": _permuted("transposed", "dense rows", 4, lambda axes: [axes[-2], *axes[:-2], axes[-1]]),
    "batch_inside": _permuted("transposed", "dense rows", 4, lambda axes: [1, 0, *axes[2:]]),
    "strided": _stepped(2),
    "column": _stepped(7),
    "offset": Layout("offset", "offset", 0, _dense, offset=1),
    "row": Layout("offset", "offset", 0, _dense, offset=38),
    "padded": _sliced("padded", -1, lambda length: length + 3),
    "chunk": _sliced("padded", -1, lambda length: 3 * length),
    **{f"sliced{axis}": _sliced("sliced", axis, lambda length: length + 5) for axis in (1, 2, 3)},
    "expanded": _expanded(1, slice(1)),
    "expanded_middle": _expanded(3, slice(1, 2)),
    "expanded_last": _expanded(2, slice(-1, None)),
    "expanded_all": _expanded(2, slice(None)),
}
FAMILIES = ("contiguous", *dict.fromkeys(each.family for each in LAYOUTS.values()))


def family_of(layout: str) -> str:
    return LAYOUTS[layout].family if layout in LAYOUTS else "contiguous"


def strides_of(shape: Shape, layout: str) -> tuple[int, ...]:
    return LAYOUTS[layout].strides(shape) if layout in LAYOUTS else _dense(shape)


def changes(shape: Shape, layout: str) -> bool:
    """Whether this layout puts any element elsewhere than a contiguous one does."""
    pairs = zip(shape, strides_of(shape, layout), strides_of(shape, "contiguous"), strict=True)
    return family_of(layout) == "offset" or any(length > 1 and stride != dense for length, stride, dense in pairs)


def representable(values: Array, layout: str) -> Array:
    """`values`, changed if need be to what the layout can hold."""
    if family_of(layout) != "expanded":
        return values
    held = values[tuple(slice(None if stride else 1) for stride in strides_of(values.shape, layout))]
    return np.broadcast_to(held, values.shape).copy()


def nearest_layout(shape: Shape, strides: tuple[int, ...]) -> str:
    """The name that a `where` knows these strides by."""
    long = [axis for axis, length in enumerate(shape) if length > 1 and 0 not in shape]
    for layout in ("contiguous", "channels_last"):
        if all(strides[axis] == strides_of(shape, layout)[axis] for axis in long):
            return layout
    if any(strides[axis] == 0 for axis in long):
        return "expanded"
    if sorted(long, key=lambda axis: -strides[axis]) != long:
        return "transposed"
    return "padded" if strides[long[-1]] == 1 else "strided"


def _filled(
    fmt: Format,
    shape: Shape,
    layout: str,
    filler: bytes,
    strides: tuple[int, ...] | None = None,
    is_overwritten: bool = False,
) -> Buffer:
    if strides is None:
        strides = strides_of(shape, layout)
        layout = "contiguous" if strides == _dense(shape) and family_of(layout) != "offset" else layout
    guard = GUARD_BYTES // fmt.itemsize
    offset = guard + (LAYOUTS[layout].offset if layout in LAYOUTS else 0)
    memory, filling = np.empty(offset + span(shape, strides) + guard, fmt.carrier), np.frombuffer(filler, fmt.carrier)
    if is_overwritten and strides == _dense(shape):
        memory[:offset] = memory[-guard:] = filling
    else:
        memory[:] = filling
    return Buffer(fmt.name, memory, offset, shape, strides, layout)


def lay_out(values: Array, fmt: Format, layout: str = "contiguous", strides: tuple[int, ...] | None = None) -> Buffer:
    """`strides`, if given, are used in place of the layout's own."""
    return holding(fmt.encode(values), fmt, layout, strides)


def holding(carried: Array, fmt: Format, layout: str, strides: tuple[int, ...] | None) -> Buffer:
    """As `lay_out`, of an array that is in the format's carrier already."""
    buffer = _filled(fmt, carried.shape, layout, fmt.guard, strides, is_overwritten=True)
    buffer.view()[...] = carried
    return buffer


def poisoned(fmt: Format, shape: Shape) -> Buffer:
    return _filled(fmt, shape, "contiguous", fmt.poison)
