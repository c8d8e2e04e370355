import numpy as np
from scipy import special

from .activation import gelu
from .arrays import Array
from .matmul import matmul


def swiglu(x: Array, y: Array) -> Array:
    return x * special.expit(x) * y


def geglu(x: Array, y: Array, approximate: str) -> Array:
    return gelu(x, approximate) * y


def linear_activation(x: Array, y: Array, bias: Array, trans_x: bool, trans_y: bool, activation: str | None) -> Array:
    """The GELU is the tanh form, which is the one that cuBLASLt fuses."""
    out = matmul(x, y, trans_x, trans_y) + bias
    return gelu(out, "tanh") if activation == "gelu" else np.maximum(out, 0) if activation == "relu" else out


def rotary_embedding(x: Array, cos: Array, sin: Array, position_ids: Array | None, interleaved: bool) -> Array:
    """Turns pairs of neighbours if `interleaved`, else a feature of each half. Features past the tables' are kept."""
    rows = slice(x.shape[1]) if position_ids is None else position_ids
    cos, sin, half = cos[rows][..., None, :], sin[rows][..., None, :], cos.shape[1]
    first, second = (np.s_[0 : 2 * half : 2], np.s_[1 : 2 * half : 2]) if interleaved else np.s_[:half, half : 2 * half]
    out = x.copy()
    out[..., first] = x[..., first] * cos - x[..., second] * sin
    out[..., second] = x[..., second] * cos + x[..., first] * sin
    return out
