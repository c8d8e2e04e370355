"""Dropout. With an `axis`, one mask is shared along all the other axes."""

import numpy as np
from numpy.random import Generator

from .arrays import Array, Axes, axes_of
from .random import coin_cdf


def _shared(x: Array, axis: Axes) -> tuple[int, ...]:
    return tuple(each for each in range(x.ndim) if each not in axes_of(x, axis))


def _scale(p: float, training: bool, mode: str) -> float:
    if mode == "upscale_in_train":
        return (1 / (1 - p) if p < 1 else 0.0) if training else 1.0
    return 1.0 if training else 1 - p


def _shows_mask(x: Array) -> Array:
    """A dropped NaN may stay NaN, and a kept subnormal may be flushed."""
    return np.isfinite(x) & (np.abs(x) > 1e-30)


def _kept(out: Array, x: Array, axis: Axes) -> Array:
    return ((out != 0) & _shows_mask(x)).any(_shared(x, axis), keepdims=True)


def dropout(rng: Generator, x: Array, p: float, axis: Axes, training: bool, mode: str) -> Array:
    shape = [1 if at in _shared(x, axis) else length for at, length in enumerate(x.shape)]
    return x * (rng.random(shape) >= p * training) * _scale(p, training, mode)


def mask_cdf(out: Array, drawn: Array, x: Array, p: float, axis: Axes, training: bool) -> Array:
    """Judged once for each mask element. Outside training there is no mask."""
    shared = _shared(x, axis)
    first = sum(np.indices(x.shape, sparse=True)[each] for each in shared) == 0
    judged = first & _shows_mask(x).any(shared, keepdims=True) & training
    return np.where(judged, coin_cdf(out, drawn, _kept(drawn, x, axis), 1 - p), np.nan)


def undropped(out: Array, x: Array, p: float, axis: Axes, training: bool, mode: str) -> Array:
    """The result, with each group that is all zeros filled in as if it had been kept."""
    dropped = ~_kept(out, x, axis) & training
    return np.where(_shows_mask(x) | (not training), np.where(dropped, x * _scale(p, training, mode), out), 0.0)


def under_mask(x: Array, out: Array, p: float, training: bool, mode: str) -> Array:
    return x * ((out != 0) | (not training)) * _scale(p, training, mode)
