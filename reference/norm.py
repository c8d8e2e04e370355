import numpy as np

from .arrays import Array, Mark, unmarked
from .reduction import mean


def rms_norm(x: Array, weight: Array | None, eps: float) -> Array:
    """Over the last axis, with eps under the root."""
    normalised = x / np.sqrt(mean(x * x, -1, keepdim=True) + eps)
    return normalised if weight is None else normalised * weight


def layer_norm(x: Array, weight: Array | None, bias: Array | None, eps: float, inexact: Mark = unmarked) -> Array:
    """Over the last axis, with the biased variance."""
    scaled = rms_norm(x - inexact(mean(x, -1, keepdim=True)), weight, eps)
    return scaled if bias is None else scaled + bias


def gain(x: Array, weight: Array | None, eps: float) -> float:
    """The size of the terms in layer_norm's gradient, which cancel altogether in a row of one or two."""
    variance = np.min(x.var(-1), initial=np.inf) if x.size else 1.0
    return float(np.max(np.abs(1.0 if weight is None else weight), initial=0.0) / np.sqrt(variance + eps))
