import jax.numpy as jnp
import numpy as np
from jax import Array, lax

PerAxis = int | tuple[int, ...] | list[int]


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
