"""Manifold-constrained hyper-connections: several residual streams, mixed by a doubly stochastic matrix."""

import numpy as np

from .activation import softmax
from .arrays import Array


def sinkhorn(logits: Array, iterations: int, eps: float) -> Array:
    """An iteration normalises the rows and then the columns, with eps added to each sum.

    The first step is a softmax instead, and there eps is added to each entry of the result.
    """
    matrix = softmax(logits) + eps
    for axis in ((-1, -2) * iterations)[1:]:
        matrix = matrix / (matrix.sum(axis, keepdims=True) + eps)
    return matrix


def hyper_connection_mix(
    residual: Array, x: Array, logits: Array, post: Array, iterations: int, eps: float, transposed: bool
) -> tuple[Array, Array]:
    """The new streams, each with its share `post` of the layer's output `x`, and the matrix.

    A new stream takes its weights from a column of the matrix if `transposed`, and else from a row.
    """
    matrix = sinkhorn(logits, iterations, eps)
    mixed = np.einsum("tji,tjd->tid" if transposed else "tij,tjd->tid", matrix, residual)
    return mixed + post[:, :, None] * x[:, None, :], matrix
