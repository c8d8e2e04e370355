import torch
from torch import Tensor

from .indexing import widened

_MESSAGE = {"add": torch.add, "sub": torch.sub, "mul": torch.mul, "div": torch.div}


def _reduced(rows: Tensor, ids: Tensor, reduce_op: str, count: int) -> Tensor:
    shape, ones = (count, *rows.shape[1:]), [1] * (rows.ndim - 1)
    sizes = torch.bincount(ids, minlength=count).reshape(count, *ones)
    if reduce_op in ("sum", "mean"):
        total = rows.new_zeros(shape).index_add(0, ids, rows)
        rounding = None if rows.is_floating_point() else "trunc"
        return total if reduce_op == "sum" else total.div(sizes.clamp(min=1), rounding_mode=rounding)
    # The backward shares a gradient with the start wherever that equals the result, even if it was left out.
    start = rows.new_full(shape, torch.inf if rows.is_floating_point() else 0)
    places = ids.long().reshape(len(ids), *ones).expand(rows.shape)
    return start.scatter_reduce(0, places, rows, f"a{reduce_op}", include_self=False).masked_fill(sizes == 0, 0)


def _messages(x: Tensor, y: Tensor, message_op: str) -> Tensor:
    while x.ndim < max(y.ndim, 2):
        x = x[:, None]
    while y.ndim < x.ndim:
        y = y[:, None]
    return _MESSAGE[message_op](x, y)


def segment(data: Tensor, segment_ids: Tensor, reduce_op: str) -> Tensor:
    count = int(segment_ids[-1]) + 1 if len(segment_ids) else 0
    return _reduced(widened(data), segment_ids, reduce_op, count).to(data.dtype)


def send_u_recv(x: Tensor, src: Tensor, dst: Tensor, reduce_op: str, out_size: int | None) -> Tensor:
    return _reduced(widened(x).index_select(0, src), dst, reduce_op, out_size or len(x)).to(x.dtype)


def send_ue_recv(
    x: Tensor, y: Tensor, src: Tensor, dst: Tensor, message_op: str, reduce_op: str, out_size: int | None
) -> Tensor:
    messages = _messages(widened(x).index_select(0, src), widened(y), message_op)
    return _reduced(messages, dst, reduce_op, out_size or len(x)).to(x.dtype)


def send_uv(x: Tensor, y: Tensor, src: Tensor, dst: Tensor, message_op: str) -> Tensor:
    return _messages(widened(x).index_select(0, src), widened(y).index_select(0, dst), message_op).to(x.dtype)
