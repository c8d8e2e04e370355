"""Reading by index or by mask, and the indices that the specs draw."""

import math

import numpy as np
from numpy.random import Generator

from .arrays import Array, Mark, unmarked

Shape = tuple[int, ...]


def embedding(index: Array, weight: Array, padding_idx: int | None = None) -> Array:
    """The padding row reads as zeros, whatever it holds."""
    rows = weight.take(index, 0)
    if padding_idx is None:
        return rows
    return np.where((index % len(weight) == padding_idx % len(weight))[..., None], 0.0, rows)


def embedding_max_norm(
    index: Array, weight: Array, max_norm: float, norm_type: float, stored: Mark = unmarked, step: Mark = unmarked
) -> tuple[Array, Array]:
    """The rows and the new table. Each row that is read and is longer than `max_norm` is first scaled down, once."""
    read = np.bincount(index.ravel(), minlength=len(weight))[:, None] > 0
    norms = stored((np.abs(weight) ** norm_type).sum(1, keepdims=True) ** (1 / norm_type))
    table = np.where(read & (step(norms, max_norm) > max_norm), weight * (max_norm / (norms + 1e-7)), weight)
    return table.take(index, 0), table


def embedding_scaled_grad(index: Array, weight: Array, step: Mark = unmarked) -> Array:
    """The rows, as a function whose slope is 1 over the number of times that a row is read."""
    held, counts = step(weight), np.bincount(index.ravel(), minlength=len(weight))
    return (held + (weight - held) / np.maximum(counts, 1)[:, None]).take(index, 0)


def gather(x: Array, index: Array, axis: int = 0) -> Array:
    """A column of indices counts as a vector, and a 0-d index drops the axis."""
    return x.take(index.ravel() if index.ndim else index, axis)


def gather_nd(x: Array, index: Array) -> Array:
    """The last axis of `index` holds coordinates on the first axes of `x`. With none, each takes all of `x`."""
    if not index.shape[-1]:
        return np.broadcast_to(x, (*index.shape[:-1], *x.shape))
    return x[tuple(np.moveaxis(index, -1, 0))]


def take_along_axis(x: Array, indices: Array, axis: int, broadcast: bool = True) -> Array:
    """Without `broadcast`, indices that are shorter on another axis reach only the start of it."""
    if not broadcast:
        x = x[tuple(slice(None if at == axis % x.ndim else n) for at, n in enumerate(indices.shape))]
    return np.take_along_axis(x, indices, axis)


def multiplex(inputs: list[Array], index: Array) -> Array:
    """Row i comes from the input that index[i] names."""
    return np.stack(inputs)[index[:, 0], np.arange(len(index))]


def gather_tree(ids: Array, parents: Array) -> Array:
    """The whole sequence of each final beam, traced back through [time, batch, beam]."""
    sequences, beams = np.empty_like(ids), np.arange(ids.shape[2])
    batch = np.arange(ids.shape[1])[:, None]
    for time in reversed(range(len(ids))):
        sequences[time], beams = ids[time, batch, beams], parents[time, batch, beams]
    return sequences


def masked_select(x: Array, mask: Array) -> Array:
    x, mask = np.broadcast_arrays(x, mask)
    return x[mask]


def masked_scatter(x: Array, mask: Array, value: Array) -> Array:
    """The masked places take the first elements of `value`, both in row-major order."""
    result = x.copy()
    result[np.broadcast_to(mask, x.shape)] = just_enough(value.ravel(), x, mask)
    return result


def just_enough(value: Array, x: Array, mask: Array) -> Array:
    return value[: np.count_nonzero(np.broadcast_to(mask, x.shape))]


def shard_index(x: Array, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1) -> Array:
    shard, offset = np.divmod(x, -(-index_num // nshards))
    return np.where(shard == shard_id, offset, ignore_value)


def shard_labels(rng: Generator, shape: Shape, index_num: int, nshards: int) -> Array:
    """Half of them are on or beside the edge of a shard."""
    edges = rng.integers(0, nshards + 1, shape) * -(-index_num // nshards) + rng.integers(-1, 2, shape)
    return np.where(rng.random(shape) < 0.5, edges.clip(0, index_num - 1), rng.integers(0, index_num, shape))


def repeats(index: Array) -> int:
    """How often the commonest index occurs."""
    return int(np.unique(index, return_counts=True)[1].max(initial=1))


def coordinates(drawn: Array, lengths: Shape) -> Array:
    """Drawn row-major positions as coordinates along the last axis. Negative ones stay negative."""
    if not drawn.size:
        return drawn
    # The first and the last that were drawn are a repeat.
    flat = drawn.ravel()[np.linspace(0, drawn.size - 1, drawn.size // len(lengths), dtype=int)]
    found = np.stack(np.unravel_index(flat % math.prod(lengths), lengths), -1)
    return np.where(flat[:, None] < 0, found - lengths, found).reshape(drawn.shape)


def index_tensors(rng: Generator, drawn: Array, lengths: Shape, distinct: int) -> list[Array]:
    """Drawn row-major positions as one array of coordinates for each axis."""
    flat = without_repeats(rng, drawn, math.prod(lengths)) if distinct else drawn
    return list(np.moveaxis(coordinates(np.stack([flat] * len(lengths), -1), lengths), -1, 0))


def without_repeats(rng: Generator, index: Array, bound: int, axis: int | None = None) -> Array:
    """Indices in the same shape, of which no two along `axis` are equal."""
    if axis is None:
        return rng.permutation(bound)[: index.size].reshape(index.shape)
    others = np.moveaxis(index, axis, -1).shape[:-1]
    return np.moveaxis(rng.random((*others, bound)).argsort()[..., : index.shape[axis]], -1, axis)


def share(count: int, bound: int) -> int:
    """How many distinct indices to draw: `count` where there is room, and more below a high bound."""
    return min(bound, count * max(1, bound // 16))


def along_shape(x: Array, axis: int, length: int, short: int, broadcast: bool) -> Shape:
    """The shape of indices along one axis. If `short`, the first other axis is broadcast, or else all are halved."""
    others = [n for at, n in enumerate(x.shape) if at != axis % x.ndim]
    if short and others:
        others = [1, *others[1:]] if broadcast else [(n + 1) // 2 for n in others]
    others.insert(axis % x.ndim, length)
    return tuple(others)


def narrowed(shape: Shape, way: int) -> Shape:
    """A shape that broadcasts to this one: itself, without its first axis, with a last axis of 1, or 0-d."""
    return (shape, shape[1:], (*shape[:-1], 1)[: len(shape)], ())[way]
