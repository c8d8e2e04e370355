import paddle
from paddle import Tensor


def isclose(x: Tensor, y: Tensor, rtol: float, atol: float, equal_nan: bool) -> Tensor:
    """Paddle's takes operands of one shape."""
    if x.shape != y.shape:
        shape = paddle.broadcast_shape(x.shape, y.shape)
        x, y = paddle.broadcast_to(x, shape), paddle.broadcast_to(y, shape)
    return paddle.isclose(x, y, rtol, atol, equal_nan)
