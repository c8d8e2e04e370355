import jax
import numpy as np
from jax import Array


def fresh_key() -> Array:
    """optest seeds NumPy's global generator before each case."""
    return jax.random.key(np.random.randint(2**31))
