"""Matrix products that unpack their own operands."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .block_scaling import unswizzle

_EXACT_TERMS = 512  # float32 holds any sum of so many products of two int8


def _finished(out: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Tensor:
    return (out if bias is None else out + bias).to(dtype)


def fp8_block_gemm(a: Tensor, a_scales: Tensor, b: Tensor, b_scales: Tensor, rows: int, dtype: torch.dtype) -> Tensor:
    """Each partial sum of 128 products of codes takes its pair of scales. `rows` of b share a scale."""
    out = torch.zeros(len(a), len(b), device=a.device)
    b_scales = b_scales.repeat_interleave(rows, 0)[: len(b)]
    for block, start in enumerate(range(0, a.shape[1], 128)):
        partial = a[:, start : start + 128].float() @ b[:, start : start + 128].float().T
        out += partial * a_scales[:, block, None] * b_scales[:, block]
    return out.to(dtype)


def _from_fp4(codes: Tensor, scales: Tensor, block: int, layout: str) -> Tensor:
    """A nibble's bits become the top of a float16's, which differs only in its exponent bias."""
    nibbles = torch.stack([codes & 15, codes >> 4], -1).flatten(-2).to(torch.int16)
    elements = ((nibbles & 8) << 12 | (nibbles & 7) << 9).view(torch.float16).float() * 2**14
    rows, blocks = len(elements), elements.shape[1] // block
    scales = unswizzle(scales, layout)[:rows, :blocks].float()
    return (elements.reshape(rows, blocks, block) * scales[..., None]).flatten(-2)


def fp4_gemm(
    a: tuple[Tensor, Tensor], b: tuple[Tensor, Tensor], alpha: Tensor, block: int, layout: str, dtype: torch.dtype
) -> Tensor:
    """Each operand is its codes and its scales."""
    return (_from_fp4(*a, block, layout) @ _from_fp4(*b, block, layout).T * alpha).to(dtype)


def _nibbles(words: Tensor, shifts: tuple[int, ...] = (0, 4, 8, 12, 16, 20, 24, 28)) -> Tensor:
    """Along the last axis."""
    return torch.stack([words >> shift & 15 for shift in shifts], -1).flatten(-2)


def gptq_gemm(
    x: Tensor,
    qweight: Tensor,
    scales: Tensor,
    qzeros: Tensor | None,
    g_idx: Tensor | None,
    bias: Tensor | None,
    zero_offset: int,
) -> Tensor:
    """With g_idx, the rows are first sorted into their groups, as in ExLlama and Marlin."""
    codes = _nibbles(qweight.T).T
    if g_idx is not None:
        order = g_idx.argsort(stable=True)
        x, codes = x[:, order], codes[order]
    zeros = torch.full_like(scales, 8, dtype=torch.int32) if qzeros is None else _nibbles(qzeros) + zero_offset
    return _grouped_gemm(x, codes, scales, zeros, bias)


def awq_gemm(x: Tensor, qweight: Tensor, scales: Tensor, qzeros: Tensor, bias: Tensor | None) -> Tensor:
    """The even columns lie in the low half of a word, so that one mask takes out a pair of neighbours."""
    shifts = (0, 16, 4, 20, 8, 24, 12, 28)
    return _grouped_gemm(x, _nibbles(qweight, shifts), scales, _nibbles(qzeros, shifts), bias)


def _grouped_gemm(x: Tensor, codes: Tensor, scales: Tensor, zeros: Tensor, bias: Tensor | None) -> Tensor:
    """The partial sum of each group takes its scale."""
    out, size = torch.zeros(len(x), codes.shape[1], device=x.device), len(codes) // max(len(scales), 1)
    for group, (scale, zero) in enumerate(zip(scales, zeros, strict=True)):
        rows = slice(group * size, (group + 1) * size)
        out += x[:, rows].float() @ (codes[rows] - zero).float() * scale
    return _finished(out, bias, x.dtype)


def _rounded(x: Tensor, ties: str) -> Tensor:
    return x.round() if ties == "even" else torch.where(x.frac().abs() == 0.5, x.trunc() + x.sign(), x.round())


def _integer_product(a: Tensor, b: Tensor) -> Tensor:
    """In int32. torch has no such product for every shape on a GPU."""
    out = torch.zeros(len(a), b.shape[1], dtype=torch.int32, device=a.device)
    for start in range(0, len(b), _EXACT_TERMS):
        out += (a[:, start : start + _EXACT_TERMS].float() @ b[start : start + _EXACT_TERMS].float()).int()
    return out


def w8a8_int8_gemm(
    x: Tensor, weight: Tensor, scales: Tensor, bias: Tensor | None, symmetric: bool, ties: str
) -> Tensor:
    """The zero point's share is taken off after the product, from the sums of the weight's columns."""
    low, high = F.pad(x.float(), (0, 1)).aminmax(dim=-1, keepdim=True)
    step = torch.maximum(high, -low).clamp(min=1e-10) / 127 if symmetric else (high - low).clamp(min=1e-10) / 255
    zero = torch.zeros_like(step) if symmetric else -128 - _rounded(low / step, ties)
    codes = (_rounded(x.float() / step, ties) + zero).clamp(-128, 127).to(torch.int8)
    sums = _integer_product(codes, weight) - zero.int() * weight.sum(0, dtype=torch.int32)
    return _finished(sums * (step * scales), bias, x.dtype)
