"""vLLM's Triton kernels. Each function imports its own module."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

_PADDING = -1


def _scalar(value: float, like: Tensor) -> Tensor:
    return torch.full((), value, device=like.device)


def _by_token(cache: Tensor, layout: str) -> Tensor:
    return cache if layout == "NHD" else cache.transpose(1, 2)


def merge_attention_states(lses: Tensor, parts: Tensor) -> tuple[Tensor, Tensor]:
    from vllm.v1.attention.ops.triton_merge_attn_states import merge_attn_states

    out, lse = parts.new_empty(parts.shape[1:]), lses.new_empty(lses.shape[1:])
    merge_attn_states(out, parts[0], lses[0], parts[1], lses[1], lse)
    return out, lse


def paged_attention(
    query: Tensor,
    caches: tuple[Tensor, Tensor],
    block_table: Tensor,
    seq_lens: Tensor,
    cu_seqlens_q: Tensor | None,
    is_causal: bool,
    scales: tuple[float | None, float, float],
    layout: str,
) -> Tensor:
    """Without offsets, each sequence has one query, and its keys are split four ways."""
    from vllm.v1.attention.ops.triton_unified_attention import unified_attention
    from vllm.v1.kv_cache_interface import KVQuantMode

    (tokens, heads, width), (scale, k_scale, v_scale), splits = query.shape, scales, {}
    if cu_seqlens_q is None:
        cu_seqlens_q = torch.arange(tokens + 1, dtype=torch.int32, device=query.device)
        sums = query.new_empty(tokens, heads, 4, dtype=torch.float32)
        splits = {
            "seq_threshold_3D": 8,
            "num_par_softmax_segments": 4,
            "softmax_segm_output": sums.new_empty(*sums.shape, 1 << (width - 1).bit_length()),
            "softmax_segm_max": torch.empty_like(sums),
            "softmax_segm_expsum": sums,
        }
    out = torch.empty_like(query)
    unified_attention(
        query,
        *(_by_token(each, layout) for each in caches),
        out,
        cu_seqlens_q,
        max_seqlen_q=int(cu_seqlens_q.diff().max()),
        seqused_k=seq_lens,
        max_seqlen_k=int(seq_lens.max()),
        softmax_scale=scale or width**-0.5,
        causal=is_causal,
        window_size=(-1, -1),
        block_table=block_table,
        softcap=0,
        q_descale=None,
        k_descale=_scalar(k_scale, query),
        v_descale=_scalar(v_scale, query),
        kv_quant_mode=KVQuantMode.FP8_PER_TENSOR if caches[0].itemsize == 1 else KVQuantMode.NONE,
        **splits,
    )
    return out


def kv_cache_append(
    key: Tensor, value: Tensor, k_cache: Tensor, v_cache: Tensor, slots: Tensor, k_scale: float, v_scale: float
) -> None:
    from vllm.v1.attention.ops.triton_reshape_and_cache_flash import triton_reshape_and_cache_flash

    kind, scales = "fp8" if k_cache.itemsize == 1 else "auto", (_scalar(each, key) for each in (k_scale, v_scale))
    triton_reshape_and_cache_flash(key, value, k_cache, v_cache, slots, kind, *scales)


def awq_gemm(x: Tensor, codes: Tensor, scales: Tensor, zeros: Tensor) -> Tensor:
    from vllm.model_executor.layers.quantization.awq_triton import awq_gemm_triton

    return awq_gemm_triton(x, codes, scales, zeros, split_k_iters=1)


def w8a8_int8_gemm(x: Tensor, weight: Tensor, scales: Tensor, bias: Tensor | None) -> Tensor:
    from vllm.model_executor.layers.quantization.compressed_tensors.triton_scaled_mm import triton_scaled_mm
    from vllm.model_executor.layers.quantization.utils.int8_utils import per_token_quant_int8

    codes, steps = per_token_quant_int8(x)
    return triton_scaled_mm(codes, weight, steps, scales, x.dtype, bias)


def causal_conv1d(x: Tensor, weight: Tensor, bias: Tensor | None, conv_states: Tensor, *batch: Any) -> Tensor:
    """`batch` has the offsets, the slots, which of them hold a state, and the activation."""
    from vllm.model_executor.layers.mamba.ops.causal_conv1d import causal_conv1d_fn

    return causal_conv1d_fn(x.T, weight, bias, conv_states, *batch, null_block_id=_PADDING).T


def causal_conv1d_update(
    x: Tensor, weight: Tensor, bias: Tensor | None, slots: Tensor, conv_states: Tensor, activation: str | None
) -> Tensor:
    from vllm.model_executor.layers.mamba.ops.causal_conv1d import causal_conv1d_update

    out = x.new_empty(x.shape)
    return causal_conv1d_update(x, conv_states, weight, bias, activation, slots, null_block_id=_PADDING, out=out)


def selective_state_update(
    x: Tensor,
    dt: Tensor,
    matrices: tuple[Tensor, ...],
    z: Tensor | None,
    dt_bias: Tensor,
    slots: Tensor,
    state: Tensor,
    dt_softplus: bool,
) -> Tensor:
    from vllm.model_executor.layers.mamba.ops.mamba_ssm import selective_state_update

    (a, b, c, d), out = matrices, x.new_empty(x.shape)
    selective_state_update(
        state,
        x[:, 0],
        dt.expand_as(x)[:, 0],
        a.expand(state.shape[1:]),
        b[:, 0],
        c[:, 0],
        d.expand(x.shape[2:]),
        dt_bias.expand(x.shape[2:]),
        None if z is None else z[:, 0],
        dt_softplus,
        slots,
        null_block_id=_PADDING,
        out=out[:, 0],
    )
    return out


def mamba2_chunk_scan(
    tensors: tuple[Tensor, ...], initial_state: Tensor, cu_seqlens: Tensor, chunk_size: int, **options: Any
) -> tuple[Tensor, Tensor]:
    """`tensors` are x, dt, A, B and C. The caller cuts the sequences into chunks, and leaves out the empty ones."""
    from vllm.model_executor.layers.mamba.ops.ssd_combined import mamba_chunk_scan_combined_varlen

    live, offsets = cu_seqlens.diff() > 0, cu_seqlens.unique()
    starts = [range(*span, chunk_size) for span in pairwise(offsets.tolist())]
    chunk_offsets = offsets.new_tensor([start for each in starts for start in each] + [len(tensors[0])])
    owners = offsets.new_tensor([n for n, each in enumerate(starts) for _ in each])
    last_chunks = offsets.new_tensor([len(each) for each in starts]).cumsum(0, dtype=torch.int32) - 1
    out, final_state = tensors[0].new_empty(tensors[0].shape), initial_state.clone()
    options |= {"initial_states": initial_state[live], "state_dtype": torch.float32}
    final_state[live] = mamba_chunk_scan_combined_varlen(
        *tensors, chunk_size, offsets, chunk_offsets, last_chunks, owners, out, **options
    )
    return out, final_state


def mla_decode(
    query: tuple[Tensor, Tensor], cache: Tensor, block_table: Tensor, seq_lens: Tensor, scale: float, kv_scale: float
) -> tuple[Tensor, Tensor]:
    """`query` has the latent part and the rotary part."""
    from vllm.v1.attention.ops.triton_decode_attention import decode_attention_fwd

    (batch, heads, width), keys, gain = query[0].shape, cache[:, :, None], _scalar(kv_scale, cache)
    out, parts = torch.empty_like(query[0]), gain.new_empty(batch, heads, 4, width + 1)
    lse = gain.new_empty(batch, heads)
    tensors = torch.cat(query, 2), keys, keys[..., :width], out, lse, block_table, seq_lens, parts
    decode_attention_fwd(*tensors, 4, scale, cache.shape[1], k_scale=gain, v_scale=gain, is_mla=True)
    return out, lse


def min_p_sample(probs: Tensor, min_p: Tensor) -> Tensor:
    """It filters logits."""
    from vllm.v1.worker.gpu.sample.min_p import apply_min_p

    logits = probs.float().log().contiguous()
    apply_min_p(logits, torch.arange(len(probs), device=probs.device), min_p)
    return torch.multinomial(logits.softmax(1), 1)[:, 0].int()


def logit_penalties(logits: Tensor, prompt_ids: Tensor, output_ids: Tensor, penalties: tuple[Tensor, ...]) -> None:
    """Its own kernel counts the tokens, from rows that have the prompt and then the output, with no padding."""
    from vllm.v1.worker.gpu.sample import penalties as kernels

    (batch, vocabulary), ids = logits.shape, torch.cat([prompt_ids, output_ids], 1).int()
    is_token = (ids >= 0) & (ids < vocabulary)
    ids, rows = ids.gather(1, (~is_token).argsort(dim=1, stable=True)), torch.arange(batch, device=logits.device)
    seen, counts = ids.new_empty(batch, -(-vocabulary // 32)), ids.new_empty(batch, vocabulary)
    kernels.bincount(rows, ids, is_token[:, : prompt_ids.shape[1]].sum(1), is_token.sum(1), seen, counts, ids.shape[1])
    no_drafts = ids.new_zeros(batch)
    kernels.apply_penalties(logits, rows, no_drafts, no_drafts, *penalties, seen, counts)


def lora(y: Tensor, x: Tensor, a: Tensor, b: Tensor, ids: Tensor, scale: float, offset: int, accumulate: bool) -> None:
    """In plain torch."""
    from vllm.lora.ops.torch_ops.lora_ops import bgmv_expand_slice, bgmv_shrink

    low_rank = x.new_empty(len(x), a.shape[1], dtype=torch.float32)
    bgmv_shrink(x, a, low_rank, ids, scale)
    bgmv_expand_slice(low_rank, b, y, ids, offset, b.shape[1], accumulate)
