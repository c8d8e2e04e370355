from collections.abc import Sequence

import jax
from jax import Array


def resize(x: Array, size: Sequence[int], mode: str) -> Array:
    method = "cubic-pytorch" if mode == "bicubic" else mode
    return jax.image.resize(x, (*x.shape[:2], *size), method, antialias=False)
