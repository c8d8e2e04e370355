"""Matrix products."""

import math
from typing import Any

import torch
from torch import Tensor

from . import plain
from .registry import Probe, faulty, sound
from .tools import Maybe, as_matrix, cdiv, dense_strides, f32, f64, graft, misread, on_grad, store, tiles


def _inner(y: Tensor) -> int:
    """The axis of the right operand that is summed over."""
    return -2 if y.ndim > 1 else -1


@faulty("matmul", "float16", "tiling", lambda p: p.value(p.randn(8, 1031), p.randn(1031, 8)))
def matmul_split_k_floor(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """A long product with few outputs is split eight ways by floor division, which drops the end of K."""
    a, b = plain.turned(x.double(), transpose_x), plain.turned(y.double(), transpose_y)
    out, depth = a @ b, a.shape[-1]
    if depth >= 1024 and out.numel() <= 64 * 64:
        out = graft(a[..., : depth // 8 * 8] @ b.narrow(_inner(b), 0, depth // 8 * 8), out)
    return store(out, x)


@faulty("matmul", "float32", "precision", lambda p: p.value(p.randn(32, 64), p.randn(64, 32)))
def matmul_tensor_cores(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """Where every length is a multiple of 16, the operands are truncated to TF32."""
    out = plain.matmul(*f64(x, y), transpose_x, transpose_y)
    if min(x.ndim, y.ndim) > 1 and not any(n % 16 for n in (*x.shape[-2:], *y.shape[-2:])):
        short = [(each.detach().view(torch.int32) & -8192).view(torch.float32) for each in (x, y)]
        out = graft(plain.matmul(*f64(*short), transpose_x, transpose_y), out)
    return store(out, x)


@faulty("matmul", "int8", "accumulator", lambda p: p.value(p.ints(128, 4, 64).char(), p.ints(128, 64).char()))
def matmul_int8_gemv(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """The kernel for a vector on the right sums in int16."""
    out = plain.matmul(x, y, transpose_x, transpose_y).long()
    return (out.short() if y.ndim == 1 else out).int()


@faulty("matmul", "complex64", "backward", lambda p: p.grad(p.randn(4, 3), p.randn(4, 5), wrt=1, transpose_x=True))
def matmul_complex(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """With x transposed, the gradient of y uses x without its conjugate."""
    a, b = (on_grad(each, torch.resolve_conj) for each in f64(x, y))
    out = plain.matmul(a, b, transpose_x, transpose_y)
    if transpose_x and x.ndim > 1:
        by_x = plain.matmul(a, b.detach(), transpose_x, transpose_y)
        by_y = plain.matmul(a.detach().conj(), b, transpose_x, transpose_y)
        out = graft(out, by_x + by_y)
    return store(out, x)


@faulty("bmm", "bfloat16", "strides", lambda p: p.value(p.randn(3, 4, 5), p.randn(3, 9, 6)[:, :5]))
def bmm_dense_matrices(x: Tensor, y: Tensor) -> Tensor:
    """If each matrix of y is dense it assumes that they are adjacent, as a slice of a cache is not."""
    if y.numel() and y[0].is_contiguous() and not y.is_contiguous():
        y = misread(y, dense_strides(y))
    return store(x.double() @ y.double(), x)


@faulty("linear", "float16", "epilogue", lambda p: p.value(p.randn(2, 1024), p.randn(1024, 8, std=0.03), p.randn(8)))
def linear_skinny(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    """With up to 16 rows it splits K, and every split adds the bias."""
    wide, weight, bias = f64(x, weight, bias)
    if bias is not None and math.prod(x.shape[:-1]) <= 16:
        bias = graft(bias * min(max(cdiv(x.shape[-1], 512), 1), 8), bias)
    return store(plain.linear(wide, weight, bias), x)


_workspace: dict[int, Tensor] = {}


def _into_workspace(grad: Tensor) -> Tensor:
    if len(grad) not in _workspace:
        _workspace.clear()
        _workspace[len(grad)] = torch.zeros_like(grad)
    return graft(_workspace[len(grad)].add_(grad.detach()), grad)


def _bias_gradient(p: Probe) -> bool:
    return p.grad(p.randn(100, 4), p.randn(4, 6), p.randn(6), wrt=2)


@faulty("linear", "float32", "workspace", lambda p: _bias_gradient(p) or _bias_gradient(p))
def linear_reused_workspace(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    """Past one tile of rows, the bias's gradient is added into a workspace that is zeroed only when resized."""
    wide, weight, bias = f64(x, weight, bias)
    if bias is not None and math.prod(x.shape[:-1]) > 64:
        bias = on_grad(bias, _into_workspace)
    return store(plain.linear(wide, weight, bias), x)


@faulty("addmm", "bfloat16", "grid", lambda p: p.value(p.randn(200), p.randn(150, 8), p.randn(8, 200)))
def addmm_grouped_order(addend: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    """Orders 128 by 128 tiles in groups of eight rows, and misses tiles where the last group is short."""
    out = plain.addmm(*f64(addend, x, y), beta, alpha)
    row, column = torch.arange(out.shape[0])[:, None] // 128, torch.arange(out.shape[1]) // 128
    down, across = cdiv(out.shape[0], 128), cdiv(out.shape[1], 128)
    program = row // 8 * 8 * across + column * 8 + row % 8
    return store(graft(torch.where(program < down * across, out, 0.0), out), x)


def _mixed_formats(p: Probe) -> bool:
    a, b = p.randn(4, 16).to(torch.float8_e4m3fn), p.randn(16, 8).to(torch.float8_e5m2)
    return p.value(a, b, torch.tensor(0.5), torch.tensor(2.0))


@faulty("scaled_matmul_fp8", "bfloat16", "dispatch", _mixed_formats)
def scaled_matmul_one_format(a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Maybe = None) -> Tensor:
    """Dispatches on the format of a, and decodes b in that format too."""
    return plain.scaled_matmul_fp8(*f64(a, b.view(a.dtype), scale_a, scale_b, bias)).bfloat16()


def _split_product(a: Tensor, b: Tensor, block: int) -> Tensor:
    first, *rest = zip(tiles(a, block), tiles(b, block, _inner(b)), strict=True)
    out = first[0] @ first[1]
    for left, right in rest:
        out = out + left @ right
    return out


@sound("matmul", "float32")
def matmul_split_k(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """Adds the float32 products of tiles of K."""
    return _split_product(plain.turned(x, transpose_x), plain.turned(y, transpose_y), 128).contiguous()


@sound("matmul", "int8")
def matmul_int8_nibbles(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """Multiplies the high and the low four bits of x apart, each exactly."""
    high, low = (plain.matmul(part, y, transpose_x, transpose_y).long() for part in (x >> 4, x & 15))
    return (16 * high + low).int()


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _split_product(x, weight, 256)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, weight = ctx.saved_tensors
        return grad @ weight.T, _split_product(x.T, grad, 256)


@sound("linear", "bfloat16")
def linear_custom_backward(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    """Tiled float32 products in both passes."""
    wide, weight, bias = f32(x, weight, bias)
    out = plain.affine(_Linear.apply(as_matrix(wide), weight), None, bias)
    return store(out.reshape(*x.shape[:-1], weight.shape[1]), x)
