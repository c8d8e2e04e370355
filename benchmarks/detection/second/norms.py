import math
import weakref
from typing import Any

import torch
from torch import Tensor

from . import plain
from .registry import Probe, faulty, sound
from .tools import Maybe, f32, f64, grad_where, graft, misread, moments, pairwise, store


@faulty("layer_norm", "float32", "numerics", lambda p: p.value(p.randn(4, 5000, mean=1000)))
def layer_norm_one_pass(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Rows too long for shared memory take E[x^2] - E[x]^2 in float32, which cancels at a large mean."""
    rows, weight, bias = f64(x, weight, bias)
    out = plain.layer_norm(rows, None, None, eps)
    if x.shape[-1] > 4096:
        mean = x.mean(-1, keepdim=True)
        variance = (x.square().mean(-1, keepdim=True) - mean.square()).clamp(min=0)
        out = graft((rows - mean) / (variance.double() + eps).sqrt(), out)
    return store(plain.affine(out, weight, bias), x)


@faulty("layer_norm", "bfloat16", "backward", lambda p: p.grad(p.randn(200, 16), p.randn(16), wrt=1))
def layer_norm_partial_sums(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """The weight's gradient is shared among 128 programs by floor division, which drops the last rows."""
    rows, weight, bias = f64(x, weight, bias)
    count = math.prod(x.shape[:-1])
    if weight is not None and count > 128:
        weight = grad_where((torch.arange(count) < count // 128 * 128).reshape(*x.shape[:-1], 1), weight)
    return store(plain.layer_norm(rows, weight, bias, eps), x)


@faulty("layer_norm", "float16", "padding", lambda p: p.value(p.randn(3, 1100, mean=2)))
def layer_norm_looped(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """In rows of several blocks, each spare lane of the last adds the mean's square to the variance."""
    rows, weight, bias = f64(x, weight, bias)
    length, mean = x.shape[-1], rows.mean(-1, keepdim=True)
    squares = (rows - mean).square().sum(-1, keepdim=True)
    if length > 1024:
        squares = squares + (-length % 1024) * mean.square()
    return store(plain.affine((rows - mean) / (squares / length + eps).sqrt(), weight, bias), x)


def _statistics(rows: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    mean = rows.mean(-1, keepdim=True)
    return mean, ((rows - mean).square().mean(-1, keepdim=True) + eps).rsqrt()


class _Standardise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, eps: float, recompute: bool) -> Tensor:
        mean, rstd = _statistics(rows, eps)
        ctx.save_for_backward(rows, mean, rstd)
        ctx.eps, ctx.recompute = eps, recompute
        return (rows - mean) * rstd

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        rows, mean, rstd = ctx.saved_tensors
        if ctx.recompute:
            mean, rstd = _statistics(rows, ctx.eps)
        unit = (rows - mean) * rstd
        return rstd * (grad - grad.mean(-1, keepdim=True) - unit * (grad * unit).mean(-1, keepdim=True)), None, None


@faulty("layer_norm", "float32", "second derivative", lambda p: p.grad(p.randn(4, 9), order=2))
def layer_norm_saved_statistics(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """The backward uses the saved mean and rstd, which a second derivative takes for constants."""
    return store(plain.affine(_Standardise.apply(x.double(), eps, False), *f64(weight, bias)), x)


@faulty("rms_norm", "float16", "overflow", lambda p: p.value(p.randn(8, 64, std=120)))
def rms_norm_half_squares(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """Squares before it widens, so an element of 256 or more zeroes its row."""
    rows, weight = f64(x, weight)
    squares = graft(x * x, rows.square())
    return store(plain.affine(rows / (squares.mean(-1, keepdim=True) + eps).sqrt(), weight), x)


_by_identity: dict[str, Any] = {}


def _after_an_update(p: Probe) -> bool:
    x, weight = p.randn(3, 8), p.randn(8)
    p.call(x, weight)
    return p.value(x, weight.add_(1))


@faulty("rms_norm", "bfloat16", "stale cache", _after_an_update)
def rms_norm_packed_weight(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """Keeps the widened weight for as long as it gets the same tensor, and so misses an update in place."""
    if weight is not None:
        if not _by_identity or _by_identity["source"]() is not weight:
            _by_identity.update(source=weakref.ref(weight), wide=weight.detach().double())
        weight = graft(_by_identity["wide"], weight.double())
    return store(plain.rms_norm(x.double(), weight, eps), x)


@faulty("rms_norm", "bfloat16", "backward", lambda p: p.grad(p.randn(4, 32, std=0.05), eps=1e-2))
def rms_norm_recomputed(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """The backward recomputes the scale with the default eps, which shows on small rows."""
    rows, weight = f64(x, weight)
    return store(graft(plain.rms_norm(rows, weight, eps), plain.rms_norm(rows, weight, 1e-6)), x)


@faulty("add_rms_norm", "bfloat16", "backward", lambda p: p.grad(p.randn(4, 16), p.randn(4, 16)))
def add_rms_norm_unweighted(
    x: Tensor, residual: Tensor, weight: Maybe = None, eps: float = 1e-6
) -> tuple[Tensor, Tensor]:
    """The variant without a weight ignores the gradient that arrives by the residual output."""
    out, total = plain.add_rms_norm(*f64(x, residual, weight), eps)
    if weight is None:
        total = grad_where(torch.tensor(False), total)
    return store(out, x), store(total, x)


@faulty("add_rms_norm", "float16", "strides", lambda p: p.value(p.randn(4, 16), p.randn(4, 48)[:, :16]))
def add_rms_norm_row_stride(
    x: Tensor, residual: Tensor, weight: Maybe = None, eps: float = 1e-6
) -> tuple[Tensor, Tensor]:
    """Where rows are dense it makes no copy, and steps through the residual by the row stride of x."""
    if x.stride(-1) == residual.stride(-1) == 1 and x.stride() != residual.stride():
        residual = misread(residual, x.stride())
    out, total = plain.add_rms_norm(*f64(x, residual, weight), eps)
    return store(out, x), store(total, x)


@faulty("group_norm", "float32", "fast path", lambda p: p.value(p.randn(2, 3, 3, 6).movedim(-1, 1)))
def group_norm_channels_last(
    x: Tensor, weight: Maybe = None, bias: Maybe = None, num_groups: int = 2, eps: float = 1e-5
) -> Tensor:
    """The path for channels-last memory finds a channel's group by remainder, not by quotient."""
    wide, weight, bias = f64(x, weight, bias)
    if x.ndim > 2 and not x.is_contiguous() and x.movedim(1, -1).is_contiguous():
        order = (torch.arange(x.shape[1]) % num_groups).argsort(stable=True)
        out = plain.group_norm(wide[:, order], None, None, num_groups, eps)[:, order.argsort()]
        return store(plain.affine(out, weight, bias, x.ndim - 2), x)
    return store(plain.group_norm(wide, weight, bias, num_groups, eps), x)


def _updated(
    results: tuple[Tensor, Tensor, Tensor], x: Tensor, mean: Tensor, variance: Tensor, training: bool
) -> tuple[Tensor, Tensor, Tensor]:
    if training:
        mean.copy_(results[1])
        variance.copy_(results[2])
    return store(results[0], x), mean, variance


@faulty("batch_norm", "float32", "formula", lambda p: p.value(p.randn(4, 3), p.randn(3), p.rand(3)))
def batch_norm_biased(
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
    """Moves the running variance toward the biased variance."""
    wide = f64(x, running_mean, running_var, weight, bias)
    results = plain.batch_norm(*wide, training, momentum, eps, data_format, correction=0)
    return _updated(results, x, running_mean, running_var, training)


@faulty("batch_norm", "float16", "backward", lambda p: p.grad(p.randn(4, 3), p.randn(3), p.rand(3), training=False))
def batch_norm_frozen(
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
    """In evaluation, the input's gradient still comes from the formula for training."""
    wide, mean, variance, weight, bias = f64(x, running_mean, running_var, weight, bias)
    unit, *running = plain.batch_norm(wide, mean, variance, None, None, training, momentum, eps, data_format)
    if not training:
        unit = graft(unit, plain.batch_norm(wide, mean, variance, None, None, True, momentum, eps, data_format)[0])
    out = plain.affine(unit, weight, bias, x.ndim - 2 if data_format == "NCHW" else 0)
    return _updated((out, *running), x, running_mean, running_var, training)


@faulty("clip_by_norm", "float32", "grid", lambda p: p.value(p.randn(1200, 1024)))
def clip_by_norm_two_stage(x: Tensor, max_norm: float = 1.0) -> Tensor:
    """One block of 1,024 threads sums the partial norms, so blocks past the 1,024th are left out."""
    wide = x.double()
    norm = wide.reshape(-1)[: 1024 * 1024].square().sum().sqrt()
    return store(wide * (max_norm / norm.clamp(min=max_norm)), x)


@sound("layer_norm", "bfloat16")
def layer_norm_merged_moments(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """Merges the moments of tiles by Chan's formula."""
    rows, weight, bias = f64(x, weight, bias)
    mean, squares = moments(rows, 128)
    return store(plain.affine((rows - mean) * (squares / x.shape[-1] + eps).rsqrt(), weight, bias), x)


@sound("layer_norm", "float16")
def layer_norm_custom_backward(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    """A float32 backward that recomputes its statistics, and so can be differentiated again."""
    return store(plain.affine(_Standardise.apply(x.float(), eps, True), *f32(weight, bias)), x)


_by_content: dict[str, Tensor] = {}


@sound("rms_norm", "float32")
def rms_norm_checked_cache(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    """Reuses the widened copy of a frozen weight only if its contents are unchanged."""
    if weight is not None and not weight.requires_grad:
        if not _by_content or not torch.equal(_by_content["source"], weight):
            _by_content.update(source=weight.clone(), wide=weight.double())
        weight = _by_content["wide"]
    return store(plain.rms_norm(*f64(x, weight), eps), x)


@sound("add_rms_norm", "float16")
def add_rms_norm_tree(x: Tensor, residual: Tensor, weight: Maybe = None, eps: float = 1e-6) -> tuple[Tensor, Tensor]:
    """Normalises the unrounded float32 sum, with a tree of squares."""
    total = x.float() + residual.float()
    rstd = (pairwise(total * total)[..., None] / x.shape[-1] + eps).rsqrt()
    return store(plain.affine(total * rstd, *f32(weight)), x), store(total, x)


@sound("group_norm", "float16")
def group_norm_two_pass(
    x: Tensor,
    weight: Maybe = None,
    bias: Maybe = None,
    num_groups: int = 2,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    """The mean and then the variance, in float32."""
    return store(plain.group_norm(*f32(x, weight, bias), num_groups, eps, data_format), x)


@sound("batch_norm", "float32")
def batch_norm_wide(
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
    """Works channels last, with float64 statistics."""
    results = plain.batch_norm(*f64(x, running_mean, running_var, weight, bias), training, momentum, eps, data_format)
    return _updated(results, x, running_mean, running_var, training)
