"""The ops that `second.plain` lacks, written the same way."""

from typing import Any

import torch
from second import plain
from second.tools import Maybe
from torch import Tensor


def geglu(x: Tensor, y: Tensor, approximate: str = "none") -> Tensor:
    return plain.gelu(x, approximate) * y


def instance_norm(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    return plain.affine(plain.layer_norm(x.flatten(2), eps=eps), weight, bias, 1).reshape(x.shape)


def fused_linear(x: Tensor, weight: Tensor, bias: Maybe = None, transpose_weight: bool = False) -> Tensor:
    return plain.linear(x, plain.turned(weight, transpose_weight), bias)


def fused_linear_activation(
    x: Tensor, y: Tensor, bias: Tensor, trans_x: bool = False, trans_y: bool = False, activation: str | None = None
) -> Tensor:
    out = plain.matmul(x, y, trans_x, trans_y) + bias
    return plain.gelu(out, "tanh") if activation == "gelu" else out.relu() if activation == "relu" else out


def index_select(x: Tensor, index: Tensor, axis: int = 0) -> Tensor:
    return x.index_select(axis, index)


def adamw_amsgrad(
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
) -> tuple[Any, ...]:
    _, mean, square = plain.adamw(param, gradient, exp_avg, exp_avg_sq, beta1=beta1, beta2=beta2, maximize=maximize)
    largest = torch.maximum(max_exp_avg_sq, square)
    update = mean / (1 - beta1**step) / ((largest / (1 - beta2**step)).sqrt() + eps)
    return param * (1 - lr * weight_decay) - lr * update, mean, square, largest
