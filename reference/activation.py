import numpy as np
from scipy import special

from .arrays import Array, axes_of


def gelu(x: Array, approximate: str = "none") -> Array:
    """Written with erfc and the logistic function, which keep the negative tail."""
    if approximate == "tanh":
        return x * special.expit(np.sqrt(8 / np.pi) * (x + 0.044715 * x * x * x))
    return x * special.ndtr(x)


def _shifted(x: Array, axis: int) -> Array:
    return x - x.max(axes_of(x, axis), keepdims=True, initial=-np.inf)


def softmax(x: Array, axis: int = -1) -> Array:
    """A row with NaN or +inf, or with nothing but -inf, is all NaN."""
    weights = np.exp(_shifted(x, axis))
    return weights / weights.sum(axes_of(x, axis), keepdims=True)


def log_softmax(x: Array, axis: int = -1) -> Array:
    shifted = _shifted(x, axis)
    return shifted - np.log(np.exp(shifted).sum(axes_of(x, axis), keepdims=True))
