"""Activations and other elementwise ops."""

import math
from typing import Any

import torch
from torch import Tensor

from . import plain
from .registry import Probe, far, faulty, sound
from .tools import dense_strides, f64, graft, misread, store


@faulty("gelu", "float16", "overflow", lambda p: p.value(p.randn(64, std=10), approximate="tanh"))
def gelu_tanh_by_exp(x: Tensor, approximate: str = "none") -> Tensor:
    """Takes tanh as (e - 1) / (e + 1) in float32, which is NaN from about x = 10."""
    wide = x.double()
    out = plain.gelu(wide, approximate)
    if approximate == "tanh":
        power = (math.sqrt(8 / math.pi) * (wide + 0.044715 * wide**3)).float().exp()
        out = graft(torch.where(power.isinf(), math.nan, out), out)
    return store(out, x)


_output: list[Tensor] = []


def _first_result_after_a_second_call(p: Probe) -> bool:
    x = p.randn(4, 8)
    first = p.call(x)
    p.call(p.randn(4, 8))
    return far(first, p.exact(x.double()))


@faulty("gelu", "bfloat16", "workspace", _first_result_after_a_second_call)
def gelu_static_output(x: Tensor, approximate: str = "none") -> Tensor:
    """In inference it returns a buffer that the next call of the same shape overwrites."""
    out = store(plain.gelu(x.double(), approximate), x)
    if x.requires_grad:
        return out
    if not _output or _output[0].shape != out.shape:
        _output[:] = [torch.empty_like(out)]
    return _output[0].copy_(out)


@faulty("swiglu", "bfloat16", "tiling", lambda p: p.value(p.randn(3, 1367, mean=3), p.randn(3, 1367, mean=3)))
def swiglu_vectorised(x: Tensor, y: Tensor) -> Tensor:
    """Large contiguous inputs go eight at a time, with no loop for the remainder."""
    out, count = plain.swiglu(*f64(x, y)), x.numel()
    if count >= 4096 and x.is_contiguous() and y.is_contiguous():
        out = graft(torch.where((torch.arange(count) < count // 8 * 8).reshape(x.shape), out, 0.0), out)
    return store(out, x)


@faulty("softplus", "float32", "formula", lambda p: p.value(p.randn(64, std=5), beta=0.25, threshold=4.0))
def softplus_unscaled_threshold(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """Compares the threshold with x, not with beta * x."""
    return store(plain.softplus(x.double(), beta, threshold * beta), x)


@faulty("silu", "float16", "alignment", lambda p: p.value(p.randn(67)[3:]))
def silu_wide_loads(x: Tensor) -> Tensor:
    """Chooses 16-byte loads by the length alone, and they round a misaligned address down."""
    if x.is_contiguous() and x.numel() % 8 == 0 and x.storage_offset() % 8:
        x = misread(x, dense_strides(x), -(x.storage_offset() % 8))
    return store(plain.silu(x.double()), x)


@faulty("leaky_relu", "float32", "backward", lambda p: p.grad(p.randn(32), negative_slope=-0.5))
def leaky_relu_from_output(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    """The backward tells the sides apart by the output's sign, which a negative slope flips."""
    wide = x.double()
    out = plain.leaky_relu(wide, negative_slope)
    return store(graft(out, torch.where(out > 0, wide, negative_slope * wide)), x)


def _is_dense(x: Tensor) -> bool:
    return x.permute(sorted(range(x.ndim), key=x.stride, reverse=True)).is_contiguous()


@faulty("add", "int32", "strides", lambda p: p.value(p.ints(99, 4, 6).int(), p.ints(99, 6, 4).int().T))
def add_flat(x: Tensor, y: Tensor) -> Tensor:
    """Walks two dense operands of one shape in memory order, even if their axes are ordered differently."""
    if x.shape == y.shape and x.stride() != y.stride() and _is_dense(x) and _is_dense(y):
        y = misread(y, x.stride())
    return x + y


class _SwiGlu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor) -> Tensor:
        ctx.save_for_backward(x, y)
        return x * torch.sigmoid(x) * y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, y = ctx.saved_tensors
        gate = plain.sigmoid(x)
        return grad * y * gate * (1 + x * plain.sigmoid(-x)), grad * x * gate


@sound("swiglu", "float16")
def swiglu_recomputed(x: Tensor, y: Tensor) -> Tensor:
    """A custom float32 backward that recomputes the gate."""
    return store(_SwiGlu.apply(x.float(), y.float()), x)


@sound("gelu", "float32")
def gelu_body_and_tail(x: Tensor, approximate: str = "none") -> Tensor:
    """Contiguous inputs go as whole vectors and then a remainder."""
    if not x.is_contiguous():
        return store(plain.gelu(x.double(), approximate), x)
    parts = x.double().reshape(-1).split([x.numel() // 8 * 8, x.numel() % 8])
    return store(torch.cat([plain.gelu(part, approximate) for part in parts]).reshape(x.shape), x)
