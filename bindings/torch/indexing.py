import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


def widened(x: Tensor) -> Tensor:
    """A composed kernel sums 16-bit floats in float32, as a fused one would."""
    return x.float() if x.dtype in (torch.float16, torch.bfloat16) else x


def embedding(index: Tensor, weight: Tensor, padding_idx: int | None) -> Tensor:
    out = torch.nn.functional.embedding(index, weight, padding_idx)
    if padding_idx is not None:
        # torch counts on that row to be zeros. Autograd does not see this write, so the backward is still torch's.
        out.data.masked_fill_((index == padding_idx % len(weight))[..., None], 0)
    return out


def gather(x: Tensor, index: Tensor, axis: int) -> Tensor:
    out = torch.index_select(x, axis, index.flatten())
    return out if index.ndim else out.squeeze(axis)


def _rows(x: Tensor, index: Tensor) -> tuple[Tensor, Tensor]:
    """`x` with the axes that have coordinates as one, and the rows of it that those name."""
    lengths, rest = x.shape[: index.shape[-1]], x.shape[index.shape[-1] :]
    rows = index.new_zeros(index.shape[:-1])
    for at, length in enumerate(lengths):
        rows = rows * length + index[..., at] % length
    return x.reshape(math.prod(lengths), *rest), rows.flatten()


def gather_nd(x: Tensor, index: Tensor) -> Tensor:
    table, rows = _rows(widened(x), index)
    return table.index_select(0, rows).reshape(index.shape[:-1] + table.shape[1:]).to(x.dtype)


def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    table, rows = _rows(widened(x), index)
    return table.index_add(0, rows, widened(updates).reshape(len(rows), *table.shape[1:])).reshape(x.shape).to(x.dtype)


def scatter(x: Tensor, index: Tensor, updates: Tensor, overwrite: bool) -> Tensor:
    index = index.flatten().long() % len(x)
    updates = updates.reshape(len(index), *x.shape[1:])
    if not overwrite:
        return widened(x).index_fill(0, index, 0).index_add(0, index, widened(updates)).to(x.dtype)
    order = torch.arange(len(index), device=x.device)
    last = order == index.new_zeros(len(x)).scatter_reduce(0, index, order, "amax")[index]
    return x.index_copy(0, index[last], updates[last])


def take_along_axis(x: Tensor, indices: Tensor, axis: int, broadcast: bool) -> Tensor:
    return torch.take_along_dim(x, indices.long(), axis) if broadcast else torch.gather(x, axis, indices)


def put_along_axis(
    x: Tensor, indices: Tensor, values: Tensor, axis: int, reduce: str, include_self: bool, broadcast: bool
) -> Tensor:
    if broadcast:
        shape = list(x.shape)
        shape[axis] = indices.shape[axis]
        indices, values = indices.expand(shape), values.expand(shape)
    if reduce == "assign":
        return torch.scatter(x, axis, indices, values)
    name = {"add": "sum", "mul": "prod"}.get(reduce, reduce)
    return torch.scatter_reduce(x, axis, indices, values, name, include_self=include_self)


def multiplex(inputs: list[Tensor], index: Tensor) -> Tensor:
    return torch.stack(inputs)[index[:, 0], torch.arange(len(index), device=index.device)]


def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    beams = torch.arange(ids.shape[2], device=ids.device).expand(ids.shape).clone()
    for time in range(len(ids) - 1, 0, -1):
        beams[time - 1] = parents[time].gather(1, beams[time])
    return ids.gather(2, beams)


def shard_index(x: Tensor, index_num: int, nshards: int, shard_id: int, ignore_value: int) -> Tensor:
    size = (index_num + nshards - 1) // nshards
    offset = x - shard_id * size
    return torch.where((offset >= 0) & (offset < size), offset, ignore_value)


def set_value(x: Tensor, value: Tensor, key: tuple[Any, ...]) -> Tensor:
    x[key] = value
    return x


def slice_scatter(
    x: Tensor, value: Tensor, axes: Sequence[int], starts: Sequence[int], ends: Sequence[int], strides: Sequence[int]
) -> Tensor:
    """torch takes one axis at a time."""
    if len(axes) > 1:
        part = x[(*[slice(None)] * (axes[0] % x.ndim), slice(starts[0], ends[0], strides[0]))]
        value = slice_scatter(part, value, axes[1:], starts[1:], ends[1:], strides[1:])
    return torch.slice_scatter(x, value, axes[0], starts[0], ends[0], strides[0])
