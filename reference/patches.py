"""Where a sliding window lies, for convolutions and pools."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from . import images
from .arrays import Array, per_axis

PerAxis = int | tuple[int, ...] | list[int]


@dataclass(frozen=True, eq=False)
class Windows:
    places: tuple[int, ...]  # how many there are along each axis
    taps: Array  # [taps, places]: indices into a flattened plane, and -1 outside it
    overhangs: bool
    within_padding: Array  # [places]: the number of taps that are not beyond the padding

    def patches(self, x: Array) -> Array:
        """[batch, channels, taps, places], with zeros outside x."""
        planes = flat(x)
        if self.overhangs:
            planes = np.concatenate([planes, np.zeros((*x.shape[:2], 1))], -1)
        return planes.take(self.taps, -1)


def flat(x: Array) -> Array:
    return x.reshape(*x.shape[:2], math.prod(x.shape[2:]))


def windows(
    lengths: tuple[int, ...],
    kernel_size: PerAxis,
    stride: PerAxis | None,
    padding: PerAxis | str,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
) -> Windows:
    """With `ceil_mode` the last window may overhang the padding, but must start before the input ends, as in ONNX.

    A padding of "same" puts an odd element last.
    """
    rank = len(lengths)
    paddings = (None,) * rank if isinstance(padding, str) else per_axis(padding, rank)
    sizes, strides = per_axis(kernel_size, rank), per_axis(stride or kernel_size, rank)
    return _windows(tuple(zip(lengths, sizes, strides, paddings, per_axis(dilation, rank), strict=True)), ceil_mode)


@lru_cache(maxsize=4)  # a gradient check asks for the same ones many times
def _windows(axes: tuple[tuple[int, int, int, int | None, int], ...], ceil_mode: bool) -> Windows:
    places, taps, within = [], np.zeros((1, 1), np.intp), np.ones(1)
    for length, size, stride, padding, dilation in axes:
        reach = (size - 1) * dilation
        before, after = (reach // 2, reach - reach // 2) if padding is None else (padding, padding)
        starts = np.arange(-before, length + after - reach + (stride - 1) * ceil_mode, stride)
        starts = starts[starts < length] if ceil_mode else starts
        at = np.arange(size)[:, None] * dilation + starts
        outer, inner = taps[:, None, :, None], at[:, None, :]
        taps = np.where((outer >= 0) & (inner >= 0) & (inner < length), outer * length + inner, -1)
        taps = taps.reshape(len(outer) * size, within.size * len(starts))
        within = np.outer(within, (at < length + after).sum(0)).ravel()
        places.append(len(starts))
    return Windows(tuple(places), taps, bool((taps < 0).any()), within)


def shape(
    batch: int, channels: int, places: list[int], kernel_size: PerAxis, dilation: PerAxis = 1, data_format: str = "NCHW"
) -> tuple[int, ...]:
    """Of an input on which the window fits in so many places, at a stride of 1 and without padding."""
    axes = zip(places, per_axis(kernel_size, len(places)), per_axis(dilation, len(places)), strict=True)
    return images.shape(data_format, batch, channels, *(count + (size - 1) * gap for count, size, gap in axes))
