"""Ops that only move an image's elements."""

import numpy as np

from .arrays import Array
from .images import channels_first, in_format


def channel_shuffle(x: Array, groups: int, data_format: str) -> Array:
    x = channels_first(x, data_format)
    grouped = x.reshape(len(x), groups, x.shape[1] // groups, *x.shape[2:])
    return in_format(grouped.swapaxes(1, 2).reshape(x.shape), data_format)


def pixel_shuffle(x: Array, factor: int, data_format: str) -> Array:
    x = channels_first(x, data_format)
    batch, channels, height, width = len(x), x.shape[1] // factor**2, *x.shape[2:]
    blocks = x.reshape(batch, channels, factor, factor, height, width).transpose(0, 1, 4, 2, 5, 3)
    return in_format(blocks.reshape(batch, channels, height * factor, width * factor), data_format)


def pixel_unshuffle(x: Array, factor: int, data_format: str) -> Array:
    x = channels_first(x, data_format)
    batch, channels, height, width = *x.shape[:2], x.shape[2] // factor, x.shape[3] // factor
    blocks = x.reshape(batch, channels, height, factor, width, factor).transpose(0, 1, 3, 5, 2, 4)
    return in_format(blocks.reshape(batch, channels * factor**2, height, width), data_format)


def temporal_shift(x: Array, seg_num: int, shift_ratio: float, data_format: str) -> Array:
    """In each clip of `seg_num` frames, one share of the channels comes from the frame before and one from the next."""
    x = channels_first(x, data_format)
    clips = x.reshape(len(x) // seg_num, seg_num, *x.shape[1:])
    first, second = int(x.shape[1] * shift_ratio), int(x.shape[1] * 2 * shift_ratio)
    shifted = np.zeros_like(clips)
    shifted[:, 1:, :first] = clips[:, :-1, :first]
    shifted[:, :-1, first:second] = clips[:, 1:, first:second]
    shifted[:, :, second:] = clips[:, :, second:]
    return in_format(shifted.reshape(x.shape), data_format)
