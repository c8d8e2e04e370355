import numpy as np
from scipy import special

from .activation import gelu
from .arrays import Array
from .matmul import matmul


def swiglu(x: Array, y: Array) -> Array:
    return x * special.expit(x) * y


def geglu(x: Array, y: Array, approximate: str) -> Array:
    return gelu(x, approximate) * y


def act_and_mul_packed(x: Array, activation: str, gate_first: bool) -> Array:
    """One half of the last axis is the gate, which is activated and multiplies the other."""
    gate, up = np.split(x, 2, -1)[:: 1 if gate_first else -1]
    return (
        swiglu(gate, up) if activation == "silu" else geglu(gate, up, "tanh" if activation == "gelu_tanh" else "none")
    )


def clamped_swiglu(x: Array, alpha: float, beta: float, limit: float, interleaved: bool) -> Array:
    """The gate is the even features if `interleaved`, else the first half. It has no lower limit. A NaN stays."""
    gate, up = (x[..., 0::2], x[..., 1::2]) if interleaved else np.split(x, 2, -1)
    gate, up = np.minimum(gate, limit), np.clip(up, -limit, limit)
    return gate * special.expit(alpha * gate) * (up + beta)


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
