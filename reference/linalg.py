import numpy as np

from .arrays import Array


def adjoint(x: Array) -> Array:
    return x.conj().mT


def hermitian(x: Array) -> Array:
    """The Hermitian part. LAPACK leaves the result for NaN or infinity open, so those become 1."""
    finite = np.where(np.isfinite(x), x, 1.0)
    return finite / 2 + adjoint(finite) / 2


def eigh(x: Array) -> tuple[Array, Array]:
    """Eigenvalues in ascending order, and eigenvectors in columns. The gradient is that of the Hermitian part."""
    values, vectors = np.linalg.eigh(hermitian(x))
    return values, vectors


def eigh_residuals(x: Array, values: Array, vectors: Array) -> Array:
    """What holds for any choice of signs and bases: the matrix rebuilt, scaled to 1, above the vectors' Gram matrix."""
    size = np.abs(x).max((-2, -1), keepdims=True, initial=0.0)
    rebuilt = (vectors * values[..., None, :]) @ adjoint(vectors)
    return np.concatenate([rebuilt / np.where(size > 1e-30, size, 1.0), adjoint(vectors) @ vectors], -2)
