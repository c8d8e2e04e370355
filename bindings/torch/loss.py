from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .indexing import widened


def smooth_l1_loss(x: Tensor, target: Tensor, reduction: str, delta: float, is_huber: bool) -> Tensor:
    if is_huber:
        return functional.huber_loss(x, target, reduction, delta)
    return functional.smooth_l1_loss(x, target, reduction=reduction, beta=delta)


def log_loss(x: Tensor, label: Tensor, epsilon: float) -> Tensor:
    share, truth = widened(x), widened(label)
    return ((truth - 1) * (1 - share + epsilon).log() - truth * (share + epsilon).log()).to(x.dtype)


def label_smooth(label: Tensor, prior_dist: Tensor | None, epsilon: float) -> Tensor:
    prior = 1 / max(label.shape[-1], 1) if prior_dist is None else widened(prior_dist[0])
    return ((1 - epsilon) * widened(label) + epsilon * prior).to(label.dtype)


def dice_loss(x: Tensor, label: Tensor, epsilon: float) -> Tensor:
    shares = widened(x)
    overlap = shares.gather(-1, label.long()).flatten(1)
    total = shares.flatten(1).sum(1) + overlap.shape[1]
    return (1 - 2 * overlap.sum(1) / (total + epsilon)).mean().to(x.dtype)


def softmax_with_cross_entropy(
    logits: Tensor, label: Tensor, distribution: Tensor, soft_label: bool, ignore_index: int, axis: int
) -> tuple[Tensor, Tensor]:
    logs = widened(logits).log_softmax(axis)
    if soft_label:
        losses = -(distribution * logs).sum(axis, keepdim=True)
    else:
        ignored = label == ignore_index
        losses = -logs.gather(axis, label.masked_fill(ignored, 0)).masked_fill(ignored, 0)
    return losses.to(logits.dtype), logs.exp().to(logits.dtype)


def margin_cross_entropy(
    logits: Tensor, label: Tensor, margin1: float, margin2: float, margin3: float, scale: float, reduction: str
) -> tuple[Tensor, Tensor]:
    cosines, index = widened(logits), label.long()[:, None]
    own = cosines.gather(1, index)
    if (margin1, margin2) != (1, 0):
        own = (margin1 * own.acos() + margin2).cos()
    logs = (scale * cosines.scatter(1, index, own - margin3)).log_softmax(1)
    losses = -logs.gather(1, index)
    loss = losses if reduction == "none" else getattr(losses, reduction)()
    return loss.to(logits.dtype), logs.exp().to(logits.dtype)


def linear_cross_entropy(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Tensor | None,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
) -> Tensor:
    """The chunked op where torch has it, which does not smooth labels."""
    settings: dict[str, Any] = {
        "ignore_index": ignore_index,
        "reduction": reduction,
        "label_smoothing": label_smoothing,
    }
    if label_smoothing or not hasattr(functional, "linear_cross_entropy"):
        return functional.cross_entropy(functional.linear(x, linear_weight, linear_bias), target, **settings)
    options = torch.nn.LinearCrossEntropyOptions()
    return functional.linear_cross_entropy(
        x, linear_weight, target, linear_bias=linear_bias, options=options, **settings
    )


@cache
def _adaptive_module(cutoffs: tuple[int, ...], head_bias: bool) -> torch.nn.Module:
    """Its parameters are replaced in each call, so their shapes do not matter."""
    return torch.nn.AdaptiveLogSoftmaxWithLoss(1, cutoffs[-1], cutoffs[:-1], 1.0, head_bias)


def adaptive_log_softmax_with_loss(
    x: Tensor,
    label: Tensor,
    head_weight: Tensor,
    tail_weights: list[Tensor],
    head_bias: Tensor | None,
    cutoffs: list[int],
) -> tuple[Tensor, Tensor]:
    parameters = {f"tail.{at // 2}.{at % 2}.weight": each.T for at, each in enumerate(tail_weights)}
    parameters |= {"head.weight": head_weight.T} | ({} if head_bias is None else {"head.bias": head_bias})
    output, loss = torch.func.functional_call(
        _adaptive_module(tuple(cutoffs), head_bias is not None), parameters, (x, label)
    )
    return output, loss
