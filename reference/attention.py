import numpy as np
from numpy.random import Generator

from .activation import softmax
from .arrays import Array, Mark, unmarked
from .norm import layer_norm

NO_MASK, PADDING, SCATTERED, EMPTY_ROWS, LEFT_PADDING = range(5)


def mask(rng: Generator, kind: int, shape: tuple[int, ...], keys: int) -> Array:
    """Which keys each query of this shape sees. EMPTY_ROWS leaves some with none, as LEFT_PADDING does if causal."""
    batch, heads, queries, _ = shape
    places = np.arange(keys)
    if kind == NO_MASK:
        return np.ones((1, 1, 1, keys), bool)
    if kind == PADDING:
        return places <= rng.integers(0, max(keys, 1), (batch, 1, 1, 1))
    if kind == LEFT_PADDING:
        return places >= rng.integers(0, max(keys, 1), (batch, 1, 1, 1))
    scattered = rng.random((batch, heads, queries, keys)) < 0.7
    if kind == SCATTERED:
        return scattered | (places == 0)
    # Each row starts at a random key, so that whole blocks are hidden, and every third one sees nothing.
    starts = rng.integers(0, max(keys, 1), (batch, heads, queries, 1))
    return scattered & (places >= starts) & (np.arange(queries)[:, None] % 3 != 1)


def _per_query_head(shared: Array, query: Array) -> Array:
    groups = query.shape[1] // max(shared.shape[1], 1)
    return shared if groups == 1 else shared.repeat(groups, 1)


def may_seem_masked(query: Array, key: Array, attn_mask: Array | None, is_causal: bool) -> Array:
    """A row whose visible logits are all -inf may count as fully masked."""
    rows = np.asarray(np.isinf(query).any(-1, keepdims=True))
    if np.isinf(key).any():
        visible = _visible(query.shape[2], key.shape[2], attn_mask, is_causal)
        is_low = query @ _per_query_head(key, query).mT == -np.inf
        rows |= (is_low | ~visible).all(-1, keepdims=True) & (is_low & visible).any(-1, keepdims=True)
    return rows


def _visible(queries: int, keys: int, attn_mask: Array | None, is_causal: bool) -> Array:
    visible = np.tri(queries, keys, dtype=bool) if is_causal else np.ones(keys, bool)
    return visible if attn_mask is None else visible & attn_mask


def undecided(query: Array, key: Array, attn_mask: Array | None, is_causal: bool, dtype: str) -> Array:
    """The rows whose two best logits are so large and so close that the rounding of a product picks the winner."""
    rounding = (2.0**-51 if dtype == "float64" else 2.0**-22) * query.shape[3] ** 0.5
    bound = query.shape[3] * np.abs(query).max(initial=0.0) * np.abs(key).max(initial=0.0)
    if key.shape[2] < 2 or bound * rounding < 1:
        return np.array(False)
    visible = _visible(query.shape[2], key.shape[2], attn_mask, is_causal)
    logits = np.sort(np.where(visible, query @ _per_query_head(key, query).mT, -np.inf))
    best, error = logits[..., -1:], rounding * np.abs(logits[..., -1:])
    return np.isfinite(best) & (error > 1) & (best - logits[..., -2:-1] < error)


def attention(
    query: Array, key: Array, value: Array, attn_mask: Array | None, is_causal: bool = False, scale: float | None = None
) -> Array:
    """Consecutive query heads share a key head. Causal query i sees keys 0 to i. A query that sees none gives zeros."""
    key, value = _per_query_head(key, query), _per_query_head(value, query)
    logits = query @ key.mT * (max(query.shape[3], 1) ** -0.5 if scale is None else scale)
    visible = _visible(logits.shape[2], logits.shape[3], attn_mask, is_causal)
    if visible.all():
        return softmax(logits) @ value
    sees_any = visible.any(-1, keepdims=True)
    return (softmax(logits + np.where(visible | ~sees_any, 0.0, -np.inf)) * sees_any) @ value


def causal_softmax(x: Array) -> Array:
    """What lies above the diagonal is not read."""
    return softmax(np.where(np.tri(x.shape[-2], x.shape[-1], dtype=bool), x, -np.inf))


def additive_mask(rng: Generator, drawn: Array) -> Array:
    """A quarter of the keys hidden, but never a query's own."""
    return np.where((rng.random(drawn.shape) < 0.25) & ~np.eye(drawn.shape[-1], dtype=bool), -np.inf, drawn)


def multi_head_attention(
    x: Array,
    qkv: tuple[Array, Array | None],
    linear: tuple[Array, Array | None],
    ln: tuple[Array | None, Array | None],
    attn_mask: Array | None,
    num_heads: int,
    pre_layer_norm: bool,
    epsilon: float,
    add_residual: bool,
    stored: Mark = unmarked,
) -> Array:
    """Each pair is a weight and a bias. The qkv weight is [3, heads, head width, width], or [width, 3 * width]."""

    def projected(rows: Array, weight: Array, bias: Array | None) -> Array:
        product = stored(rows @ weight)
        return product if bias is None else stored(product + bias.ravel())

    batch, length, width = x.shape
    weight = qkv[0] if qkv[0].ndim == 2 else qkv[0].reshape(3 * width, width).T
    hidden = stored(layer_norm(x, *ln, epsilon)) if pre_layer_norm else x
    heads = projected(hidden, weight, qkv[1]).reshape(batch, length, 3, num_heads, width // num_heads)
    query, key, value = heads.transpose(2, 0, 3, 1, 4)
    logits = query @ key.mT * (width // num_heads) ** -0.5
    weights = stored(softmax(logits if attn_mask is None else logits + attn_mask))
    out = projected(stored(weights @ value).swapaxes(1, 2).reshape(x.shape), *linear)
    out = stored(out + x) if add_residual else out
    return out if pre_layer_norm else layer_norm(out, *ln, epsilon)
