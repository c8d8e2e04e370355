"""Attention and rotary embeddings."""

from typing import Any

import torch
from second import plain
from second.tools import (
    INF,
    Maybe,
    f32,
    f64,
    grad_where,
    graft,
    guarded,
    next_power_of_two,
    store,
    tiles,
    top_of,
)
from torch import Tensor

from .registry import Probe, faulty, sound


def _qkv(
    p: Probe, queries: int, keys: int, width: int = 64, groups: int = 1, mean: float = 0.0, std: float = 1.0
) -> list[Tensor]:
    query, key = (
        p.randn(2, 2 * groups, queries, width, mean=mean, std=std),
        p.randn(2, 2, keys, width, mean=mean, std=std),
    )
    return [query, key, p.randn(2, 2, keys, width)]


def _per_head(query: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    return query, plain.per_query_head(key, query), plain.per_query_head(value, query)


def _scale(query: Tensor, scale: float | None) -> float:
    return max(query.shape[-1], 1) ** -0.5 if scale is None else scale


def _attend(scores: Tensor, seen: Tensor, value: Tensor, anchors: int | None = None) -> Tensor:
    """From scaled scores. The shift is the maximum over the first `anchors` keys, by default all."""
    scores = scores + torch.where(seen, 0.0, -INF)
    weights = (scores - guarded(top_of(scores[..., :anchors]))).exp()
    return weights @ value / (weights.sum(-1, keepdim=True) + ~seen.any(-1, keepdim=True))


@faulty("attention", "float16", "tiling", lambda p: p.value(*_qkv(p, 256, 256), is_causal=True))
def attention_short_causal_loop(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The causal loop visits one diagonal block of 64 keys, though a block of queries has 128."""
    seen = plain.visible(query, key, attn_mask, is_causal)
    if is_causal:
        seen = seen & (torch.arange(key.shape[2]) < torch.arange(query.shape[2])[:, None] // 128 * 128 + 64)
    return store(plain.attention(*f64(query, key, value), seen, False, scale), query)


@faulty("attention", "bfloat16", "backward", lambda p: p.grad(*_qkv(p, 32, 32, groups=4), wrt=2))
def attention_group_overwrites_dv(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The query heads of a group store their gradient of the shared value instead of adding it."""
    q, k, v = _per_head(*f64(query, key, value))
    groups = max(query.shape[1] // max(key.shape[1], 1), 1)
    last = (torch.arange(query.shape[1]) % groups == groups - 1)[:, None, None]
    return store(plain.attention(q, k, grad_where(last, v), attn_mask, is_causal, scale), query)


@faulty(
    "attention",
    "float16",
    "mask",
    lambda p: p.value(*_qkv(p, 1, 1024), torch.arange(1024) < torch.tensor([1024, 300]).reshape(2, 1, 1, 1)),
)
def attention_decode_empty_partition(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Decoding splits the keys into partitions of 256, and one that is wholly masked yields NaN."""
    q, k, v = _per_head(*f64(query, key, value))
    if query.shape[2] != 1 or key.shape[2] <= 256 or is_causal:
        return store(plain.attention(q, k, v, attn_mask, is_causal, scale), query)
    parts = plain.logits(q, k, plain.visible(q, k, attn_mask, False), scale).split(256, -1)
    outs = torch.stack([part.softmax(-1) @ rows for part, rows in zip(parts, v.split(256, 2), strict=True)])
    shares = torch.stack([part.logsumexp(-1, keepdim=True) for part in parts]).softmax(0)
    return store((shares * outs).sum(0), query)


@faulty("attention", "bfloat16", "formula", lambda p: p.value(*_qkv(p, 64, 64, width=80)))
def attention_padded_head_scale(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The default scale comes from the head width after it is padded to a power of two."""
    scale = next_power_of_two(query.shape[-1]) ** -0.5 if scale is None else scale
    return store(plain.attention(*f64(query, key, value), attn_mask, is_causal, scale), query)


@faulty("attention", "float16", "overflow", lambda p: p.value(*_qkv(p, 16, 16, width=128, mean=24.0)))
def attention_half_scores(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The products of queries and keys are stored in float16 before they are scaled."""
    q, k, v = _per_head(*f64(query, key, value))
    products = q @ k.mT
    scores = graft(products.to(query.dtype), products) * _scale(q, scale)
    return store(_attend(scores, plain.visible(q, k, attn_mask, is_causal), v), query)


@faulty("attention", "float32", "broadcast", lambda p: p.value(*_qkv(p, 32, 32), p.rand(2, 2, 32, 32) < 0.7))
def attention_mask_without_head_stride(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The mask's offset has no term for the head, so every head reads the first one's mask."""
    if attn_mask is not None and attn_mask.ndim > 2:
        attn_mask = attn_mask[..., :1, :, :]
    return store(plain.attention(*f64(query, key, value), attn_mask, is_causal, scale), query)


@faulty("attention", "bfloat16", "backward", lambda p: p.grad(*_qkv(p, 32, 32), scale=1 / 12))
def attention_backward_default_scale(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The backward multiplies the gradient of the scores by the default scale, whichever was given."""
    q, k, v = _per_head(*f64(query, key, value))
    products = q @ k.mT
    scores = graft(products * _scale(q, scale), products * _scale(q, None))
    return store(_attend(scores, plain.visible(q, k, attn_mask, is_causal), v), query)


@faulty("attention", "float32", "overflow", lambda p: p.value(*_qkv(p, 128, 1024, width=128, std=2.0), scale=1.0))
def attention_frozen_maximum(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The shift is the maximum of the first 64 keys and is never raised, so a later peak overflows."""
    q, k, v = _per_head(query, key, value)
    return store(_attend(q @ k.mT * _scale(q, scale), plain.visible(q, k, attn_mask, is_causal), v, 64), query)


def _key_tiles(query: Tensor, key: Tensor, value: Tensor, seen: Tensor, block: int) -> list[tuple[Tensor, ...]]:
    seen = seen.expand(*seen.shape[:-1], key.shape[2])
    _, key, value = _per_head(query, key, value)
    return list(zip(tiles(key, block, 2), tiles(value, block, 2), tiles(seen, block), strict=True))


@sound("attention", "float16")
def attention_streamed(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """An online softmax over tiles of keys, in float32."""
    q, k, v = f32(query, key, value)
    seen = plain.visible(q, k, attn_mask, is_causal)
    top = q.new_full((*q.shape[:-1], 1), -INF)
    total, out = torch.zeros_like(top), torch.zeros_like(q)
    for keys, values, shown in _key_tiles(q, k, v, seen, 128):
        scores = plain.logits(q, keys, shown, scale)
        new = torch.maximum(top, top_of(scores))
        decay, weights = (top - guarded(new)).exp(), (scores - guarded(new)).exp()
        top, total, out = new, total * decay + weights.sum(-1, keepdim=True), out * decay + weights @ values
    return store(out / (total + ~seen.any(-1, keepdim=True)), query)


@sound("attention", "bfloat16")
def attention_split_keys(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Independent partitions of the keys, merged by their maxima in a second pass."""
    q, k, v = f64(query, key, value)
    seen, parts = plain.visible(q, k, attn_mask, is_causal), []
    for keys, values, shown in _key_tiles(q, k, v, seen, 256):
        scores = plain.logits(q, keys, shown, scale)
        top = top_of(scores)
        weights = (scores - guarded(top)).exp()
        parts.append((top, weights.sum(-1, keepdim=True), weights @ values))
    tops, totals, outs = (torch.stack(each) for each in zip(*parts, strict=True))
    shares = (tops - guarded(tops.amax(0))).exp()
    return store((shares * outs).sum(0) / ((shares * totals).sum(0) + ~seen.any(-1, keepdim=True)), query)


@sound("attention", "float32")
def attention_query_chunks(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Chunks of queries, each against all the keys."""
    q, k, v = _per_head(*f64(query, key, value))
    seen = plain.visible(q, k, attn_mask, is_causal)
    seen = seen.expand(*seen.shape[:-2], q.shape[2], k.shape[2])
    chunks = zip(tiles(q, 64, 2), tiles(seen, 64, -2), strict=True)
    return store(torch.cat([_attend(rows @ k.mT * _scale(q, scale), shown, v) for rows, shown in chunks], 2), query)


def _tables(p: Probe, length: int, half: int, base: float = 1e4) -> tuple[Tensor, Tensor]:
    angles = torch.arange(length)[:, None] * base ** (-torch.arange(half) / half)
    return angles.cos().to(p.dtype), angles.sin().to(p.dtype)


@faulty("rotary_embedding", "bfloat16", "backward", lambda p: p.grad(p.randn(2, 16, 4, 64), *_tables(p, 16, 16)))
def rotary_kept_features_no_grad(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """With a partial rotation, the backward leaves the gradient of the kept features at zero."""
    wide = grad_where(torch.arange(x.shape[-1]) < 2 * cos.shape[1], x.double())
    return store(plain.rotary_embedding(wide, *f64(cos, sin), position_ids, interleaved), x)


_PACKED_TABLES: dict[torch.Size, list[Tensor]] = {}


def _two_bases(p: Probe) -> bool:
    x = p.randn(2, 48, 4, 64)
    p.call(x, *_tables(p, 48, 32))
    return p.value(x, *_tables(p, 48, 32, 1e6))


@faulty("rotary_embedding", "float32", "state", _two_bases)
def rotary_tables_cached_by_shape(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """The converted tables are cached by their shape, so a layer with another base gets the earlier ones."""
    if cos.shape not in _PACKED_TABLES:
        _PACKED_TABLES.clear()
        _PACKED_TABLES[cos.shape] = f64(cos.detach(), sin.detach())
    return store(plain.rotary_embedding(x.double(), *_PACKED_TABLES[cos.shape], position_ids, interleaved), x)


@faulty(
    "rotary_embedding",
    "bfloat16",
    "index",
    lambda p: p.value(p.randn(1, 600, 2, 64), *_tables(p, 600, 32), torch.arange(600)[None]),
)
def rotary_positions_in_bfloat16(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """The position ids pass through the type of the activations, which rounds those past 256."""
    if position_ids is not None:
        position_ids = position_ids.to(x.dtype).long().clamp(max=len(cos) - 1)
    return store(plain.rotary_embedding(*f64(x, cos, sin), position_ids, interleaved), x)


class _Rotation(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, cos: Tensor, sin: Tensor, positions: Maybe, interleaved: bool) -> Tensor:
        ctx.save_for_backward(cos, sin, positions)
        ctx.interleaved = interleaved
        return store(plain.rotary_embedding(*f32(x, cos, sin), positions, interleaved), x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Maybe, ...]:
        cos, sin, positions = ctx.saved_tensors
        return _Rotation.apply(grad, cos, -sin, positions, ctx.interleaved), None, None, None, None


@sound("rotary_embedding", "bfloat16")
def rotary_conjugate_backward(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """The backward is the same kernel with the sine negated."""
    return _Rotation.apply(x, cos, sin, position_ids, interleaved)
