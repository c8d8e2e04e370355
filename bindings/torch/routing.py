import torch
from torch import Tensor


def _scores_and_keys(logits: Tensor, bias: Tensor | None, scoring: str) -> tuple[Tensor, Tensor]:
    scores = logits.float().softmax(1) if scoring == "softmax" else logits.float().sigmoid()
    return scores, scores.detach() if bias is None else scores.detach() + bias


def _weights(scores: Tensor, ids: Tensor, renormalize: bool) -> Tensor:
    weights = scores.gather(1, ids)
    return weights / (weights.sum(1, keepdim=True) + 1e-20) if renormalize else weights


def topk(logits: Tensor, bias: Tensor | None, k: int, scoring: str, renormalize: bool) -> tuple[Tensor, Tensor]:
    scores, keys = _scores_and_keys(logits, bias, scoring)
    ids = keys.topk(k, sorted=False).indices
    return _weights(scores, ids, renormalize), ids.int()


def grouped_topk(
    logits: Tensor,
    bias: Tensor | None,
    k: int,
    scoring: str,
    renormalize: bool,
    scale: float,
    groups: int,
    k_groups: int,
    group_top: int,
) -> tuple[Tensor, Tensor]:
    """Gathers the experts of the best groups, so the others need no mask."""
    scores, keys = _scores_and_keys(logits, bias, scoring)
    size = logits.shape[1] // groups
    best = keys.unflatten(1, (groups, size)).topk(group_top).values.sum(2).topk(k_groups).indices
    candidates = (best[..., None] * size + torch.arange(size, device=logits.device)).flatten(1)
    ids = candidates.gather(1, keys.gather(1, candidates).topk(k, sorted=False).indices)
    return _weights(scores, ids, renormalize) * scale, ids.int()
