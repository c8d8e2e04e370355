import numpy as np
from numpy.random import Generator

from .arrays import Array, Mark, unmarked


def isclose(x: Array, y: Array, rtol: float, atol: float, equal_nan: bool, step: Mark = unmarked) -> Array:
    """The tolerance scales with `y` alone. An infinity is close only to itself."""
    within = step(np.abs(x - y)) + step(-(atol + rtol * np.abs(y))) <= 0
    return (x == y) | (within & np.isfinite(x) & np.isfinite(y)) | (equal_nan & np.isnan(x) & np.isnan(y))


def around_tolerance(rng: Generator, x: Array, y: Array, rtol: float, atol: float) -> Array:
    """`y` with half of its elements moved to within two tolerances of `x`."""
    if x.shape != y.shape:
        return y
    near = x + (atol + rtol * np.abs(x)) * rng.uniform(-2, 2, x.shape)
    return np.where((rng.random(x.shape) < 0.5) & np.isfinite(near) & np.isfinite(y), near, y)
