import numpy as np
from numpy.random import Generator

from .arrays import Array

NO_ADAPTER = -1


def adapter_ids(rng: Generator, tokens: int, adapters: int) -> Array:
    """In runs, as sequences give them: of single tokens in decoding, or longer. Some have no adapter."""
    runs = np.cumsum(rng.random(tokens) < rng.choice([1.0, 0.3, 0.02]))
    ids = rng.integers(NO_ADAPTER, adapters, tokens + 1)[runs]
    return ids if (ids != NO_ADAPTER).any() else np.where(np.arange(tokens) == 0, adapters - 1, ids)


def segment_matmul(
    y: Array, x: Array, a: Array, b: Array, ids: Array, ranks: Array | None, scale: float, offset: int, accumulate: bool
) -> Array:
    """scale * b[i] @ a[i] @ x for each token's adapter i, added to or put in the columns of `y` from `offset` on.

    Only the first ranks[i] rows of a[i] and columns of b[i] are read. A token with id -1 keeps its row, either way.
    """
    out, columns = y.copy(), slice(offset, offset + b.shape[1])
    for adapter in np.unique(np.asarray(ids)[np.asarray(ids) != NO_ADAPTER]):
        rows, rank = np.flatnonzero(np.asarray(ids) == adapter), a.shape[1] if ranks is None else int(ranks[adapter])
        update = scale * (x[rows] @ a[adapter, :rank].T) @ b[adapter, :, :rank].T
        out[rows, columns] = y[rows, columns] + update if accumulate else update
    return out
