import paddle
from paddle import Tensor


def adamw(
    param: Tensor,
    gradient: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
    weight_decay: float,
    max_exp_avg_sq: Tensor | None = None,
) -> None:
    """The op behind paddle.optimizer.AdamW, which keeps the powers of the betas in place of a step count."""
    scalar_type = "float64" if param.dtype == paddle.float64 else "float32"
    rate, *powers = (paddle.to_tensor([each], scalar_type) for each in (lr, beta1**step, beta2**step))
    tensors = (param, gradient, rate, exp_avg, exp_avg_sq, max_exp_avg_sq, *powers, None, None)
    amsgrad = max_exp_avg_sq is not None
    paddle._C_ops.adamw_(*tensors, beta1, beta2, eps, 1.0, weight_decay, True, False, 1000, False, False, amsgrad)
