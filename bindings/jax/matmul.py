import jax.numpy as jnp
from jax import Array, lax


def matmul(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Array:
    """On a GPU the default precision for float32 is TF32."""
    x, y = x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y
    return jnp.matmul(x, y, precision=lax.Precision.HIGHEST)
