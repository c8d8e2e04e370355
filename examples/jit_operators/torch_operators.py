"""Builds torch_operators.cpp as it is imported, which optest does before any case's clock starts."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils import cpp_extension

cpp_extension.load("example_operators", [str(Path(__file__).with_suffix(".cpp"))], is_python_module=False)

_gate = torch.ops.example.gate
linear = torch.ops.example.linear


def relu(x: Tensor) -> Tensor:
    return _gate(x, x)


def _save_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _gate_backward(ctx: Any, grad_out: Tensor) -> tuple[None, Tensor]:
    x, _ = ctx.saved_tensors
    return None, _gate(x, grad_out)


def _linear_backward(ctx: Any, grad_out: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    x, weight, _ = ctx.saved_tensors
    return grad_out @ weight.T, x.T @ grad_out, grad_out.sum(0)


torch.library.register_autograd("example::gate", _gate_backward, setup_context=_save_inputs)
torch.library.register_autograd("example::linear", _linear_backward, setup_context=_save_inputs)
