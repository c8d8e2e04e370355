import numpy as np

from .arrays import Array
from .reduction import mean


def rms_norm(x: Array, weight: Array | None, eps: float) -> Array:
    """Over the last axis, with eps under the root."""
    normalised = x / np.sqrt(mean(x * x, -1, keepdim=True) + eps)
    return normalised if weight is None else normalised * weight


def layer_norm(x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
    """Over the last axis, with the biased variance."""
    scaled = rms_norm(x - mean(x, -1, keepdim=True), weight, eps)
    return scaled if bias is None else scaled + bias
