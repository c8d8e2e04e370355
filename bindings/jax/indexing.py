from jax import Array


def index_add(x: Array, index: Array, source: Array, axis: int) -> Array:
    return x.at[(*[slice(None)] * (axis % x.ndim), index)].add(source)
