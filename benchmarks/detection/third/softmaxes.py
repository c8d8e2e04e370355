"""Softmax and its relatives."""

import math
from typing import Any

import torch
from second import plain
from second.tools import (
    INF,
    Axes,
    along,
    as_matrix,
    as_rows,
    blocked,
    graft,
    kept,
    online,
    pairwise,
    store,
    tiles,
    top_of,
)
from torch import Tensor

from .registry import faulty, sound


@faulty("softmax", "float32", "mask", lambda p: p.value(p.randn(4, 2048).masked_fill(torch.arange(2048) < 700, -INF)))
def softmax_masked_first_tile(x: Tensor, axis: int = -1) -> Tensor:
    """The online update subtracts -inf from -inf when a row's first 512 entries are all masked."""

    def rows_of(rows: Tensor) -> Tensor:
        top, total = top_of(rows[..., :0]), 0.0
        for tile in (rows[..., :512], *tiles(rows[..., 512:], 512)):
            new = torch.maximum(top, top_of(tile))
            top, total = new, total * (top - new).exp() + (tile - new).exp().sum(-1, keepdim=True)
        return (rows - top).exp() / total

    return store(along(rows_of, x.double(), axis), x)


@faulty("softmax", "float16", "launch", lambda p: p.value(p.randn(70000, 8)))
def softmax_grid_limit(x: Tensor, axis: int = -1) -> Tensor:
    """The grid is clamped to 65535 rows and has no stride loop, so later rows are not written."""

    def rows_of(rows: Tensor) -> Tensor:
        matrix = as_matrix(rows)
        return torch.where(torch.arange(len(matrix))[:, None] < 65535, matrix.softmax(-1), 0.0).reshape(rows.shape)

    return store(along(rows_of, x.double(), axis), x)


@faulty("log_softmax", "bfloat16", "underflow", lambda p: p.value(p.randn(4, 1000, std=3.0) / 0.1))
def log_softmax_of_probabilities(x: Tensor, axis: int = -1) -> Tensor:
    """Takes the logarithm of float32 probabilities, which is -inf for logits far below the top."""
    return store(graft(x.float().softmax(axis).log(), x.double().log_softmax(axis)), x)


class _Softmax(torch.autograd.Function):
    """Over the last axis. The backward's dot product covers the first `span` columns, or all for None."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, span: int | None) -> Tensor:
        weights = (rows - top_of(rows)).exp()
        out = weights / pairwise(weights)[..., None]
        ctx.save_for_backward(out)
        ctx.span = span
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        (out,) = ctx.saved_tensors
        return out * (grad - (grad * out)[..., : ctx.span].sum(-1, keepdim=True)), None


@faulty("softmax", "float32", "backward", lambda p: p.grad(p.randn(4, 8192, std=3.0)))
def softmax_backward_single_block(x: Tensor, axis: int = -1) -> Tensor:
    """The backward's dot product covers one block of 4096 columns, though the forward loops."""
    return store(along(lambda rows: _Softmax.apply(rows, 4096), x.double(), axis), x)


@faulty("softmax_mask_fuse_upper_triangle", "float16", "mask", lambda p: p.value(p.randn(1, 4, 64, 64, std=30.0)))
def causal_softmax_maximum_before_mask(x: Tensor) -> Tensor:
    """The maximum is taken before the mask, so a large hidden score underflows the visible ones."""
    seen = plain.lower_triangle(*x.shape[-2:])
    weights = torch.where(seen, x.float() - top_of(x.float()), -INF).exp()
    return store(weights / weights.sum(-1, keepdim=True), x)


@faulty("logsumexp", "float32", "tail", lambda p: p.value(p.randn(8, 100, mean=-300.0, std=10.0), axis=-1))
def logsumexp_zero_padded_maximum(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """Lanes past the end load 0 for the maximum, so a row of large negative values underflows."""
    rows = as_rows(x, axis)
    top = top_of(blocked(rows, 32).flatten(-2)).nan_to_num(0.0, 0.0, 0.0)
    return store(kept((rows - top).exp().sum(-1).log() + top[..., 0], x, axis, keepdim), x)


@sound("softmax", "float16")
def softmax_online_reciprocal(x: Tensor, axis: int = -1) -> Tensor:
    """An online maximum and sum in float32, then a product with the sum's reciprocal."""

    def rows_of(rows: Tensor) -> Tensor:
        top, total = online(rows, 256)
        return (rows - top).exp() * total.reciprocal()

    return store(along(rows_of, x.float(), axis), x)


@sound("softmax", "float32")
def softmax_tree_sum(x: Tensor, axis: int = -1) -> Tensor:
    """A tree sum in float32, with a hand-written backward from the output."""
    return store(along(lambda rows: _Softmax.apply(rows, None), x, axis), x)


@sound("log_softmax", "bfloat16")
def log_softmax_online(x: Tensor, axis: int = -1) -> Tensor:
    """An online maximum and sum, subtracted one after the other."""

    def rows_of(rows: Tensor) -> Tensor:
        top, total = online(rows, 512)
        return (rows - top) - total.log()

    return store(along(rows_of, x.double(), axis), x)


@sound("softmax_mask_fuse_upper_triangle", "float16")
def causal_softmax_base_two(x: Tensor) -> Tensor:
    """Masks first, and takes powers of two in float32."""
    rows = torch.where(plain.lower_triangle(*x.shape[-2:]), x.float(), -INF)
    weights = ((rows - top_of(rows)) * math.log2(math.e)).exp2()
    return store(weights / weights.sum(-1, keepdim=True), x)


@sound("logsumexp", "bfloat16")
def logsumexp_block_sums(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """One pass for the maximum, and one that sums blocks of 128."""
    rows = as_rows(x.double(), axis)
    top = top_of(rows).nan_to_num(0.0, 0.0, 0.0)
    total = blocked((rows - top).exp(), 128).sum(-1).sum(-1)
    return store(kept(total.log() + top[..., 0], x, axis, keepdim), x)
