import jax.numpy as jnp
import numpy as np
from jax import Array, lax

PerAxis = int | tuple[int, ...] | list[int]


def conv(
    x: Array, weight: Array, bias: Array | None, stride: PerAxis, padding: PerAxis | str, dilation: PerAxis, groups: int
) -> Array:
    result = lax.conv_general_dilated(
        x,
        weight,
        _per_axis(x, stride),
        padding.upper() if isinstance(padding, str) else [(each, each) for each in _per_axis(x, padding)],
        rhs_dilation=_per_axis(x, dilation),
        feature_group_count=groups,
        precision=lax.Precision.HIGHEST,
    )
    return _with_bias(result, bias)


def conv_transpose(
    x: Array,
    weight: Array,
    bias: Array | None,
    stride: PerAxis,
    padding: PerAxis,
    output_padding: PerAxis,
    dilation: PerAxis,
) -> Array:
    """JAX takes the padding of the dilated input, and has no groups."""
    axes = zip(weight.shape[2:], *(_per_axis(x, each) for each in (dilation, padding, output_padding)), strict=True)
    in_order = tuple(range(x.ndim))
    result = lax.conv_transpose(
        x,
        weight,
        _per_axis(x, stride),
        [((size - 1) * gap - pad, (size - 1) * gap - pad + extra) for size, gap, pad, extra in axes],
        _per_axis(x, dilation),
        lax.ConvDimensionNumbers(in_order, in_order, in_order),
        transpose_kernel=True,
        precision=lax.Precision.HIGHEST,
    )
    return _with_bias(result, bias)


def unfold(x: Array, kernel_size: PerAxis, dilation: PerAxis, padding: PerAxis, stride: PerAxis) -> Array:
    patches = lax.conv_general_dilated_patches(
        x,
        _per_axis(x, kernel_size),
        _per_axis(x, stride),
        [(each, each) for each in _per_axis(x, padding)],
        rhs_dilation=_per_axis(x, dilation),
        precision=lax.Precision.HIGHEST,
    )
    return lax.collapse(patches, 2)


def _per_axis(x: Array, value: PerAxis) -> list[int]:
    return np.broadcast_to(value, x.ndim - 2).tolist()


def _with_bias(result: Array, bias: Array | None) -> Array:
    return result if bias is None else result + jnp.expand_dims(bias, range(1, result.ndim - 1))
