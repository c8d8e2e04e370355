import numpy as np
from numpy.random import Generator

from .arrays import Array, Mark, unmarked
from .elementwise import nextafter


def isclose(x: Array, y: Array, rtol: float, atol: float, equal_nan: bool, step: Mark = unmarked) -> Array:
    """The tolerance scales with `y` alone. An infinity is close only to itself."""
    within = step(np.abs(x - y)) + step(-(atol + rtol * np.abs(y))) <= 0
    return (x == y) | (within & np.isfinite(x) & np.isfinite(y)) | (equal_nan & np.isnan(x) & np.isnan(y))


def allclose(x: Array, y: Array, rtol: float, atol: float, equal_nan: bool, step: Mark = unmarked) -> Array:
    return np.asarray(isclose(x, y, rtol, atol, equal_nan, step).all())


def _partners(rng: Generator, x: Array, y: Array) -> Array:
    """For each element of `y`, an element of `x` that broadcasting pairs it with."""
    if x.shape == y.shape:
        return x
    spread = np.broadcast_to(x, np.broadcast_shapes(x.shape, y.shape))
    if not spread.size:
        return y
    shape = (1,) * (spread.ndim - y.ndim) + y.shape
    axes = zip(np.indices(shape, sparse=True), shape, spread.shape, strict=True)
    return spread[tuple(at if own == full else rng.integers(0, full, shape) for at, own, full in axes)].reshape(y.shape)


def _neighbours(rng: Generator, x: Array, dtype: str) -> Array:
    """The next number of `dtype` on either side."""
    if x.dtype.kind == "f":
        return nextafter(x, rng.choice([-np.inf, np.inf], x.shape), dtype)
    return ~x if x.dtype.kind == "b" else x ^ 1


def often_equal(rng: Generator, x: Array, y: Array, dtype: str) -> Array:
    """`y` with a quarter of its finite elements equal to `x`, and a quarter next to it."""
    same = _partners(rng, x, y)
    mixed = np.choose(rng.integers(0, 4, y.shape), [same, _neighbours(rng, same, dtype), y, y])
    return np.where(np.isfinite(same) & np.isfinite(y), mixed, y)


def often_zero(rng: Generator, x: Array) -> Array:
    """`x` with a third of its finite elements zero, which drawn numbers seldom are."""
    return x if x.dtype.kind == "b" else np.where((rng.random(x.shape) < 1 / 3) & np.isfinite(x), 0, x)


def often_non_finite(rng: Generator, x: Array) -> Array:
    """`x` with a third of its finite elements infinite, or NaN of either sign."""
    special = rng.choice([np.nan, -np.nan, np.inf, -np.inf], x.shape)
    return np.where((rng.random(x.shape) < 1 / 3) & np.isfinite(x), special, x) if x.dtype.kind == "f" else x


def around_tolerance(rng: Generator, x: Array, y: Array, rtol: float, atol: float) -> Array:
    """`y` with half of its elements moved to within two tolerances of `x`."""
    x = _partners(rng, x, y)
    near = x + (atol + rtol * np.abs(x)) * rng.uniform(-2, 2, x.shape)
    return np.where((rng.random(x.shape) < 0.5) & np.isfinite(near) & np.isfinite(y), near, y)


def _one_or_none(rng: Generator, x: Array) -> Array:
    """A mask that is empty in two cases of five, and otherwise holds the first element, the last or any one."""
    at = rng.choice([-1, -1, 0, x.size - 1, int(rng.integers(max(x.size, 1)))], p=[0.2, 0.2, 0.1, 0.3, 0.2])
    return (np.arange(x.size) == at).reshape(x.shape)


def _with_non_finite(rng: Generator, made: Array, x: Array, y: Array) -> Array:
    """`made` with the NaNs and infinities of `y`. Those of `x` meet themselves in half of the cases."""
    return np.where(np.isfinite(y), np.where(np.isfinite(x), made, x if rng.random() < 0.5 else y), y)


def all_but_one_equal(rng: Generator, x: Array, y: Array, dtype: str) -> Array:
    """`x` in the shape of `y`, with at most one finite element moved to its neighbour."""
    same = _partners(rng, x, y)
    made = np.where(_one_or_none(rng, same), _neighbours(rng, same, dtype), same)
    return _with_non_finite(rng, made, same, y)


def all_but_one_close(rng: Generator, x: Array, y: Array, rtol: float, atol: float, dtype: str) -> Array:
    """An operand with at most one finite element that is not close to `x`, and that one only just."""
    way = rng.choice([-1.0, 1.0], x.shape)
    # The tolerance grows with y, so it reaches further away from zero than towards it.
    reach = way * (atol + rtol * np.abs(x)) / (1 - rtol * way * np.sign(x))
    outside = nextafter(x + 1.05 * reach, way * np.inf, dtype)
    made = np.where(_one_or_none(rng, x), outside, x + reach * rng.uniform(0, 0.9, x.shape))
    return _with_non_finite(rng, made, x, y)
