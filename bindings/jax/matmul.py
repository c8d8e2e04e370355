import jax.numpy as jnp
from jax import Array, lax

_PRECISION = lax.Precision.HIGHEST  # on a GPU the default for float32 is TF32


def matmul(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Array:
    x, y = x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y
    return jnp.matmul(x, y, precision=_PRECISION, preferred_element_type=jnp.int32 if x.dtype == jnp.int8 else None)


def dot(x: Array, y: Array) -> Array:
    last, rows = (x.ndim - 1,), tuple(range(x.ndim - 1))
    return lax.dot_general(x, y, ((last, last), (rows, rows)), _PRECISION)
