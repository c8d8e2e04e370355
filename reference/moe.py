"""The layers of a mixture of experts after its router.

A slot is one of a token's K choices, numbered token * K + choice. An id of -1 drops its slot.
"""

from itertools import pairwise

import numpy as np
from scipy import special

from .activation import gelu
from .arrays import Array

NO_EXPERT = -1


def _sorted_slots(ids: Array, experts: int) -> tuple[Array, Array]:
    """The slots that are not dropped, by expert and then by number, and where each expert's begin."""
    flat = np.asarray(ids).ravel()
    slots = np.flatnonzero(flat != NO_EXPERT)
    slots = slots[np.argsort(flat[slots], stable=True)]
    return slots, np.searchsorted(flat[slots], np.arange(experts + 1))


def align_block_size(ids: Array, experts: int, block_size: int, keep_dropped: bool) -> tuple[Array, Array, Array]:
    """Each expert's slots in any order, filled up to whole blocks with `ids.size`; each block's expert; the length.

    An expert without slots has no block. With `keep_dropped`, the dropped slots come first, as those of expert -1. The
    arrays have room for the worst case, and what lies past the length is free.
    """
    slots, starts = _sorted_slots(ids + keep_dropped, experts + keep_dropped)
    counts = np.diff(starts)
    blocks = -(-counts // block_size)
    sorted_ids = np.full(ids.size + len(counts) * (block_size - 1), ids.size)
    padding = blocks * block_size - counts
    sorted_ids[np.arange(len(slots)) + np.repeat(np.cumsum(padding) - padding, counts)] = slots
    expert_ids = np.full(-(-len(sorted_ids) // block_size), NO_EXPERT)
    expert_ids[: blocks.sum()] = np.repeat(np.arange(len(counts)) - keep_dropped, blocks)
    return sorted_ids, expert_ids, blocks.sum(keepdims=True) * block_size


def in_slot_order(sorted_ids: Array, expert_ids: Array, length: Array, block_size: int) -> Array:
    """What is unique about the aligned slots: they are sorted within each run of blocks of one expert."""
    owners = expert_ids[: length[0] // block_size].repeat(block_size)
    used = sorted_ids[: len(owners)]
    return used[np.lexsort((used, np.cumsum(np.diff(owners, prepend=NO_EXPERT) != 0)))]


def _filled_up(rows: Array, count: int) -> Array:
    return np.pad(rows, [(0, count - len(rows)), (0, 0)])


def _unpermuted(rows: Array, slots: Array, weights: Array) -> Array:
    """Each token's weighted sum of the rows of its slots."""
    places = np.full(weights.size, len(slots))
    places[slots] = np.arange(len(slots))
    terms = _filled_up(rows * weights.reshape(weights.size, 1)[slots], len(slots) + 1)
    return terms[places.reshape(weights.shape)].sum(1)


def permute_unpermute(x: Array, y: Array, weights: Array, ids: Array, experts: int) -> tuple[Array, Array, Array]:
    """The tokens of `x` by expert, where each expert's begin, and the rows of `y` summed back from that order.

    An expert's tokens keep their order. Past the last offset, `y` is not read and the permuted rows are free.
    """
    slots, offsets = _sorted_slots(ids, experts)
    return _filled_up(x[slots // ids.shape[1]], ids.size), offsets, _unpermuted(y[: len(slots)], slots, weights)


def rows_from(first: int, like: Array) -> Array:
    return np.arange(len(like))[:, None] >= first


def unread_from(first: int, rows: Array) -> Array:
    """With NaN in the rows that no kernel may use, even with a weight of zero."""
    return np.where(rows_from(first, rows), np.nan, rows)


def grouped_gemm(x: Array, weight: Array, offsets: Array) -> Array:
    """Rows offsets[g] to offsets[g + 1] times the transpose of weight[g].

    Past the last offset, `x` is not read, its gradient is zero, and the result is free.
    """
    products = [x[start:end] @ weight[group].T for group, (start, end) in enumerate(pairwise(np.asarray(offsets)))]
    return _filled_up(np.concatenate(products), len(x))


def fused_moe(
    x: Array,
    w_in: Array,
    w_out: Array,
    weights: Array,
    ids: Array,
    expert_map: Array | None,
    activation: str = "silu",
    gate_first: bool = True,
    weight_on_input: bool = False,
) -> Array:
    """The weighted sum of w_out[e] @ (activation(gate) * up) over a token's experts. w_in[e] @ x gives gate and up.

    `expert_map` gives each id's place in the weights, or -1 for an expert on another device, which adds nothing.
    """
    local = np.asarray(ids) if expert_map is None else np.append(np.asarray(expert_map), NO_EXPERT)[np.asarray(ids)]
    slots, offsets = _sorted_slots(local, len(w_in))
    rows = x[slots // ids.shape[1]]
    if weight_on_input:
        rows, weights = rows * weights.reshape(weights.size, 1)[slots], np.ones(weights.shape)
    gate, up = np.split(grouped_gemm(rows, w_in, offsets), 2, 1)[:: 1 if gate_first else -1]
    hidden = (gelu(gate) if activation == "gelu" else gate * special.expit(gate)) * up
    return _unpermuted(grouped_gemm(hidden, w_out, offsets), slots, weights)
