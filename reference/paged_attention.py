"""Attention over a paged cache, with the conventions of `serving_attention`.

A sequence's keys are the first `seq_lens` slots of the pages in its row of `block_table`. No other slot is read. A
cache's scale multiplies what it holds.
"""

import math
from itertools import pairwise

import numpy as np

from .arrays import Array
from .kv_cache import slots_first
from .reduction import logsumexp
from .serving_attention import one_sequence, scores, weights


def gathered(cache: Array, block_table: Array, seq_lens: Array) -> tuple[Array, Array]:
    """[sequences, tokens, ...] with zeros past each length, and a mask of the tokens that exist."""
    places = np.arange(block_table.shape[1] * cache.shape[1])
    exists = places < np.asarray(seq_lens)[:, None]
    tokens = cache[np.asarray(block_table)].reshape(*exists.shape, *cache.shape[2:])
    return np.where(exists.reshape(exists.shape + (1,) * (cache.ndim - 2)), tokens, 0.0), exists


def _scaled(x: Array, scale: float) -> Array:
    return x if scale == 1 else x * scale


def decode(
    query: Array,
    k_cache: Array,
    v_cache: Array,
    block_table: Array,
    seq_lens: Array,
    scale: float | None,
    k_scale: float,
    v_scale: float,
    kv_layout: str,
) -> Array:
    """The query's own key is already in the cache."""
    (key, exists), (value, _) = (
        gathered(slots_first(each, kv_layout), block_table, seq_lens) for each in (k_cache, v_cache)
    )
    key, value = _scaled(key, k_scale).swapaxes(1, 2), _scaled(value, v_scale).swapaxes(1, 2)
    grouped = query.reshape(*key.shape[:2], query.shape[1] // key.shape[1], query.shape[2])
    return (weights(scores(grouped, key, scale), exists[:, None, None]) @ value).reshape(query.shape)


def prefill(
    query: Array,
    k_cache: Array,
    v_cache: Array,
    block_table: Array,
    seq_lens: Array,
    cu_seqlens_q: Array,
    is_causal: bool,
    scale: float | None,
    k_scale: float,
    v_scale: float,
    kv_layout: str,
) -> Array:
    """The queries are each sequence's last tokens. Their own keys are already in the cache, and count in `seq_lens`."""
    keys, values = (
        _scaled(gathered(slots_first(cache, kv_layout), block_table, seq_lens)[0], factor)
        for cache, factor in ((k_cache, k_scale), (v_cache, v_scale))
    )
    spans = zip(pairwise(np.asarray(cu_seqlens_q)), np.asarray(seq_lens), strict=True)
    outs = [
        one_sequence(query[start:end], keys[row, :length], values[row, :length], is_causal, scale)
        for row, ((start, end), length) in enumerate(spans)
        if start < end
    ]
    return np.concatenate(outs or [query])


def mla_decode(
    q_latent: Array,
    q_rope: Array,
    cache: Array,
    block_table: Array,
    seq_lens: Array,
    scale: float,
    kv_scale: float,
    log2: bool,
) -> tuple[Array, Array]:
    """A row of the cache is a latent and then a rotary part. All of it is the key, and the latent is the value.

    The log-sum-exp of the scaled scores is in base 2 with `log2`, and is -inf for an empty sequence.
    """
    rows, exists = gathered(cache, block_table, seq_lens)
    rows = _scaled(rows, kv_scale)
    logits = np.where(exists[:, None], scores(np.concatenate([q_latent, q_rope], -1), rows, scale), -np.inf)
    return weights(logits) @ rows[..., : q_latent.shape[-1]], logsumexp(logits, -1) / (math.log(2) if log2 else 1.0)


def _seen(seq_lens: Array, queries: int, keys: int) -> Array:
    return np.arange(keys) <= np.asarray(seq_lens)[:, None, None] - queries + np.arange(queries)[:, None]


def sparse_indexer_topk(
    query: Array, head_weights: Array, keys: Array, key_scales: Array, block_table: Array, seq_lens: Array, k: int
) -> tuple[Array, Array]:
    """The queries are each sequence's last tokens, and a key that comes after one has the logit -inf.

    The indices are places in the sequence, in any order, with -1 for those that a query with fewer than k keys lacks.
    """
    key, scale = (gathered(each, block_table, seq_lens)[0] for each in (keys, key_scales))
    by_head = np.maximum(query @ key.mT[:, None], 0.0)
    seen = _seen(seq_lens, query.shape[1], key.shape[1])
    logits = np.where(seen, (head_weights[..., None] * by_head).sum(2) * scale[:, None], -np.inf)
    best = np.argsort(-np.where(np.isnan(logits), np.inf, logits), stable=True)[..., :k]
    indices = np.where(np.take_along_axis(seen, best, -1), best, -1)
    return logits, np.pad(indices, [(0, 0), (0, 0), (0, k - best.shape[-1])], constant_values=-1)


def selection(logits: Array, indices: Array, seq_lens: Array) -> Array:
    """For each query: how many keys it chose, and how many others beat one of those, by the kernel's own logits."""
    seen = _seen(seq_lens, *logits.shape[1:])
    chosen, listed = np.zeros(logits.shape, bool), indices != -1
    chosen[*np.nonzero(listed)[:2], indices[listed]] = True
    if (indices < -1).any() or (chosen & ~seen).any() or (chosen.sum(-1) != listed.sum(-1)).any():
        raise IndexError("an index is repeated, or names a key that its query does not see")
    worst = np.fmin.reduce(logits, -1, keepdims=True, initial=np.inf, where=chosen)
    return np.stack([chosen.sum(-1), (seen & ~chosen & (logits > worst)).sum(-1)], -1)
