from collections.abc import Callable

import jax.numpy as jnp
from jax import Array


def segment(function: Callable[..., Array], data: Array, segment_ids: Array) -> Array:
    """JAX leaves the reduction's identity in a group with no rows, where the specs want zeros."""
    out = function(data, segment_ids, int(segment_ids[-1]) + 1 if len(segment_ids) else 0, indices_are_sorted=True)
    named = jnp.zeros(len(out), bool).at[segment_ids].set(True)
    return jnp.where(jnp.expand_dims(named, range(1, out.ndim)), out, 0)
