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
    """The size of the terms that cancel in layer_norm's gradient, with the rounding of the mean that they carry."""
    if not x.size:
        return 1.0
    scale = 1 / np.sqrt(x.var(-1) + eps)
    return float(np.abs(1.0 if weight is None else weight).max() * np.max(scale * (1 + np.abs(x.mean(-1)) * scale)))
