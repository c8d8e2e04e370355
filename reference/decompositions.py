"""Factorisations that are not unique: each with what is, and with its branch through a kernel's own choices.

A branch gives NaN for factors that have no derivative, which leaves them out of the gradient checks.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from .arrays import Array, Mark, unmarked
from .matrices import adjoint, hermitian, hermitian_from, largest

_RESOLVED = 1e-5  # a smaller gap or pivot, relative to the largest, is rounding in float32
_LEAST_SIZE = 1e-30  # below this, a residual may have underflowed
_SPLIT = 1e-10  # of the norm
_MOST_CLUSTERED = 16  # eigenvalues that get a backward error, which costs two SVDs


def _scaled(rebuilt: Array, x: Array) -> Array:
    size = largest(x)
    return rebuilt / np.where(size > _LEAST_SIZE, size, 1.0)


def residuals(x: Array, rebuilt: Array, columns: Array) -> Array:
    """The matrix rebuilt and scaled to 1, then the Gram matrix of a factor's columns, in one row."""
    parts = (_scaled(rebuilt, x), adjoint(columns) @ columns)
    return np.concatenate([part.reshape(*x.shape[:-2], part.shape[-2] * part.shape[-1]) for part in parts], -1)


def _defined(gaps: Array, sizes: Array) -> Array:
    """For each matrix 1, or NaN if one of its gaps is lost in rounding."""
    resolved = np.abs(gaps) > _RESOLVED * np.abs(sizes).max(-1, keepdims=True, initial=0.0)
    return np.where(resolved.all(-1), 1.0, np.nan)[..., None, None]


def _signs(columns: Array, like: Array) -> Array:
    return np.sign((columns.conj() * like).sum(-2, keepdims=True))


def _diagonal(x: Array) -> Array:
    return x.diagonal(0, -2, -1)


def eigh(x: Array, uplo: str) -> tuple[Array, Array]:
    """Eigenvalues in ascending order, and eigenvectors in columns."""
    values, vectors = np.linalg.eigh(hermitian_from(x, uplo == "U"))
    return values, vectors


def eigh_residuals(x: Array, values: Array, vectors: Array) -> Array:
    return residuals(x, (vectors * values[..., None, :]) @ adjoint(vectors), vectors)


def eigh_branch(x: Array, uplo: str, values: Array, vectors: Array, step: Mark = unmarked) -> tuple[Array, Array]:
    """Whichever triangle is read, the gradient is Hermitian."""
    held = step(x)
    moved, turned = np.linalg.eigh(step(hermitian_from(held, uplo == "U")) + hermitian(x - held))
    return moved, turned * _signs(turned, vectors) * _defined(np.diff(values), values)


def _ordered_like(values: Array, like: Array) -> Array:
    """`values` in the order that brings them nearest to `like`, each used once."""
    if not values.size:
        return values
    gaps = np.nan_to_num(np.abs(like[..., :, None] - values[..., None, :]), nan=1e300, posinf=1e300)
    order = gaps.argmin(-1)
    shared = (np.diff(np.sort(order)) == 0).any(-1)
    for at in map(tuple, np.argwhere(shared)):
        order[at] = linear_sum_assignment((gaps[at] / (gaps[at].max() or 1.0)) ** 2)[1]
    return np.take_along_axis(values, order, -1)


def eigvals(x: Array) -> Array:
    """In any order, and complex even if all are real."""
    return np.linalg.eigvals(x).astype(complex)


