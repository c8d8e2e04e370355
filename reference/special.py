"""Functions of one real or complex number that NumPy and SciPy lack, get wrong in a tail, or compute slowly."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import special

from .arrays import Array, Mark, unmarked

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
    positive, offset = np.where(x < 0, 1 - x, x), x - np.rint(x)
    reflection = np.where(x < 0, np.pi / np.tan(np.pi * np.where(offset == 0, np.nan, offset)), 0.0)
    # It also sums a slow series about the root, which one step of the recurrence leaves behind.
    near = np.abs(positive - 1.46) < 0.51
    return special.digamma(np.where(near, positive + 1, positive)) - np.where(near, 1 / positive, 0.0) - reflection


def erfinv(x: Array) -> Array:
    # SciPy takes 200 times as long to find its own NaN.
    return special.erfinv(np.where(np.abs(x) > 1, np.nan, x))


def logit(x: Array, eps: float | None = None, *, inexact: Mark = unmarked) -> Array:
    """With `eps`, x is first clipped to [eps, 1 - eps]."""
    return special.logit(x if eps is None else np.clip(x, eps, inexact(np.full_like(x, 1 - eps))))


def sinc(x: Array) -> Array:
    """sin(pi x) / (pi x). The sine is taken about the nearest integer, so that its zeros are exact."""
    nearest = np.rint(x)
    sine = np.sin(np.pi * (x - nearest))
    return np.where(np.abs(x) < 1e-10, 1.0, np.where(nearest / 2 == np.rint(nearest / 2), sine, -sine) / np.pi / x)


def _unscaled(scaled: Array, x: Array) -> Array:
    """Times exp(|x|), in two halves, as that overflows before the product does."""
    half = np.exp(np.abs(x) / 2)
    return np.where(np.isinf(half), np.copysign(np.inf, scaled), scaled * half * half)


def i0(x: Array) -> Array:
    return _unscaled(special.i0e(x), x)


def i1(x: Array) -> Array:
    return _unscaled(special.i1e(x), x)
