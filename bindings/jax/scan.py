import jax.numpy as jnp
from jax import Array, lax


def logcumsumexp(x: Array, axis: int | None) -> Array:
    values, along = _laid_out(x, axis)
    return lax.cumlogsumexp(values, along).reshape(x.size if axis is None else x.shape)


def cummax(x: Array, axis: int | None) -> tuple[Array, Array]:
    """lax gives no indices: they are the last places that held the maximum."""
    values, along = _laid_out(x, axis)
    out = lax.cummax(values, along)
    leads = (values == out) | jnp.isnan(values)
    indices = lax.cummax(leads * lax.broadcasted_iota(int, values.shape, along), along)
    shape = x.size if axis is None else x.shape
    return out.reshape(shape), indices.reshape(shape)


def _laid_out(x: Array, axis: int | None) -> tuple[Array, int]:
    """lax scans take no negative axis, no None and no 0-d array."""
    return (x.ravel(), 0) if axis is None or not x.ndim else (x, axis % x.ndim)
