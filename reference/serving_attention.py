"""Attention as serving kernels compute it, over keys that are not paged.

Consecutive query heads share a key head, and the scale defaults to one over the root of the head's width. A causal mask
is aligned at the bottom right, so the last query sees every key. A query that sees no key gives zeros.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from .activation import softmax
from .arrays import Array
from .reduction import logsumexp

SORTED, PADDED, REPEATED = range(3)


def scores(query: Array, key: Array, scale: float | None) -> Array:
    return query @ key.mT * (query.shape[-1] ** -0.5 if scale is None else scale)


def weights(logits: Array, visible: Array | np.bool_ = np.True_) -> Array:
    """A softmax over what is visible, or zeros if all of that is -inf.

    Otherwise a hidden NaN still spreads, which leaves a kernel free to skip it or not.
    """
    is_empty = (np.isinf(logits) & np.signbit(logits) | ~visible).all(-1, keepdims=True)
    logits = logits if visible.all() else logits + np.where(visible, 0.0, -np.inf)
    return softmax(np.where(is_empty, 0.0, logits)) * ~is_empty


def may_be_nan(out: Array, *operands: Array) -> Array:
    """Where infinite operands make all of a row's logits -inf, a kernel need not take the row for a masked one."""
    return (out == 0).all(-1, keepdims=True) & any(np.isinf(each).any() for each in operands)


def distances(queries: int, keys: int) -> Array:
    """How far each key lies before each query."""
    return np.arange(keys - queries, keys)[:, None] - np.arange(keys)


