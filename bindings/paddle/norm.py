import paddle
from paddle import Tensor


def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    data_format: str,
) -> tuple[Tensor, Tensor, Tensor]:
    """Paddle's momentum is the share that is kept, and its running variance is the biased one."""
    count = x.size // max(running_var.size, 1)
    to_biased = (count - 1) / count if training and count else 1.0
    biased = running_var * to_biased
    out = paddle.nn.functional.batch_norm(
        x, running_mean, biased, weight, bias, training, 1 - momentum, eps, data_format
    )
    running_var[...] = biased / to_biased
    return out, running_mean, running_var
