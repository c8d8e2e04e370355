from collections.abc import Callable

from jax import Array

Axes = int | tuple[int, ...] | None


def axes(x: Array, axis: Axes) -> Axes:
    """The specs let a 0-d array take axis 0 or -1. JAX gives it none."""
    return axis if x.ndim else None


def scan(function: Callable[..., Array], x: Array, axis: int | None) -> Array:
    return function(x, axis=axis) if x.ndim or axis is None else function(x[None], axis=0)[0]
