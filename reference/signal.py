import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array


def transform_lengths(length: int) -> list[int | None]:
    """The whole signal, or cut or padded to an odd or an even length."""
    return [None, length + 3, length // 2 + 1, 2 * length + 2, 1]


def spoiled(spectrum: Array, axis: int) -> Array:
    """The transforms of signals with NaN or infinity. Which of their parts stay finite depends on the butterflies."""
    return np.asarray(~np.isfinite(spectrum).all(axis, keepdims=True))


def frame(x: Array, frame_length: int, hop_length: int, axis: int) -> Array:
    """[..., frame_length, frames] for axis -1, and [frames, frame_length, ...] for axis 0. A short rest is dropped."""
    if axis == 0:
        return frame(x.T, frame_length, hop_length, -1).T
    return sliding_window_view(x, frame_length, -1)[..., ::hop_length, :].mT


def overlap_add(x: Array, hop_length: int, axis: int) -> Array:
    """The sum of frames, laid out as `frame` gives them, each `hop_length` after the last."""
    if axis == 0:
        return overlap_add(x.T, hop_length, -1).T
    *batch, length, frames = x.shape
    hops = -(-length // hop_length)
    out = np.zeros_like(x, shape=(*batch, frames + hops - 1, hop_length))
    for hop in range(hops):
        part = x[..., hop * hop_length : (hop + 1) * hop_length, :].mT
        out[..., hop : hop + frames, : part.shape[-1]] += part
    return out.reshape(*batch, (frames + hops - 1) * hop_length)[..., : (frames - 1) * hop_length + length]


def hop_lengths(length: int) -> list[int]:
    """Frames that overlap by half, not at all, by one sample, and many times."""
    return [max(hop, 1) for hop in ((length + 1) // 2, length, length - 1, length // 64, length // 3)]
