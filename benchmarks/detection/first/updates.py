"""Optimizer steps and quantisation."""

import math

import torch
from torch import Tensor

from . import formulas
from .formulas import per_channel, saturated
from .registry import Draw, faulty, sound, values
from .tools import wide

State = tuple[Tensor, Tensor, Tensor]


def _state(draw: Draw) -> tuple[Tensor, ...]:
    return draw(6, 8), draw(6, 8), draw(6, 8), draw.unit(6, 8)


def _stored(results: State, *targets: Tensor) -> State:
    return tuple(target.copy_(result) for target, result in zip(targets, results, strict=True))


def _points(*points: int) -> Tensor:
    return torch.tensor(points, dtype=torch.int32).squeeze()


@faulty(
    "adamw",
    "float32",
    "formula",
    "Eps is added before the root's bias correction, which shows in early steps.",
    values(_state, lr=0.5, eps=0.125),
)
def adamw_uncorrected_eps(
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
) -> State:
    inputs = map(wide, (param, gradient, exp_avg, exp_avg_sq))
    results = formulas.adamw(*inputs, step, lr, beta1, beta2, eps / math.sqrt(1 - beta2**step), weight_decay)
    return _stored(results, param, exp_avg, exp_avg_sq)


@faulty(
    "adamw",
    "bfloat16",
    "strides",
    "A first moment that is not contiguous is updated in a copy, which is dropped.",
    values(lambda r: (r(6, 8), r(6, 8), r(8, 6).T, r.unit(6, 8)), beta1=0.25),
)
def adamw_lost_moment(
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
) -> State:
    inputs = map(wide, (param, gradient, exp_avg, exp_avg_sq))
    results = formulas.adamw(*inputs, step, lr, beta1, beta2, eps, weight_decay)
    _stored(results, param, exp_avg.contiguous(), exp_avg_sq)
    return param, exp_avg, exp_avg_sq


@faulty(
    "adamw",
    "float16",
    "fast path",
    "The variant without weight decay was copied before maximize was added.",
    values(_state, beta1=0.25, weight_decay=0.0, maximize=True),
)
def adamw_no_decay_variant(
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
    inputs = map(wide, (param, gradient, exp_avg, exp_avg_sq))
    results = formulas.adamw(*inputs, step, lr, beta1, beta2, eps, weight_decay, maximize and weight_decay != 0)
    return _stored(results, param, exp_avg, exp_avg_sq)


@faulty(
    "quantize",
    "float32",
    "rounding",
    "Ties go away from zero, as with roundf.",
    values(lambda r: (r.of([0.25, 1.25, -0.25]), torch.tensor(0.5), _points(0))),
)
def quantize_ties_away(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    levels = x.double() / per_channel(scale.double(), x, axis)
    return saturated((levels.abs() + 0.5).floor().copysign(levels) + per_channel(zero_point, x, axis), to)


@faulty(
    "quantize",
    "bfloat16",
    "overflow",
    "Levels become int32 before the clamp, and a huge one becomes the least.",
    values(lambda r: (r.of([1.0, 1e10]), torch.tensor(0.5), _points(0))),
)
def quantize_cast_before_clamp(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    levels = (x.double() / per_channel(scale.double(), x, axis)).round() + per_channel(zero_point, x, axis)
    return saturated(levels.masked_fill(levels >= 2.0**31, -(2.0**31)), to)


@faulty(
    "quantize",
    "float16",
    "layout",
    "Along a middle axis, all channels take the first one's zero point.",
    values(lambda r: (r(2, 3, 4), torch.full((3,), 0.25), _points(0, 20, -20)), axis=1),
)
def quantize_middle_axis(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    if zero_point.ndim and 0 < axis % x.ndim < x.ndim - 1:
        zero_point = zero_point[:1]
    return formulas.quantize(x.double(), scale.double(), zero_point, axis, to)


@faulty(
    "dequantize",
    "int8",
    "overflow",
    "The zero point is subtracted in int8, which wraps around.",
    values(lambda r: (r.of([100, -100]), torch.tensor(0.5), r.of(-60))),
)
def dequantize_narrow_difference(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.float32
) -> Tensor:
    return ((x - per_channel(zero_point, x, axis)).to(x.dtype).double() * per_channel(scale, x, axis)).to(to)


@sound("adamw", "float32", "The bias corrections are folded into the step size and eps.")
def adamw_folded_corrections(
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
    slope, root = -gradient.double() if maximize else gradient.double(), math.sqrt(1 - beta2**step)
    first = beta1 * exp_avg.double() + (1 - beta1) * slope
    second = beta2 * exp_avg_sq.double() + (1 - beta2) * slope * slope
    update = lr * root / (1 - beta1**step) * first / (second.sqrt() + eps * root)
    return _stored((param.double() * (1 - lr * weight_decay) - update, first, second), param, exp_avg, exp_avg_sq)


@sound("quantize", "float16", "Divides in float32, and clamps before it rounds.")
def quantize_clamp_first(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8
) -> Tensor:
    levels = (x.float() / per_channel(scale, x, axis)).clamp(-512, 512).round()
    return saturated(levels + per_channel(zero_point, x, axis), to)


@sound("dequantize", "uint8", "Subtracts in int32, and multiplies in float32.")
def dequantize_widened(
    x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.float32
) -> Tensor:
    return ((x.int() - per_channel(zero_point, x, axis).int()).float() * per_channel(scale, x, axis)).to(to)
