"""Activations, plain and gated."""

import math
from typing import Any

import torch
from second import plain
from second.registry import far
from second.tools import (
    Maybe,
    dense_strides,
    f32,
    f64,
    graft,
    misread,
    store,
    tiles,
)
from torch import Tensor

from . import more_plain
from .registry import Probe, faulty, sound


@faulty("swiglu", "bfloat16", "stride", lambda p: p.value(*p.randn(8, 256).chunk(2, -1)))
def swiglu_checks_last_stride(x: Tensor, y: Tensor) -> Tensor:
    """Takes a unit last stride to mean dense, which the halves of a fused projection are not."""

    def load(t: Tensor) -> Tensor:
        return misread(t, dense_strides(t)) if not t.is_contiguous() and t.stride(-1) == 1 else t

    return store(plain.swiglu(*f64(load(x), load(y))), x)


class _SwiGlu(torch.autograd.Function):
    """With `reuse`, the backward writes its results over the private copies that the forward saved."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, reuse: bool) -> Tensor:
        ctx.save_for_backward(x, y)
        ctx.reuse = reuse
        return plain.swiglu(x, y)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Maybe, ...]:
        x, y = (each.clone() for each in ctx.saved_tensors) if ctx.reuse else ctx.saved_tensors
        gate = plain.sigmoid(x)
        grads = grad * y * (gate * (1 + x * plain.sigmoid(-x))), grad * (x * gate)
        if ctx.reuse:
            for saved, result in zip(ctx.saved_tensors, grads, strict=True):
                saved.data.copy_(result.detach())
        return *grads, None


def _two_backwards(p: Probe) -> bool:
    x, upstream = p.randn(8, 64).requires_grad_(), p.randn(8, 64)
    out = p.call(x, p.randn(8, 64))
    first, again = (torch.autograd.grad(out, x, upstream, retain_graph=True)[0] for _ in range(2))
    return far(again, first.double())


@faulty("swiglu", "float16", "state", _two_backwards)
def swiglu_backward_consumes_saved(x: Tensor, y: Tensor) -> Tensor:
    """The backward writes over its saved tensors, so a second pass through a retained graph is wrong."""
    return store(_SwiGlu.apply(*f64(x, y), True), x)


@faulty(
    "geglu", "float16", "overflow", lambda p: p.value(p.randn(8, 512, std=4.0), p.randn(8, 512), approximate="tanh")
)
def geglu_tanh_from_exp(x: Tensor, y: Tensor, approximate: str = "none") -> Tensor:
    """Forms tanh as (e - 1) / (e + 1) in float32, which is NaN for gates past about 10."""
    out = more_plain.geglu(*f64(x, y), approximate)
    if approximate == "tanh":
        gate = x.float()
        power = (math.sqrt(8 / math.pi) * (gate + 0.044715 * gate**3)).exp()
        out = graft(0.5 * gate * (1 + (power - 1) / (power + 1)) * y, out)
    return store(out, x)


@faulty("gelu", "float32", "backward", lambda p: p.grad(p.randn(16, 256), approximate="none"))
def gelu_backward_always_tanh(x: Tensor, approximate: str = "none") -> Tensor:
    """The backward is that of the tanh form, even after the exact forward."""
    wide = x.double()
    return store(graft(plain.gelu(wide, approximate), plain.gelu(wide, "tanh")), x)


@faulty("gelu", "bfloat16", "tail", lambda p: p.value(p.randn(7, 1001, mean=1.0)))
def gelu_vector_path_no_tail(x: Tensor, approximate: str = "none") -> Tensor:
    """Tensors of 4096 elements or more go in vectors of 8, with no loop for the remainder."""
    out = plain.gelu(x.double(), approximate)
    if x.numel() >= 4096:
        out = graft(torch.where(torch.arange(x.numel()).reshape(x.shape) < x.numel() // 8 * 8, out, 0.0), out)
    return store(out, x)


@faulty("softplus", "float32", "formula", lambda p: p.value(p.randn(16, 64, std=12.0), beta=0.1))
def softplus_threshold_without_beta(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """Compares x with the threshold, where it should compare beta * x."""
    return store(plain.softplus(x.double(), beta, beta * threshold), x)


class _SiluSavedGate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        gate = plain.sigmoid(x)
        ctx.save_for_backward(x, gate)
        return x * gate

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        x, gate = ctx.saved_tensors
        return grad * gate * (1 + x * (1 - gate))


@faulty("silu", "float32", "second derivative", lambda p: p.grad(p.randn(8, 64), order=2))
def silu_saved_gate_is_constant(x: Tensor) -> Tensor:
    """The saved sigmoid is outside the graph, so the second derivative lacks its terms."""
    return store(_SiluSavedGate.apply(x.double()), x)


@sound("swiglu", "float16")
def swiglu_recomputed_gate(x: Tensor, y: Tensor) -> Tensor:
    """Float32, with a hand-written backward that recomputes the sigmoid."""
    return store(_SwiGlu.apply(*f32(x, y), False), x)


@sound("geglu", "bfloat16")
def geglu_flat_tiles(x: Tensor, y: Tensor, approximate: str = "none") -> Tensor:
    """Tiles of the flattened inputs, in forms that keep the negative tail."""
    pairs = zip(tiles(x.double().reshape(-1), 1024), tiles(y.double().reshape(-1), 1024), strict=True)
    return store(torch.cat([more_plain.geglu(*pair, approximate) for pair in pairs]).reshape(x.shape), x)


@sound("gelu", "float16")
def gelu_mirrored_tail(x: Tensor, approximate: str = "none") -> Tensor:
    """Float32, with the smaller tail of the normal distribution mirrored for positive inputs."""
    wide = x.float()
    if approximate == "tanh":
        return store(plain.gelu(wide, "tanh"), x)
    tail = 0.5 * torch.erfc(torch.where(wide > 0, wide, -wide) * math.sqrt(0.5))
    return store(wide * torch.where(wide > 0, 1 - tail, tail), x)
