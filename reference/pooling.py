from collections.abc import Sequence

import numpy as np

from .arrays import Array
from .images import channels_first, in_format
from .patches import PerAxis, flat, windows


def average(
    x: Array,
    kernel_size: PerAxis,
    stride: PerAxis | None,
    padding: PerAxis,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor_override: int | None,
    data_format: str = "NCHW",
) -> Array:
    """What overhangs the padding is never counted."""
    x = channels_first(x, data_format)
    found = windows(x.shape[2:], kernel_size, stride, padding, 1, ceil_mode)
    divisor = divisor_override or (found.within_padding if count_include_pad else (found.taps >= 0).sum(0))
    return in_format((found.patches(x).sum(2) / divisor).reshape(*x.shape[:2], *found.places), data_format)


def adaptive_average(x: Array, output_size: int | Sequence[int | None], data_format: str = "NCHW") -> Array:
    """Bin i of n runs from floor(i * length / n) to ceil((i + 1) * length / n). None keeps an axis as it is."""
    x = channels_first(x, data_format)
    sizes = (output_size,) * (x.ndim - 2) if isinstance(output_size, int) else output_size
    for axis, bins in enumerate(sizes, 2):
        if bins is not None:
            edges = np.arange(bins + 1) * x.shape[axis]
            starts, stops = edges[:-1] // max(bins, 1), -(-edges[1:] // max(bins, 1))
            rows = x.swapaxes(axis, -1)
            rows = np.concatenate([rows, np.zeros((*rows.shape[:-1], 1))], -1)  # so that every stop is an index
            sums = np.add.reduceat(rows, np.array([starts, stops]).T.ravel(), -1)[..., ::2]
            x = (sums / (stops - starts)).swapaxes(axis, -1)
    return in_format(x, data_format)


def maximum(
    x: Array, kernel_size: PerAxis, stride: PerAxis | None, padding: PerAxis, dilation: PerAxis, ceil_mode: bool
) -> tuple[Array, Array]:
    """With indices into the flattened plane. NaN is the largest, padding is never chosen, and any tie may be."""
    found = windows(x.shape[2:], kernel_size, stride, padding, dilation, ceil_mode)
    taps = np.where(found.taps < 0, found.taps.max(0), found.taps).T
    best = flat(x).take(taps, -1).argmax(-1)
    indices = taps[np.arange(len(taps)), best].reshape(*x.shape[:2], *found.places)
    return at(x, indices), indices


def at(x: Array, indices: Array) -> Array:
    return np.take_along_axis(flat(x), flat(indices), -1).reshape(indices.shape)


def chosen(
    x: Array,
    indices: Array,
    kernel_size: PerAxis,
    stride: PerAxis | None,
    padding: PerAxis,
    dilation: PerAxis,
    ceil_mode: bool,
) -> Array:
    """The elements that `indices` name, each of which must lie in its own window."""
    taps = windows(x.shape[2:], kernel_size, stride, padding, dilation, ceil_mode).taps
    if (indices < 0).any() or not (flat(indices)[:, :, None] == taps).any(2).all():
        raise IndexError("an index lies outside its window")
    return at(x, indices)
