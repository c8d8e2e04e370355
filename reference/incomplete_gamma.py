"""The regularised incomplete gamma functions. At a = 0 they take their limits, and are NaN if x is 0 too."""

import numpy as np
from scipy import special

from .arrays import Array

# The Taylor coefficients of log(Gamma(1 + a)) / -a in -a, the highest first: enough for a up to 0.25.
_ORDERS = np.arange(26.0, 1.0, -1)
_LOG_GAMMA = np.append(special.zeta(_ORDERS) / _ORDERS, np.euler_gamma)


def regularised(a: Array, x: Array, upper: bool) -> Array:
    """P(a, x), or with `upper` Q(a, x) = 1 - P(a, x)."""
    a, x = np.broadcast_arrays(a, x)
    # Near the origin SciPy is slow, and loses two digits.
    near = (a > 0) & (a < 1.25) & (x > 0) & (x <= 1.1)
    beyond = (a > 0) & (a < x) & (x > 1.1) & (x < 5)
    rest = ~(near | beyond)
    out = np.empty(a.shape)
    out[rest] = (special.gammaincc if upper else special.gammainc)(a[rest], x[rest])
    if near.any():
        out[near] = _series(a[near], x[near], upper)
    if beyond.any():
        tail = _continued_fraction(a[beyond], x[beyond])
        out[beyond] = tail if upper else 1 - tail
    return out


def cancelling(a: Array, x: Array, out: Array, upper: bool) -> Array:
    """The size of the terms behind `out`: those of a long series, and for a small a log(Gamma(a)).

    Short of its tail, Q may be taken as 1 - P.
    """
    return np.where(upper & (x < 4), 1.0, out) * (8 + np.maximum(-np.log(a), 0.0))


def _log_leading(a: Array, x: Array) -> Array:
    """log(x^a / Gamma(1 + a)), without rounding a small a away."""
    return a * np.log(x) - np.where(a < 0.25, -a * np.polyval(_LOG_GAMMA, -a), special.gammaln(1 + a))


def _series(a: Array, x: Array, upper: bool) -> Array:
    """P is x^a / Gamma(1 + a) times 1 + a * sum((-x)^n / (n! * (a + n)))."""
    leading, total = _log_leading(a, x), np.zeros(a.shape)
    for n in range(19, 0, -1):
        total = (total + 1 / (a + n)) * (x / -n)
    rest = np.exp(leading) * a * total
    return -np.expm1(leading) - rest if upper else np.exp(leading) + rest


def _continued_fraction(a: Array, x: Array) -> Array:
    """Legendre's for Q, from the inside out, which keeps rounding errors from adding up."""
    gap, inner = x - a, np.zeros(a.shape)
    for n in range(int(95 / x.min()) + 6, 0, -1):
        inner = n * (n - a) / (gap + (2 * n + 1) - inner)
    return a * np.exp(_log_leading(a, x) - x) / (gap + 1 - inner)
