"""Rotary embeddings of packed tokens, in float32 with one rounding."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from .fused import rotary_embedding, widened


def _rotate(x: Tensor, cos: Tensor, sin: Tensor, interleaved: bool) -> Tensor:
    return rotary_embedding(x[None], cos, sin, None, interleaved)[0]


def scaled_rope(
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
    """In place. Angles are computed for each token, without a table."""
    index = torch.arange(rotary_dim // 2, dtype=torch.float32, device=query.device)
    step = 2 * math.log2(theta) / rotary_dim
    fast = torch.exp2(-step * index)
    first_turns, gain = original_context / math.tau, 1.0
    if rope_type == "yarn":
        end, start = (math.log2(first_turns / each) / step for each in turns)
        start, end = (math.floor(start), math.ceil(end)) if truncate else (start, end)
        start, end = max(start, 0), min(end, rotary_dim - 1)
        kept, gain = (end - index) / (end - start), 0.1 * math.log(factor) + 1
    else:
        kept = (fast * first_turns - turns[0]) / (turns[1] - turns[0])
    angles = torch.outer(positions.float(), torch.lerp(fast / factor, fast, kept.clamp(0, 1)))
    gain = gain if attention_factor is None else attention_factor
    cos, sin = angles.cos() * gain, angles.sin() * gain
    return query.copy_(_rotate(query, cos, sin, interleaved)), key.copy_(_rotate(key, cos, sin, interleaved))


def mrope(
    query: Tensor,
    key: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor,
    sections: list[int],
    interleaved_sections: bool,
    interleaved: bool,
) -> tuple[Tensor, Tensor]:
    """Loads the rows of all three positions, and writes height and width over time."""
    by_axis = torch.stack([cos, sin])[:, positions]
    rows = by_axis[:, 0].clone()
    for axis in (1, 2):
        start = sum(sections[:axis])
        own = slice(axis, 3 * sections[axis], 3) if interleaved_sections else slice(start, start + sections[axis])
        rows[..., own] = by_axis[:, axis, :, own]
    return _rotate(query, rows[0], rows[1], interleaved), _rotate(key, rows[0], rows[1], interleaved)


def qk_norm_rope(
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
    """In place. Query and key heads take one pass, in which each head picks its weight."""
    width = len(q_weight)
    count = qkv.shape[1] // width - kv_heads
    heads = qkv[:, : count * width].unflatten(1, (count, width))
    is_query = torch.arange(count, device=qkv.device)[:, None] < count - kv_heads
    normalised = F.rms_norm(widened(heads), [width], None, eps) * torch.where(is_query, q_weight, k_weight)
    heads.copy_(_rotate(normalised, cos[positions], sin[positions], interleaved))
    return qkv
