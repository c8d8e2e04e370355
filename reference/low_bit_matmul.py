import numpy as np
from numpy.random import Generator

from .arrays import Array
from .block_scaling import divided

_AMAX_FLOOR = 1e-10  # it only keeps a row of zeros from dividing by zero


def shuffled_groups(rng: Generator, rows: int, group_size: int) -> Array:
    """GPTQ's g_idx after it has ordered the rows by their activations. Every group keeps its size."""
    return rng.permutation(rows) // max(group_size, 1)


def _to_integers(x: Array, ties: str) -> Array:
    return np.rint(x).astype(np.int64) if ties == "even" else (2 * x).astype(np.int64) - x.astype(np.int64)


def w8a8_int8_gemm(x: Array, weight: Array, scales: Array, bias: Array | None, symmetric: bool, ties: str) -> Array:
    """Each row of x becomes int8, with `ties` going to even or away from zero. The sum of products is exact.

    A symmetric row's largest magnitude becomes 127. Otherwise its range, widened to take in 0, becomes -128 to 127.
    """
    if symmetric:
        span, steps = np.maximum(np.abs(x).max(-1, keepdims=True, initial=0.0), _AMAX_FLOOR), 127
        levels = _to_integers(divided(x, span, steps), ties)
    else:
        low = x.min(-1, keepdims=True, initial=0.0)
        span, steps = np.maximum(x.max(-1, keepdims=True, initial=0.0) - low, _AMAX_FLOOR), 255
        zero = -128 - _to_integers(divided(low, span, steps), ties)
        levels = np.clip(_to_integers(divided(x, span, steps), ties) + zero, -128, 127) - zero
    out = (levels @ weight) * (span / steps) * scales
    return out if bias is None else out + bias
