"""Optimizer steps and quantization."""

import math

import torch
from second import plain
from second.tools import (
    f64,
)
from torch import Tensor

from . import more_plain
from .registry import Probe, faulty, sound

State = tuple[Tensor, ...]


def _written(state: State, results: State) -> State:
    for tensor, result in zip(state, results, strict=True):
        tensor.detach().copy_(result.detach())
    return state


def _first_step(p: Probe, size: float) -> list[Tensor]:
    return [p.randn(32, 16, std=0.02), p.randn(32, 16, std=size), *torch.zeros(2, 32, 16, dtype=p.dtype)]


@faulty("adamw", "float32", "formula", lambda p: p.value(*_first_step(p, 1e-5), eps=1e-6))
def adamw_eps_before_correction(
    param: Tensor,
    gradient: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int = 1,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
    maximize: bool = False,
) -> State:
    """Folds both corrections into the step size, which adds eps to the uncorrected root."""
    eps /= math.sqrt(1 - beta2**step)
    results = plain.adamw(
        *f64(param, gradient, exp_avg, exp_avg_sq), step, lr, beta1, beta2, eps, weight_decay, maximize
    )
    return _written((param, exp_avg, exp_avg_sq), results)


@faulty("adamw", "bfloat16", "precision", lambda p: p.value(*_first_step(p, 0.01)))
def adamw_betas_in_storage_type(
    param: Tensor,
    gradient: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int = 1,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
    maximize: bool = False,
) -> State:
    """The moving averages take their betas in bfloat16, where 0.999 is 1."""
    corrections = (1 - beta1**step, 1 - beta2**step)
    betas = torch.tensor([beta1, beta2], dtype=param.dtype).tolist()
    results = plain.adamw(
        *f64(param, gradient, exp_avg, exp_avg_sq), step, lr, *betas, eps, weight_decay, maximize, corrections
    )
    return _written((param, exp_avg, exp_avg_sq), results)


@faulty(
    "adamw_amsgrad",
    "float32",
    "layout",
    lambda p: p.value(p.randn(16, 32, std=0.02).T, *_first_step(p, 0.01)[1:], torch.zeros(32, 16)),
)
def amsgrad_updates_a_copy(
    param: Tensor,
    gradient: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    max_exp_avg_sq: Tensor,
    step: int = 1,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
    maximize: bool = False,
) -> State:
    """Updates param.contiguous(), so the step of a strided parameter is lost."""
    averages = (exp_avg, exp_avg_sq, max_exp_avg_sq)
    results = more_plain.adamw_amsgrad(
        *f64(param, gradient, *averages), step, lr, beta1, beta2, eps, weight_decay, maximize
    )
    _written((param.contiguous(), *averages), results)
    return param, *averages


@faulty(
    "quantize",
    "float16",
    "overflow",
    lambda p: p.value(p.randn(16, 64), torch.tensor(1 / 64), torch.tensor(20, dtype=torch.int32)),
)
def quantize_clamps_before_zero_point(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    """Clamps to the signed range before it adds the zero point, so an affine level can wrap around."""
    levels = plain.saturated((x.double() / plain.per_channel(scale, x, axis).double()).round(), torch.int8)
    return (levels.int() + plain.per_channel(zero_point, x, axis)).to(to).contiguous()


@sound("adamw", "float32")
def adamw_folded_step_size(
    param: Tensor,
    gradient: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int = 1,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
    maximize: bool = False,
) -> State:
    """Folds both corrections into the step size, and rescales eps to match."""
    weights, slope, mean, square = f64(param, gradient, exp_avg, exp_avg_sq)
    mean = beta1 * mean + (beta1 - 1 if maximize else 1 - beta1) * slope
    square = beta2 * square + (1 - beta2) * slope.square()
    root = math.sqrt(1 - beta2**step)
    weights = weights * (1 - lr * weight_decay) - lr * root / (1 - beta1**step) * mean / (square.sqrt() + eps * root)
    return _written((param, exp_avg, exp_avg_sq), (weights, mean, square))
