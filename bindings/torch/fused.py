"""Composed ops that round once, at the end, as a fused kernel does."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .matmul import matmul


def widened(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def geglu(x: Tensor, y: Tensor, approximate: str) -> Tensor:
    return (F.gelu(widened(x), approximate=approximate) * widened(y)).to(x.dtype)


def act_and_mul_packed(x: Tensor, activation: str, gate_first: bool) -> Tensor:
    halves = widened(x).unflatten(-1, (2, x.shape[-1] // 2))
    gate, up = halves.select(-2, int(not gate_first)), halves.select(-2, int(gate_first))
    if activation == "silu":
        return (F.silu(gate) * up).to(x.dtype)
    return (F.gelu(gate, approximate="tanh" if activation == "gelu_tanh" else "none") * up).to(x.dtype)


def clamped_swiglu(x: Tensor, alpha: float, beta: float, limit: float, interleaved: bool) -> Tensor:
    axis, halves = (-1, (x.shape[-1] // 2, 2)) if interleaved else (-2, (2, x.shape[-1] // 2))
    gate, up = widened(x).clamp(max=limit).unflatten(-1, halves).unbind(axis)
    return (F.silu(alpha * gate) / alpha * (up.clamp(min=-limit) + beta)).to(x.dtype)


def linear_activation(
    x: Tensor, y: Tensor, bias: Tensor | None, trans_x: bool, trans_y: bool, activation: str | None
) -> Tensor:
    out = matmul(widened(x), widened(y), trans_x, trans_y)
    out = out if bias is None else out + widened(bias)
    out = F.gelu(out, approximate="tanh") if activation == "gelu" else out.relu() if activation == "relu" else out
    return out.to(x.dtype)


def rotary_embedding(x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor | None, interleaved: bool) -> Tensor:
    rows, half = slice(x.shape[1]) if position_ids is None else position_ids, cos.shape[1]
    cos, sin = cos[rows].unsqueeze(-2), sin[rows].unsqueeze(-2)
    axis, pairs = (-1, (half, 2)) if interleaved else (-2, (2, half))
    first, second = widened(x[..., : 2 * half]).unflatten(-1, pairs).unbind(axis)
    turned = torch.stack([first * cos - second * sin, second * cos + first * sin], axis)
    return torch.cat([turned.flatten(-2).to(x.dtype), x[..., 2 * half :]], -1)
