from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

Axes = int | tuple[int, ...] | None
PerAxis = int | tuple[int, ...] | list[int]


def fresh_key() -> Array:
    """optest seeds NumPy's global generator before each case."""
    return jax.random.key(np.random.randint(2**31))


def axes(x: Array, axis: Axes) -> Axes:
    """The specs let a 0-d array take axis 0 or -1. JAX gives it none."""
    return axis if x.ndim else None


def scan(function: Callable[..., Array], x: Array, axis: int | None) -> Array:
    return function(x, axis=axis) if x.ndim or axis is None else function(x[None], axis=0)[0]


def matmul(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Array:
    """On a GPU the default precision for float32 is TF32."""
    x, y = x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y
    return jnp.matmul(x, y, precision=lax.Precision.HIGHEST)


def conv(
    x: Array, weight: Array, bias: Array | None, stride: PerAxis, padding: PerAxis, dilation: PerAxis, groups: int
) -> Array:
    strides, paddings, dilations = (np.broadcast_to(each, x.ndim - 2).tolist() for each in (stride, padding, dilation))
    result = lax.conv_general_dilated(
        x,
        weight,
        strides,
        [(each, each) for each in paddings],
        rhs_dilation=dilations,
        feature_group_count=groups,
        precision=lax.Precision.HIGHEST,
    )
    return result if bias is None else result + jnp.expand_dims(bias, range(1, x.ndim - 1))


def index_add(x: Array, index: Array, source: Array, axis: int) -> Array:
    return x.at[(*[slice(None)] * (axis % x.ndim), index)].add(source)


def layer_norm(x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
    """The default algorithm takes the variance as E[x^2] - E[x]^2, and says that it is unstable."""
    normalised = jax.nn.standardize(x, epsilon=eps, algorithm="stable")
    scaled = normalised if weight is None else normalised * weight
    return scaled if bias is None else scaled + bias


def kthvalue(x: Array, k: int, axis: int, keepdim: bool) -> tuple[Array, Array]:
    """argpartition gives int32."""
    indices = jnp.argpartition(x, k - 1, axis).astype(jnp.int64)
    values, indices = (
        lax.index_in_dim(each, k - 1, axis % x.ndim, keepdim) for each in (jnp.partition(x, k - 1, axis), indices)
    )
    return values, indices
