"""Solvers, determinants and Fourier transforms on a tape. Their error is relative to a whole matrix or vector.

A complex gradient is the derivative by the real part plus i times that by the imaginary part.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from optest.formats.elements import Array
from optest.ops.taping.primitives import Axes, Primitives
from optest.ops.taping.tape import Value

_ADJOINT_NORM = {None: "forward", "backward": "forward", "forward": "backward", "ortho": "ortho"}


def _sizes(x: Value) -> Array:
    return np.nan_to_num(np.abs(x.array), posinf=0.0)


def _normwise(p: Primitives, x: Value, axes: Axes, roundings: int) -> Value:
    p.tape.is_normwise = True
    largest = _sizes(x).max(axes, keepdims=True, initial=0.0)
    return p.tape.unchanged("log_sum", x, largest * _growth(x, roundings))


def _perturbed(p: Primitives, matrix: Value) -> Value:
    """Elimination is exact for a nearby matrix (Wilkinson), so its error grows with the condition number."""
    return p.tape.unchanged("log_sum", matrix, _sizes(matrix) * _growth(matrix, matrix.shape[-1]))


def _growth(x: Value, roundings: int) -> float:
    """Noise goes into each part of a complex number."""
    return math.sqrt(roundings / (1 + x.is_complex))


def _adjoint(p: Primitives, x: Value) -> Value:
    return p.conj(p.moved(np.matrix_transpose, [x]))


def solve(p: Primitives, first: Any, second: Any) -> Value:
    a, b = p.lift(first), p.lift(second)
    if len(b.shape) == 1:
        columns = solve(p, a, p.reshaped(b, (*b.shape, 1)))
        return p.reshaped(columns, columns.shape[:-1])

    def by_b(g: Value) -> Value:
        return solve(p, _adjoint(p, a), g)

    def by_a(g: Value, y: Value) -> Value:
        # With the result's own noise, since a backward reads that.
        return p.summed_to(p.neg(p.matmul(by_b(g), _adjoint(p, result))), a.shape)

    pulls = [by_a, lambda g, y: p.summed_to(by_b(g), b.shape)]
    solved = p.tape.record("exact", np.linalg.solve, _perturbed(p, a), b, pulls=pulls)
    result = _normwise(p, solved, (-2, -1), a.shape[-1])
    return result


def inv(p: Primitives, a: Value) -> Value:
    return solve(p, a, np.eye(a.shape[-1]))


def cholesky(p: Primitives, a: Value) -> Value:
    """NumPy reads only the lower triangle."""
    eye = np.eye(a.shape[-1])
    halved = np.tri(len(eye)) - eye / 2

    def pull(g: Value, y: Value) -> Value:
        upper = _adjoint(p, result)
        inner = p.mul(p.matmul(upper, g), halved)
        whole = solve(p, upper, _adjoint(p, solve(p, upper, p.add(inner, _adjoint(p, inner)))))
        return p.mul(whole, halved)

    factor = p.tape.record("exact", _factor, _perturbed(p, a), pulls=[pull])
    result = p.moved(np.tril, [_normwise(p, factor, (-2, -1), len(eye))])
    return result


def _factor(matrix: Array) -> Array:
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:  # noise has made it indefinite
        return np.full_like(matrix, np.nan)


def det(p: Primitives, a: Value) -> Value:
    """Elimination fills in zeros, so each element of the nearby matrix is off by a share of the largest."""
    nearby = _normwise(p, a, (-2, -1), a.shape[-1])

    def pull(g: Value, y: Value) -> Value:
        return p.mul(p.reshaped(g, (*g.shape, 1, 1)), p.conj(_cofactors(p, nearby, y)))

    return _normwise(p, p.tape.record("exact", np.linalg.det, nearby, pulls=[pull]), (), a.shape[-1])


def _cofactors(p: Primitives, a: Value, determinant: Value) -> Value:
    """A singular matrix has them too. Only their own derivative divides by the determinant."""

    def of(matrix: Array) -> Array:
        u, values, vh = np.linalg.svd(np.nan_to_num(matrix, posinf=0.0, neginf=0.0))
        others = np.where(np.eye(values.shape[-1]), 1.0, values[..., None, :]).prod(-1)
        phase = np.linalg.det(u @ vh) + 0 * matrix.sum((-2, -1))  # NaN stays
        return phase[..., None, None] * ((u * others[..., None, :]) @ vh).conj()

    def pull(g: Value, y: Value) -> Value:
        with p.tape.fused():
            own = p.conj(y)
            inverse = p.mul(own, p.tape.record("rounded", lambda each: 1 / each.conj()[..., None, None], determinant))
            turned = p.matmul(p.matmul(own, p.moved(np.matrix_transpose, [g])), inverse)
            return p.sub(p.mul(p.sum(p.mul(own, g), (-2, -1)), inverse), turned)

    return _normwise(p, p.tape.record("exact", of, a, pulls=[pull]), (-2, -1), a.shape[-1])


def _transform(
    function: Any, p: Primitives, x: Value, n: int | None = None, axis: int = -1, norm: str | None = None
) -> Value:
    length = x.shape[axis] if n is None else n

    def resized(each: Value, to: int) -> Value:
        widths = [(0, max(to - each.shape[axis], 0) * (at == axis % len(x.shape))) for at in range(len(x.shape))]
        return p.moved(lambda array: np.pad(array, widths).take(np.arange(to), axis), [each])

    def pull(g: Value, y: Value) -> Value:
        adjoint = np.fft.fft if function is np.fft.ifft else np.fft.ifft
        return resized(_transform(adjoint, p, g, length, axis, _ADJOINT_NORM[norm]), x.shape[axis])

    spectrum = p.tape.record("exact", lambda array: function(array, n, axis, norm), x, pulls=[pull])
    return _normwise(p, spectrum, (axis,), length.bit_length())  # the stages of butterflies


RULES: Mapping[Any, Callable[..., Value]] = {
    np.linalg.solve: solve,
    np.linalg.inv: inv,
    np.linalg.det: det,
    np.linalg.cholesky: cholesky,
    **{each: partial(_transform, each) for each in (np.fft.fft, np.fft.ifft, np.fft.rfft)},
}
