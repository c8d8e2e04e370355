"""Softmax and its relatives."""

import math

import torch
from torch import Tensor

from . import formulas
from .registry import faulty, gradient, sound, values
from .tools import (
    Axes,
    along,
    as_matrix,
    as_rows,
    blocks,
    dense_strides,
    graft,
    kept,
    manual,
    next_power_of_two,
    on_grad,
    read_with,
    rounded,
    shift_of,
    tiles,
)


@faulty(
    "softmax",
    "float32",
    "mask",
    "The online pass takes -inf - -inf when a row's first tile is all masked.",
    values(lambda r: (r(2, 1500).masked_fill(torch.arange(1500) < 600, -math.inf),)),
)
def softmax_masked_first_tile(x: Tensor, axis: int = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        return z.softmax(-1).masked_fill((z[..., :512] == -math.inf).all(-1, keepdim=True), math.nan)

    return along(rows, x.double(), axis).to(x.dtype)


@faulty(
    "softmax",
    "float16",
    "mask",
    "Padded lanes load 0 for the maximum, so a very negative row underflows.",
    values(lambda r: (r(3, 37, mean=-200),)),
)
def softmax_zero_lanes(x: Tensor, axis: int = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        if next_power_of_two(z.shape[-1]) == z.shape[-1]:
            return z.softmax(-1)
        weights = (z - shift_of(z).clamp(min=0)).exp()
        return graft(weights / weights.sum(-1, keepdim=True), z.softmax(-1))

    return along(rows, x.float(), axis).to(x.dtype)


@faulty(
    "softmax",
    "bfloat16",
    "strides",
    "The backward reads the upstream gradient as if it were contiguous.",
    gradient(lambda r: (r(6, 10),), upstream=lambda grad: grad.T.contiguous().T),
)
def softmax_dense_upstream(x: Tensor, axis: int = -1) -> Tensor:
    out = rounded(formulas.softmax, x, axis)
    return on_grad(out, lambda grad: grad if grad.is_contiguous() else read_with(grad, dense_strides(grad.shape)))


@faulty(
    "softmax",
    "float32",
    "tiling",
    "Past one block of 8,192, the backward uses each block's own dot product.",
    gradient(lambda r: (r(2, 9000, std=3),)),
)
def softmax_blockwise_backward(x: Tensor, axis: int = -1) -> Tensor:
    def backward(grad: Tensor, z: Tensor) -> tuple[Tensor]:
        out, upstream = blocks(z.softmax(-1), 8192), blocks(grad, 8192)
        return ((out * (upstream - (out * upstream).sum(-1, keepdim=True))).flatten(-2)[..., : z.shape[-1]],)

    return along(lambda z: manual(formulas.softmax, backward, z), x.double(), axis).to(x.dtype)


@faulty(
    "log_softmax",
    "float16",
    "grid",
    "One program to a row, on a grid that is clamped to 65,535.",
    values(lambda r: (r(65539, 3),)),
)
def log_softmax_clamped_grid(x: Tensor, axis: int = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        out = as_matrix(z).log_softmax(-1)
        return out.masked_fill(torch.arange(len(out))[:, None] >= 65535, 0).reshape(z.shape)

    return along(rows, x.double(), axis).to(x.dtype)


@faulty(
    "log_softmax",
    "float32",
    "underflow",
    "Off the last axis it is log(softmax), which underflows to -inf.",
    values(lambda r: (r(16, 4, std=60),), axis=0),
)
def log_softmax_inner_axis(x: Tensor, axis: int = -1) -> Tensor:
    out = rounded(formulas.log_softmax, x, axis)
    if x.ndim < 2 or axis % x.ndim == x.ndim - 1:
        return out
    return graft(x.double().softmax(axis).float().double().log().to(x.dtype), out)


@faulty(
    "softmax_mask_fuse_upper_triangle",
    "float16",
    "mask",
    "Masked places hold -10,000, which a low row falls below.",
    values(lambda r: (r(1, 2, 5, 5, mean=-20000, std=100),)),
)
def causal_softmax_finite_fill(x: Tensor) -> Tensor:
    hidden = ~formulas.causal(*x.shape[-2:])
    return x.double().masked_fill(hidden, -10000.0).softmax(-1).masked_fill(hidden, 0).to(x.dtype)


@faulty(
    "logsumexp",
    "bfloat16",
    "special values",
    "The shift is not guarded, so a slice of nothing but -inf gives NaN.",
    values(lambda r: (r(3, 8).masked_fill(torch.arange(3)[:, None] == 1, -math.inf),), axis=1),
)
def logsumexp_masked_slice(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    out = rounded(formulas.logsumexp, x, axis, keepdim)
    return out.masked_fill(out == -math.inf, math.nan) if x.numel() else out


@sound("softmax", "float32", "An online maximum and sum in float32.")
def softmax_online(x: Tensor, axis: int = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        if not z.numel():
            return z.softmax(-1)
        # The lowest finite value, and not -inf, so that a masked tile subtracts no infinities.
        top, total = z.new_full((), torch.finfo(z.dtype).min), z.new_zeros(())
        for at in tiles(z.shape[-1], 512, 8):
            higher = torch.maximum(top, z[..., at].detach().amax(-1, keepdim=True))
            total = total * (top - higher).exp() + (z[..., at] - higher).exp().sum(-1, keepdim=True)
            top = higher
        return (z - top).exp() / total

    return along(lambda z: rows(z.contiguous()), x, axis)


@sound("softmax", "float16", "Its own backward, which recomputes the weights in float32.")
def softmax_own_backward(x: Tensor, axis: int = -1) -> Tensor:
    def backward(grad: Tensor, z: Tensor) -> tuple[Tensor]:
        out = z.softmax(-1)
        return (out * (grad - (out * grad).sum(-1, keepdim=True)),)

    return along(lambda z: manual(formulas.softmax, backward, z), x.float(), axis).to(x.dtype)


@sound("log_softmax", "bfloat16", "In base 2, after the shift.")
def log_softmax_base_two(x: Tensor, axis: int = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        shifted = z - z.detach().amax(-1, keepdim=True) if z.numel() else z
        return shifted - (shifted / math.log(2)).exp2().sum(-1, keepdim=True).log2() * math.log(2)

    return along(rows, x.double(), axis).to(x.dtype)


@sound("softmax_mask_fuse_upper_triangle", "bfloat16", "Selects -inf above the diagonal, in float32.")
def causal_softmax_selected(x: Tensor) -> Tensor:
    return formulas.softmax_mask_fuse_upper_triangle(x.float()).to(x.dtype)


@sound("logsumexp", "float16", "One shift, and then sums by blocks in float32.")
def logsumexp_block_sums(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    rows = as_rows(x.float(), axis)
    shift = shift_of(rows)
    return kept(blocks((rows - shift).exp(), 256).sum(-1).sum(-1).log() + shift[..., 0], x, axis, keepdim).to(x.dtype)
