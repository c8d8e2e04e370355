"""The routers and experts of transformers and Liger, and torch's grouped product."""

from types import SimpleNamespace

import torch
import torch.nn.functional as F
from torch import Tensor


def _identity(logits: Tensor) -> Tensor:
    """A router computes its own logits. With this weight, they are its input."""
    return torch.eye(logits.shape[1], device=logits.device)


def qwen_router(logits: Tensor, k: int, renormalize: bool) -> tuple[Tensor, Tensor]:
    from transformers.models.qwen3_moe.modeling_qwen3_moe import Qwen3MoeTopKRouter

    router = SimpleNamespace(hidden_dim=logits.shape[1], weight=_identity(logits), top_k=k, norm_topk_prob=renormalize)
    _, weights, ids = Qwen3MoeTopKRouter.forward(router, logits.float())
    return weights, ids.int()


def deepseek_router(
    logits: Tensor, bias: Tensor, k: int, renormalize: bool, scale: float, groups: int, k_groups: int
) -> tuple[Tensor, Tensor]:
    from transformers.models.deepseek_v3.modeling_deepseek_v3 import DeepseekV3TopkRouter

    router = SimpleNamespace(
        hidden_dim=logits.shape[1],
        num_experts=logits.shape[1],
        weight=_identity(logits),
        e_score_correction_bias=bias,
        num_group=groups,
        topk_group=k_groups,
        top_k=k,
        norm_topk_prob=renormalize,
        routed_scaling_factor=scale,
    )
    _, weights, ids = DeepseekV3TopkRouter.forward(router, logits.contiguous())
    return weights, ids.int()


def grouped_gemm(x: Tensor, weight: Tensor, offsets: Tensor) -> Tensor:
    return F.grouped_mm(x, weight.mT, offs=offsets[1:])


def transformers_experts(
    x: Tensor, w_in: Tensor, w_out: Tensor, weights: Tensor, ids: Tensor, activation: str
) -> Tensor:
    """Under expert parallelism, it takes an id past the last expert for a dropped slot."""
    from transformers.integrations import moe

    experts = SimpleNamespace(
        num_experts=len(w_in),
        gate_up_proj=w_in,
        down_proj=w_out,
        act_fn=getattr(F, activation),
        has_gate=True,
        has_bias=False,
        has_post_expert_norm=False,
        is_transposed=False,
        _is_expert_parallel=True,
    )
    experts._apply_gate = lambda rows: moe._default_apply_gate(experts, rows)
    return moe.grouped_mm_experts_forward(experts, x, ids.where(ids >= 0, len(w_in)), weights)


def liger_experts(x: Tensor, w_in: Tensor, w_out: Tensor, weights: Tensor, ids: Tensor) -> Tensor:
    from liger_kernel.ops.fused_moe import LigerFusedMoEFunction

    return LigerFusedMoEFunction.apply(x, w_in, w_out, ids, weights)
