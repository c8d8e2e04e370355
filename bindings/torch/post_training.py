"""The losses that distil and align language models, in float32."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .fused import widened

_CHUNKS = 3  # of a batch of pairs, so that only a part of the logits exists at a time


def jsd_loss(x: Tensor, target: Tensor, label: Tensor | None, beta: float, ignore_index: int, reduction: str) -> Tensor:
    # A finite floor gives a masked class a probability of 0 without making 0 * inf.
    log_q, log_p = (widened(each).clamp(min=torch.finfo(torch.float32).min) for each in (x, target))
    if beta in (0, 1):
        own, other, given = (log_q, target, x) if beta else (log_p, x, target)
        terms = own.exp() * (own - widened(other)).masked_fill(given.isneginf(), 0)
    else:
        top = torch.maximum(log_p, log_q).detach()
        shifted_p, shifted_q = log_p - top, log_q - top
        log_m = (beta * shifted_p.exp() + (1 - beta) * shifted_q.exp()).log()
        terms = beta * log_p.exp() * (shifted_p - log_m) + (1 - beta) * log_q.exp() * (shifted_q - log_m)
    counted = x.new_ones(len(x), dtype=torch.bool) if label is None else label != ignore_index
    losses = terms.sum(1).where(counted, 0)
    return (losses if reduction == "none" else losses.sum() / counted.sum().clamp(min=1)).to(x.dtype)


def _token_log_probs(logits: Tensor, tokens: Tensor) -> Tensor:
    """Without storing the log-softmax."""
    shifted = logits - logits.detach().amax(-1, keepdim=True)
    return shifted.gather(-1, tokens[..., None])[..., 0] - shifted.exp().sum(-1).log()


def dpo_loss(
    policy: tuple[Tensor, Tensor, Tensor | None],
    ref: tuple[Tensor, Tensor, Tensor | None],
    target: Tensor,
    beta: float,
    average_log_prob: bool,
    ignore_index: int,
) -> tuple[Tensor, Tensor]:
    """By chunks, each of which has both sequences of its pairs."""
    pairs = len(target) // 2

    def chunks(batch: Tensor) -> tuple[Tensor, ...]:
        return batch.unflatten(0, (2, pairs)).chunk(_CHUNKS, 1)

    heads = [(widened(weight), None if bias is None else widened(bias)) for _, weight, bias in (policy, ref)]
    parts = []
    for own, other, labels in zip(chunks(policy[0]), chunks(ref[0]), chunks(target), strict=True):
        counted = labels != ignore_index
        logp, ref_logp = (
            _token_log_probs(F.linear(widened(hidden), *head), labels * counted)
            for hidden, head in zip((own, other), heads, strict=True)
        )
        log_ratio = ((logp - ref_logp) * counted).sum(-1)
        parts.append(beta * (log_ratio / counted.sum(-1) if average_log_prob else log_ratio))
    rewards = torch.cat(parts, 1)
    return -F.logsigmoid(rewards[0] - rewards[1]).mean(), rewards.detach().flatten()


def grpo_loss(
    logits: Tensor,
    tokens: Tensor,
    advantages: Tensor,
    old_logp: Tensor,
    ref_logp: Tensor,
    mask: Tensor,
    temperature: float,
    beta: float,
    eps_low: float,
    eps_high: float,
    reduction: str,
) -> Tensor:
    logp = _token_log_probs(widened(logits) / temperature, tokens)
    ratio, gain = (logp - old_logp).exp(), advantages[:, None]
    losses = torch.maximum(-gain * ratio, -gain * ratio.clamp(1 - eps_low, 1 + eps_high))
    if beta:
        drift = ref_logp - logp
        losses = losses + beta * (drift.expm1() - drift)
    losses = losses * mask
    if reduction == "none":
        return losses
    divisors = {
        "grpo": mask.sum(1, keepdim=True).clamp(min=1) * len(mask),
        "dapo": mask.sum().clamp(min=1),
        "dr_grpo": mask.numel(),
    }
    return (losses / divisors[reduction]).sum()
