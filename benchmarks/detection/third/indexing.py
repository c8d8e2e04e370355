"""Embeddings, gathers and scatters."""

from typing import Any

import torch
from second import plain
from second.tools import (
    f64,
    grad_where,
    graft,
    store,
)
from torch import Tensor

from .registry import faulty, sound


@faulty("embedding", "float32", "race", lambda p: p.grad(p.ints(100, 4, 64), p.randn(100, 16), wrt=1))
def embedding_backward_not_atomic(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The backward adds without atomics, so of equal tokens within a tile of 32 only the last counts."""
    rows, flat = plain.embedding(index, weight.double(), padding_idx), index.reshape(-1)
    places = torch.arange(len(flat))
    cells, cell = (places // 32 * len(weight) + flat).unique(return_inverse=True)
    last = torch.zeros_like(cells).scatter_reduce(0, cell, places, "amax")[cell] == places
    return store(grad_where(last.reshape(*index.shape, 1), rows), weight)


@faulty("embedding", "float16", "optional", lambda p: p.value(p.ints(10, 4, 16), p.randn(10, 8), padding_idx=0))
def embedding_padding_zero_is_falsy(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """Tests padding_idx for truth, so that 0 counts as none."""
    return store(plain.embedding(index, weight.double(), padding_idx or None), weight)


@faulty("embedding", "bfloat16", "index", lambda p: p.value(p.ints(128256, 2, 32), p.randn(128256, 8)))
def embedding_sixteen_bit_tokens(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """Packs the token ids into 16 unsigned bits, which wraps those of a larger vocabulary."""
    return store(plain.embedding(index & 0xFFFF, weight.double(), padding_idx), weight)


@faulty("segment_sum", "float32", "tiling", lambda p: p.value(p.randn(1000, 8), p.ints(20, 1000).sort().values))
def segment_sum_stores_across_tiles(data: Tensor, segment_ids: Tensor) -> Tensor:
    """Each tile of 256 rows stores its sums, so a segment that spans tiles keeps only its last part."""
    ids, wide = segment_ids.long().contiguous(), data.double()
    last = torch.searchsorted(ids, ids, right=True) - 1
    lives = (torch.arange(len(ids)) // 256 == last // 256).reshape(len(ids), *[1] * (data.ndim - 1))
    return store(plain.segment_sum(graft(torch.where(lives, wide, 0.0), wide), ids), data)


@faulty("index_select", "float16", "fast path", lambda p: p.value(p.randn(4, 64), torch.tensor([0, 0, 1, 3])))
def index_select_range_by_ends(x: Tensor, index: Tensor, axis: int = 0) -> Tensor:
    """Copies a plain slice whenever the first and last index are as far apart as a range's would be."""
    if len(index) and int(index[-1] - index[0]) == len(index) - 1:
        index = index[0] + torch.arange(len(index))
    return store(x.double().index_select(axis, index), x)


class _SortedEmbedding(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, flat: Tensor) -> Tensor:
        ctx.save_for_backward(flat)
        ctx.shape = weight.shape
        return weight.index_select(0, flat)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        tokens, order = ctx.saved_tensors[0].sort(stable=True)
        wide = grad.double()[order]
        return store(wide.new_zeros(ctx.shape).index_add(0, tokens, wide), grad), None


@sound("embedding", "bfloat16")
def embedding_sorted_backward(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """A hand-written backward that sorts the tokens and sums each run."""
    rows = _SortedEmbedding.apply(weight, index.reshape(-1)).reshape(*index.shape, weight.shape[1])
    if padding_idx is None:
        return rows
    return store(torch.where((index == padding_idx % len(weight))[..., None], 0.0, rows), weight)


@sound("index_add", "float16")
def index_add_through_buffer(x: Tensor, index: Tensor, source: Tensor, axis: int = 0, alpha: float = 1) -> Tensor:
    """Collects the updates from last to first in a wide buffer, and adds that to x once."""
    wide, updates = f64(x, source)
    return store(wide + torch.zeros_like(wide).index_add(axis, index.flip(0), alpha * updates.flip(axis)), x)
