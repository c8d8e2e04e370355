import math

import numpy as np

from .arrays import Array, Axes, axes_of


def total(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    return x.sum(axes_of(x, axis), keepdims=keepdim)


def mean(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """NaN for no elements."""
    return total(x, axis, keepdim) / np.float64(math.prod(x.shape[each] for each in axes_of(x, axis)))


def largest(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """NaN wins."""
    return x.max(axes_of(x, axis), keepdims=keepdim)


def logsumexp(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """-inf for no elements, or for nothing but -inf."""
    axes = axes_of(x, axis)
    top = x.max(axes, keepdims=True, initial=-np.inf)
    top = np.where(np.isfinite(top), top, 0.0)
    result = np.log(np.exp(x - top).sum(axes, keepdims=True)) + top
    return result if keepdim else np.squeeze(result, axes)
