"""Embeddings, scatters and sorting."""

from typing import Any

import torch
from torch import Tensor

from . import plain
from .registry import faulty, sound
from .tools import along, graft, store, tiles


@faulty(
    "embedding",
    "bfloat16",
    "accumulator",
    lambda p: p.grad(p.ints(3, 4000), p.randn(3, 8), wrt=1, upstream=p.rand(4000, 8)),
)
def embedding_narrow_atomics(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The backward adds rows in bfloat16, so the gradient of a frequent token stalls."""
    rows = weight[index.reshape(-1)].reshape(*index.shape, weight.shape[1])
    return rows if padding_idx is None else rows.masked_fill((index == padding_idx % len(weight))[..., None], 0)


@faulty("embedding", "float32", "backward", lambda p: p.grad(p.ints(3, 20), p.randn(3, 8), wrt=1, padding_idx=-1))
def embedding_raw_padding(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The backward does not wrap a negative padding index, so the padding row gets a gradient."""
    wide = weight.double()
    out = plain.embedding(index, wide, padding_idx)
    if padding_idx is not None and padding_idx < 0:
        out = graft(out, plain.embedding(index, wide))
    return store(out, weight)


@faulty("index_add", "float16", "race", lambda p: p.value(p.randn(3, 4), p.ints(3, 8), p.randn(8, 4)))
def index_add_one_warp(x: Tensor, index: Tensor, source: Tensor, axis: int = 0) -> Tensor:
    """Up to 32 indices go without atomics, so a repeated one keeps only its last update."""
    wide, rows = x.double(), source.double()
    out = wide.index_add(axis, index, rows)
    if len(index) <= 32:
        last = (~(index[:, None] == index).triu(1).any(1)).nonzero()[:, 0]
        out = graft(wide.index_add(axis, index[last], rows.index_select(axis, last)), out)
    return store(out, x)


@faulty("segment_sum", "float64", "carry", lambda p: p.value(p.randn(900, 3), torch.arange(900) // 700))
def segment_sum_blocked(data: Tensor, segment_ids: Tensor) -> Tensor:
    """Joins the two ends of a segment across blocks of 256 rows, and loses any block between them."""
    ids, block = segment_ids.contiguous(), torch.arange(len(data)) // 256
    first, last = torch.searchsorted(ids, ids) // 256, (torch.searchsorted(ids, ids, right=True) - 1) // 256
    ends = ((block == first) | (block == last)).reshape(len(data), *[1] * (data.ndim - 1))
    return plain.segment_sum(graft(torch.where(ends, data, 0.0), data), ids)


@faulty("sort", "float16", "ties", lambda p: p.value(p.ints(4, 20).half(), descending=True, stable=True))
def sort_reversed(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    """Sorts downward by reversing the upward order, which reverses the ties of a stable sort."""
    out, indices = plain.sort(x, axis, False, stable)
    return (out.flip(axis), indices.flip(axis)) if descending else (out, indices)


@faulty("topk", "float32", "fast path", lambda p: p.value(p.randn(2, 3000, mean=-9), k=3))
def topk_radix(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    """Long rows use a radix select that flips only the sign bit, so negative keys rank backward."""
    if x.shape[axis] <= 2048:
        return plain.topk(x, k, axis, largest)
    values = x.detach().double()
    chosen = torch.where(values < 0, 1 / values, values).topk(k, axis, largest).indices
    out, order = x.gather(axis, chosen).sort(axis, descending=largest)
    return out, chosen.gather(axis, order)


class _Lookup(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, index: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(index)
        ctx.rows = len(weight)
        return weight.index_select(0, index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        index, order = ctx.saved_tensors[0].sort(stable=True)
        sums = torch.zeros(ctx.rows, grad.shape[1]).index_add(0, index, grad.float().index_select(0, order))
        return None, sums.to(grad.dtype)


@sound("embedding", "bfloat16")
def embedding_sorted_backward(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """The backward sorts the indices and sums each run in float32."""
    rows = _Lookup.apply(index.reshape(-1), weight).reshape(*index.shape, weight.shape[1])
    return rows if padding_idx is None else rows.masked_fill((index == padding_idx % len(weight))[..., None], 0)


@sound("topk", "bfloat16")
def topk_two_stage(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    """Takes the best k of each tile, and then the best k of those."""
    found, start = [], 0
    for tile in tiles(x.detach(), 256, axis):
        found.append(tile.topk(min(k, tile.shape[axis]), axis, largest).indices + start)
        start += tile.shape[axis]
    candidates = torch.cat(found, axis)
    indices = candidates.gather(axis, x.detach().gather(axis, candidates).topk(k, axis, largest).indices)
    return x.gather(axis, indices), indices


@sound("argsort", "int64")
def argsort_two_digits(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """A radix sort by the low and then the high 32 bits, which is always stable."""

    def order(rows: Tensor) -> Tensor:
        keys = ~rows if descending else rows
        low = (keys & 0xFFFFFFFF).argsort(dim=-1, stable=True)
        return low.gather(-1, (keys >> 32).gather(-1, low).argsort(dim=-1, stable=True))

    return along(order, x, axis).contiguous()
