import jax
import jax.numpy as jnp
from jax import Array

from .axes import Axes

_PAD_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def crop(x: Array, shape: list[int], offsets: list[int] | None) -> Array:
    starts = offsets or [0] * x.ndim
    stops = [
        whole if length < 0 else start + length for whole, start, length in zip(x.shape, starts, shape, strict=True)
    ]
    return jax.lax.slice(x, starts, stops)


def pad(x: Array, pad: list[int], mode: str, value: float) -> Array:
    widths = [(0, 0)] * (x.ndim - len(pad) // 2) + list(zip(pad[::2], pad[1::2], strict=True))[::-1]
    if mode == "constant":  # jax.numpy takes no negative widths
        return jax.lax.pad(x, jnp.asarray(value).astype(x.dtype), [(*pair, 0) for pair in widths])
    return jnp.pad(x, widths, _PAD_MODES[mode])


def squeeze(x: Array, axis: Axes) -> Array:
    """JAX refuses an axis whose length is not 1."""
    if axis is None or not x.ndim:
        return jnp.squeeze(x)
    return jnp.squeeze(x, [each for each in ((axis,) if isinstance(axis, int) else axis) if x.shape[each] == 1])
