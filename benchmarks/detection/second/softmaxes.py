import math
from typing import Any

import torch
from torch import Tensor

from . import plain
from .registry import Probe, faulty, sound
from .tools import (
    INF,
    Axes,
    along,
    as_rows,
    dense_strides,
    filled,
    graft,
    kept,
    misread,
    next_power_of_two,
    on_grad,
    online,
    store,
    tiles,
    top_of,
)


@faulty("softmax", "float32", "mask", lambda p: p.value(filled(p.randn(2, 700), (0, slice(600)), -INF)))
def softmax_streaming(x: Tensor, axis: int = -1) -> Tensor:
    """An online softmax that gives NaN when the first tile of a row is wholly masked."""

    def rows_of(rows: Tensor) -> Tensor:
        return torch.where(top_of(tiles(rows, 256)[0]) == -INF, math.nan, rows.softmax(-1))

    return store(along(rows_of, x.double(), axis), x)


@faulty("softmax", "float16", "padding", lambda p: p.value(p.randn(3, 37, mean=-200)))
def softmax_one_block(x: Tensor, axis: int = -1) -> Tensor:
    """Spare lanes load 0 and enter the maximum, so very negative rows underflow unless they fill the block."""

    def rows_of(rows: Tensor) -> Tensor:
        top, length = top_of(rows), rows.shape[-1]
        weights = (rows - (top if length == next_power_of_two(length) else top.clamp(min=0))).float().exp()
        return graft(weights / weights.sum(-1, keepdim=True), rows.softmax(-1))

    return store(along(rows_of, x.double(), axis), x)


@faulty("softmax", "bfloat16", "strides", lambda p: p.grad(p.randn(6, 9), upstream=p.randn(9, 6).T))
def softmax_fused_backward(x: Tensor, axis: int = -1) -> Tensor:
    """The backward reads the upstream gradient as if it were contiguous."""
    out = store(x.double().softmax(axis), x)
    return on_grad(out, lambda grad: grad if grad.is_contiguous() else misread(grad, dense_strides(grad)))


@faulty("log_softmax", "float32", "grid", lambda p: p.value(p.randn(65600, 3, 2), axis=1))
def log_softmax_spatial(x: Tensor, axis: int = -1) -> Tensor:
    """The kernel for an inner axis puts the outer slices on a grid axis that stops at 65,535."""
    out = x.double().log_softmax(axis)
    at = axis % max(x.ndim, 1)
    outer = math.prod(x.shape[:at])
    if outer > 65535 and math.prod(x.shape[at + 1 :]) > 1:
        launched = (torch.arange(outer) < 65535).reshape(*x.shape[:at], *[1] * (x.ndim - at))
        out = torch.where(launched, out, 0.0)
    return store(out, x)


@faulty("softmax_mask_fuse_upper_triangle", "float32", "mask", lambda p: p.value(p.randn(1, 2, 9, 9, std=2e4)))
def causal_softmax_biased(x: Tensor) -> Tensor:
    """Hides the future by adding -10,000 to it."""
    return store((x.double() + torch.where(plain.lower_triangle(*x.shape[-2:]), 0.0, -1e4)).softmax(-1), x)


def _masked_row_differs(p: Probe) -> bool:
    x = filled(p.randn(3, 5), 1, -INF)
    return bool(p.call(x, axis=-1)[1] != p.exact(x.double(), axis=-1)[1])


@faulty("logsumexp", "bfloat16", "special values", _masked_row_differs)
def logsumexp_shifted(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """Subtracts a maximum of -inf, so a wholly masked row gives NaN."""
    rows = as_rows(x.double(), axis)
    out = plain.logsumexp(rows, -1)
    if rows.shape[-1]:
        out = torch.where(top_of(rows)[..., 0] == -INF, math.nan, out)
    return store(kept(out, x, axis, keepdim), x)


@sound("softmax", "float32")
def softmax_online(x: Tensor, axis: int = -1) -> Tensor:
    """A running maximum and sum over tiles, all in float32."""

    def rows_of(rows: Tensor) -> Tensor:
        top, total = online(rows, 256)
        return (rows - top).exp() / total

    return store(along(rows_of, x, axis), x)


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> Tensor:
        weights = (rows - top_of(rows)).exp()
        out = weights * weights.sum(-1, keepdim=True).reciprocal()
        ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        (out,) = ctx.saved_tensors
        return out * (grad - (grad * out).sum(-1, keepdim=True))


@sound("softmax", "bfloat16")
def softmax_saved_output(x: Tensor, axis: int = -1) -> Tensor:
    """A custom backward from the saved float32 output."""
    return store(along(_Softmax.apply, x.float(), axis), x)


@sound("log_softmax", "float16")
def log_softmax_tiled(x: Tensor, axis: int = -1) -> Tensor:
    """An online log-sum-exp in float32, with the maximum subtracted first."""

    def rows_of(rows: Tensor) -> Tensor:
        top, total = online(rows, 128)
        return (rows - top) - total.log()

    return store(along(rows_of, x.float(), axis), x)


@sound("softmax_mask_fuse_upper_triangle", "float16")
def causal_softmax_banded(x: Tensor) -> Tensor:
    """Each band of rows reads only the columns up to its last row."""
    bands, start = [], 0
    for band in tiles(x.float(), 32, -2):
        stop = start + band.shape[-2]
        scores = torch.where(plain.lower_triangle(band.shape[-2], stop, start), band[..., :stop], -INF)
        bands.append(torch.nn.functional.pad(scores.softmax(-1), (0, x.shape[-1] - stop)))
        start = stop
    return store(torch.cat(bands, -2), x)
