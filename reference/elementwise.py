import numpy as np
from numpy.random import Generator
from scipy import special

from .arrays import Array, Mark, unmarked


def lgamma(x: Array) -> Array:
    """+inf at the poles and at both infinities, as in C."""
    # SciPy overflows on subnormals, where Gamma(x) is 1 / x.
    return np.where(np.abs(x) < 1e-300, -np.log(np.abs(x)), np.where(np.isinf(x), np.inf, special.gammaln(x)))


def nonzero_integers(x: Array) -> Array:
    """A divisor. Integer division by zero is undefined."""
    return np.where(x == 0, 3, x) if x.dtype.kind in "iu" else x


def fitting_divisors(x: Array, y: Array, dtype: str) -> Array:
    """The least integer over -1 does not fit its type."""
    overflows = y.dtype.kind == "i" and np.iinfo(dtype).min in x
    return np.where(overflows & (y == -1), 3, nonzero_integers(y))


def fit_for_negation(x: Array, dtype: str) -> Array:
    """`x` without the least integer, whose magnitude its type cannot hold."""
    return np.maximum(x, -np.iinfo(dtype).max)


def _magnitudes(x: Array) -> Array:
    """Unsigned, as a signed type cannot hold that of its least integer."""
    return np.abs(x).astype(np.uint64)


def gcd_overflows(x: Array, y: Array, dtype: str) -> Array:
    return np.gcd(_magnitudes(x), _magnitudes(y)) > np.iinfo(dtype).max


def lcm_overflows(x: Array, y: Array, dtype: str) -> Array:
    x, y = _magnitudes(x), _magnitudes(y)
    return (y > 0) & (x // np.maximum(np.gcd(x, y), 1) > np.iinfo(dtype).max // np.maximum(y, 1))


def often_positive(rng: Generator, x: Array) -> Array:
    """`x` without signs in half of the cases, as one NaN spoils the whole gradient of a broadcast operand."""
    ordinary = x.dtype.kind == "f" and np.all(np.isfinite(x) & (x != 0))
    return np.abs(x) if ordinary and rng.random() < 0.5 else x


def exponents(rng: Generator, x: Array, y: Array, dtype: str) -> Array:
    """A negative float has only whole powers, so a third are whole. An integer's power must be one that fits."""
    if y.dtype.kind == "f":
        return np.where(rng.random(y.shape) < 1 / 3, np.copysign(np.ceil(np.abs(y)), y), y)
    base = np.abs(x.astype(float))
    base = base if x.shape == y.shape else base.max(initial=0.0)
    fitting = np.log2(float(np.iinfo(dtype).max)) / np.log2(np.maximum(base, 2.0)) - 1e-9
    y = np.where(y < 0, ~y, y)
    return np.where(base > 1, np.minimum(y, np.maximum(fitting.astype(np.int64), 1)), y)


def power(x: Array, y: Array, scalar_y: float | None = None) -> Array:
    """The exponents are written out, as NumPy takes a single 0.5 for a square root, which differs at -inf and -0."""
    if scalar_y is not None:
        y = np.full(x.shape, float(scalar_y))
    x, y = np.broadcast_arrays(x, y)
    return np.power(x.ravel(), y.flatten()).reshape(x.shape)


def smooth_power(x: Array, y: Array, scalar_y: float | None, step: Mark = unmarked) -> Array:
    """A negative base has no derivative by y. Past 2**53 differences would find one, as every float there is even."""
    return np.where((x < 0) & (y != step(y)) & (scalar_y is None), np.nan, power(x, y, scalar_y))


def bases(rng: Generator, x: Array, exponent: float, dtype: str) -> Array:
    """An integer's power must be one that fits."""
    if x.dtype.kind == "f" or exponent < 2:
        return often_positive(rng, x)
    most = int(np.iinfo(dtype).max ** (1 / exponent) * (1 - 1e-12))
    return x.clip(-most, most)


def nextafter(x: Array, y: Array, dtype: str) -> Array:
    """The neighbour of `x` towards `y` among the numbers of `dtype`, or `y` if they are equal."""
    if dtype != "bfloat16":
        return np.where(x == y, y, np.nextafter(x.astype(dtype), y.astype(dtype)))
    # The upper half of a float32, whose magnitudes are in the order of their bits.
    bits = np.abs(x).astype(np.float32).view(np.int32)
    outward = (x == 0) | ((y > x) == (x > 0))
    moved = np.asarray(bits + np.where(outward, 2**16, -(2**16)), np.int32).view(np.float32).astype(float)
    stepped = np.copysign(moved, np.where(x == 0, y, x))
    return np.where(np.isnan(x) | np.isnan(y), np.nan, np.where(x == y, y, stepped))


def clip(x: Array, low: Array | float | None, high: Array | float | None) -> Array:
    """A NaN stays. None is no bound."""
    raised = x if low is None else np.maximum(x, low)
    return raised if high is None else np.minimum(raised, high)


def upper_bounds(x: Array, low: Array, high: Array) -> Array:
    """`high`, raised where all three are equal. No difference in one input alone shows the subgradients there."""
    if high.dtype.kind != "f":
        return high
    tied = (x == low) & (x == high) & np.isfinite(x)
    return np.where(np.isin(high, np.broadcast_to(high, tied.shape)[tied]), high + (np.abs(high) + 1) / np.pi, high)


def scale(x: Array, scale: float, bias: float, bias_after_scale: bool) -> Array:
    return scale * x + bias if bias_after_scale else scale * (x + bias)


def copysign(x: Array, y: Array) -> Array:
    """A zero or a NaN in `y` has a sign too."""
    return np.copysign(x, y)


def copysign_branch(x: Array, y: Array, step: Mark = unmarked) -> Array:
    """The sign is held, so that differences do not cross its jump at 0."""
    return np.copysign(x, step(np.copysign(1.0, y)))
