"""The derivatives of SciPy's special functions. It is slow to import, so that waits until one is called."""

from typing import Any

import numpy as np

from optest.formats.elements import Array


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    from scipy import special

    return getattr(special, name)


def _reflected(x: Array) -> tuple[Array, Array]:
    """A positive argument, and pi times the distance to the nearest pole. SciPy would step there one by one."""
    return np.where(x < 0, 1 - x, x), np.pi * (x - np.rint(x))


def trigamma(x: Array) -> Array:
    from scipy.special import zeta

    positive, phase = _reflected(x)
    own = zeta(2, positive)
    return np.where(x < 0, (np.pi / np.sin(phase)) ** 2 - own, own)


def tetragamma(x: Array) -> Array:
    from scipy.special import zeta

    positive, phase = _reflected(x)
    return -2 * (zeta(3, positive) + np.where(x < 0, (np.pi / np.sin(phase)) ** 3 * np.cos(phase), 0.0))


def i1_slope(x: Array) -> Array:
    from scipy.special import i0, i1

    return np.where(np.abs(x) < 1e-100, 0.5, i0(x) - i1(x) / x)


def i1_curvature(x: Array) -> Array:
    """As a sum of terms of one sign, which does not cancel near 0."""
    from scipy.special import i1, iv

    return (3 * i1(x) + np.where(np.abs(x) < 1e-20, 0.0, iv(3, x))) / 4
