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
    """torch gives the lower of the middle two. The upper is the lower one of -x, or for integers of ~x."""
    lower = over_axes(function, x, axis, keepdim)
    if mode == "min":
        return lower
    if not x.is_floating_point():
        return ((lower.double() + ~over_axes(function, ~x, axis, keepdim)) / 2).float()
    upper = over_axes(partial(_upper_median, function), x, axis, keepdim)
    wide = torch.promote_types(x.dtype, torch.float32)
    return ((lower.to(wide) + upper.to(wide)) / 2).to(x.dtype)


def _upper_median(function: Callable[..., Tensor], x: Tensor, axis: int | None = None, keepdim: bool = False) -> Tensor:
    """Along an axis, another element than the lower one, so that two tied middles each get half of the gradient."""
    if axis is None:
        return -function(-x)
    lower, at = function(x, axis, True)
    next_up = function(x.scatter(axis, at, math.inf), axis, True)[0]
    upper = torch.where((x == x).sum(axis, True) % 2 == 1, lower, next_up)
    return upper if keepdim else upper.squeeze(axis)


def median_by_index(function: Callable[..., Tensor], x: Tensor, axis: int, keepdim: bool, mode: str) -> Tensor:
    assert mode == "min", "only the lower median has an index"
    found = x.gather(axis, function(x, axis, True)[1])
    return found if keepdim else found.squeeze(axis)
