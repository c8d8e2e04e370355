import numpy as np

from .arrays import Array


def split(x: Array, sections: list[int], axis: int = 0) -> list[Array]:
    """`sections` are the pieces' lengths."""
    return np.split(x, np.cumsum(sections[:-1], dtype=int), axis)


def partitions(length: int) -> list[list[int]]:
    """Ways to cut an axis: unevenly, not at all, in halves, and with an empty piece."""
    third, half = length // 3, length // 2
    return [[third, length - third], [length], [half, half, length % 2], [min(length, 1), 0, max(length - 1, 0)]]
