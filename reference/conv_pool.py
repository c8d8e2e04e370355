import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array, per_axis

PerAxis = int | tuple[int, ...] | list[int]


def conv(
    x: Array, weight: Array, bias: Array | None, stride: PerAxis, padding: PerAxis, dilation: PerAxis, groups: int
) -> Array:
    """Cross-correlation of [batch, channels, ...] with [filters, channels / groups, ...], padded with zeros."""
    rank = x.ndim - 2
    strides, paddings, dilations = (per_axis(each, rank) for each in (stride, padding, dilation))
    padded = np.pad(x, [(0, 0), (0, 0), *((each, each) for each in paddings)])
    spans = [(size - 1) * gap + 1 for size, gap in zip(weight.shape[2:], dilations, strict=True)]
    every = tuple(slice(None, None, each) for each in (1, 1, *strides, *dilations))
    windows = sliding_window_view(padded, spans, tuple(range(2, x.ndim)))[every]
    batch, places, filters = len(x), windows.shape[2 : 2 + rank], len(weight)
    taps = int(np.prod(weight.shape[1:]))
    columns = np.moveaxis(windows, range(2, 2 + rank), range(-rank, 0)).reshape(batch, groups, taps, np.prod(places))
    result = (weight.reshape(groups, filters // groups, taps) @ columns).reshape(batch, filters, *places)
    return result if bias is None else result + bias.reshape(filters, *(1,) * rank)


def input_size(places: int, size: int, dilation: PerAxis, axis: int) -> int:
    """The length of an input on which a window of this size fits in so many places."""
    return places + (size - 1) * (dilation if isinstance(dilation, int) else dilation[axis])
