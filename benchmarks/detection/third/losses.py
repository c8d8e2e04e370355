"""Losses."""

from typing import Any

import torch
from second import plain
from second.tools import (
    Maybe,
    as_matrix,
    blocked,
    f32,
    f64,
    grad_where,
    graft,
    on_grad,
    online,
    pairwise,
    store,
    tiles,
)
from torch import Tensor

from .registry import Probe, faulty, sound


def _batch(p: Probe, rows: int, classes: int) -> tuple[Tensor, Tensor]:
    return p.randn(rows, classes), p.ints(classes, rows)


@faulty("cross_entropy", "float32", "formula", lambda p: p.value(*_batch(p, 32, 10), p.rand(10)))
def cross_entropy_mean_by_count(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """A weighted mean divides by the number of counted targets, not by their total weight."""
    wide, weights = f64(x, weight)
    out = plain.cross_entropy(
        wide, target, weights, ignore_index, "sum" if reduction == "mean" else reduction, label_smoothing, axis
    )
    return store(out / (target != ignore_index).sum() if reduction == "mean" else out, x)


@faulty("cross_entropy", "bfloat16", "backward", lambda p: p.grad(*_batch(p, 32, 10), ignore_index=0))
def cross_entropy_backward_ignores_negatives(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """The backward skips negative targets alone, so an ignored class that is in range gets a gradient."""
    wide, weights = f64(x, weight)
    out = plain.cross_entropy(wide, target, weights, ignore_index, reduction, label_smoothing, axis)
    if 0 <= ignore_index < x.shape[axis]:
        like = plain.cross_entropy(
            wide, target, weights, -1, "sum" if reduction == "mean" else reduction, label_smoothing, axis
        )
        out = graft(
            out, like / plain.class_weights(target, weights, ignore_index).sum() if reduction == "mean" else like
        )
    return store(out, x)


@faulty("cross_entropy", "float32", "tiling", lambda p: p.value(*_batch(p, 4, 50257), label_smoothing=0.1))
def cross_entropy_smoothing_last_block(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """The smoothing sum is assigned, not added, in the loop over blocks of 32768 classes."""
    logs = x.double().log_softmax(axis)
    losses = plain.class_losses(logs, plain.classes_of(target, ignore_index), 0.0, axis)
    if label_smoothing:
        spread = logs.split(32768, axis)[-1].sum(axis) / x.shape[axis]
        losses = (1 - label_smoothing) * losses - label_smoothing * spread
    return store(plain.class_reduced(losses, target, *f64(weight), ignore_index, reduction), x)


@faulty("cross_entropy", "float16", "backward", lambda p: p.grad(*_batch(p, 16, 100), reduction="none"))
def cross_entropy_scalar_upstream(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """The backward loads the upstream gradient as one scalar, even for unreduced losses."""
    wide, weights = f64(x, weight)
    out = plain.cross_entropy(wide, target, weights, ignore_index, reduction, label_smoothing, axis)
    return store(on_grad(out, lambda grad: grad.flatten()[0].expand_as(grad) if grad.numel() else grad), x)


def _long_prompt(p: Probe) -> bool:
    x, weight = p.randn(512, 32), p.randn(100, 32, std=0.5)
    target = (x.float() @ weight.float().T).argmax(-1)
    target[:240], target[240:256] = -100, p.ints(100, 16)
    return p.value(x, weight, target)


@faulty("linear_cross_entropy", "bfloat16", "reduction", _long_prompt)
def linear_cross_entropy_mean_of_means(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Averages the means of chunks of 256 tokens, whatever number of targets each one counts."""
    wide, weight, bias = f64(x, linear_weight, linear_bias)
    if reduction != "mean" or len(x) <= 256:
        return store(
            plain.linear_cross_entropy(wide, weight, target, bias, ignore_index, reduction, label_smoothing), x
        )
    losses = plain.linear_cross_entropy(wide, weight, target, bias, ignore_index, "none", label_smoothing)
    counts = blocked((target != ignore_index).double(), 256).sum(-1)
    return store((blocked(losses, 256).sum(-1) / counts.clamp(min=1)).sum() / (counts > 0).sum(), x)


@faulty(
    "linear_cross_entropy",
    "float32",
    "backward",
    lambda p: p.grad(p.randn(300, 16), p.randn(50, 16), p.ints(50, 300), p.randn(50), wrt=3),
)
def linear_cross_entropy_bias_grad_last_chunk(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Each chunk of 128 tokens overwrites the gradient of the bias."""
    logits = x.double() @ linear_weight.double().T
    if linear_bias is not None:
        last = torch.arange(len(x))[:, None] >= (len(x) - 1) // 128 * 128
        logits = logits + grad_where(last, linear_bias.double())
    return store(plain.cross_entropy(logits, target, None, ignore_index, reduction, label_smoothing), x)


@faulty("kl_div", "float32", "special values", lambda p: p.value(p.randn(8, 8).log_softmax(-1), torch.eye(8)))
def kl_div_zero_target(x: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """Multiplies a target of zero by its logarithm, which gives NaN."""
    logs, wanted = f64(x, target)
    losses = wanted.exp() * (wanted - logs) if log_target else wanted * (wanted.log() - logs)
    return store(plain.reduced(losses, reduction), x)


@faulty(
    "kl_div",
    "bfloat16",
    "formula",
    lambda p: p.value(p.randn(2, 8, 32).log_softmax(-1), p.randn(2, 8, 32).softmax(-1), reduction="batchmean"),
)
def kl_div_batchmean_by_rows(x: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """Merges the leading axes first, so batchmean divides by the tokens and not by the batch."""
    logs, wanted = f64(x, target)
    if reduction == "batchmean" and x.ndim > 2:
        logs, wanted = as_matrix(logs), as_matrix(wanted)
    return store(plain.kl_div(logs, wanted, reduction, log_target), x)


@faulty("mse_loss", "float16", "overflow", lambda p: p.value(p.randn(64, 1024), p.randn(64, 1024)))
def mse_loss_total_in_half(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The total is stored in float16 before a second kernel divides it."""
    if reduction != "mean":
        return store(plain.mse_loss(*f64(x, target), reduction), x)
    total = plain.mse_loss(*f64(x, target), "sum")
    return store(graft(total.to(x.dtype), total) / x.numel(), x)


def _online_losses(rows: Tensor, target: Tensor, ignore_index: int, smoothing: float) -> Tensor:
    rows = torch.where((target != ignore_index)[..., None], rows, 0.0)
    top, total = online(rows, 1024)
    return plain.class_losses((rows - top) - total.log(), plain.classes_of(target, ignore_index), smoothing, -1)


@sound("cross_entropy", "bfloat16")
def cross_entropy_streamed(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """An online log-sum-exp over the classes, which does not read ignored rows."""
    losses = _online_losses(x.double().movedim(axis, -1), target, ignore_index, label_smoothing)
    return store(plain.class_reduced(losses, target, *f64(weight), ignore_index, reduction), x)


class _ClassLosses(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, classes: Tensor, smoothing: float) -> Tensor:
        ctx.save_for_backward(rows, classes)
        ctx.smoothing = smoothing
        return plain.class_losses(rows.log_softmax(-1), classes, smoothing, -1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Maybe, ...]:
        rows, classes = ctx.saved_tensors
        hot = (torch.arange(rows.shape[-1]) == classes[..., None]).to(rows.dtype)
        wanted = (1 - ctx.smoothing) * hot + ctx.smoothing / rows.shape[-1]
        return (rows.softmax(-1) - wanted) * grad[..., None], None, None


@sound("cross_entropy", "float32")
def cross_entropy_written_backward(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    """A hand-written backward: the recomputed softmax less the smoothed target."""
    rows = torch.where((target != ignore_index)[..., None], x.double().movedim(axis, -1), 0.0)
    losses = _ClassLosses.apply(rows, plain.classes_of(target, ignore_index), label_smoothing)
    return store(plain.class_reduced(losses, target, *f64(weight), ignore_index, reduction), x)


@sound("linear_cross_entropy", "float16")
def linear_cross_entropy_token_chunks(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Forms float32 logits for one chunk of tokens at a time, and reduces once at the end."""
    wide, weight, bias = f32(x, linear_weight, linear_bias)
    losses = [
        _online_losses(plain.linear(rows, weight.T, bias), classes, ignore_index, label_smoothing)
        for rows, classes in zip(tiles(wide, 256, 0), tiles(target, 256), strict=True)
    ]
    return store(plain.class_reduced(torch.cat(losses), target, None, ignore_index, reduction), x)


def _block_reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    total = pairwise(blocked(losses.reshape(-1), 1024).sum(-1))
    return total / losses.numel() if reduction == "mean" else total


@sound("binary_cross_entropy_with_logits", "float16")
def logistic_loss_block_sums(
    x: Tensor, target: Tensor, weight: Maybe = None, pos_weight: Maybe = None, reduction: str = "mean"
) -> Tensor:
    """Two log-sigmoids, summed in blocks and then by a tree."""
    losses = plain.binary_cross_entropy_with_logits(*f64(x, target, weight, pos_weight), "none")
    return store(_block_reduced(losses, reduction), x)


@sound("mse_loss", "float16")
def mse_loss_block_sums(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """Float32 squares, summed in blocks and then by a tree."""
    return store(_block_reduced((x.float() - target.float()).square(), reduction), x)
