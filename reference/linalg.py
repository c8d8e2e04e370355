"""Linear algebra whose results are unique."""

import numpy as np

from .arrays import Array
from .matrices import adjoint, hermitian, triangle


def cdist(x: Array, y: Array, p: float) -> Array:
    """With p = 0, the number of coordinates that differ."""
    gaps = np.abs(x[..., :, None, :] - y[..., None, :, :])
    if p == 0:
        return np.sign(gaps).sum(-1)
    if p == np.inf:
        return gaps.max(-1, initial=0.0)
    return (gaps**p).sum(-1) ** (1 / p)


def with_triple(lengths: tuple[int, ...], axis: int) -> tuple[int, ...]:
    """A shape with a further axis of length 3."""
    at = axis % (len(lengths) + 1)
    return (*lengths[:at], 3, *lengths[at:])


def cholesky(x: Array, upper: bool) -> Array:
    """The gradient is that of the Hermitian part."""
    lower = np.linalg.cholesky(hermitian(x))
    return adjoint(lower) if upper else lower


def solve(x: Array, y: Array, left: bool) -> Array:
    """The z of x @ z = y, or else of z @ x = y."""
    return np.linalg.solve(x, y) if left else np.linalg.solve(x.mT, y.mT).mT


def triangular_solve(x: Array, y: Array, upper: bool, transpose: bool, unitriangular: bool) -> Array:
    """`upper` names the triangle of x before any transposition, which does not conjugate."""
    used = triangle(x, upper, unitriangular) + unitriangular * np.eye(x.shape[-1])
    return np.linalg.solve(used.mT if transpose else used, y)
