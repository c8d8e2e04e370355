import paddle
from paddle import Tensor


def full_batch_size_like(
    x: Tensor, shape: tuple[int, ...], value: float, input_dim_idx: int, output_dim_idx: int
) -> Tensor:
    return paddle._C_ops.full_batch_size_like(x, list(shape), x.dtype, value, input_dim_idx, output_dim_idx, x.place)