def eigvals_errors(x: Array, values: Array) -> Array:
    """The distance from each eigenvalue to the value paired with it, over its condition number and the norm of x."""
    beside, vectors = np.linalg.eig(x)
    true = _ordered_like(np.linalg.eigvals(x), beside)  # eig rounds otherwise, and the reference must have no error
    _, spans, rows = np.linalg.svd(vectors)
    # The norms of the rows of the inverse, which a defective matrix's eigenvectors lack.
    conditions = np.linalg.norm(rows / np.maximum(spans, 1e-16)[..., None], axis=-2)
    size = np.maximum(largest(x), _LEAST_SIZE)
    norm = size[..., 0] * np.maximum(np.linalg.norm(x / size, axis=(-2, -1)), 1.0)[..., None]
    paired = _ordered_like(values, true)
    errors = np.abs(paired[..., None] - true[..., None, :]) / (norm * conditions)[..., None, :]
    # Rounding splits a repeated eigenvalue at random, so a value may stand for any of its parts.
    gaps = np.abs(true[..., None] - true[..., None, :])
    errors = np.where(gaps <= _SPLIT * norm[..., None], errors, np.inf).min(-1, initial=np.inf)
    # A condition number holds only for a move that is small beside the gap to the next eigenvalue.
    clustered = ((gaps < 8 * np.abs(paired - true)[..., None]).sum(-1) > 1) & (errors > 2.0**-50) & (errors < np.inf)
    for flat in np.argsort(-np.where(clustered, errors, 0.0), axis=None)[: min(clustered.sum(), _MOST_CLUSTERED)]:
        at = np.unravel_index(flat, errors.shape)
        errors[at] = min(errors[at], _backward_error(x[at[:-1]], paired[at], true[at]) / norm[at[:-1]][0])
    return errors


def _backward_error(matrix: Array, value: Array, true: Array) -> float:
    """The least change that makes `value` an eigenvalue, and also a point on the way there, so that it is this one."""
    points = np.array([value, true + 0.6 * (value - true)])
    return float(np.linalg.svdvals(matrix - points[:, None, None] * np.eye(len(matrix)))[:, -1].max())


def eigvals_branch(x: Array, values: Array) -> Array:
    first, second = np.triu_indices(x.shape[-1], 1)
    return _ordered_like(eigvals(x), values) * _defined(values[..., first] - values[..., second], values)[..., 0]


def svd_residuals(x: Array, u: Array, s: Array, vh: Array) -> Array:
    rank = s.shape[-1]
    return residuals(x, (u[..., :rank] * s[..., None, :]) @ vh[..., :rank, :], u)


def _singular_values_defined(s: Array) -> Array:
    """Two that vanish meet in a cone, where no difference bounds a subgradient."""
    return _defined(s[..., :-1], s)[..., 0]


def svdvals_branch(x: Array, s: Array) -> Array:
    return np.linalg.svdvals(x) * _singular_values_defined(s)


def svd_branch(x: Array, u: Array, s: Array, vh: Array) -> tuple[Array, Array, Array]:
    """The vectors that only complete a basis are constants."""
    left, values, right = np.linalg.svd(x, full_matrices=False)
    rank = s.shape[-1]
    signs = _signs(left, u[..., :rank]) * _defined(np.diff(s, append=0.0), s)
    return (
        np.concatenate([left * signs, u[..., rank:]], -1),
        values * _singular_values_defined(s),
        np.concatenate([right * adjoint(signs), vh[..., rank:, :]], -2),
    )


def _row_signs(right: Array, r: Array) -> Array:
    return np.sign(_diagonal(r) * _diagonal(right).conj())[..., None] * _defined(_diagonal(r), largest(r)[..., 0])


def qr_branch(x: Array, q: Array, r: Array) -> tuple[Array, Array]:
    """The columns that only complete a basis have no derivative."""
    left, right = np.linalg.qr(x)
    rank = right.shape[-2]
    signs = _row_signs(right, r)
    return (
        np.concatenate([left * adjoint(signs), q[..., rank:] * np.nan], -1),
        np.concatenate([right * signs, r[..., rank:, :]], -2),
    )


def r_residuals(x: Array, r: Array) -> Array:
    """Without Q, what is unique is the Gram matrix of the columns, scaled to 1. NaN unless R is triangular."""
    scaled = _scaled(r, x)
    return np.where(np.tril(r, -1).any(), np.nan, adjoint(scaled) @ scaled)


