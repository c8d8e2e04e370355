import jax.numpy as jnp
from jax import Array


def histogram(x: Array, bins: int, low: float, high: float, density: bool, weight: Array | None = None) -> Array:
    """JAX counts in floats, and takes no bounds from an empty input."""
    span = (low, high) if low < high else None if x.size else (low - 1, high + 1)
    counts = jnp.histogram(x, bins, span, weight, density)[0]
    return counts if density or weight is not None else counts.astype(int)
