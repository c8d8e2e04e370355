import numpy as np

from .arrays import Array


def index_add(x: Array, index: Array, source: Array, axis: int = 0) -> Array:
    """Repeated indices all add."""
    result = x.copy()
    np.add.at(np.moveaxis(result, axis, 0), index, np.moveaxis(source, axis, 0))
    return result


def repeats(index: Array) -> int:
    """How often the commonest index occurs."""
    return int(np.unique(index, return_counts=True)[1].max(initial=1))
