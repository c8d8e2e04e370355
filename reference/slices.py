"""Regions of an array that Python's subscripts name, and the bounds that the specs try."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Array
from .indexing import Shape

Key = tuple[Any, ...]


def region(x: Array, axes: Shape, starts: Shape, ends: Shape, strides: Shape | None = None) -> Key:
    """Bounds are Python's: a negative one counts from the end, and one past either end stops there."""
    key = [slice(None)] * x.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides or (1,) * len(axes), strict=True):
        key[axis] = slice(start, end, stride)
    return tuple(key)


def set_value(x: Array, value: Array, key: Key) -> Array:
    result = x.copy()
    result[key] = value
    return result


def fill_diagonal_tensor(x: Array, y: Array, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Array:
    """The diagonal runs along the last axis of `y`. One that lies outside the matrix is empty."""
    result, along = x.copy(), np.arange(y.shape[-1])
    np.moveaxis(result, (dim1, dim2), (-2, -1))[..., along + max(-offset, 0), along + max(offset, 0)] = y
    return result


def blank(x: Array) -> Array:
    """An array of this shape that takes no memory, to find the shape of a view."""
    return np.broadcast_to(False, x.shape)


def other_axes(x: Array, axis: int) -> list[int]:
    return [each for each in (0, 1, -1, -2, 2) if -x.ndim <= each < x.ndim and (each - axis) % x.ndim]


def axis_sets(x: Array) -> list[Shape]:
    if x.ndim == 1:
        return [(0,), (-1,)]
    return [(x.ndim - 1,), (0,), (0, 1), (-2,), (-1, 0), tuple(range(x.ndim))]


def starts(x: Array, axes: Shape) -> list[Shape]:
    return _staggered([(n // 3, 0, -2, -n - 5, 1, n + 3) for n in (x.shape[axis] for axis in axes)])


def ends(x: Array, axes: Shape) -> list[Shape]:
    return _staggered([(n - n // 4, n, -1, 2**31 - 1, n // 2, -n - 5) for n in (x.shape[axis] for axis in axes)])


def strides(axes: Shape) -> list[Shape]:
    return _staggered([(1, 2, 3)] * len(axes))


def _staggered(bounds: Sequence[Shape]) -> list[Shape]:
    """Each alternative of the first axis, with earlier ones on the others, since the last leave nothing."""
    count = len(bounds[0])
    return [tuple(each[pick // (at + 1)] for at, each in enumerate(bounds)) for pick in range(count)]


def keys(x: Array, advanced: int) -> list[Key]:
    """The subscripts that are valid for this shape. Advanced ones hold lists, which name no element twice."""
    s: Any = np.s_
    found = [s[..., 1:], s[::2,], s[-1,], s[..., -2::-2], s[None, 1:-1, ..., 0], s[-(10**6) : 3, ..., 1 : 10**6 : 3]]
    if advanced:
        mask = [at % 3 != 1 for at in range(x.shape[0])]
        found = [s[[-1, 0],], s[..., [2, 0]], (mask,), s[1:, [1, -1, 0]], s[[0, 2], ..., [1, 1]], s[[[1], [0]], [2, 0]]]
    return [key for key in found if _fits(key, x.shape)]


def _fits(key: Key, shape: Shape) -> bool:
    if any(isinstance(each, list) for each in key) and min(shape) < 3:
        return False
    try:
        np.broadcast_to(False, shape)[key]
    except IndexError:
        return False
    return True


def reverses(key: Key) -> bool:
    return any(isinstance(each, slice) and (each.step or 1) < 0 for each in key)
