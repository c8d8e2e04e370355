"""Optimizers and quantisation."""

from functools import lru_cache

import torch
from torch import Tensor

from . import plain
from .registry import Probe, faulty, sound
from .tools import f64

State = tuple[Tensor, Tensor, Tensor]


def _written(state: State, results: State) -> State:
    return tuple(each.copy_(result) for each, result in zip(state, results, strict=True))


def _state(p: Probe) -> list[Tensor]:
    return [p.randn(4, 6), p.randn(4, 6), p.randn(4, 6), p.rand(4, 6)]


@faulty("adamw", "bfloat16", "lost write", lambda p: p.value(*(each.T for each in _state(p)), beta1=0.25))
def adamw_contiguous_moments(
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
    """Updates contiguous copies of strided moments, and does not write them back."""
    wide = f64(param, gradient, exp_avg, exp_avg_sq)
    results = plain.adamw(*wide, step, lr, beta1, beta2, eps, weight_decay, maximize)
    _written((param, exp_avg.contiguous(), exp_avg_sq.contiguous()), results)
    return param, exp_avg, exp_avg_sq


_by_step: dict[int, tuple[float, float]] = {}


def _two_parameter_groups(p: Probe) -> bool:
    return p.value(*_state(p), step=7, lr=0.5) or p.value(*_state(p), step=7, lr=0.5, beta1=0.25)


@faulty("adamw", "float32", "stale cache", _two_parameter_groups)
def adamw_corrections_by_step(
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
    """Caches the bias corrections by the step alone, so a group with other betas gets the first group's."""
    corrections = _by_step.setdefault(step, (1 - beta1**step, 1 - beta2**step))
    wide = f64(param, gradient, exp_avg, exp_avg_sq)
    results = plain.adamw(*wide, step, lr, beta1, beta2, eps, weight_decay, maximize, corrections)
    return _written((param, exp_avg, exp_avg_sq), results)


@lru_cache(maxsize=64)
def _corrections(step: int, beta1: float, beta2: float) -> tuple[float, float]:
    return 1 - beta1**step, 1 - beta2**step


@sound("adamw", "float32")
def adamw_cached_corrections(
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
    """Caches the bias corrections by the step and both betas."""
    wide = f64(param, gradient, exp_avg, exp_avg_sq)
    results = plain.adamw(*wide, step, lr, beta1, beta2, eps, weight_decay, maximize, _corrections(step, beta1, beta2))
    return _written((param, exp_avg, exp_avg_sq), results)


@faulty(
    "quantize",
    "float32",
    "rounding",
    lambda p: p.value(torch.arange(-8, 8) / 4, torch.tensor(0.5), torch.tensor(0, dtype=torch.int32)),
)
def quantize_roundf(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    """Rounds ties away from zero."""
    levels = x.double() / plain.per_channel(scale.double(), x, axis)
    return plain.saturated((levels + 0.5 * levels.sign()).trunc() + plain.per_channel(zero_point, x, axis), to)


@faulty(
    "quantize",
    "bfloat16",
    "indexing",
    lambda p: p.value(p.randn(2, 3, 4, 5), torch.tensor([0.5, 0.125, 0.03125]), torch.zeros(3).int(), axis=1),
)
def quantize_last_stride(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    """Takes the last length for the channel's stride, which is wrong with two axes after the channel's."""
    if not (scale.ndim and x.numel()) or axis % x.ndim == x.ndim - 1:
        return plain.quantize(*f64(x, scale), zero_point, axis, to)
    channel = (torch.arange(x.numel()) // x.shape[-1] % len(scale)).reshape(x.shape)
    return plain.saturated((x.double() / scale.double()[channel]).round() + zero_point[channel], to)


@faulty(
    "dequantize",
    "int8",
    "overflow",
    lambda p: p.value(p.ints(128, 32).char(), torch.tensor(0.5), torch.tensor(-100, dtype=torch.int8)),
)
def dequantize_narrow_difference(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.float32
) -> Tensor:
    """Subtracts the zero point in int8, where the difference wraps."""
    levels = x - plain.per_channel(zero_point, x, axis)
    return (levels.double() * plain.per_channel(scale.double(), x, axis)).to(to)


@sound("quantize", "float16")
def quantize_clamp_first(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    """Divides in float32, and clamps before it rounds."""
    zero, limits = plain.per_channel(zero_point, x, axis).float(), torch.iinfo(to)
    levels = (x.float() / plain.per_channel(scale, x, axis)).nan_to_num()
    return (levels.clamp(limits.min - zero, limits.max - zero).round() + zero).to(to)


@sound("dequantize", "uint8")
def dequantize_table(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.float32
) -> Tensor:
    """With one scale, it looks each byte up in a table of 256."""
    if scale.ndim:
        return plain.dequantize(x, scale.double(), zero_point, axis).to(to)
    table = plain.dequantize(torch.arange(256), scale.double(), zero_point).to(to)
    return table[x.reshape(-1).long()].reshape(x.shape)
