import jax.numpy as jnp
from jax import Array, lax


def kthvalue(x: Array, k: int, axis: int, keepdim: bool) -> tuple[Array, Array]:
    """argpartition gives int32."""
    indices = jnp.argpartition(x, k - 1, axis).astype(jnp.int64)
    values, indices = (
        lax.index_in_dim(each, k - 1, axis % x.ndim, keepdim) for each in (jnp.partition(x, k - 1, axis), indices)
    )
    return values, indices