def _heads_first(query: Array, *shared: Array) -> tuple[Array, ...]:
    """From [..., tokens, heads, width], with a copy of each shared head for each query head."""
    return tuple(each.repeat(query.shape[-2] // each.shape[-2], -2).swapaxes(-2, -3) for each in (query, *shared))


def one_sequence(query: Array, key: Array, value: Array, is_causal: bool, scale: float | None) -> Array:
    visible = (distances(len(query), len(key)) >= 0) | (not is_causal)
    query, key, value = _heads_first(query, key, value)
    return (weights(scores(query, key, scale), visible) @ value).swapaxes(0, 1)


def key_offsets(rng: Generator, sequences: int, keys: int, padded: int) -> Array:
    """Cumulative lengths that have nothing to do with the queries'. About one sequence in five is empty."""
    ends = np.sort(rng.integers(0, keys + 1, sequences)) * (rng.random(sequences) < 0.8)
    ends[-1:] = ends[-1:] if padded else keys
    return np.maximum.accumulate(np.append(0, ends))


def varlen_attention(
    query: Array,
    key: Array,
    value: Array,
    cu_seqlens_q: Array,
    cu_seqlens_k: Array,
    is_causal: bool,
    scale: float | None,
) -> Array:
    """Nothing crosses from one sequence to another, not even a NaN. Tokens after the last one get no gradient."""
    starts_q, starts_k = np.asarray(cu_seqlens_q), np.asarray(cu_seqlens_k)
    outs = [
        one_sequence(query[a:b], key[c:d], value[c:d], is_causal, scale)
        for (a, b), (c, d) in zip(pairwise(starts_q), pairwise(starts_k), strict=True)
        if a < b
    ]
    return np.concatenate([*outs, np.zeros((len(query) - starts_q[-1], query.shape[1], value.shape[2]))])


def windowed_softcap_sink_attention(
    query: Array,
    key: Array,
    value: Array,
    sinks: Array | None,
    window: int | None,
    window_counts_self: bool,
    softcap: float | None,
    scale: float | None,
) -> Array:
    """Causal. The cap comes after the scale and before the mask.

    A head's sink is the logit of one more key, whose value is zero. It is not scaled, capped or masked.
    """
    behind = distances(query.shape[1], key.shape[1])
    visible = (behind >= 0) & (behind <= (np.inf if window is None else window - window_counts_self))
    query, key, value = _heads_first(query, key, value)
    logits = scores(query, key, scale)
    logits = logits if softcap is None else softcap * np.tanh(logits / softcap)
    if sinks is not None:
        logits = np.concatenate([logits, np.broadcast_to(sinks[:, None, None], (*logits.shape[:-1], 1))], -1)
        value = np.pad(value, [(0, 0), (0, 0), (0, 1), (0, 0)])
        visible = np.pad(visible, [(0, 0), (0, 1)], constant_values=True)
    return (weights(logits, visible) @ value).swapaxes(1, 2)


def block_lists(rng: Generator, kind: int, shape: tuple[int, ...], blocks: int) -> Array:
    """SORTED lists end in -1 only if the blocks run out. The others are shuffled, with -1 anywhere or everywhere."""
    order = np.argsort(rng.random((*shape[:-1], max(blocks, shape[-1]))))[..., : shape[-1]]
    chosen = np.sort(order) if kind == SORTED else order
    if kind == REPEATED:
        chosen = np.where(rng.random(shape) < 0.3, chosen[..., :1], chosen)
    dropped = rng.random(shape) < rng.choice([0, 0.3, 0.3, 0.9, 1], (*shape[:-1], 1)) * (kind != SORTED)
    return np.where(dropped | (chosen >= blocks), -1, chosen)


def sparse_attention(
    query: Array, key: Array, value: Array, indices: Array, block_size: int, is_causal: bool, scale: float | None
) -> Array:
    """`indices` lists blocks of keys for each query and key head, and -1 is none. The last block may be partly filled.

    A block that is listed twice counts twice. One that is not listed is not read.
    """
    (queries, heads, blocks), keys = indices.shape, len(key)
    tokens = np.asarray(indices)[..., None] * block_size + np.arange(block_size)
    tokens = tokens.reshape(queries, heads, blocks * block_size)
    exists = (tokens >= 0) & (tokens < keys)
    visible = exists & ((tokens <= np.arange(keys - queries, keys)[:, None, None]) | (not is_causal))
    at = np.where(exists, tokens, keys), np.arange(heads)[:, None]  # a row of zeros stands in for the others
    key, value = (np.pad(each, [(0, 1), (0, 0), (0, 0)])[at] for each in (key, value))
    grouped = query.reshape(queries, heads, query.shape[1] // heads, query.shape[2])
    out = weights(scores(grouped, key, scale), visible[:, :, None]) @ value
    return out.reshape(*query.shape[:2], value.shape[-1])


def with_empty_parts(rng: Generator, lses: Array, marker: float) -> Array:
    """A third of the parts are empty, and so are all parts of some rows."""
    return np.where((rng.random(lses.shape) < 0.3) | (rng.random(lses.shape[1:]) < 0.1), marker, lses)


def with_unwritten_parts(parts: Array, lses: Array, heads_first: bool) -> Array:
    """A kernel that has no keys may leave its output as it found it."""
    return np.where(np.isinf(lses.mT if heads_first else lses)[..., None], np.nan, parts)


def merge_attention_states(lses: Array, parts: Array, log2: bool, heads_first: bool) -> tuple[Array, Array]:
    """A part whose log-sum-exp is -inf or +inf is empty, and is not read. Only empty parts give zeros and -inf.

    The log-sum-exps are in base 2 with `log2`, and have their heads before their tokens with `heads_first`.
    """
    unit = math.log(2) if log2 else 1.0
    lses = np.moveaxis(lses.mT if heads_first else lses, 0, -1)
    is_empty = np.isinf(lses)
    logits = np.where(is_empty, -np.inf, lses * unit)
    parts = np.where(is_empty[..., None], 0.0, np.moveaxis(parts, 0, -2))
    lse = logsumexp(logits, -1) / unit
    return (weights(logits)[..., None] * parts).sum(-2), lse.T if heads_first else lse
