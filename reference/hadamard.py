import numpy as np

from .arrays import Array


def hadamard_transform(x: Array, signs: Array | None, block_size: int | None, scale: float | None) -> Array:
    """Each block of the last axis, times `signs`, times Sylvester's matrix, times `scale`.

    By default a row is one block, as long as the next power of two, and the scale makes the matrix orthogonal. A short
    block is padded with zeros, and its result is cut back to its length.
    """
    *rows, length = x.shape
    size = block_size or 1 << max(length - 1, 0).bit_length()
    width = min(size, max(length, 1))  # the rest of the matrix would only meet padding
    index, blocks = np.arange(width), -(-length // width)
    matrix = np.where(np.bitwise_count(index[:, None] & index) % 2, -1, 1)
    flipped = x if signs is None else np.where(np.resize(np.asarray(signs), length) < 0, -x, x)
    padded = np.pad(flipped, [(0, 0)] * len(rows) + [(0, blocks * width - length)])
    out = (padded.reshape(-1, width) @ matrix).reshape(padded.shape)
    return out[..., :length] * (size**-0.5 if scale is None else scale)
