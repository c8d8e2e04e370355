from functools import reduce

import numpy as np
from scipy import special

from .arrays import Array, axes_of


def gelu(x: Array, approximate: str = "none") -> Array:
    if approximate == "tanh":
        return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x * x * x)))
    return x * special.ndtr(x)


def elu(x: Array, alpha: float = 1.0) -> Array:
    return np.where(x > 0, x, alpha * np.expm1(x))


def celu(x: Array, alpha: float = 1.0) -> Array:
    return np.where(x > 0, x, alpha * np.expm1(x / alpha))


def leaky_relu(x: Array, slope: Array | float) -> Array:
    return np.where(x > 0, x, slope * x)


def prelu(x: Array, weight: Array, data_format: str = "NCHW") -> Array:
    """`weight` has one slope for each channel, or one for all."""
    trailing = x.ndim - 2 if data_format == "NCHW" else 0
    return leaky_relu(x, weight.reshape(weight.shape + (1,) * trailing))


def softplus(x: Array, beta: float = 1.0, threshold: float = np.inf) -> Array:
    """x itself where beta * x is above the threshold."""
    scaled = beta * x
    return np.where(scaled > threshold, x, np.maximum(x, 0) + np.log1p(np.exp(-np.abs(scaled))) / beta)


def glu(x: Array, axis: int = -1) -> Array:
    """The second half gates the first."""
    values, gates = np.split(x, 2, axis)
    return values * special.expit(gates)


def maxout(x: Array, groups: int, axis: int = 1) -> Array:
    """The largest of each run of `groups` adjacent channels. A NaN wins."""
    before = (slice(None),) * (axis % x.ndim)
    return reduce(np.maximum, (x[(*before, slice(member, None, groups))] for member in range(groups)))


def _shifted(x: Array, axis: int) -> Array:
    return x - x.max(axes_of(x, axis), keepdims=True, initial=-np.inf)


def softmax(x: Array, axis: int = -1) -> Array:
    """A row with NaN or +inf, or with nothing but -inf, is all NaN."""
    weights = np.exp(_shifted(x, axis))
    return weights / weights.sum(axes_of(x, axis), keepdims=True)


def log_softmax(x: Array, axis: int = -1) -> Array:
    shifted = _shifted(x, axis)
    return shifted - np.log(np.exp(shifted).sum(axes_of(x, axis), keepdims=True))
