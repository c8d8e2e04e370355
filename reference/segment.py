"""Reducing rows by group, and passing messages along the edges of a graph. A group with no rows gives zeros."""

import numpy as np

from .arrays import Array
from .scatters import positions, reduced

_REDUCE = {"sum": "add", "mean": "add", "max": "amax", "min": "amin"}
_MESSAGE = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}


def segment(data: Array, segment_ids: Array, reduce_op: str, count: int | None = None) -> Array:
    """By default the last group is the highest that is named. NaN spreads, and a mean of integers is truncated."""
    zeros = np.zeros_like(data, shape=(segment_ids.max(initial=-1) + 1 if count is None else count, *data.shape[1:]))
    result = reduced(zeros, positions(zeros).take(segment_ids, 0), data, _REDUCE[reduce_op], include_self=False)
    if reduce_op != "mean":
        return result
    sizes = np.bincount(segment_ids, minlength=len(result)).clip(1).reshape(len(result), *[1] * (data.ndim - 1))
    return (result - np.fmod(result, sizes)) // sizes if data.dtype.kind == "i" else result / sizes


def send_u_recv(x: Array, src: Array, dst: Array, reduce_op: str = "sum", out_size: int | None = None) -> Array:
    """An `out_size` of None or 0 means the rows of `x`."""
    return segment(x.take(src, 0), dst, reduce_op, out_size or len(x))


def send_ue_recv(
    x: Array,
    y: Array,
    src: Array,
    dst: Array,
    message_op: str = "add",
    reduce_op: str = "sum",
    out_size: int | None = None,
) -> Array:
    """`y` has a row for each edge."""
    return segment(_messages(x.take(src, 0), y, message_op), dst, reduce_op, out_size or len(x))


def send_uv(x: Array, y: Array, src: Array, dst: Array, message_op: str = "add") -> Array:
    return _messages(x.take(src, 0), y.take(dst, 0), message_op)


def _messages(x: Array, y: Array, message_op: str) -> Array:
    """The axes after the first broadcast against each other, and a vector counts as a column."""
    rank = max(x.ndim, y.ndim, 2)
    return _MESSAGE[message_op](*(np.expand_dims(each, tuple(range(1, 1 + rank - each.ndim))) for each in (x, y)))
