"""Rotary embeddings, norms, activations and losses as transformers, Liger, fla and torchao ship them.

Each function imports its own package, so that a run needs only those of the kernels that it names.
"""

from types import SimpleNamespace

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.func import functional_call


def _transformers_rotation(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, interleaved: bool) -> tuple:
    """GLM pairs neighbours and Phi pairs halves. Both keep the features past the tables, which hold each pair twice."""
    from transformers.models.glm4 import modeling_glm4
    from transformers.models.phi3 import modeling_phi3

    return (modeling_glm4 if interleaved else modeling_phi3).apply_rotary_pos_emb(query, key, cos, sin)


def transformers_scaled_rope(
    query: Tensor,
    key: Tensor,
    positions: Tensor,
    rotary_dim: int,
    rope_type: str,
    theta: float,
    factor: float,
    original_context: int,
    turns: tuple[float, float],
    truncate: bool,
    attention_factor: float | None,
    interleaved: bool,
) -> tuple[Tensor, Tensor]:
    from transformers import LlamaConfig
    from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

    rope = {"rope_theta": theta, "factor": factor, "original_max_position_embeddings": original_context}
    if rope_type == "yarn":
        rope |= {"beta_slow": turns[0], "beta_fast": turns[1], "truncate": truncate}
        rope |= {"attention_factor": attention_factor}
    else:
        rope |= {"low_freq_factor": turns[0], "high_freq_factor": turns[1]}
    config = LlamaConfig(
        head_dim=rotary_dim,
        max_position_embeddings=int(factor * original_context),
        rope_parameters=rope | {"rope_type": rope_type},
    )
    cos, sin = LlamaRotaryEmbedding(config).to(query.device)(query, positions[None])
    new_query, new_key = _transformers_rotation(query.clone(), key.clone(), cos[0], sin[0], interleaved)
    return query.copy_(new_query), key.copy_(new_key)


def transformers_mrope(
    query: Tensor,
    key: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor,
    sections: list[int],
    interleaved_sections: bool,
    interleaved: bool,
) -> tuple[Tensor, Tensor]:
    from transformers.models.qwen2_vl.modeling_qwen2_vl import Qwen2VLRotaryEmbedding
    from transformers.models.qwen3_vl.modeling_qwen3_vl import Qwen3VLTextRotaryEmbedding

    embedding = Qwen3VLTextRotaryEmbedding if interleaved_sections else Qwen2VLRotaryEmbedding
    settings = SimpleNamespace(mrope_section=list(sections))
    cos, sin = (embedding.recomposition_frequencies(settings, table[positions]) for table in (cos, sin))
    return _transformers_rotation(query, key, cos, sin, interleaved)


def liger_mrope(
    query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, positions: Tensor, sections: list[int]
) -> tuple[Tensor, ...]:
    from liger_kernel.ops.qwen2vl_mrope import LigerQwen2VLMRopeFunction

    heads = (each.clone()[None].transpose(1, 2) for each in (query, key))  # it overwrites them
    tables = (table[positions].repeat(1, 1, 2)[:, None] for table in (cos, sin))
    return tuple(each[0].transpose(0, 1) for each in LigerQwen2VLMRopeFunction.apply(*heads, *tables, sections))


def transformers_qk_norm_rope(
    qkv: Tensor,
    q_weight: Tensor,
    k_weight: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor,
    kv_heads: int,
    eps: float,
    interleaved: bool,
) -> Tensor:
    from transformers.models.qwen3.modeling_qwen3 import Qwen3RMSNorm

    heads, norm = qkv.unflatten(1, (-1, len(q_weight))), Qwen3RMSNorm(len(q_weight), eps)
    query, key = heads[:, : -2 * kv_heads], heads[:, -2 * kv_heads : -kv_heads]
    query[:], key[:] = _transformers_rotation(
        functional_call(norm, {"weight": q_weight}, query),
        functional_call(norm, {"weight": k_weight}, key),
        cos[positions].repeat(1, 2),
        sin[positions].repeat(1, 2),
        interleaved,
    )
    return qkv


def transformers_gemma_rms_norm(x: Tensor, weight: Tensor, eps: float) -> Tensor:
    from transformers.models.gemma3.modeling_gemma3 import Gemma3RMSNorm

    return functional_call(Gemma3RMSNorm(len(weight), eps), {"weight": weight}, x)


def liger_gemma_rms_norm(x: Tensor, weight: Tensor, eps: float) -> Tensor:
    from liger_kernel.ops.rms_norm import LigerRMSNormFunction

    return LigerRMSNormFunction.apply(x, weight, eps, 1.0, "gemma", False)


def fla_gated_rms_norm(
    x: Tensor, gate: Tensor, weight: Tensor, group_size: int, eps: float, norm_before_gate: bool
) -> Tensor:
    from fla.modules.norm.layernorm_gated import rmsnorm_fn

    return rmsnorm_fn(x, weight, None, gate, eps, group_size, norm_before_gate)


