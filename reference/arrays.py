"""The types and axis conventions that all references share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Axes = int | tuple[int, ...] | None
Mark = Callable[..., Array]  # `stored`, `inexact` or `step`


def unmarked(values: Array, scale: Array | float | None = None) -> Array:
    """The default of a mark, so that a reference can be called without optest."""
    return values


def scalar_like(x: Array, number: float) -> Array:
    """A number as a kernel holds it beside `x`. Arithmetic on it is traced, which that on a Python number is not."""
    return np.full_like(x, number, float, shape=())


def axes_of(x: Array, axis: Axes) -> tuple[int, ...]:
    """None means every axis. A 0-d array takes axis 0 or -1, and has nothing to reduce."""
    if axis is None or not x.ndim:
        return tuple(range(x.ndim))
    return tuple(each % x.ndim for each in ((axis,) if isinstance(axis, int) else axis))


def along(function: Callable[..., Array], x: Array, axis: int | None) -> Array:
    """A scan along one axis. None flattens first."""
    if axis is None:
        return function(x.ravel(), axis=0)
    return function(np.atleast_1d(x), axis=axis).reshape(x.shape)


def with_length(x: Array, axis: int, length: int) -> tuple[int, ...]:
    """The shape of `x` with another length along one axis."""
    return tuple(length if at == axis % x.ndim else each for at, each in enumerate(x.shape))


def per_axis(value: int | tuple[int, ...] | list[int], count: int) -> tuple[int, ...]:
    return (value,) * count if isinstance(value, int) else tuple(value)
