import numpy as np

from .arrays import Array


def kthvalue(x: Array, k: int, axis: int = -1, keepdim: bool = False) -> tuple[Array, Array]:
    """The k-th smallest, counted from 1. NaN is the largest. Among ties, any index is right."""
    indices = np.argpartition(x, k - 1, axis).take([k - 1] if keepdim else k - 1, axis)
    return chosen(x, indices, axis), indices


def chosen(x: Array, indices: Array, axis: int) -> Array:
    """The elements that `indices` name, which may have dropped the axis."""
    if (indices < 0).any():
        raise IndexError("an index is negative")
    kept = indices if indices.ndim == x.ndim else np.expand_dims(indices, axis)
    return np.take_along_axis(x, kept, axis).reshape(indices.shape)
