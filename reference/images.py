"""Paddle's data formats. NCHW and its like put the channels second, and NHWC and its like put them last."""

from .arrays import Array


def shape(data_format: str, batch: int, channels: int, *lengths: int) -> tuple[int, ...]:
    return (batch, *lengths, channels) if data_format.endswith("C") else (batch, channels, *lengths)


def channels_first(x: Array, data_format: str) -> Array:
    return x.transpose(0, -1, *range(1, x.ndim - 1)) if data_format.endswith("C") else x


def in_format(x: Array, data_format: str) -> Array:
    """The inverse of `channels_first`."""
    return x.transpose(0, *range(2, x.ndim), 1) if data_format.endswith("C") else x
