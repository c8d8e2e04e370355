"""Triton kernels with one program for each row, which loop over rows of any length."""

import math
import os

import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # read when a kernel is defined

import triton
import triton.language as tl
from torch import Tensor

BLOCK = tl.constexpr(1024)


def _launch(kernel: triton.JITFunction, *arguments: Tensor | float) -> None:
    """Over the rows of the first argument. Outputs must be contiguous already."""
    first = arguments[0]
    if first.numel():
        dense = (each.contiguous() if isinstance(each, Tensor) else each for each in arguments)
        kernel[(math.prod(first.shape[:-1]),)](*dense, first.shape[-1])


@triton.jit
def _load(pointer, start, n, other: tl.constexpr = 0.0):
    columns = start + tl.arange(0, BLOCK)
    row = tl.program_id(0).to(tl.int64) * n
    return tl.load(pointer + row + columns, columns < n, other).to(tl.float32)


@triton.jit
def _store(pointer, start, n, values):
    columns = start + tl.arange(0, BLOCK)
    tl.store(pointer + tl.program_id(0).to(tl.int64) * n + columns, values, columns < n)


@triton.jit
def _load_weight(weight, start, n):
    columns = start + tl.arange(0, BLOCK)
    return tl.load(weight + columns, columns < n, 0.0).to(tl.float32)


@triton.jit(do_not_specialize=["n"])
def _softmax(x, out, n):
    tops = tl.full([BLOCK], -float("inf"), tl.float32)
    for start in range(0, n, BLOCK):
        tops = tl.maximum(tops, _load(x, start, n, -float("inf")))
    top = tl.max(tops)
    sums = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        sums += tl.exp(_load(x, start, n, -float("inf")) - top)
    total = tl.sum(sums)
    for start in range(0, n, BLOCK):
        _store(out, start, n, tl.exp(_load(x, start, n) - top) / total)


@triton.jit(do_not_specialize=["n"])
def _softmax_backward(grad, out, grad_x, n):
    products = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        products += _load(grad, start, n) * _load(out, start, n)
    shared = tl.sum(products)
    for start in range(0, n, BLOCK):
        _store(grad_x, start, n, _load(out, start, n) * (_load(grad, start, n) - shared))


def softmax(x: Tensor) -> Tensor:
    out = x.new_empty(x.shape)
    _launch(_softmax, x, out)
    return out


def softmax_backward(grad_out: Tensor, out: Tensor) -> Tensor:
    grad_x = out.new_empty(out.shape)
    _launch(_softmax_backward, grad_out, out, grad_x)
    return grad_x


@triton.jit
def _inverse_rms(x, residual, eps, n):
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        total = _load(x, start, n) + _load(residual, start, n)
        squares += total * total
    return 1 / tl.sqrt(tl.sum(squares) / n + eps)


@triton.jit(do_not_specialize=["n"])
def _residual_rms_norm(x, residual, weight, out, total, eps, n):
    scale = _inverse_rms(x, residual, eps, n)
    for start in range(0, n, BLOCK):
        summed = _load(x, start, n) + _load(residual, start, n)
        _store(total, start, n, summed)
        _store(out, start, n, summed * scale * _load_weight(weight, start, n))


@triton.jit(do_not_specialize=["n"])
def _residual_rms_norm_backward(grad_out, grad_total, x, residual, weight, grad_x, weight_terms, eps, n):
    scale = _inverse_rms(x, residual, eps, n)
    products = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        normalised = (_load(x, start, n) + _load(residual, start, n)) * scale
        products += _load(grad_out, start, n) * _load_weight(weight, start, n) * normalised
    shared = tl.sum(products) / n
    for start in range(0, n, BLOCK):
        normalised = (_load(x, start, n) + _load(residual, start, n)) * scale
        grad = _load(grad_out, start, n)
        through_norm = (grad * _load_weight(weight, start, n) - normalised * shared) * scale
        _store(grad_x, start, n, through_norm + _load(grad_total, start, n))
        _store(weight_terms, start, n, grad * normalised)


def residual_rms_norm(x: Tensor, residual: Tensor, weight: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    out, total = x.new_empty(x.shape), x.new_empty(x.shape)
    _launch(_residual_rms_norm, x, residual, weight, out, total, eps)
    return out, total


def residual_rms_norm_backward(
    grad_out: Tensor, grad_total: Tensor, x: Tensor, residual: Tensor, weight: Tensor, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    grad_x, weight_terms = x.new_empty(x.shape), x.new_empty(x.shape, dtype=torch.float32)
    _launch(_residual_rms_norm_backward, grad_out, grad_total, x, residual, weight, grad_x, weight_terms, eps)
    return grad_x, grad_x, weight_terms.sum_to_size(weight.shape).to(weight.dtype)
