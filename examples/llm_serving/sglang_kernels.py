"""SGLang's Triton kernels. Each function imports its own module."""

import torch
from torch import Tensor


def token_bitmask(logits: Tensor, bitmask: Tensor, indices: Tensor | None) -> None:
    from sglang.kernels.ops.grammar.bitmask_ops import apply_token_bitmask_inplace_triton

    apply_token_bitmask_inplace_triton(logits, bitmask, indices)


def top_k_top_p_renorm(probs: Tensor, top_k: Tensor | None, top_p: Tensor | None) -> Tensor:
    from sglang.kernels.ops.sampling import renorm_triton

    kept = probs.clone() if top_k is None else renorm_triton.top_k_renorm_probs_triton(probs, top_k)
    return kept if top_p is None else renorm_triton.top_p_renorm_probs_triton(kept, top_p)


def mla_cache_append_packed(latent: Tensor, rope: Tensor, cache: Tensor, slots: Tensor, ue8m0: bool) -> None:
    from sglang.kernels.ops.quantization.dsa_quant_k_cache import quantize_k_cache_separate

    rows = torch.cat(quantize_k_cache_separate(latent, rope, scale_ue8m0=ue8m0), 2)[slots >= 0, 0]
    places = slots[slots >= 0]
    cache[places // cache.shape[1], places % cache.shape[1]] = rows


def moe_align_block_size(ids: Tensor, experts: int, block_size: int) -> tuple[Tensor, Tensor, Tensor]:
    """Its kernel for small batches. The dropped slots count as one more expert."""
    from sglang.kernels.ops.moe.moe_align_small_numel import moe_align_small_numel

    room = ids.numel() + (experts + 1) * (block_size - 1)
    slots, owners, length = (ids.new_empty(size, dtype=torch.int32) for size in (room, -(-room // block_size), 1))
    moe_align_small_numel(ids, experts + 1, block_size, slots, owners, length)
    return slots, owners, length


def mxfp8_quant(x: Tensor) -> tuple[Tensor, Tensor]:
    from sglang.kernels.ops.quantization.mxfp8_quant import to_mxfp8

    return tuple(to_mxfp8(x))


def silu_mul_quant(x: Tensor, codes: Tensor, scales: Tensor, group: int) -> None:
    from sglang.kernels.ops.activation.silu_mul_fp8_group_quant import silu_mul_fp8_group_quant

    for part, rows in zip((codes, scales), silu_mul_fp8_group_quant(x.flatten(0, 1), False, group), strict=True):
        part.copy_(rows.view(part.shape))


def moe_permute_unpermute(x: Tensor, y: Tensor, weights: Tensor, ids: Tensor, experts: int) -> tuple[Tensor, ...]:
    """The kernels of its expert-parallel path."""
    from sglang.kernels.ops.moe import ep_moe_kernels as kernels

    _, places, offsets = kernels.deepep_run_moe_deep_preprocess(ids, experts)
    return kernels._moe_permute_rows(x, ids, places), offsets.int(), kernels.moe_unpermute(y, places, ids, weights)


def mla_cache_append(latent: Tensor, rope: Tensor, cache: Tensor, slots: Tensor) -> None:
    """In plain torch."""
    from sglang.kernels.ops.kvcache.mla_buffer import set_mla_kv_buffer_naive

    rows = cache.view(-1, cache.shape[2])
    set_mla_kv_buffer_naive(rows, slots, latent, rope, reserved_skip_index=-1, dcp_world_size=1, dcp_rank=0)
