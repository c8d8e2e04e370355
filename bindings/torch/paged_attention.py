"""Attention over a paged cache. The cache's scales go into the softmax's scale and the output, as kernels fold them."""

import math
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from .serving_attention import banded, flash


def _addresses(block_table: Tensor, seq_lens: Tensor, page_size: int) -> tuple[tuple[Tensor, Tensor], Tensor]:
    """The page and the slot of each place in each sequence, and whether the sequence is that long."""
    places = torch.arange(block_table.shape[1] * page_size, device=block_table.device)
    return (block_table[:, places // page_size].long(), places % page_size), places < seq_lens[:, None]


def _loaded(cache: Tensor, block_table: Tensor, seq_lens: Tensor) -> tuple[Tensor, Tensor]:
    """A masked load of [sequences, tokens, ...] in float32, and its mask."""
    at, exists = _addresses(block_table, seq_lens, cache.shape[1])
    return cache[at].float().where(exists[(..., *[None] * (cache.ndim - 2))], 0.0), exists


def _keys_and_values(
    k_cache: Tensor, v_cache: Tensor, block_table: Tensor, seq_lens: Tensor, kv_layout: str
) -> tuple[Tensor, Tensor, Tensor]:
    if kv_layout == "HND":
        k_cache, v_cache = k_cache.transpose(1, 2), v_cache.transpose(1, 2)
    return _loaded(k_cache, block_table, seq_lens)[0], *_loaded(v_cache, block_table, seq_lens)


def decode(
    query: Tensor,
    k_cache: Tensor,
    v_cache: Tensor,
    block_table: Tensor,
    seq_lens: Tensor,
    scale: float | None,
    k_scale: float,
    v_scale: float,
    kv_layout: str,
) -> Tensor:
    key, value, exists = _keys_and_values(k_cache, v_cache, block_table, seq_lens, kv_layout)
    grouped = query.float().unflatten(1, (key.shape[2], -1))
    scale = k_scale * (query.shape[2] ** -0.5 if scale is None else scale)
    out, _ = flash(grouped, key.transpose(1, 2), value.transpose(1, 2), exists[:, None, None], scale)
    return (out.flatten(1, 2) * v_scale).to(query.dtype)


def prefill(
    query: Tensor,
    k_cache: Tensor,
    v_cache: Tensor,
    block_table: Tensor,
    seq_lens: Tensor,
    cu_seqlens_q: Tensor,
    is_causal: bool,
    scale: float | None,
    k_scale: float,
    v_scale: float,
    kv_layout: str,
) -> Tensor:
    keys, values, _ = _keys_and_values(k_cache, v_cache, block_table, seq_lens, kv_layout)
    scale = k_scale * (query.shape[2] ** -0.5 if scale is None else scale)
    out = query.new_empty(query.shape)
    for (a, b), length, key, value in zip(
        pairwise(cu_seqlens_q.tolist()), seq_lens.tolist(), keys, values, strict=True
    ):
        if a < b:
            out[a:b] = banded(query[a:b].float(), key[:length], value[:length], is_causal, scale) * v_scale
    return out


def mla_decode(
    q_latent: Tensor,
    q_rope: Tensor,
    cache: Tensor,
    block_table: Tensor,
    seq_lens: Tensor,
    scale: float,
    kv_scale: float,
    log2: bool,
) -> tuple[Tensor, Tensor]:
    rows, exists = _loaded(cache, block_table, seq_lens)
    query = torch.cat([q_latent, q_rope], -1).float()
    out, lse = flash(query, rows, rows[..., : q_latent.shape[2]], exists[:, None], scale * kv_scale)
    return (out * kv_scale).to(q_latent.dtype), lse * math.log2(math.e) if log2 else lse


def sparse_indexer_topk(
    query: Tensor, head_weights: Tensor, pages: Tensor, block_table: Tensor, seq_lens: Tensor, k: int
) -> tuple[Tensor, Tensor]:
    """`pages` holds bytes: a page's keys in fp8, and then their scales in float32."""
    _, queries, _, width = query.shape
    page_size = pages.shape[1] // (width + 4)
    codes, scales = pages.split([page_size * width, page_size * 4], 1)
    key, _ = _loaded(codes.view(torch.float8_e4m3fn).unflatten(1, (page_size, width)), block_table, seq_lens)
    scale, _ = _loaded(scales.clone(memory_format=torch.contiguous_format).view(torch.float32), block_table, seq_lens)
    logits = torch.einsum("bqh,bqhs->bqs", head_weights, torch.einsum("bqhd,bsd->bqhs", query.float(), key).relu())
    counts = (seq_lens[:, None] - torch.arange(queries, device=query.device).flip(0)).unsqueeze(-1)
    hidden = torch.arange(key.shape[1], device=query.device) >= counts
    logits = (logits * scale[:, None]).masked_fill(hidden, -math.inf)
    # A key that the query sees must beat a hidden one, even with a logit of -inf.
    ranked = logits.clamp(min=torch.finfo(logits.dtype).min).masked_fill(hidden, -math.inf)
    best = F.pad(ranked, (0, max(k - key.shape[1], 0)), value=-math.inf).topk(k, sorted=False).indices
    return logits, best.masked_fill(best >= counts, -1).int()
