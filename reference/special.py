"""Functions of one real or complex number that NumPy and SciPy lack, get wrong in a tail, or compute slowly."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import special

from .arrays import Array, Mark, scalar_like, unmarked

_LARGEST = {name: float(np.finfo(name).max) for name in ("float64", "float32", "float16")}
_LARGEST["bfloat16"] = (2 - 2.0**-7) * 2.0**127


def mostly_within(rng: Generator, x: Array, low: float, high: float = np.inf) -> Array:
    """`x` with seven in eight of its finite values outside a domain moved in, the furthest to just inside an end."""
    beyond = np.maximum(low - x, x - high)
    inward = beyond if high == np.inf else (high - low) / 2 / (1 + np.abs(beyond))
    moves = np.isfinite(x) & (beyond > 0) & (rng.random(x.shape) < 7 / 8)
    return np.where(moves, np.where(x < low, low + inward, high - inward), x)


def angle(x: Array) -> Array:
    """A real zero of either sign has the angle 0."""
    return np.angle(x if x.dtype.kind == "c" else x + 0.0)


def to_integer(rounding: Callable[[Array], Array], x: Array) -> Array:
    """Integers stay as they are: NumPy 2.0 would make floats of them."""
    return rounding(x) if x.dtype.kind == "f" else x


def round_to(x: Array, decimals: int = 0, *, step: Mark = unmarked) -> Array:
    """Ties go to the even digit."""
    if not decimals:
        return np.rint(x)
    scale = 10.0 ** abs(decimals)
    rounded = np.rint(step(x * scale)) / scale if decimals > 0 else np.rint(step(x / scale)) * scale
    return np.where(np.isinf(rounded), x, rounded)


def nan_to_num(x: Array, nan: float, posinf: float | None, neginf: float | None, dtype: str) -> Array:
    """None stands for the dtype's furthest finite number."""
    posinf, neginf = _LARGEST[dtype] if posinf is None else posinf, -_LARGEST[dtype] if neginf is None else neginf
    return np.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)


def digamma(x: Array) -> Array:
    """NaN at the negative integers. At 0, the sign of the zero picks the side of the pole."""
    # SciPy's own reflection loses accuracy beside a pole.
    positive, offset = np.where(x < 0, 1 - x, x), np.where(x < 0, x - np.rint(x), 0.5)
    reflection = np.where(x < 0, np.pi / np.tan(np.pi * np.where(offset == 0, np.nan, offset)), 0.0)
    # It also sums a slow series about the root, which one step of the recurrence leaves behind.
    near = np.abs(positive - 1.46) < 0.51
    return special.digamma(np.where(near, positive + 1, positive)) - np.where(near, 1 / positive, 0.0) - reflection


def erfinv(x: Array) -> Array:
    # SciPy takes 200 times as long to find its own NaN.
    return special.erfinv(np.where(np.abs(x) > 1, np.nan, x))


def logit(x: Array, eps: float | None = None) -> Array:
    """With `eps`, x is first clipped to [eps, 1 - eps]."""
    return special.logit(x if eps is None else np.clip(x, eps, 1 - scalar_like(x, eps)))


def sinc(x: Array) -> Array:
    """sin(pi x) / (pi x). The sine is taken about the nearest integer, so that its zeros are exact."""
    # Near 0 the quotient's derivative cancels, and that of the series does not.
    is_small = np.abs(x) < 0.1
    small, other = np.where(is_small, x, 0.0), np.where(is_small, 0.25, x)
    square, series = small * small, 0.0
    for n in range(7, 0, -1):
        series = (series + (-(np.pi**2)) ** n / math.factorial(2 * n + 1)) * square
    nearest = np.rint(other)
    # From 2**52 on the distance is 0 and its noise is whole, which pi would take to another zero of the sine.
    sine = np.sin(np.where(np.abs(other) < 2.0**52, np.pi, 1.0) * (other - nearest))
    return np.where(is_small, 1 + series, np.where(np.divmod(nearest, 2.0)[1] > 0.5, -sine, sine) / np.pi / other)


def _bessel(plain: Callable[[Array], Array], scaled: Callable[[Array], Array], x: Array) -> Array:
    """SciPy's exp(|x|) overflows before the result does, so near there it is applied in two halves."""
    is_near = np.abs(x) < 700
    if is_near.all():
        return plain(x)
    far = np.where(is_near, 700.0, np.clip(x, -999.9, 999.9))
    half = np.exp(np.abs(far) / 2)
    return np.where(is_near, plain(np.where(is_near, x, 0.0)), scaled(far) * half * half)


def i0(x: Array) -> Array:
    return _bessel(special.i0, special.i0e, x)


def i1(x: Array) -> Array:
    return _bessel(special.i1, special.i1e, x)