def fla_fused_norm_gate(x: Tensor, gate: Tensor, weight: Tensor, eps: float, activation: str) -> Tensor:
    from fla.modules.norm.fused_norm_gate import rms_norm_gated

    return rms_norm_gated(x, gate, weight, None, activation, eps=eps)


def fla_l2_norm(x: Tensor, eps: float) -> Tensor:
    from fla.modules.norm.l2norm import l2norm

    return l2norm(x, eps)


def transformers_l2_norm(x: Tensor, eps: float) -> Tensor:
    """Qwen3-Next widens first. In float16 the squares would overflow."""
    from transformers.models.qwen3_next.modeling_qwen3_next import l2norm

    return l2norm(x.float(), eps=eps).to(x.dtype)


def liger_silu_and_mul(x: Tensor) -> Tensor:
    from liger_kernel.ops.swiglu import LigerFusedGateUpSiLUMulFunction

    return LigerFusedGateUpSiLUMulFunction.apply(x, False)


def transformers_act_and_mul(x: Tensor, activation: str) -> Tensor:
    """Phi's MLP without its projections."""
    from transformers.models.phi3.modeling_phi3 import Phi3MLP

    name = "gelu_pytorch_tanh" if activation == "gelu_tanh" else activation
    mlp = Phi3MLP(SimpleNamespace(hidden_size=1, intermediate_size=1, hidden_act=name))
    mlp.gate_up_proj = mlp.down_proj = torch.nn.Identity()
    return mlp(x)


def transformers_clamped_swiglu(x: Tensor, alpha: float, limit: float) -> Tensor:
    from transformers.models.gpt_oss.modeling_gpt_oss import GptOssExperts

    return GptOssExperts._apply_gate(SimpleNamespace(alpha=alpha, limit=limit), x)


def liger_relu_squared(x: Tensor) -> Tensor:
    from liger_kernel.ops.relu_squared import LigerReLUSquaredFunction

    return LigerReLUSquaredFunction.apply(x)


def liger_jsd(x: Tensor, target: Tensor, label: Tensor | None, beta: float, ignore_index: int) -> Tensor:
    from liger_kernel.ops.jsd import LigerJSDFunction

    return LigerJSDFunction.apply(x, target, label, beta, ignore_index, None, None)


def liger_dpo(
    policy: tuple[Tensor, Tensor, Tensor | None],
    ref: tuple[Tensor, Tensor, Tensor | None],
    target: Tensor,
    beta: float,
    average_log_prob: bool,
    ignore_index: int,
) -> tuple[Tensor, Tensor]:
    from liger_kernel.chunked_loss.dpo_loss import LigerFusedLinearDPOLoss

    x, weight, bias = policy
    module = LigerFusedLinearDPOLoss(ignore_index, beta, compiled=False, average_log_prob=average_log_prob)
    loss, (*_, chosen_rewards, rejected_rewards) = module(weight, x, target, bias, *ref)
    return loss, torch.cat([chosen_rewards, rejected_rewards])


def liger_grpo(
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
    from liger_kernel.transformers.grpo_loss import triton_grpo_loss

    padded = F.pad(logits, (0, 0, 0, 1))  # it takes the last token's logits too, which predict nothing
    tensors = (each.contiguous() for each in (padded, old_logp, ref_logp, tokens, advantages, mask.int()))
    reduce = {} if reduction == "none" else {"reduce": True, "loss_type": reduction}
    return triton_grpo_loss(*tensors, temperature, beta, eps_low, eps_high, inplace=False, **reduce)[0]


def liger_hyper_connection_mix(
    residual: Tensor, x: Tensor, logits: Tensor, post: Tensor, iterations: int, eps: float, transposed: bool
) -> tuple[Tensor, Tensor]:
    """Its Sinkhorn kernel also makes two gates, from logits that come first in each row."""
    from liger_kernel.ops.mhc import LigerMHCPostResFunction, mhc_split_sinkhorn_fwd

    packed = F.pad(logits.float().flatten(1), (2 * logits.shape[1], 0)).contiguous()
    bias, one = packed.new_zeros(packed.shape[1]), packed.new_ones(())
    *_, matrix = mhc_split_sinkhorn_fwd(
        packed, bias, one, one, one, tmax=iterations, pre_eps=0.0, sinkhorn_eps=eps, post_mult=1.0
    )
    return LigerMHCPostResFunction.apply(residual, x, post, matrix.mT if transposed else matrix), matrix


def torchao_hadamard(x: Tensor, signs: Tensor, block_size: int) -> Tensor:
    """The matrix of NVFP4 training."""
    from torchao.prototype.moe_training.nvfp4_training.hadamard_utils import get_rht_matrix

    matrix = get_rht_matrix(tuple(signs.tolist()), x.device, x.dtype, block_size)
    return (x.reshape(-1, block_size) @ matrix).reshape(x.shape)


def torchao_butterflies(x: Tensor) -> Tensor:
    """SpinQuant's transform of whole rows."""
    from torchao.prototype.spinquant.hadamard_utils import get_hadK, matmul_hadU

    return matmul_hadU(x.contiguous(), *get_hadK(x.shape[-1]))
