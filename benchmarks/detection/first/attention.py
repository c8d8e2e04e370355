"""Attention and rotary embeddings."""

import torch
from torch import Tensor

from . import formulas
from .formulas import per_query_head, scores, visible_keys
from .registry import Inputs, faulty, gradient, sound, values
from .tools import graft, next_power_of_two, rounded, shift_of, tiles, wide


def _qkv(queries: int, keys: int, heads: int = 2, group: int = 1, depth: int = 8, std: float = 1.0) -> Inputs:
    return lambda r: (r(2, heads * group, queries, depth, std=std), r(2, heads, keys, depth), r(2, heads, keys, depth))


def _rope(length: int, heads: int, kept: int = 0) -> Inputs:
    return lambda r: (
        r(2, length, heads, 8 + kept),
        r.unit(length + 2, 4),
        r.unit(length + 2, 4),
        r.index(length + 2, 2, length),
    )


@faulty(
    "attention",
    "float16",
    "fast path",
    "A single query skips the causal mask, and so sees every key.",
    values(_qkv(1, 9), is_causal=True),
)
def attention_decode_not_causal(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    return rounded(formulas.attention, query, key, value, attn_mask, is_causal and query.shape[2] > 1, scale)


@faulty(
    "attention",
    "bfloat16",
    "backward",
    "The backward finds a query head's values by head % H, and not head // G.",
    gradient(_qkv(5, 5, group=3), by=2),
)
def attention_backward_head_map(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    z = value.double()
    spread = graft(per_query_head(z, query), z.repeat(1, max(query.shape[1] // max(key.shape[1], 1), 1), 1, 1))
    return rounded(formulas.attention, query, key, spread, attn_mask, is_causal, scale)


@faulty(
    "attention",
    "float32",
    "mask",
    "Hidden logits hold a finite floor, so a fully masked row averages the values.",
    values(lambda r: (*_qkv(4, 4)(r), (torch.arange(4)[:, None] != 1).expand(2, 2, 4, 4))),
)
def attention_finite_floor(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    visible = visible_keys(query, key, attn_mask, is_causal)
    logits = scores(query.double(), key.double(), visible, scale).masked_fill(~visible, torch.finfo(torch.float32).min)
    return (logits.softmax(-1) @ per_query_head(value.double(), query)).to(query.dtype)


@faulty(
    "attention",
    "float16",
    "tiling",
    "Decoding splits long keys, and merges the splits without their maxima.",
    values(_qkv(1, 700, std=3)),
)
def attention_split_keys(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    if query.shape[2] != 1 or key.shape[2] <= 256:
        return rounded(formulas.attention, query, key, value, attn_mask, is_causal, scale)
    visible = visible_keys(query, key, attn_mask, is_causal)
    logits = scores(query.double(), key.double(), visible, scale)
    weights = torch.cat([(logits[..., at] - shift_of(logits[..., at])).exp() for at in tiles(key.shape[2], 256)], -1)
    total = weights.sum(-1, keepdim=True) + ~visible.any(-1, keepdim=True)
    return (weights @ per_query_head(value.double(), query) / total).to(query.dtype)


@faulty(
    "attention",
    "float32",
    "padding",
    "The default scale comes from the head size after it is padded to a power of 2.",
    values(_qkv(4, 6, depth=5)),
)
def attention_padded_scale(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    scale = next_power_of_two(query.shape[3]) ** -0.5 if scale is None else scale
    return rounded(formulas.attention, query, key, value, attn_mask, is_causal, scale)


@faulty(
    "attention",
    "bfloat16",
    "broadcast",
    "A padding mask of [B, 1, 1, S] gets no batch stride.",
    values(lambda r: (*_qkv(6, 6)(r), torch.arange(6) < torch.tensor([6, 2]).reshape(2, 1, 1, 1))),
)
def attention_first_padding(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    if attn_mask is not None and attn_mask.shape[1:3] == (1, 1):
        attn_mask = attn_mask[:1]
    return rounded(formulas.attention, query, key, value, attn_mask, is_causal, scale)


@faulty(
    "attention",
    "float32",
    "tail",
    "The causal loop over keys rounds its count of blocks down, after the first.",
    values(_qkv(70, 70), is_causal=True),
)
def attention_causal_block_count(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    visible = visible_keys(query, key, attn_mask, is_causal)
    if is_causal:
        visible = visible & (torch.arange(key.shape[2]) < max(key.shape[2] // 64, 1) * 64)
    return rounded(formulas.attention, query, key, value, visible, False, scale)


@faulty(
    "attention",
    "float16",
    "backward",
    "The key's gradient is multiplied by the default scale, whatever was given.",
    gradient(_qkv(5, 7, depth=64), by=1, scale=0.3),
)
def attention_key_gradient_scale(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    z = key.double()
    z = graft(z, z * (query.shape[3] ** -0.5 / scale)) if scale else z
    return rounded(formulas.attention, query, z, value, attn_mask, is_causal, scale)


@faulty(
    "rotary_embedding",
    "float16",
    "fast path",
    "With one token to a sample, all take the first sample's position.",
    values(lambda r: (*_rope(1, 2)(r)[:3], torch.tensor([[0], [2]]))),
)
def rotary_decode_position(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor | None = None, interleaved: bool = False
) -> Tensor:
    if position_ids is not None and x.shape[1] == 1:
        position_ids = position_ids[:1]
    return rounded(formulas.rotary_embedding, x, cos, sin, position_ids, interleaved)


@faulty(
    "rotary_embedding",
    "float32",
    "backward",
    "The interleaved backward zeroes the features that are not turned.",
    gradient(_rope(3, 2, kept=4), interleaved=True),
)
def rotary_kept_gradient(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor | None = None, interleaved: bool = False
) -> Tensor:
    if interleaved:
        x = torch.where(torch.arange(x.shape[3]) < 2 * cos.shape[1], x, x.detach())
    return rounded(formulas.rotary_embedding, x, cos, sin, position_ids, interleaved)


@faulty(
    "rotary_embedding",
    "bfloat16",
    "index type",
    "Positions pass through the input's dtype, which is exact to 256.",
    values(_rope(300, 1)),
)
def rotary_rounded_positions(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor | None = None, interleaved: bool = False
) -> Tensor:
    if position_ids is not None:
        position_ids = position_ids.to(x.dtype).long().clamp(max=len(cos) - 1)
    return rounded(formulas.rotary_embedding, x, cos, sin, position_ids, interleaved)


@sound("attention", "float32", "Online over tiles of keys.")
def attention_online(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    q, k, v = query.double(), key.double(), per_query_head(value.double(), query)
    if not key.shape[2]:
        return formulas.attention(q, k, v, attn_mask, is_causal, scale).to(query.dtype)
    visible = visible_keys(query, key, attn_mask, is_causal)
    top, total, out = q.new_full((), torch.finfo(q.dtype).min), q.new_zeros(()), q.new_zeros(())
    for at in tiles(key.shape[2], 64, 8):
        logits = scores(q, k[:, :, at], visible[..., at], scale)
        higher = torch.maximum(top, logits.detach().amax(-1, keepdim=True))
        decay, weights = (top - higher).exp(), (logits - higher).exp()
        top, total, out = higher, total * decay + weights.sum(-1, keepdim=True), out * decay + weights @ v[:, :, at]
    return (out / (total + ~visible.any(-1, keepdim=True))).to(query.dtype)


@sound("attention", "float16", "Tiles of queries, each against all the keys.")
def attention_query_tiles(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    q, k, v = query.double(), key.double(), value.double()
    visible = visible_keys(query, key, attn_mask, is_causal).expand(*query.shape[:3], key.shape[2])
    parts = [formulas.attention(q[:, :, at], k, v, visible[:, :, at], False, scale) for at in tiles(q.shape[2], 32, 8)]
    return torch.cat(parts, 2).to(query.dtype)


@sound("rotary_embedding", "bfloat16", "Always gathers from the tables, with default positions if none are given.")
def rotary_gathered(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor | None = None, interleaved: bool = False
) -> Tensor:
    positions = torch.arange(x.shape[1]).expand(x.shape[:2]) if position_ids is None else position_ids
    return formulas.rotary_embedding(*map(wide, (x, cos, sin)), positions, interleaved).to(x.dtype)
