"""Rotary embeddings of packed tokens. Queries and keys are [tokens, heads, features]."""

import numpy as np

from .arrays import Array, scalar_like
from .norm import rms_norm


def _turned(x: Array, cos: Array, sin: Array, interleaved: bool) -> Array:
    """A pair is two neighbours if `interleaved`, else a feature of each half. Features past the pairs are kept.

    The rotation is a matrix product, because most kernels hold its operands in 16 bits.
    """
    half = cos.shape[1]
    pairs = np.arange(2 * half).reshape(2, half, order="F" if interleaved else "C")
    rotation = np.stack([np.stack([cos, -sin]), np.stack([sin, cos])])
    out = x.copy()
    out[..., pairs] = np.einsum("ijtd,thjd->thid", rotation, x[..., pairs])
    return out


def _llama3_share(frequencies: Array, context: int, turns: tuple[float, float]) -> Array:
    """Linear in the number of turns."""
    few, many = turns
    return (many - frequencies * (context / (2 * np.pi))) / (many - few)


def _yarn_share(pairs: Array, theta: float, context: int, turns: tuple[float, float], truncate: bool) -> Array:
    """Linear in the index of the pair. `truncate` widens the band to whole indices."""
    last, first = (len(pairs) * np.log(context / (2 * np.pi * each)) / np.log(theta) for each in turns)
    if truncate:
        first, last = np.floor(first), np.ceil(last)
    first, last = max(first, 0), min(last, 2 * len(pairs) - 1)
    return (pairs - first) / (last - first)


def scaled_rope(
    query: Array,
    key: Array,
    positions: Array,
    rotary_dim: int,
    rope_type: str,
    theta: float,
    factor: float,
    original_context: int,
    turns: tuple[float, float],
    truncate: bool,
    attention_factor: float | None,
    interleaved: bool,
) -> tuple[Array, Array]:
    """A pair that makes fewer than `turns[0]` turns over the original context is slowed by `factor`.

    One that makes more than `turns[1]` keeps its frequency, and those between get a blend. The turned features are
    multiplied by `attention_factor`, which is by default 1 + ln(factor) / 10 for YaRN, and 1 for Llama 3.
    """
    half = rotary_dim // 2
    frequencies = scalar_like(query, theta) ** (-np.arange(half) / half)
    if rope_type == "yarn":
        share = _yarn_share(scalar_like(query, 0) + np.arange(half), theta, original_context, turns, truncate)
    else:
        share = _llama3_share(frequencies, original_context, turns)
    slowed = np.clip(share, 0, 1)
    angles = positions[:, None] * (slowed * frequencies / factor + (1 - slowed) * frequencies)
    if attention_factor is None:
        attention_factor = 1 + np.log(factor) / 10 if rope_type == "yarn" else 1.0
    cos, sin = attention_factor * np.cos(angles), attention_factor * np.sin(angles)
    return _turned(query, cos, sin, interleaved), _turned(key, cos, sin, interleaved)


def mrope(
    query: Array,
    key: Array,
    cos: Array,
    sin: Array,
    positions: Array,
    sections: list[int],
    interleaved_sections: bool,
    interleaved: bool,
) -> tuple[Array, Array]:
    """Each pair is turned by a token's time, height or width, which are the rows of `positions`.

    `sections` counts the pairs of each, which lie in three runs. With `interleaved_sections` they take turns instead,
    and time gets the turns of an axis whose section is used up.
    """
    pairs = np.arange(sum(sections))
    if interleaved_sections:
        axes = np.where(pairs // 3 < np.take(sections, pairs % 3), pairs % 3, 0)
    else:
        axes = np.repeat(np.arange(3), sections)
    cos, sin = (table[positions[axes].T, pairs] for table in (cos, sin))
    return _turned(query, cos, sin, interleaved), _turned(key, cos, sin, interleaved)


def qk_norm_rope(
    qkv: Array,
    q_weight: Array,
    k_weight: Array,
    cos: Array,
    sin: Array,
    positions: Array,
    kv_heads: int,
    eps: float,
    interleaved: bool,
) -> Array:
    """A row holds the query heads, the key heads and the value heads. The norm spans a whole head, turned or not."""
    heads = qkv.reshape(len(qkv), qkv.shape[1] // len(q_weight), len(q_weight))
    query, key, value = np.split(heads, [heads.shape[1] - 2 * kv_heads, heads.shape[1] - kv_heads], 1)
    normalised = np.concatenate([rms_norm(query, q_weight, eps), rms_norm(key, k_weight, eps)], 1)
    turned = _turned(normalised, cos[positions], sin[positions], interleaved)
    return np.concatenate([turned, value], 1).reshape(qkv.shape)
