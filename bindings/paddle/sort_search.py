import paddle
from paddle import Tensor


def unique(x: Tensor, axis: int | None, return_index: bool = False) -> tuple[Tensor, ...]:
    """Paddle's inverse is flat."""
    *values, inverse, counts = paddle.unique(x, return_index, return_inverse=True, return_counts=True, axis=axis)
    return *values, inverse.reshape(x.shape) if axis is None else inverse, counts
