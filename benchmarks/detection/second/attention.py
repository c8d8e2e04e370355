"""Attention and rotary embeddings."""

from functools import lru_cache

import torch
from torch import Tensor

from . import plain
from .registry import Probe, faulty, sound
from .tools import Maybe, blocked, f32, f64, filled, grad_where, guarded, next_power_of_two, store, tiles, top_of


def _qkv(p: Probe, queries: int, keys: int, heads: int = 1, groups: int = 1, width: int = 8) -> list[Tensor]:
    return [p.randn(1, heads * groups, queries, width), p.randn(1, heads, keys, width), p.randn(1, heads, keys, width)]


def _mask(queries: int, keys: int, hidden: tuple[int | slice, ...]) -> Tensor:
    return filled(torch.ones(queries, keys, dtype=torch.bool), hidden, False)[None, None]


@faulty("attention", "float16", "mask", lambda p: p.value(*_qkv(p, 3, 9), is_causal=True))
def attention_bottom_right(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Aligns the causal mask with the last key, which differs where the lengths do."""
    if is_causal:
        queries, keys = query.shape[2], key.shape[2]
        causal = plain.lower_triangle(queries, keys, keys - queries)
        attn_mask = causal if attn_mask is None else causal & attn_mask
    return store(plain.attention(*f64(query, key, value), attn_mask, False, scale), query)


@faulty("attention", "bfloat16", "indexing", lambda p: p.value(*_qkv(p, 5, 5, heads=2, groups=3)))
def attention_tiled_heads(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Finds a query head's key head by remainder, not by quotient."""
    heads = torch.arange(query.shape[1]) % max(key.shape[1], 1)
    q, k, v = f64(query, key, value)
    return store(plain.attention(q, k[:, heads], v[:, heads], attn_mask, is_causal, scale), query)


@faulty("attention", "float32", "mask", lambda p: p.value(*_qkv(p, 4, 6), _mask(4, 6, (1,))))
def attention_finite_fill(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Fills hidden logits with the least float, so a query that sees nothing averages all the values."""
    q, k, v = f64(query, key, value)
    out = plain.attention(q, k, v, attn_mask, is_causal, scale)
    if key.shape[2]:
        sees = plain.visible(q, k, attn_mask, is_causal).any(-1, keepdim=True)
        out = torch.where(sees, out, plain.per_query_head(v, q).mean(2, keepdim=True))
    return store(out, query)


@faulty("attention", "float16", "backward", lambda p: p.grad(*_qkv(p, 6, 6, groups=3), wrt=2, is_causal=True))
def attention_causal_groups(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """The causal backward stores the value's gradient for each query head, so the last of a group wins."""
    q, k, v = f64(query, key, value)
    groups = query.shape[1] // max(key.shape[1], 1)
    if is_causal and groups > 1:
        last = torch.arange(query.shape[1]) % groups == groups - 1
        v = grad_where(last[:, None, None], plain.per_query_head(v, q))
    return store(plain.attention(q, k, v, attn_mask, is_causal, scale), query)


@faulty("attention", "bfloat16", "split merge", lambda p: p.value(*_qkv(p, 1, 1000, heads=2, groups=3), scale=1.0))
def attention_split_decode(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """With one query it splits the keys, and adds the parts without bringing them to one maximum."""
    q, k, v = f64(query, key, value)
    if query.shape[2] != 1 or key.shape[2] <= 256:
        return store(plain.attention(q, k, v, attn_mask, is_causal, scale), query)
    seen = plain.visible(q, k, attn_mask, is_causal)
    scores = plain.logits(q, plain.per_query_head(k, q), seen, scale)
    weights = torch.cat([(part - guarded(top_of(part))).exp() for part in tiles(scores, 256)], -1)
    total = weights.sum(-1, keepdim=True) + ~seen.any(-1, keepdim=True)
    return store(weights @ plain.per_query_head(v, q) / total, query)


@faulty("attention", "float16", "padding", lambda p: p.value(*_qkv(p, 7, 7, width=5)))
def attention_padded_width(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Takes the default scale from the head width after padding it to a power of two."""
    scale = next_power_of_two(query.shape[3]) ** -0.5 if scale is None else scale
    return store(plain.attention(*f64(query, key, value), attn_mask, is_causal, scale), query)


@faulty("attention", "float32", "tile skipping", lambda p: p.value(*_qkv(p, 4, 100), _mask(4, 100, (0, slice(64)))))
def attention_block_sparse(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Skips a 64 by 64 tile if the mask hides it from the tile's first query."""
    if attn_mask is not None and attn_mask.numel():
        queries, keys = attn_mask.shape[-2:]
        live = blocked(attn_mask, 64).any(-1)[..., torch.arange(queries) // 64 * 64, :]
        attn_mask = attn_mask & live[..., torch.arange(keys) // 64]
    return store(plain.attention(*f64(query, key, value), attn_mask, is_causal, scale), query)


@sound("attention", "float16")
def attention_flash(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """An online softmax over tiles of keys, with float32 accumulators."""
    q, k, v = f32(query, key, value)
    seen = plain.visible(q, k, attn_mask, is_causal)
    top = top_of(q[..., :0])
    total, out = torch.zeros_like(top), torch.zeros_like(q)
    keys, values = (tiles(plain.per_query_head(each, q), 128, 2) for each in (k, v))
    for k_tile, v_tile, seen_tile in zip(keys, values, tiles(seen, 128), strict=True):
        scores = plain.logits(q, k_tile, seen_tile, scale)
        new = torch.maximum(top, top_of(scores))
        weights, decay = (scores - guarded(new)).exp(), (top - guarded(new)).exp()
        total, out, top = total * decay + weights.sum(-1, keepdim=True), out * decay + weights @ v_tile, new
    return store(out / (total + ~seen.any(-1, keepdim=True)), query)


@sound("attention", "float32")
def attention_packed_groups(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """Packs the query heads of a group into one long sequence, so that keys are not repeated."""
    q, k, v = f64(query, key, value)
    (batch, heads, keys, width), groups = key.shape, query.shape[1] // max(key.shape[1], 1)
    packed = (batch, heads, groups * query.shape[2])
    seen = plain.visible(q, k, attn_mask, is_causal).expand(*query.shape[:3], keys).reshape(*packed, keys)
    return store(plain.attention(q.reshape(*packed, width), k, v, seen, False, scale).reshape(query.shape), query)


def _rope(p: Probe, length: int, extra: int = 0) -> list[Tensor]:
    angles = p.randn(length + 2, 4, std=3)
    return [p.randn(2, length, 2, 8 + extra), angles.cos(), angles.sin()]


_tables: list[Tensor] = []


@faulty("rotary_embedding", "float32", "stale cache", lambda p: p.value(*_rope(p, 5)) or p.value(*_rope(p, 5)))
def rope_cached_tables(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """Widens its tables again only when their shape changes."""
    if not _tables or _tables[0].shape != cos.shape:
        _tables[:] = f64(cos, sin)
    return store(plain.rotary_embedding(x.double(), *_tables, position_ids, interleaved), x)


@faulty("rotary_embedding", "float16", "backward", lambda p: p.grad(*_rope(p, 5, extra=4), interleaved=True))
def rope_partial(x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False) -> Tensor:
    """The interleaved backward does not copy the gradient of the features that are not turned."""
    wide = x.double()
    if interleaved:
        wide = grad_where(torch.arange(x.shape[-1]) < 2 * cos.shape[1], wide)
    return store(plain.rotary_embedding(wide, *f64(cos, sin), position_ids, interleaved), x)


@faulty("rotary_embedding", "bfloat16", "index type", lambda p: p.value(*_rope(p, 400), p.ints(402, 2, 400)))
def rope_cast_positions(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """Given positions pass through the type of x, which holds integers only up to 256."""
    if position_ids is not None:
        position_ids = position_ids.to(x.dtype).long().clamp(max=len(cos) - 1)
    return store(plain.rotary_embedding(*f64(x, cos, sin), position_ids, interleaved), x)


@lru_cache(maxsize=16)
def _pairing(half: int, interleaved: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Each feature's partner, column of the tables, and sign."""
    at = torch.arange(2 * half)
    partner = at ^ 1 if interleaved else at.roll(half)
    return partner, at // 2 if interleaved else torch.minimum(at, partner), (at - partner).sign().float()


@sound("rotary_embedding", "bfloat16")
def rope_cached_pairing(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    """The rotate-half form, with the pairing of features cached by width and layout."""
    partner, column, sign = _pairing(cos.shape[1], interleaved)
    rows = slice(x.shape[1]) if position_ids is None else position_ids
    cos, sin = (table[rows].float()[..., column].unsqueeze(-2) for table in (cos, sin))
    wide = x.float()
    turned = wide[..., : len(partner)] * cos + wide[..., partner] * (sin * sign)
    return store(torch.cat([turned, wide[..., len(partner) :]], -1), x)
