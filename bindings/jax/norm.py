import jax
from jax import Array


def layer_norm(x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
    """The default algorithm takes the variance as E[x^2] - E[x]^2, and says that it is unstable."""
    normalised = jax.nn.standardize(x, epsilon=eps, algorithm="stable")
    scaled = normalised if weight is None else normalised * weight
    return scaled if bias is None else scaled + bias