def r_branch(x: Array, r: Array) -> Array:
    right = np.asarray(np.linalg.qr(x, "r"))
    return right * _row_signs(right, r)


def _swap_rows(matrices: Array, row: int, others: Array) -> None:
    each = np.arange(len(matrices))
    matrices[each, others], matrices[:, row] = matrices[:, row].copy(), matrices[each, others]


def _stacked(x: Array, axes: int) -> Array:
    """A copy with one batch axis before its last `axes`."""
    return x.reshape(np.prod(x.shape[:-axes], dtype=int), *x.shape[-axes:]).copy()


def lu(x: Array, pivots: Array | None = None) -> tuple[Array, Array]:
    """L below the diagonal and U, and the row that each step swapped in, counted from 1.

    A step takes the largest element of its column, unless `pivots` are given. A column of zeros is left as it is.
    """
    work, steps = _stacked(x, 2), min(x.shape[-2:])
    rows = np.zeros((len(work), steps), int) if pivots is None else _stacked(pivots, 1) - 1
    for at in range(steps):
        if pivots is None:
            rows[:, at] = at + np.abs(work[:, at:, at]).argmax(-1)
        _swap_rows(work, at, rows[:, at])
        pivot, below = work[:, at, at, None], work[:, at + 1 :, at]
        below /= np.where(pivot == 0, 1.0, pivot)
        work[:, at + 1 :, at + 1 :] -= below[:, :, None] * work[:, None, at, at + 1 :]
    return work.reshape(x.shape), rows.reshape(*x.shape[:-2], steps) + 1


def lu_no_pivot(x: Array) -> Array:
    """L below the diagonal and U, where x is L @ U. By halves, as LAPACK computes it."""
    if x.shape[-2] < 2 or not x.size:
        return x
    half = max(min(x.shape[-2:]) // 2, 1)
    corner = lu_no_pivot(x[..., :half, :half])
    right = np.linalg.solve(np.tril(corner, -1) + np.eye(half), x[..., :half, half:])
    below = np.linalg.solve(np.triu(corner).mT, x[..., half:, :half].mT).mT
    rest = lu_no_pivot(x[..., half:, half:] - below @ right)
    return np.concatenate([np.concatenate([corner, right], -1), np.concatenate([below, rest], -1)], -2)


def lu_unpack(packed: Array, pivots: Array) -> tuple[Array, Array, Array]:
    """P, L and U, where the matrix is P @ L @ U."""
    *batch, height, _ = packed.shape
    steps, rows = pivots.shape[-1], _stacked(pivots, 1) - 1
    order = np.tile(np.arange(height), (len(rows), 1))
    for at in range(steps):
        _swap_rows(order, at, rows[:, at])
    permutation = np.arange(height)[:, None] == order.reshape(*batch, 1, height)
    lower = np.where(np.eye(height, steps, dtype=bool), 1.0, np.tril(packed[..., :steps], -1))
    return permutation.astype(packed.dtype), lower, np.triu(packed[..., :steps, :])


def lu_rebuilt(x: Array, packed: Array, pivots: Array) -> Array:
    permutation, lower, upper = lu_unpack(packed, pivots.clip(1, x.shape[-2]))
    return _scaled(permutation @ (lower @ upper), x)


def is_pivoted(packed: Array, pivots: Array) -> Array:
    """For each step, whether it took the largest element at or below the diagonal. Complex sizes may be |re| + |im|."""
    steps = pivots.shape[-1]
    multipliers = np.abs(np.tril(packed[..., :steps], -1)).max(-2, initial=0.0)
    bound = (2**0.5 if np.iscomplexobj(packed) else 1.0) * (1 + _RESOLVED)
    return (pivots > np.arange(steps)) & (pivots <= packed.shape[-2]) & (multipliers <= bound)


def lu_branch(x: Array, packed: Array, pivots: Array) -> tuple[Array, Array]:
    return lu(x, pivots)[0] * _defined(_diagonal(packed), largest(np.triu(packed))[..., 0]), pivots
