import torch
import torch.nn.functional as F
from torch import Tensor


def _race(weights: Tensor) -> Tensor:
    """The token whose exponential clock rings first. It needs no running sum, and no check on the host."""
    clocks = torch.empty(weights.shape, device=weights.device).exponential_()
    return (weights / clocks.clamp_min(torch.finfo(torch.float32).tiny)).argmax(-1).int()


def _truncated(probs: Tensor, top_k: Tensor | None, top_p: Tensor | None, joint: bool) -> Tensor:
    """Each filter finds a pivot and keeps all that reach it, so ties stay."""
    probs = probs.float()
    ranked = probs.sort(descending=True).values
    pivot, last = torch.zeros_like(ranked[:, :1]), probs.shape[1] - 1
    if top_k is not None:
        pivot = ranked.gather(1, (top_k[:, None].long() - 1).clamp(0, last))
    if top_p is not None:
        mass = (ranked if joint else ranked * (ranked >= pivot)).cumsum(1)
        crossing = (mass < top_p[:, None] * mass[:, -1:]).sum(1, keepdim=True)
        pivot = pivot.maximum(ranked.gather(1, crossing.clamp_max(last)))
    return probs * (probs >= pivot)


def top_k_top_p_sample(probs: Tensor, top_k: Tensor | None, top_p: Tensor | None, joint: bool) -> Tensor:
    return _race(_truncated(probs, top_k, top_p, joint))


def top_k_top_p_renorm(probs: Tensor, top_k: Tensor | None, top_p: Tensor | None, joint: bool) -> Tensor:
    kept = _truncated(probs, top_k, top_p, joint)
    return (kept / kept.sum(1, keepdim=True)).to(probs.dtype)


def min_p_sample(probs: Tensor, min_p: Tensor) -> Tensor:
    probs = probs.float()
    return _race(probs.masked_fill(probs < probs.amax(1, keepdim=True) * min_p[:, None], 0))


def rejection_sample(target_probs: Tensor, draft_probs: Tensor | None, draft_ids: Tensor) -> Tensor:
    """Finds where each chain stops, and draws only there. Past the last draft q is 0, which gives the bonus token."""
    batch, places, _ = target_probs.shape
    target, ids = target_probs.float(), draft_ids[..., None].long()
    draft = torch.zeros_like(target[:, 1:]).scatter(2, ids, 1.0) if draft_probs is None else draft_probs.float()
    p, q = target.gather(2, ids)[..., 0], draft.gather(2, ids)[..., 0]
    passes = (q > 0) & (torch.rand(p.shape, device=p.device) < p / q)
    stop, rows = passes.cumprod(1).sum(1), torch.arange(batch, device=p.device)
    token = _race((target[rows, stop] - F.pad(draft, (0, 0, 0, 1))[rows, stop]).relu())
    out = F.pad(draft_ids, (0, 1)).masked_fill(torch.arange(places, device=p.device) > stop[:, None], -1)
    return out.scatter(1, stop[:, None], token[:, None])


def penalties(
    logits: Tensor,
    prompt_ids: Tensor | None,
    output_ids: Tensor,
    repetition: Tensor,
    frequency: Tensor,
    presence: Tensor,
    repetition_first: bool,
) -> None:
    """Gathers the logits of the ids, and scatters them back. A spare column takes the padding."""
    wide = F.pad(logits.float(), (0, 1))
    ids = output_ids if prompt_ids is None else torch.cat([prompt_ids, output_ids], 1)
    counts = torch.zeros_like(wide).scatter_add_(1, output_ids, torch.ones_like(output_ids, dtype=wide.dtype))
    values, counts = wide.gather(1, ids), counts.gather(1, ids)
    cost = counts * frequency[:, None] + counts.sign() * presence[:, None]
    values = values if repetition_first else values - cost
    values = values * repetition[:, None].where(values < 0, 1 / repetition[:, None])
    logits.copy_(wide.scatter_(1, ids, values - cost if repetition_first else values)[:, :-1])


def token_bitmask(logits: Tensor, bitmask: Tensor, indices: Tensor | None, compact: bool) -> None:
    if indices is not None:
        words = bitmask[: len(indices)] if compact else bitmask[indices]
        bitmask = torch.full_like(bitmask, -1).index_copy_(0, indices.long(), words)
    bits = bitmask[..., None] >> torch.arange(32, dtype=torch.int32, device=logits.device) & 1
    logits.masked_fill_(bits.flatten(1)[:, : logits.shape[1]] == 0, -torch.inf)
