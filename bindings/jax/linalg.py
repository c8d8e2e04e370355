import jax
import jax.numpy as jnp
from jax import Array


def lu(x: Array) -> tuple[Array, Array]:
    """JAX counts pivots from 0."""
    packed, pivots, _ = jax.lax.linalg.lu(x)
    return packed, pivots + 1


def triangular_solve(x: Array, y: Array, upper: bool, transpose: bool, unitriangular: bool) -> Array:
    batch = jnp.broadcast_shapes(x.shape[:-2], y.shape[:-2])
    x, y = (jnp.broadcast_to(each, batch + each.shape[-2:]) for each in (x, y))
    return jax.lax.linalg.triangular_solve(
        x, y, left_side=True, lower=not upper, transpose_a=transpose, unit_diagonal=unitriangular
    )
