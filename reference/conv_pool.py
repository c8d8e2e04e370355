import math

import numpy as np

from .arrays import Array, per_axis
from .images import channels_first, in_format
from .patches import PerAxis, flat, windows


def conv(
    x: Array,
    weight: Array,
    bias: Array | None,
    stride: PerAxis,
    padding: PerAxis | str,
    dilation: PerAxis,
    groups: int,
    data_format: str = "NCHW",
) -> Array:
    """Cross-correlation with [filters, channels / groups, ...], padded with zeros."""
    x = channels_first(x, data_format)
    found = windows(x.shape[2:], weight.shape[2:], stride, padding, dilation)
    filters, terms = len(weight), math.prod(weight.shape[1:])
    columns = found.patches(x).reshape(len(x), groups, terms, math.prod(found.places))
    result = weight.reshape(groups, filters // groups, terms) @ columns
    return in_format(with_bias(result.reshape(len(x), filters, *found.places), bias), data_format)


def conv_transpose(
    x: Array,
    weight: Array,
    bias: Array | None,
    stride: PerAxis,
    padding: PerAxis,
    output_padding: PerAxis,
    groups: int,
    dilation: PerAxis,
    data_format: str = "NCHW",
) -> Array:
    """The adjoint of `conv`, with a weight of [channels, filters / groups, ...]."""
    x = channels_first(x, data_format)
    lengths = transposed_lengths(x.shape[2:], weight.shape[2:], stride, padding, output_padding, dilation)
    taps = windows(lengths, weight.shape[2:], stride, padding, dilation).taps
    batch, channels, filters = len(x), len(weight) // groups, weight.shape[1] * groups
    weights = weight.reshape(groups, channels, math.prod(weight.shape[1:])).swapaxes(1, 2)
    columns = weights @ flat(x).reshape(batch, groups, channels, taps.shape[1])
    slots = math.prod(lengths) + 1  # the first of each plane takes what falls in the padding
    targets = np.arange(1, batch * filters * slots + 1, slots)[:, None] + taps.ravel()
    sums = np.bincount(targets.ravel(), columns.ravel(), batch * filters * slots).astype(float, copy=False)
    result = sums.reshape(batch, filters, slots)[..., 1:].reshape(batch, filters, *lengths)
    return in_format(with_bias(result, bias), data_format)


def transposed_lengths(lengths: tuple[int, ...], *settings: PerAxis) -> tuple[int, ...]:
    """The settings are the kernel's size, the stride, the padding, the output padding and the dilation."""
    axes = zip(lengths, *(per_axis(each, len(lengths)) for each in settings), strict=True)
    return tuple((n - 1) * stride + (size - 1) * gap + 1 - 2 * pad + extra for n, size, stride, pad, extra, gap in axes)


def output_paddings(stride: PerAxis, rank: int) -> list[PerAxis]:
    """None, and the most that the stride leaves room for."""
    most = [each - 1 for each in per_axis(stride, rank)]
    return [0, most] if any(most) else [0]


def with_bias(result: Array, bias: Array | None) -> Array:
    return result if bias is None else result + bias.reshape(len(bias), *(1,) * (result.ndim - 2))


def unfold(x: Array, kernel_size: PerAxis, dilation: PerAxis, padding: PerAxis, stride: PerAxis) -> Array:
    """[batch, channels * taps, places]."""
    patches = windows(x.shape[2:], kernel_size, stride, padding, dilation).patches(x)
    batch, channels, taps, places = patches.shape
    return patches.reshape(batch, channels * taps, places)
