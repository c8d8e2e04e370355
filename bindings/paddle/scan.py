import paddle
from paddle import Tensor


def cumprod(x: Tensor, axis: int | None) -> Tensor:
    """The specs let a 0-d tensor take axis -1. Paddle's range for it is documented as [-rank, rank)."""
    return paddle.cumprod(x, 0 if axis == -1 and not x.ndim else axis)
