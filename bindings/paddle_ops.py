import math

import paddle
from paddle import Tensor


def isclose(x: Tensor, y: Tensor, rtol: float, atol: float, equal_nan: bool) -> Tensor:
    """Paddle's takes operands of one shape."""
    if x.shape != y.shape:
        shape = paddle.broadcast_shape(x.shape, y.shape)
        x, y = paddle.broadcast_to(x, shape), paddle.broadcast_to(y, shape)
    return paddle.isclose(x, y, rtol, atol, equal_nan)


def logsumexp(x: Tensor, axis: int | tuple[int, ...] | None, keepdim: bool) -> Tensor:
    """Paddle's takes at most four axes, so more are merged into two."""
    if x.ndim <= 4:
        return paddle.logsumexp(x, axis, keepdim)
    reduced = range(x.ndim) if axis is None else [each % x.ndim for each in ([axis] if isinstance(axis, int) else axis)]
    kept = [each for each in range(x.ndim) if each not in reduced]
    rows = x.transpose([*kept, *reduced]).reshape([math.prod(x.shape[each] for each in kept), -1])
    shape = [1 if each in reduced else x.shape[each] for each in (range(x.ndim) if keepdim else kept)]
    return paddle.logsumexp(rows, 1).reshape(shape)


def cumprod(x: Tensor, axis: int | None) -> Tensor:
    """The specs let a 0-d tensor take axis -1. Paddle's range for it is documented as [-rank, rank)."""
    return paddle.cumprod(x, 0 if axis == -1 and not x.ndim else axis)
