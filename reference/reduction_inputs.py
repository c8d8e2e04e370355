"""Inputs for the reductions whose result on plain random values would say little."""

import math

import numpy as np
from numpy.random import Generator

from .arrays import Array, Axes, axes_of
from .reduction import as_rows, kept, total


def with_one_exception(rng: Generator, x: Array, axis: Axes, usual: bool) -> Array:
    """Most slices get the truth value `usual` throughout, and half of those one exception, often at an end."""
    if not x.size:
        return x
    places = as_rows(np.arange(x.size).reshape(x.shape), axis)
    slices, last = places.shape[:-1], places.shape[-1] - 1
    at = np.choose(rng.integers(0, 3, slices), [0, last, rng.integers(0, last + 1, slices)])
    exception = np.zeros(x.size, bool)
    exception[np.take_along_axis(places, np.asarray(at)[..., None], -1)[..., 0]] = rng.random(slices) < 0.5
    true = exception.reshape(x.shape) != usual
    as_drawn = kept(np.asarray(rng.random(slices) < 0.2), x, axis, keepdim=True) | ~np.isfinite(x)
    return np.where(as_drawn, x, np.where(x == 0, np.ones_like(x), x) * true)


def with_gaps(rng: Generator, x: Array, axis: Axes) -> Array:
    """NaN in none, some or most of each slice, and all through one slice in eight if there are several."""
    slices = total(x, axis, keepdim=True).shape
    shares = [0.0, 0.1, 0.3, 0.3, 0.3, 0.5, 0.8] + [1.0] * (math.prod(slices) > 2)
    return np.where((rng.random(x.shape) < rng.choice(shares, slices)) & ~np.isinf(x), np.nan, x)


def with_moderate_product(x: Array, axis: Axes) -> Array:
    """Magnitudes drawn toward 1, so that a product stays in range in any order, and the whole of it in float16's.

    Long slices of integers are made odd, or their product would wrap around to 0.
    """
    axes = axes_of(x, axis)
    if x.dtype.kind == "i":
        return x | 1 if as_rows(x, axis).shape[-1] > 32 else x
    logs = np.log2(np.abs(x))
    logs = np.where(np.isfinite(logs), logs, 0.0)
    excess = np.maximum(np.abs(logs).sum(axes, keepdims=True) / 64, np.abs(logs.sum(axes, keepdims=True)) / 10)
    return np.sign(x) * np.abs(x) ** (1 / np.maximum(excess, 1.0))
