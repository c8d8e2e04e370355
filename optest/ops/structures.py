"""Inputs with a structure that serving kernels rely on: offsets, lengths, page tables, experts and slots.

Each takes a generator and the values that were drawn for the input, and then the arguments that its spec gives.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array, Shape

_TILE = 64


def offsets(rng: Generator, drawn: Array, total: int, padded: bool = False) -> Array:
    """Cumulative lengths from 0 to `total`, or with `padded` perhaps to less. Sequences may be empty."""
    count = drawn.size - 1
    end = int(rng.integers(total // 2, total + 1)) if padded and rng.random() < 0.5 else total
    cuts = rng.integers(0, end + 1, max(count - 1, 0))
    style = rng.integers(4)
    if style == 0:
        cuts = np.arange(1, count) * end // max(count, 1)
    elif style == 1:  # decoding, and then one prefill
        cuts = np.minimum(np.arange(1, count), end)
    elif style == 2 and end > _TILE:
        cuts = np.clip(cuts // _TILE * _TILE + rng.integers(-1, 2, cuts.shape), 0, end)
    edges = np.concatenate([[0], np.sort(cuts), [end] * bool(count)]).astype(np.int64)
    if count > 1 and rng.random() < 0.5:
        at = rng.integers(1, count)
        edges[at] = edges[at + rng.choice([-1, 1])]
    return edges.reshape(drawn.shape)


def lengths(rng: Generator, drawn: Array, most: int, block: int = _TILE, least: Array | int = 0) -> Array:
    """The ends of the range and those on either side of a multiple of `block` come often. One is long."""
    shape = drawn.shape
    beside = rng.integers(1, most // block + 2, shape) * block + rng.integers(-1, 2, shape)
    choices = [rng.integers(0, 2, shape), beside, beside, rng.integers(0, most + 1, shape), np.full(shape, most)]
    chosen = np.asarray(np.choose(rng.integers(0, len(choices), shape), choices))
    if chosen.size and (chosen.size > 1 or rng.random() < 0.8):
        chosen.flat[rng.integers(chosen.size)] = most - rng.integers(0, min(block, most) or 1)
    return np.maximum(np.clip(chosen, 0, most), least)


def pages(rng: Generator, drawn: Array, count: int, lengths: Array, page_size: int, shared: bool = True) -> Array:
    """A row of page numbers for each sequence. Past its length, a row names pages that nobody uses, if there are any.

    With `shared`, sequences may have their first pages in common, and all must where the pool is too small.
    """
    needed = np.arange(drawn.shape[-1]) * page_size < np.asarray(lengths)[..., None]
    order = np.arange(count) if rng.random() < 0.1 else rng.permutation(count)
    # One page stays out of use, so that the rest of each row has something poisoned to name.
    usable = max(count - 1, 1) if shared else max(count, 1)
    table = (np.cumsum(needed).reshape(needed.shape) - 1) % usable
    if shared and table.ndim > 1 and table.size and rng.random() < 0.5:
        rows, used = table.reshape(-1, table.shape[-1]), needed.reshape(-1, table.shape[-1])
        longest = used.sum(-1).argmax()
        prefix = np.arange(rows.shape[1]) < rng.integers(0, used.sum(-1) + 1)[:, None]
        table = np.where(prefix, rows[longest], rows).reshape(table.shape)
    spare = np.setdiff1d(np.arange(count), table[needed]) if table.size else order
    return order[np.where(needed, table, rng.choice(spare, table.shape) if spare.size else 0)]


def pool(rng: Generator, drawn: Array, table: Array, lengths: Array, axis: int = 1) -> Array:
    """Pages along the first axis, with their slots along `axis`. Each slot that no sequence uses is poisoned."""
    page_size = drawn.shape[axis]
    filled = np.zeros(len(drawn), np.int64)
    np.maximum.at(filled, table, np.asarray(lengths)[..., None] - np.arange(table.shape[-1]) * page_size)
    unused = np.arange(page_size) >= filled[:, None]
    poisoned = np.moveaxis(drawn.copy(), axis, 1)
    poisoned[unused] = np.nan if drawn.dtype.kind == "f" else -1
    return np.moveaxis(poisoned, 1, axis)


def experts(rng: Generator, drawn: Array, count: int, padding: int | None = None) -> Array:
    """Distinct ids along the last axis. They are even, skewed, or leave experts empty, down to all on the same few."""
    k, style = drawn.shape[-1], rng.integers(4)
    ranks = rng.permutation(count)
    favour = [np.zeros(count), -2 * np.log1p(ranks), -100.0 * (ranks >= max(k, count // 2)), -100.0 * (ranks >= k)]
    ids = np.argsort(-(favour[style] + rng.gumbel(size=(*drawn.shape[:-1], count))), axis=-1)[..., :k]
    return ids if padding is None else np.where(_padded(rng, drawn.shape), padding, ids)


def slots(rng: Generator, drawn: Array, count: int, padding: int | None = -1) -> Array:
    """Distinct ids below `count`, often with its two ends. Any that find no slot are padding, and so may others be."""
    size = min(drawn.size, count)
    if rng.random() < 0.25:
        ids = rng.integers(0, count - size + 1) + np.arange(size)
    else:
        ends = rng.permutation(np.unique([0, count - 1]))[:size]
        ids = rng.permutation(np.concatenate([ends, 1 + rng.choice(max(count - 2, 0), size - len(ends), False)]))
    if padding is None:
        return ids.reshape(drawn.shape)
    ids = np.concatenate([ids, np.full(drawn.size - size, padding)]).reshape(drawn.shape)
    return np.where(_padded(rng, drawn.shape), padding, ids)


def _padded(rng: Generator, shape: Shape) -> Array:
    """None, some anywhere, or the last rows, as in a batch that is filled up to a captured graph's size."""
    style = rng.integers(3)
    if style == 2 and shape and shape[0] > 1:
        return (np.arange(shape[0]) >= rng.integers(1, shape[0])).reshape(-1, *[1] * (len(shape) - 1))
    return np.asarray(rng.random(shape) < 0.25 * (style == 1))


@dataclass(frozen=True)
class Structure:
    make: Callable[..., Array]
    # Whether an input of a shape can hold it. It takes those of the spec's arguments that it names.
    fits: Callable[..., bool]
    is_by_row: bool = False  # so rows may be repeated
    keeps_values: bool = False  # it changes only some of those that were drawn


def _fits_pages(shape: Shape, count: int, shared: bool = True) -> bool:
    return bool(shape) and count >= (min(math.prod(shape), 1) if shared else math.prod(shape))


def _fits_offsets(shape: Shape, total: int, padded: bool = False) -> bool:
    return math.prod(shape) > 1 or (math.prod(shape) == 1 and (padded or not total))


STRUCTURES: Mapping[str, Structure] = {
    "offsets": Structure(offsets, _fits_offsets),
    "lengths": Structure(lengths, lambda shape, most: most >= 0, is_by_row=True),
    "pages": Structure(pages, _fits_pages),
    "pool": Structure(pool, lambda shape: len(shape) > 1, keeps_values=True),
    "experts": Structure(experts, lambda shape, count: bool(shape) and shape[-1] <= count, is_by_row=True),
    "slots": Structure(slots, lambda shape, count, padding=-1: padding is not None or math.prod(shape) <= count),
}
