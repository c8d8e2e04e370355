import math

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
