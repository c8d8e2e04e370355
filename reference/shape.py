"""Ops that only move elements."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array, Axes, axes_of

Lengths = list[int]
_PAD_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def split(x: Array, sections: Lengths, axis: int = 0) -> list[Array]:
    """`sections` are the pieces' lengths."""
    return np.split(x, np.cumsum(sections[:-1], dtype=int), axis)


def crop(x: Array, shape: Lengths, offsets: Lengths | None) -> Array:
    """A length of -1 reaches to the end of its axis."""
    spans = zip(offsets or [0] * x.ndim, shape, strict=True)
    return x[tuple(slice(start, None if length < 0 else start + length) for start, length in spans)]


def diag(x: Array, offset: int, padding_value: float) -> Array:
    """A matrix's diagonal, or the matrix with a vector on its diagonal and `padding_value` elsewhere."""
    out = np.diag(x, offset)
    return np.where(np.eye(len(out), k=offset, dtype=bool), out, padding_value) if x.ndim == 1 else out


def pad(x: Array, pad: Lengths, mode: str, value: float, data_format: str | None) -> Array:
    """`pad` holds pairs, from the last axis backwards, or from the one before the channels. A negative width cuts."""
    pairs = [(0, 0)] * (data_format is not None) + list(zip(pad[::2], pad[1::2], strict=True))
    pairs = [(0, 0)] * (x.ndim - len(pairs)) + pairs[::-1]
    x = x[tuple(slice(max(-before, 0), after if after < 0 else None) for before, after in pairs)]
    widths = np.maximum(pairs, 0)
    if mode == "constant":
        return np.pad(x, widths, constant_values=value)
    for axis in np.flatnonzero(widths.any(1)):
        x = x.take(np.pad(np.arange(x.shape[axis]), widths[axis], _PAD_MODES[mode]), axis)  # type: ignore[call-overload]
    return x


def roll(x: Array, shifts: int | Lengths, axis: Axes) -> Array:
    """With no axis, the flattened array is rolled."""
    return np.roll(x, shifts, axis) if x.size and x.ndim else x


def set_storage(source: Array, shape: Lengths | None, stride: Lengths | None, offset: int) -> Array:
    """A view of the source's memory. Strides and offset count elements, from the source's first."""
    if shape is None:
        return source
    if stride is None:
        return source.ravel()[offset : offset + np.prod(shape, dtype=int)].reshape(shape)
    return source.ravel()[offset + np.tensordot(stride, np.indices(shape), 1)]


def squeeze(x: Array, axis: Axes) -> Array:
    """An axis whose length is not 1 stays."""
    return x.squeeze(tuple(each for each in axes_of(x, axis) if x.shape[each] == 1))


def unfold_window(x: Array, axis: int, size: int, step: int) -> Array:
    """The windows lie along `axis`, and their elements along a new last axis."""
    return sliding_window_view(x, size, axis)[(slice(None),) * (axis % x.ndim) + (slice(None, None, step),)]
