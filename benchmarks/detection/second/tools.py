"""Casts, tiling, and the means to plant a fault in one pass alone."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

Maybe = Tensor | None
Axes = int | Sequence[int] | None
Pair = int | Sequence[int]
INF = math.inf


def widest(x: Tensor) -> Tensor:
    return x.to(torch.complex128 if x.is_complex() else torch.float64)


def f64(*tensors: Maybe) -> list[Any]:
    return [None if each is None else widest(each) for each in tensors]


def f32(*tensors: Maybe) -> list[Any]:
    return [None if each is None else each.float() for each in tensors]


def store(out: Tensor, like: Tensor) -> Tensor:
    """The one rounding."""
    return out.to(like.dtype).contiguous()


def cdiv(a: int, b: int) -> int:
    return -(-a // b)


def next_power_of_two(n: int) -> int:
    return 1 << max(n - 1, 0).bit_length()


def tiles(x: Tensor, block: int, dim: int = -1) -> tuple[Tensor, ...]:
    """At most 32 tiles, each a multiple of `block` but for the last. An empty axis gives one."""
    return x.split(block * max(1, cdiv(x.shape[dim], 32 * block)), dim)


def blocked(rows: Tensor, block: int) -> Tensor:
    """[..., blocks, block], filled up with zeros."""
    count = cdiv(rows.shape[-1], block)
    return pad(rows, (0, count * block - rows.shape[-1])).reshape(*rows.shape[:-1], count, block)


def top_of(rows: Tensor) -> Tensor:
    """Each row's maximum as a constant, and -inf for an empty one."""
    if not rows.shape[-1]:
        return rows.new_full((*rows.shape[:-1], 1), -INF)
    return rows.detach().amax(-1, keepdim=True)


def guarded(top: Tensor) -> Tensor:
    return torch.where(top == -INF, 0.0, top)


def online(rows: Tensor, block: int) -> tuple[Tensor, Tensor]:
    """The running maximum and sum of an online softmax."""
    top = top_of(rows[..., :0])
    total = torch.zeros_like(top)
    for tile in tiles(rows, block):
        new = torch.maximum(top, top_of(tile))
        total = total * (top - guarded(new)).exp() + (tile - guarded(new)).exp().sum(-1, keepdim=True)
        top = new
    return top, total


def pairwise(rows: Tensor) -> Tensor:
    """A tree sum over the last axis."""
    while rows.shape[-1] > 1:
        rows = pad(rows, (0, rows.shape[-1] % 2))
        rows = rows[..., ::2] + rows[..., 1::2]
    return rows.sum(-1)


def moments(rows: Tensor, block: int) -> tuple[Tensor, Tensor]:
    """The mean and the sum of squared deviations, merged tile by tile with Chan's formula."""
    first, *rest = tiles(rows, block)
    count, mean = first.shape[-1], first.mean(-1, keepdim=True)
    squares = (first - mean).square().sum(-1, keepdim=True)
    for tile in rest:
        own, share = tile.mean(-1, keepdim=True), tile.shape[-1] / (count + tile.shape[-1])
        squares = squares + (tile - own).square().sum(-1, keepdim=True) + (own - mean).square() * count * share
        mean, count = mean + (own - mean) * share, count + tile.shape[-1]
    return mean, squares


def axes_of(x: Tensor, axis: Axes) -> list[int]:
    if axis is None or not x.ndim:
        return list(range(x.ndim))
    return [each % x.ndim for each in ([axis] if isinstance(axis, int) else axis)]


def as_rows(x: Tensor, axis: Axes) -> Tensor:
    """The reduced axes, moved to the end and merged."""
    axes = axes_of(x, axis)
    others = [each for each in range(x.ndim) if each not in axes]
    return x.permute(others + axes).reshape(*(x.shape[at] for at in others), math.prod(x.shape[at] for at in axes))


def kept(out: Tensor, x: Tensor, axis: Axes, keepdim: bool) -> Tensor:
    axes = axes_of(x, axis)
    return out.reshape([1 if at in axes else n for at, n in enumerate(x.shape)]) if keepdim else out


def along(function: Callable[[Tensor], Tensor], x: Tensor, axis: int | None) -> Tensor:
    """Applies a function of rows along one axis. None flattens first."""
    if axis is None:
        return function(x.reshape(-1))
    if not x.ndim:
        return function(x.reshape(1)).reshape(())
    return function(x.movedim(axis, -1)).movedim(-1, axis)


def as_matrix(x: Tensor) -> Tensor:
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def filled(x: Tensor, where: Any, value: float) -> Tensor:
    x[where] = value
    return x


class _Graft(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: Tensor, like: Tensor, change: Callable[[Tensor], Tensor] | None) -> Tensor:
        ctx.change = change
        return value.to(like.dtype, copy=True)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, None]:
        return None, ctx.change(grad) if ctx.change else grad, None


def graft(value: Tensor, like: Tensor) -> Tensor:
    """The values of `value` with the derivatives of `like`."""
    return _Graft.apply(value.detach(), like, None)


def on_grad(x: Tensor, change: Callable[[Tensor], Tensor]) -> Tensor:
    """`x`, whose gradient passes through `change`."""
    return _Graft.apply(x.detach(), x, change)


def grad_where(live: Tensor, x: Tensor) -> Tensor:
    return torch.where(live, x, x.detach())


def dense_strides(x: Tensor) -> list[int]:
    return [math.prod(x.shape[at + 1 :]) for at in range(x.ndim)]


def misread(x: Tensor, strides: Sequence[int], shift: int = 0) -> Tensor:
    """What a kernel loads from the memory of `x` with these strides. Reads past the end wrap around."""
    if not x.numel():
        return x
    size = x.untyped_storage().nbytes() // x.element_size()
    at = torch.tensor(x.storage_offset() + shift)
    for length, stride in zip(x.shape, strides, strict=True):
        at = at[..., None] + torch.arange(length) * stride
    return graft(x.detach().as_strided((size,), (1,), 0)[at % size], x)
