import torch
from torch import Tensor
from torch.optim.adamw import adamw as functional_adamw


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
    maximize: bool,
    max_exp_avg_sq: Tensor | None = None,
    fused: bool = False,
) -> None:
    steps_before = torch.tensor(step - 1.0, device=param.device if fused else "cpu")
    functional_adamw(
        [param],
        [gradient],
        [exp_avg],
        [exp_avg_sq],
        [] if max_exp_avg_sq is None else [max_exp_avg_sq],
        [steps_before],
        fused=fused or None,
        amsgrad=max_exp_avg_sq is not None,
        beta1=beta1,
        beta2=beta2,
        lr=lr,
        weight_decay=weight_decay,
        eps=eps,
        maximize=maximize,
    )


def update_loss_scaling(
    x: list[Tensor],
    found_inf: Tensor,
    scale: Tensor,
    good_steps: Tensor,
    bad_steps: Tensor,
    incr_every_n_steps: int,
    decr_every_n_nan_or_inf: int,
    incr_ratio: float,
    decr_ratio: float,
    stop_update: bool,
) -> tuple[list[Tensor], Tensor, Tensor, Tensor]:
    """torch's op keeps the scale and the good steps. It backs off at every bad step, and has no least scale."""
    for each in x:
        each.masked_fill_(found_inf[0], 0)
    if not stop_update:
        bad_steps.add_(1).mul_(found_inf)
        backoff = decr_ratio if bad_steps.item() == decr_every_n_nan_or_inf else 1.0
        torch._amp_update_scale_(scale, good_steps, found_inf.float(), incr_ratio, backoff, incr_every_n_steps)
        scale.clamp_(min=1)
        bad_steps.remainder_(decr_every_n_nan_or_inf)
    return x, scale, good_steps, bad_steps
