"""A mixture-of-experts layer: top-k routing in torch, and each expert's products in Triton."""

import os
from typing import Any

import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # read when a kernel is defined

import triton
import triton.language as tl
from torch import Tensor

BLOCK = tl.constexpr(64)


@triton.jit(do_not_specialize=["m", "n", "k"])
def _matmul(a, b, out, m, n, k):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros([BLOCK, BLOCK], tl.float32)
    for start in range(0, k, BLOCK):
        inner = start + tl.arange(0, BLOCK)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0.0)
        total += tl.dot(left, right)
    tl.store(out + rows * n + columns, total, (rows < m) & (columns < n))


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """16-bit operands, and a float32 result."""
    out = a.new_zeros(len(a), b.shape[1], dtype=torch.float32)
    if a.numel() and b.numel():
        grid = tuple(triton.cdiv(length, BLOCK.value) for length in out.shape)
        _matmul[grid](a.contiguous(), b.contiguous(), out, *out.shape, len(b))
    return out


class _Linear(torch.autograd.Function):
    """float32 activations, rounded to the weight's type on their way into the tensor cores."""

    @staticmethod
    def forward(context: Any, activations: Tensor, weight: Tensor) -> Tensor:
        rounded = activations.to(weight.dtype)
        context.save_for_backward(rounded, weight)
        return matmul(rounded, weight)

    @staticmethod
    def backward(context: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        rounded, weight = context.saved_tensors
        grad = grad.to(weight.dtype)
        return matmul(grad, weight.T), matmul(rounded.T, grad).to(weight.dtype)


def mixture(x: Tensor, router: Tensor, up: Tensor, down: Tensor, top_k: int) -> Tensor:
    tokens = x.float()
    scores = _Linear.apply(tokens, router)
    experts, gates = scores.topk(top_k, dim=1).indices, scores.softmax(1)
    out = torch.zeros_like(tokens)
    for expert in range(len(up)):
        routed = (experts == expert).any(1).nonzero()[:, 0]
        hidden = torch.nn.functional.silu(_Linear.apply(tokens[routed], up[expert]))
        out = out.index_add(0, routed, _Linear.apply(hidden, down[expert]) * gates[routed, expert, None])
    return out.to(x.dtype)
