"""The samplers of transformers. They take logits, so probabilities go in as float64 logarithms, which lose nothing."""

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers.generation.logits_process import TopKLogitsWarper, TopPLogitsWarper
from transformers.generation.utils import _speculative_sampling


def _filtered(probs: Tensor, top_k: Tensor, top_p: Tensor) -> Tensor:
    """A warper has one setting, so each is called on the rows that share it."""
    logits = probs.double().log()
    for settings, warper in ((top_k, TopKLogitsWarper), (top_p, TopPLogitsWarper)):
        for setting in settings.unique().tolist():
            rows = settings == setting
            logits[rows] = warper(setting)(None, logits[rows])
    return logits.softmax(1)


def top_k_top_p_renorm(probs: Tensor, top_k: Tensor, top_p: Tensor) -> Tensor:
    return _filtered(probs, top_k, top_p).to(probs.dtype)


def top_k_top_p_sample(probs: Tensor, top_k: Tensor, top_p: Tensor) -> Tensor:
    return torch.multinomial(_filtered(probs, top_k, top_p), 1)[:, 0].int()


def rejection_sample(target_probs: Tensor, draft_probs: Tensor, draft_ids: Tensor) -> Tensor:
    """It verifies one sequence at a time."""
    count = draft_ids.shape[1]
    rows = zip(draft_ids.long(), draft_probs.double().log(), target_probs.double().log(), strict=True)
    chains = (_speculative_sampling(ids[None], draft[None], count, target[None])[0] for ids, draft, target in rows)
    return torch.cat([F.pad(each, (0, count + 1 - each.shape[1]), value=-1) for each in chains]).int()
