import jax
import numpy as np
from jax import Array


def fresh_key() -> Array:
    """optest seeds NumPy's global generator before each case."""
    return jax.random.key(np.random.randint(2**31))


def multinomial(x: Array, num_samples: int, replacement: bool) -> Array:
    """JAX's takes logits, puts the samples first and gives int32."""
    shape = (num_samples, *x.shape[:-1])
    drawn = jax.random.categorical(fresh_key(), jax.numpy.log(x), shape=shape, replace=replacement)
    return jax.numpy.moveaxis(drawn, 0, -1).astype(int)
