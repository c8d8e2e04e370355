import math
from collections.abc import Callable

import paddle
from paddle import Tensor


def logsumexp(x: Tensor, axis: int | tuple[int, ...] | None, keepdim: bool) -> Tensor:
    """Paddle's takes at most four axes, so more are merged into two."""
    if x.ndim <= 4:
        return paddle.logsumexp(x, axis, keepdim)
    reduced = range(x.ndim) if axis is None else [each % x.ndim for each in ([axis] if isinstance(axis, int) else axis)]
    kept = [each for each in range(x.ndim) if each not in reduced]
    rows = x.transpose([*kept, *reduced]).reshape([math.prod(x.shape[each] for each in kept), -1])
    shape = [1 if each in reduced else x.shape[each] for each in (range(x.ndim) if keepdim else kept)]
    return paddle.logsumexp(rows, 1).reshape(shape)


def median(x: Tensor, axis: int | None, keepdim: bool, mode: str) -> Tensor:
    """Paddle documents a float32 mean of the middle two for 16-bit inputs."""
    result = _values(paddle.median(x, axis, keepdim, mode))
    return result.astype(x.dtype) if mode == "avg" and x.element_size() == 2 else result


def nanmedian(x: Tensor, axis: int | tuple[int, ...] | None, keepdim: bool, mode: str) -> Tensor:
    return _values(paddle.nanmedian(x, axis, keepdim, mode))


def _values(result: Tensor | tuple[Tensor, Tensor]) -> Tensor:
    return result[0] if isinstance(result, tuple) else result


def median_by_index(function: Callable[..., Tensor], x: Tensor, axis: int, keepdim: bool, mode: str) -> Tensor:
    found = paddle.take_along_axis(x, function(x, axis, True, mode)[1], axis, broadcast=False)
    return found if keepdim else found.squeeze(axis)
