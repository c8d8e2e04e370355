"""Normalisations."""

import math
from typing import Any

import torch
from second import plain
from second.registry import far
from second.tools import (
    Maybe,
    as_matrix,
    blocked,
    dense_strides,
    f32,
    f64,
    grad_where,
    graft,
    misread,
    moments,
    pairwise,
    store,
    tiles,
)
from torch import Tensor

from .registry import Probe, faulty, sound


@faulty("rms_norm", "float16", "overflow", lambda p: p.value(p.randn(4, 1024).index_fill(1, torch.tensor([7]), 400.0)))
def rms_norm_squares_before_cast(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """Squares in float16 and casts afterwards, so an outlier past 256 zeroes its row."""
    wide, gain = f64(x, weight)
    squares = graft(x * x, wide * wide)
    return store(plain.affine(wide * (squares.mean(-1, keepdim=True) + eps).rsqrt(), gain), x)


@faulty("rms_norm", "bfloat16", "backward", lambda p: p.grad(p.randn(512, 64), p.randn(64), wrt=1))
def rms_norm_weight_grad_floor(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """Up to 132 programs each sum rows // programs rows of the weight's gradient, and the rest are lost."""
    rows = plain.rms_norm(as_matrix(x.double()), None, eps)
    if weight is not None:
        covered = len(rows) - len(rows) % max(min(len(rows), 132), 1)
        rows = rows * grad_where(torch.arange(len(rows))[:, None] < covered, weight.double())
    return store(rows.reshape(x.shape), x)


class _RmsNorm(torch.autograd.Function):
    """With `reuse`, the backward writes the gradient of x over the upstream one."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Maybe, eps: float, reuse: bool) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.eps, ctx.reuse = eps, reuse
        return store(plain.rms_norm(*f64(x, weight), eps), x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Maybe, ...]:
        x, weight, upstream = f64(*ctx.saved_tensors, grad)
        inverse = (x.square().mean(-1, keepdim=True) + ctx.eps).rsqrt()
        unit, scaled = x * inverse, plain.affine(upstream, weight)
        dx = store(inverse * (scaled - unit * (scaled * unit).mean(-1, keepdim=True)), grad)
        dw = None if weight is None else store(as_matrix(upstream * unit).sum(0), grad)
        if ctx.reuse and grad.is_contiguous():
            grad.data.copy_(dx.detach())
        return dx, dw, None, None


def _skip_connection(p: Probe) -> bool:
    x, upstream = p.randn(8, 64, std=3.0).requires_grad_(), p.randn(8, 64)
    (want,) = torch.autograd.grad(x + p.exact(x), x, upstream.clone())
    (got,) = torch.autograd.grad(x + p.call(x), x, upstream.clone())
    return far(got, want)


@faulty("rms_norm", "float32", "aliasing", _skip_connection)
def rms_norm_backward_in_place(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """The backward overwrites the upstream gradient, which a skip connection still needs."""
    return _RmsNorm.apply(x, weight, eps, True)


@faulty("layer_norm", "float32", "precision", lambda p: p.value(p.randn(8, 768, mean=300.0)))
def layer_norm_raw_moments(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """The variance is the mean square less the squared mean in float32, which cancels under an offset."""
    mean = x.mean(-1, keepdim=True)
    variance = (x.square().mean(-1, keepdim=True) - mean.square()).clamp(min=0)
    return store(plain.affine((x - mean) * (variance + eps).rsqrt(), weight, bias), x)


@faulty("layer_norm", "bfloat16", "optional", lambda p: p.value(p.randn(8, 128), None, p.randn(128)))
def layer_norm_one_affine_flag(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """One flag, set by the weight, guards both parameters, so a bias without a weight is dropped."""
    if weight is None and bias is not None:
        bias = bias * 0
    return store(plain.layer_norm(*f64(x, weight, bias), eps), x)


@faulty("layer_norm", "float16", "stride", lambda p: p.value(p.randn(4, 17, 64)[:, 1:]))
def layer_norm_merged_row_stride(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Steps through all the leading axes with one row stride, which is wrong for a slice of the sequence."""
    loaded = x
    if x.ndim > 2 and not x.is_contiguous():
        strides = [math.prod(x.shape[at + 1 : -1]) * x.stride(-2) for at in range(x.ndim - 1)]
        loaded = misread(x, [*strides, x.stride(-1)])
    return store(plain.layer_norm(*f64(loaded, weight, bias), eps), x)


@faulty(
    "add_rms_norm",
    "float16",
    "fast path",
    lambda p: p.value(p.randn(2, 5120, std=0.003), p.randn(2, 5120, std=0.003), eps=1e-5),
)
def add_rms_norm_wide_rows_default_eps(
    x: Tensor, residual: Tensor, weight: Maybe = None, eps: float = 1e-6
) -> tuple[Tensor, Tensor]:
    """The looped kernel for rows past 4096 is launched without eps, and uses its default."""
    out, total = plain.add_rms_norm(*f64(x, residual, weight), eps if x.shape[-1] <= 4096 else 1e-6)
    return store(out, x), store(total, x)


@faulty("group_norm", "float32", "layout", lambda p: p.value(p.randn(2, 8, 6, 6).to(memory_format=torch.channels_last)))
def group_norm_channels_last_as_dense(
    x: Tensor,
    weight: Maybe = None,
    bias: Maybe = None,
    num_groups: int = 2,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    """Skips the copy for memory in channels-last order, but still indexes it as row-major."""
    loaded = x
    if x.ndim == 4 and x.is_contiguous(memory_format=torch.channels_last):
        loaded = misread(x, dense_strides(x))
    return store(plain.group_norm(*f64(loaded, weight, bias), num_groups, eps, data_format), x)


def _updated(running: Tensor, new: Tensor) -> Tensor:
    running.detach().copy_(new.detach())
    return running


@faulty("batch_norm", "float32", "formula", lambda p: p.value(p.randn(8, 16), p.randn(16), p.rand(16)))
def batch_norm_biased_running_variance(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Maybe = None,
    bias: Maybe = None,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> tuple[Tensor, Tensor, Tensor]:
    """The running variance moves toward the batch's biased variance."""
    out, mean, variance = plain.batch_norm(
        *f64(x, running_mean, running_var, weight, bias), training, momentum, eps, data_format, correction=0
    )
    return store(out, x), _updated(running_mean, mean), _updated(running_var, variance)


@faulty(
    "instance_norm",
    "bfloat16",
    "reduction",
    lambda p: p.value(p.randn(1, 3, 64, 64) + torch.linspace(-3, 3, 64, dtype=p.dtype)[:, None]),
)
def instance_norm_merge_without_shift(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Adds the squared deviations of chunks of 1024 without the term for the gaps between their means."""
    rows = x.double().flatten(2)
    squares = sum((tile - tile.mean(-1, keepdim=True)).square().sum(-1, keepdim=True) for tile in tiles(rows, 1024))
    unit = (rows - rows.mean(-1, keepdim=True)) * (squares / rows.shape[-1] + eps).rsqrt()
    return store(plain.affine(unit, *f64(weight, bias), 1).reshape(x.shape), x)


def _welford(rows: Tensor, eps: float, block: int) -> Tensor:
    mean, squares = moments(rows, block)
    return (rows - mean) * (squares / rows.shape[-1] + eps).rsqrt()


@sound("rms_norm", "bfloat16")
def rms_norm_written_backward(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """A hand-written backward that recomputes the inverse root."""
    return _RmsNorm.apply(x, weight, eps, False)


@sound("rms_norm", "float16")
def rms_norm_lane_sums(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """Each of 64 lanes sums its squares in float32, and a tree joins the lanes."""
    wide, gain = f32(x, weight)
    squares = pairwise(blocked(wide * wide, 64).sum(-2))[..., None]
    return store(plain.affine(wide * (squares / x.shape[-1] + eps).rsqrt(), gain), x)


@sound("layer_norm", "float32")
def layer_norm_merged_moments(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Welford's moments, merged over tiles of 128."""
    return store(plain.affine(_welford(x.double(), eps, 128), *f64(weight, bias)), x)


@sound("layer_norm", "float16")
def layer_norm_centred_twice(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Two passes in float32, with a second centring that removes the rounding of the mean."""
    wide, gain, shift = f32(x, weight, bias)
    return store(plain.layer_norm(wide - wide.mean(-1, keepdim=True), gain, shift, eps), x)


@sound("add_rms_norm", "bfloat16")
def add_rms_norm_tiled(x: Tensor, residual: Tensor, weight: Maybe = None, eps: float = 1e-6) -> tuple[Tensor, Tensor]:
    """Sums the squares of the unrounded sum tile by tile."""
    total = x.double() + residual.double()
    squares = sum(tile.square().sum(-1, keepdim=True) for tile in tiles(total, 256))
    return store(plain.affine(total * (squares / x.shape[-1] + eps).rsqrt(), *f64(weight)), x), store(total, x)


@sound("group_norm", "float16")
def group_norm_merged_moments(
    x: Tensor,
    weight: Maybe = None,
    bias: Maybe = None,
    num_groups: int = 2,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    """Welford's moments over tiles of each group."""
    axis = 1 if data_format == "NCHW" else -1
    first = x.double().movedim(axis, 1)
    unit = _welford(first.reshape(len(x), num_groups, math.prod(x.shape[1:]) // num_groups), eps, 512)
    return store(plain.affine(unit.reshape(first.shape), *f64(weight, bias), x.ndim - 2).movedim(1, axis), x)


@sound("instance_norm", "float32")
def instance_norm_tree_sums(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Two passes, each a tree sum."""
    rows = x.double().flatten(2)
    centred = rows - pairwise(rows)[..., None] / rows.shape[-1]
    unit = centred / (pairwise(centred.square())[..., None] / rows.shape[-1] + eps).sqrt()
    return store(plain.affine(unit, *f64(weight, bias), 1).reshape(x.shape), x)
