from functools import partial

import jax.numpy as jnp
from jax import Array, lax
from jax.scipy import stats


def kthvalue(x: Array, k: int, axis: int, keepdim: bool) -> tuple[Array, Array]:
    """argpartition gives int32."""
    indices = jnp.argpartition(x, k - 1, axis).astype(int)
    values, indices = (
        lax.index_in_dim(each, k - 1, axis % x.ndim, keepdim) for each in (jnp.partition(x, k - 1, axis), indices)
    )
    return values, indices


def argsort(x: Array, axis: int, descending: bool, stable: bool) -> Array:
    return jnp.argsort(jnp.atleast_1d(x), axis, descending=descending, stable=stable).reshape(x.shape)


def sort(x: Array, axis: int, descending: bool, stable: bool) -> tuple[Array, Array]:
    """lax sorts keys and indices together, but only upward. Flipping before and after keeps ties in order."""
    keys = jnp.atleast_1d(x)
    flip = partial(jnp.flip, axis=axis if descending else ())
    positions = lax.broadcasted_iota(int, keys.shape, axis % keys.ndim)
    values, indices = lax.sort_key_val(flip(keys), flip(positions), axis, stable)
    return flip(values).reshape(x.shape), flip(indices).reshape(x.shape)


def topk(x: Array, k: int, axis: int) -> tuple[Array, Array]:
    """top_k gives int32."""
    values, indices = lax.top_k(x, k, axis=axis)
    return values, indices.astype(int)


def mode(x: Array, axis: int, keepdim: bool) -> tuple[Array, Array]:
    """JAX gives a count in place of an index."""
    value = stats.mode(x, axis, keepdims=True).mode
    indices = jnp.argmax((x == value) | (jnp.isnan(x) & jnp.isnan(value)), axis, keepdims=keepdim)
    return value.reshape(indices.shape), indices


def searchsorted(sequence: Array, x: Array, right: bool, index_dtype: jnp.dtype) -> Array:
    """JAX takes one sequence, and gives int32."""
    search = jnp.vectorize(partial(jnp.searchsorted, side="right" if right else "left"), signature="(n),(m)->(m)")
    return search(sequence, x).astype(index_dtype)
