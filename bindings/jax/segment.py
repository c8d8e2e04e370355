from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


def segment(function: Callable[..., Array], data: Array, segment_ids: Array) -> Array:
    return _of_groups(function, data, segment_ids, int(np.asarray(segment_ids).max(initial=-1)) + 1)


@partial(jax.jit, static_argnums=(0, 3))  # one compilation, where the count of groups rules out an outer jit
def _of_groups(function: Callable[..., Array], data: Array, segment_ids: Array, count: int) -> Array:
    """JAX leaves the reduction's identity in a group with no rows, where the specs want zeros."""
    out = function(data, segment_ids, count, indices_are_sorted=True)
    named = jnp.zeros(count, bool).at[segment_ids].set(True)
    return jnp.where(jnp.expand_dims(named, range(1, out.ndim)), out, 0)
