import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

Axes = int | tuple[int, ...] | None


def over_axes(function: Callable[..., Tensor], x: Tensor, axis: Axes, keepdim: bool) -> Tensor:
    """For the reductions that take one axis or none: several are merged into one."""
    if isinstance(axis, int):
        result = function(x, axis, keepdim)
        return result[0] if isinstance(result, tuple) else result
    reduced = range(x.ndim) if axis is None else [each % x.ndim for each in axis]
    kept = [each for each in range(x.ndim) if each not in reduced]
    if axis is None:
        result = function(x)
    else:
        rows = x.permute(*kept, *reduced).reshape(*(x.shape[at] for at in kept), math.prod(x.shape[at] for at in axis))
        result = over_axes(function, rows, -1, keepdim=False)
    return result.reshape([1 if at in reduced else n for at, n in enumerate(x.shape)]) if keepdim else result


def median(function: Callable[..., Tensor], x: Tensor, axis: Axes, keepdim: bool, mode: str) -> Tensor:
    """torch gives the lower of the middle two. For integers, the upper is the lower one of ~x."""
    if mode == "min":
        return over_axes(function, x, axis, keepdim)
    if x.is_floating_point():
        return over_axes(partial(_mean_of_middles, function), x, axis, keepdim)
    lower, upper = over_axes(function, x, axis, keepdim), ~over_axes(function, ~x, axis, keepdim)
    return ((lower.double() + upper) / 2).float()


def _mean_of_middles(
    function: Callable[..., Tensor], x: Tensor, axis: int | None = None, keepdim: bool = True
) -> Tensor:
    if axis is None:
        lower, upper = function(x), -function(-x)
    else:
        # Two tied middles each get half of the gradient. A GPU may pick either in any call, so this one is taken out.
        lower, at = function(x, axis, True)
        next_up = function(x.scatter(axis, at, math.inf), axis, True)[0]
        upper = torch.where((x == x).sum(axis, True) % 2 == 1, lower, next_up)
    wide = torch.promote_types(x.dtype, torch.float32)
    mean = ((lower.to(wide) + upper.to(wide)) / 2).to(x.dtype)
    return mean if keepdim or axis is None else mean.squeeze(axis)


def median_by_index(function: Callable[..., Tensor], x: Tensor, axis: int, keepdim: bool, mode: str) -> Tensor:
    assert mode == "min", "only the lower median has an index"
    found = x.gather(axis, function(x, axis, True)[1])
    return found if keepdim else found.squeeze(axis)
