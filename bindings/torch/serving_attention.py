"""Attention by an online softmax over tiles of keys, in float32."""

import math
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

_TILE = 256


def _finite_or_zero(top: Tensor) -> Tensor:
    return top.masked_fill(top == -math.inf, 0.0)


def flash(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    visible: Tensor,
    scale: float | None,
    softcap: float | None = None,
    sinks: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The output and the log-sum-exp, from float32 operands of [..., tokens, width]."""
    scale = 1 / math.sqrt(query.shape[-1]) if scale is None else scale
    top = query.new_full((*query.shape[:-1], 1), -math.inf)
    total, out = torch.zeros_like(top), query.new_zeros(*query.shape[:-1], value.shape[-1])
    if sinks is not None:  # the running sum starts from the sink, which therefore counts once
        top = top.maximum(sinks.detach())
        total = (sinks - _finite_or_zero(top)).exp()
    for keys, values, seen in zip(key.split(_TILE, -2), value.split(_TILE, -2), visible.split(_TILE, -1), strict=True):
        logits = query @ keys.mT * scale
        logits = (logits if softcap is None else (logits / softcap).tanh() * softcap).where(seen, -math.inf)
        before, top = top, top.maximum(logits.detach().amax(-1, keepdim=True)) if keys.shape[-2] else top
        shift = _finite_or_zero(top)
        powers, decay = (logits - shift).exp(), (before - shift).exp()
        total, out = total * decay + powers.sum(-1, keepdim=True), out * decay + powers @ values
    return out / total.masked_fill(total == 0, 1.0), (top + total.log()).squeeze(-1)


def banded(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    is_causal: bool,
    scale: float | None,
    window_left: int | None = None,
    softcap: float | None = None,
    sinks: Tensor | None = None,
) -> Tensor:
    """From float32 operands of [..., tokens, heads, width]."""
    queries, keys, heads = query.shape[-3], key.shape[-3], key.shape[-2]
    visible = torch.ones(queries, keys, dtype=torch.bool, device=query.device)
    visible = visible.tril(keys - queries) if is_causal else visible
    visible = visible if window_left is None else visible.triu(keys - queries - window_left)
    query = query.unflatten(-2, (heads, -1)).movedim(-4, -2)
    key, value = (each.movedim(-3, -2).unsqueeze(-3) for each in (key, value))
    sinks = None if sinks is None else sinks.float().reshape(heads, -1, 1, 1)
    return flash(query, key, value, visible, scale, softcap, sinks)[0].movedim(-2, -4).flatten(-3, -2)


def varlen_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    is_causal: bool,
    scale: float | None,
) -> Tensor:
    q, k, v = query.float(), key.float(), value.float()
    out = q.new_zeros(*q.shape[:2], v.shape[2])
    spans = list(pairwise(zip(cu_seqlens_q.tolist(), cu_seqlens_k.tolist(), strict=True)))
    for (a, c), (b, d) in spans or [((0, 0), (0, 0))]:  # an empty batch still has a backward
        out[a:b] = banded(q[a:b], k[c:d], v[c:d], is_causal, scale)
    return out.to(query.dtype)


def windowed_softcap_sink_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sinks: Tensor | None,
    window: int | None,
    window_counts_self: bool,
    softcap: float | None,
    scale: float | None,
) -> Tensor:
    left = window - 1 if window is not None and window_counts_self else window
    return banded(query.float(), key.float(), value.float(), True, scale, left, softcap, sinks).to(query.dtype)


def sparse_attention(
    query: Tensor, key: Tensor, value: Tensor, indices: Tensor, block_size: int, is_causal: bool, scale: float | None
) -> Tensor:
    queries, (keys, heads, _), device = len(query), key.shape, query.device
    blocks = keys // block_size + 2  # the last, which -1 names, is all padding

    def listed(x: Tensor) -> Tensor:
        by_block = F.pad(x, (0, 0, 0, 0, 0, blocks * block_size - keys)).unflatten(0, (blocks, block_size))
        return by_block[indices.long(), :, torch.arange(heads, device=device)[:, None]].flatten(2, 3)

    # Counted from 1, so that padding has place 0.
    places = listed(torch.arange(1, keys + 1, device=device)[:, None, None].expand(-1, heads, 1)).mT
    last = keys - torch.arange(queries, device=device).flip(0)[:, None, None, None] if is_causal else keys
    grouped = query.float().unflatten(1, (heads, -1))
    out, _ = flash(grouped, listed(key.float()), listed(value.float()), (places > 0) & (places <= last), scale)
    return out.flatten(1, 2).to(query.dtype)


def merge_attention_states(lses: Tensor, parts: Tensor, log2: bool, heads_first: bool) -> tuple[Tensor, Tensor]:
    exp, log = (torch.exp2, torch.log2) if log2 else (torch.exp, torch.log)
    lses = lses.masked_fill(lses == math.inf, -math.inf)
    lses = (lses.mT if heads_first else lses).unsqueeze(-1)
    shift = _finite_or_zero(lses.amax(0))
    total, out = torch.zeros_like(shift), lses.new_zeros(parts.shape[1:])
    for lse, part in zip(lses, parts, strict=True):
        power = exp(lse - shift)
        total, out = total + power, out + power * part.float().masked_fill(lse == -math.inf, 0.0)
    merged = (shift + log(total)).squeeze(-1)
    return (out / total.masked_fill(total == 0, 1.0)).to(parts.dtype), merged.T if heads_first else merged
