import numpy as np
from numpy.random import Generator
from scipy import special

from .arrays import Array

_SIGNIFICAND_BITS = {"float32": 24, "float16": 11, "bfloat16": 8}


def lgamma(x: Array) -> Array:
    """+inf at the poles and at both infinities, as in C."""
    # SciPy overflows on subnormals, where Gamma(x) is 1 / x.
    return np.where(np.abs(x) < 1e-300, -np.log(np.abs(x)), np.where(np.isinf(x), np.inf, special.gammaln(x)))


def nonzero_integers(x: Array) -> Array:
    """A divisor. Integer division by zero is undefined, and so is the least integer over -1."""
    return np.where((x == 0) | (x == -1), 3, x) if x.dtype.kind in "iu" else x


def near_ties(rng: Generator, x: Array, to: str) -> Array:
    """`x` with a third of its elements on a tie of the target type, or just beside one, where rounding twice shows."""
    if x.dtype.kind != "f" or to not in _SIGNIFICAND_BITS:
        return x
    fraction, exponent = np.frexp(x)
    steps = 2.0 ** _SIGNIFICAND_BITS[to]
    tie = np.ldexp((np.trunc(fraction * steps) + np.copysign(0.5, x)) / steps, exponent)
    beside = rng.choice([0.0, 2.0**-40, -(2.0**-40), 2.0**-22, -(2.0**-22)], x.shape)
    return np.where((rng.random(x.shape) < 1 / 3) & (x != 0), tie * (1 + beside), x)


def undefined_cast(x: Array, to: str) -> Array:
    """C leaves open what a float becomes in an integer type that cannot hold it."""
    if x.dtype.kind != "f" or "int" not in to:
        return np.zeros(x.shape, bool)
    return ~((x > np.iinfo(to).min - 1.0) & (x < np.iinfo(to).max + 1.0))
