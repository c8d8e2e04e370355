"""Casts, tiles and autograd pieces that the kernels share."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Axes = int | Sequence[int] | None
Pair = int | Sequence[int]


def wide(x: Any) -> Any:
    return x.double() if isinstance(x, Tensor) and x.is_floating_point() else x


def single(x: Tensor | None) -> Any:
    return None if x is None else x.float()


def rounded(formula: Callable[..., Tensor], *arguments: Any) -> Tensor:
    """The formula in float64, rounded once to the first argument's dtype."""
    return formula(*map(wide, arguments)).to(arguments[0].dtype)


def cdiv(count: int, size: int) -> int:
    return -(-count // size)


def next_power_of_two(count: int) -> int:
    return 1 << max(count - 1, 0).bit_length()


def pair(value: Pair) -> tuple[int, ...]:
    return (value, value) if isinstance(value, int) else tuple(value)


def tiles(length: int, least: int, most: int = 16) -> list[slice]:
    """From one to `most` slices that cover an axis."""
    size = max(least, cdiv(length, most))
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def blocks(rows: Tensor, size: int, fill: float = 0) -> Tensor:
    """The last axis as [blocks, size], padded with `fill`. There is always a block, and a lone one is cut to fit."""
    length = rows.shape[-1]
    size = min(size, max(length, 1))
    count = max(cdiv(length, size), 1)
    return functional.pad(rows, (0, count * size - length), value=fill).unflatten(-1, (count, size))


def axes_of(x: Tensor, axis: Axes) -> list[int]:
    if axis is None or not x.ndim:
        return list(range(x.ndim))
    return sorted(each % x.ndim for each in ([axis] if isinstance(axis, int) else axis))


def as_rows(x: Tensor, axis: Axes) -> Tensor:
    """The reduced axes, moved to the end and merged."""
    axes = axes_of(x, axis)
    others = [each for each in range(x.ndim) if each not in axes]
    return x.permute(others + axes).reshape([x.shape[each] for each in others] + [math.prod(x.shape[a] for a in axes)])


def kept(result: Tensor, x: Tensor, axis: Axes, keepdim: bool) -> Tensor:
    axes = axes_of(x, axis)
    return result.reshape([1 if at in axes else n for at, n in enumerate(x.shape)]) if keepdim else result


def as_matrix(x: Tensor) -> Tensor:
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def along(function: Callable[[Tensor], Tensor], x: Tensor, axis: int | None) -> Tensor:
    """A function of rows, applied along one axis. None flattens first."""
    if axis is None:
        return function(x.reshape(-1))
    return function(x.movedim(axis, -1)).movedim(-1, axis) if x.ndim else function(x.reshape(1)).reshape(())


def shift_of(x: Tensor) -> Tensor:
    """Each row's maximum where that is finite, else 0. It has no gradient."""
    return x.detach().amax(-1, keepdim=True).nan_to_num(0, 0, 0) if x.shape[-1] else x.new_zeros(*x.shape[:-1], 1)


def dense_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[at + 1 :]) for at in range(len(shape))]


class _Graft(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: Tensor, surrogate: Tensor) -> Tensor:
        return value.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        return None, grad


class _OnGrad(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, change: Callable[[Tensor], Tensor]) -> Tensor:
        ctx.change = change
        return x.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.change(grad), None


class _Manual(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, forward: Callable[..., Tensor], backward: Callable[..., Any], *inputs: Any) -> Tensor:
        ctx.rule = backward
        ctx.save_for_backward(*inputs)
        return forward(*inputs).clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Any, ...]:
        return None, None, *ctx.rule(grad, *ctx.saved_tensors)


def graft(value: Tensor, surrogate: Tensor) -> Tensor:
    """The values of one tensor with the gradient of another."""
    return _Graft.apply(value.detach(), surrogate)


def on_grad(x: Tensor, change: Callable[[Tensor], Tensor]) -> Tensor:
    """`x`, whose gradient passes through `change`."""
    return _OnGrad.apply(x, change)


def manual(forward: Callable[..., Tensor], backward: Callable[..., Any], *inputs: Tensor | None) -> Tensor:
    """An op with its own `backward(grad, *inputs)`, which autograd can differentiate again."""
    return _Manual.apply(forward, backward, *inputs)


def read_with(x: Tensor, strides: Sequence[int], offset: int | None = None) -> Tensor:
    """What a kernel that assumes these strides would load. Loads stay inside the storage."""
    if not x.numel():
        return x
    size = x.untyped_storage().nbytes() // x.element_size()
    places = torch.tensor(x.storage_offset() if offset is None else offset)
    for length, stride in zip(x.shape, strides, strict=True):
        places = places[..., None] + torch.arange(length) * stride
    return graft(x.detach().as_strided((size,), (1,), 0).take(places.clamp(max=size - 1)), x)
