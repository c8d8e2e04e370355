import numpy as np
from numpy.random import Generator

from .arrays import Array, Mark, unmarked

SIGNIFICAND_BITS = {"float32": 24, "float16": 11, "bfloat16": 8, "float8_e4m3fn": 4, "float8_e5m2": 3}
_FLOAT8_LIMITS = {"float8_e4m3fn": 448, "float8_e5m2": 57344}


def saturated(x: Array, dtype: str) -> Array:
    """Within the finite range of a float8 type. Other types do not saturate."""
    return np.clip(x, -limit, limit) if (limit := _FLOAT8_LIMITS.get(dtype)) else x


def cast(x: Array, to: str, saturate: bool | None = None, step: Mark = unmarked) -> Array:
    """Rounding the result to the output's dtype is the op."""
    if saturate is None and to in _FLOAT8_LIMITS:
        saturate = bool(step(np.zeros(()), 1.0) > 0)  # a tie, so both sides are accepted
    return saturated(x, to) if saturate else x


def near_ties(rng: Generator, x: Array, to: str) -> Array:
    """`x` with a third of its elements on a tie of the target type, or just beside one, where rounding twice shows."""
    if x.dtype.kind != "f" or to not in SIGNIFICAND_BITS:
        return x
    fraction, exponent = np.frexp(x)
    steps = 2.0 ** SIGNIFICAND_BITS[to]
    tie = np.ldexp((np.trunc(fraction * steps) + np.copysign(0.5, x)) / steps, exponent)
    beside = rng.choice([0.0, 2.0**-40, -(2.0**-40), 2.0**-22, -(2.0**-22)], x.shape)
    return np.where((rng.random(x.shape) < 1 / 3) & (x != 0), tie * (1 + beside), x)


def undefined(x: Array, to: str) -> Array:
    """C leaves open what a float becomes in an integer type that cannot hold it."""
    if x.dtype.kind != "f" or "int" not in to:
        return np.zeros(x.shape, bool)
    return ~((x > np.iinfo(to).min - 1.0) & (x < np.iinfo(to).max + 1.0))
