"""Laying a tensor out in memory, between guard bands."""

import math

import numpy as np

from optest.calls import GUARD_BYTES, Buffer
from optest.formats import Array, Format
from optest.specs.model import Shape

LAYOUTS = ("transposed", "strided", "offset", "padded", "expanded", "channels_last")


def _packed(shape: Shape, order: list[int]) -> tuple[int, ...]:
    """The strides of a dense array whose axes lie in memory in this order."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = stride
        stride *= max(shape[axis], 1)
    return tuple(strides)


def strides_of(shape: Shape, layout: str) -> tuple[int, ...]:
    axes = list(range(len(shape)))
    if layout == "transposed":
        return _packed(shape, axes[:-2] + axes[-2:][::-1])
    if layout == "channels_last" and len(shape) in (4, 5):
        return _packed(shape, [0, *axes[2:], 1])
    if layout == "strided":
        return tuple(2 * stride for stride in _packed(shape, axes))
    if layout == "padded" and shape:
        return _packed((*shape[:-1], shape[-1] + 3), axes)
    if layout == "expanded" and (axis := _repeated_axis(shape)) is not None:
        strides = _packed((*shape[:axis], 1, *shape[axis + 1 :]), axes)
        return (*strides[:axis], 0, *strides[axis + 1 :])
    return _packed(shape, axes)


def changes(shape: Shape, layout: str) -> bool:
    """Whether a kernel could tell this layout from a contiguous one."""
    pairs = zip(shape, strides_of(shape, layout), strides_of(shape, "contiguous"), strict=True)
    return layout == "offset" or any(length > 1 and stride != dense for length, stride, dense in pairs)


def _repeated_axis(shape: Shape) -> int | None:
    return next((axis for axis, length in enumerate(shape) if length > 1), None)


def representable(values: Array, layout: str) -> Array:
    """`values`, changed if need be to what the layout can hold."""
    if layout != "expanded" or (axis := _repeated_axis(values.shape)) is None:
        return values
    return np.repeat(values.take([0], axis), values.shape[axis], axis)


def span(shape: Shape, strides: tuple[int, ...]) -> int:
    """The elements of memory from a tensor's first to its last."""
    last = sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
    return last + 1 if math.prod(shape) else 0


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


def _filled(fmt: Format, shape: Shape, layout: str, filler: bytes, strides: tuple[int, ...] | None = None) -> Buffer:
    if strides is None:
        layout = layout if changes(shape, layout) else "contiguous"
        strides = strides_of(shape, layout)
    guard = GUARD_BYTES // fmt.itemsize
    offset = guard + (layout == "offset")
    memory = np.frombuffer(bytearray(filler) * (offset + span(shape, strides) + guard), fmt.carrier)
    return Buffer(fmt.name, memory, offset, shape, strides, layout)


def lay_out(values: Array, fmt: Format, layout: str = "contiguous", strides: tuple[int, ...] | None = None) -> Buffer:
    """`strides`, if given, are used in place of the layout's own."""
    buffer = _filled(fmt, values.shape, layout, fmt.guard, strides)
    buffer.view()[...] = fmt.encode(values)
    return buffer


def poisoned(fmt: Format, shape: Shape) -> Buffer:
    return _filled(fmt, shape, "contiguous", fmt.poison)
