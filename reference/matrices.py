"""Turning drawn values into the matrices that an op is defined for."""

import numpy as np
from numpy.random import Generator

from .arrays import Array

_DOMINANCE = 1.25  # of the pivots over the norm of the rest, which bounds the condition number by 9


def adjoint(x: Array) -> Array:
    return x.conj().mT


def largest(x: Array) -> Array:
    return np.abs(x).max((-2, -1), keepdims=True, initial=0.0)


def finite(x: Array) -> Array:
    """LAPACK leaves the result for NaN or infinity open, so those become 1."""
    return np.where(np.isfinite(x), x, 1.0)


def without_infinities(x: Array) -> Array:
    """NaN spreads alike in any order of elimination. Infinities do not, so they become NaN."""
    return np.where(np.isinf(x), np.nan, x)


def hermitian(x: Array) -> Array:
    return x / 2 + adjoint(x) / 2


def triangle(x: Array, upper: bool, skip: int = 0) -> Array:
    return np.triu(x, skip) if upper else np.tril(x, -skip)


def hermitian_from(x: Array, upper: bool) -> Array:
    """The Hermitian matrix that one triangle stands for."""
    return triangle(hermitian(x), upper) * np.eye(x.shape[-1]) + (half := triangle(x, upper, 1)) + adjoint(half)


def hermitian_in(x: Array, uplo: str, junk: bool) -> Array:
    """A Hermitian matrix. With `junk`, the triangle that is not to be read holds other values."""
    x = finite(x)
    return hermitian(x) + junk * triangle(x - adjoint(x), uplo == "L", 1)


def _normalised(x: Array) -> tuple[Array, Array]:
    """Each matrix with a norm of at most 1, and its former size, within bounds that leave room for its inverse."""
    size = largest(x)
    x = x / np.maximum(size, 1e-300)
    norm = np.linalg.norm(x, axis=(-2, -1), keepdims=True)
    return x / np.maximum(norm, 1.0), np.where(size > 0, size.clip(2.0**-30, 2.0**30), 1.0)


def _signs(rng: Generator, x: Array) -> Array:
    shape = (*x.shape[:-1], 1)
    return np.exp(2j * np.pi * rng.random(shape)) if np.iscomplexobj(x) else rng.choice([-1.0, 1.0], shape)


def invertible(rng: Generator, x: Array) -> Array:
    """Well conditioned, but only with pivoting: the large elements lie off the diagonal, and the corner is tiny."""
    x, n = finite(x), x.shape[-1]
    x[..., :1, :1] *= 2.0**-20 if n > 1 else 1.0
    rest, size = _normalised(x)
    order = rng.random(x.shape[:-1]).argsort(-1)
    cycle = np.take_along_axis(np.roll(order, 1, -1), order.argsort(-1), -1)
    return (rest + _DOMINANCE * _signs(rng, x) * (cycle[..., None] == np.arange(n))) * size


def eliminable(rng: Generator, x: Array) -> Array:
    """Its leading blocks are well conditioned, so it needs no pivoting. Yet a kernel that pivots would swap rows."""
    rest, size = _normalised(finite(x))
    x = rest + _DOMINANCE * _signs(rng, x) * np.eye(*x.shape[-2:])
    x[..., 1:2, :] += 2 * x[..., :1, :]
    return x * size


def triangular(rng: Generator, x: Array, upper: bool, unit: bool) -> Array:
    """Well conditioned in one triangle. What a solver must not read holds other values."""
    x = finite(x)
    rest, size = _normalised(triangle(x, upper, unit))
    used = rest / _DOMINANCE if unit else (rest + _DOMINANCE * _signs(rng, x) * np.eye(x.shape[-1])) * size
    return used + triangle(x, not upper, not unit)


def positive_definite(x: Array) -> Array:
    root, size = _normalised(finite(x))
    return hermitian(root @ adjoint(root) + np.eye(x.shape[-1]) / 32) * size


def of_moderate_volume(x: Array, dtype: str) -> Array:
    """Rows scaled until the determinant is well within range. By powers of two, so a singular matrix stays so."""
    x, n = np.where(np.isinf(x), 1.0, x), x.shape[-1]
    values = np.linalg.svdvals(finite(x))
    counted = values > np.maximum(largest(finite(x))[..., 0] * 2.0**-13, 1e-300)
    bits = np.log2(np.where(counted, values, 1.0)).sum(-1, keepdims=True)
    limit = 6 if dtype == "float16" else 32
    excess = (bits - bits.clip(-limit, limit)) / np.maximum(counted.sum(-1, keepdims=True), 1)
    return x * 2.0 ** -np.floor(excess + np.arange(n) / max(n, 1))[..., None]


def pivots(rng: Generator, x: Array) -> Array:
    """Row swaps as LAPACK gives them: step i swaps row i with one at or below it, counted from 1."""
    steps = np.arange(min(x.shape[-2:]))
    return rng.integers(steps, x.shape[-2], (*x.shape[:-2], steps.size)) + 1
