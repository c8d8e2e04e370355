import jax
from jax import Array


def attention(
    query: Array, key: Array, value: Array, attn_mask: Array | None, is_causal: bool, scale: float | None
) -> Array:
    """JAX has the heads after the sequence, and on a GPU its default precision for float32 is TF32."""
    query, key, value = (each.swapaxes(1, 2) for each in (query, key, value))
    with jax.default_matmul_precision("highest"):
        out = jax.nn.dot_product_attention(query, key, value, mask=attn_mask, scale=scale, is_causal=is_causal)
    return out.swapaxes(1, 2)
