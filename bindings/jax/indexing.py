from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


def index_add(x: Array, index: Array, source: Array, axis: int) -> Array:
    return x.at[(*[slice(None)] * (axis % x.ndim), index)].add(source)


def gather(x: Array, index: Array, axis: int) -> Array:
    return jnp.take(x, index.ravel() if index.ndim else index, axis)


def coordinates(index: Array) -> tuple[Array, ...]:
    """A subscript with an array for each axis."""
    return tuple(index[..., at] for at in range(index.shape[-1]))


def index_put(x: Array, indices: list[Array], value: Array, accumulate: bool) -> Array:
    places = x.at[tuple(indices)]
    return places.add(value) if accumulate else places.set(value)


def multiplex(inputs: list[Array], index: Array) -> Array:
    return jnp.choose(jnp.expand_dims(index, range(2, inputs[0].ndim)), inputs, mode="clip")


def masked_select(x: Array, mask: Array) -> Array:
    return _extract(x, mask, int(np.broadcast_to(mask, np.broadcast_shapes(x.shape, mask.shape)).sum()))


@partial(jax.jit, static_argnums=2)  # one compilation, where the size of the result rules out an outer jit
def _extract(x: Array, mask: Array, size: int) -> Array:
    return jnp.extract(*jnp.broadcast_arrays(mask, x), size=size)
