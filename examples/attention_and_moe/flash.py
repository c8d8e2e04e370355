"""Flash attention in Triton: causal masks, grouped heads, ragged lengths, and its own backward."""

import os

import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # read when a kernel is defined

import triton
import triton.language as tl
from torch import Tensor

BLOCK = tl.constexpr(64)
_SIZES = ["heads", "group", "size", "causal"]  # one compilation serves every shape


@triton.jit
def _tile(head, rows, size, D: tl.constexpr):
    return (head.to(tl.int64) * size + rows[:, None]) * D + tl.arange(0, D)[None, :]


@triton.jit
def _load(pointer, head, rows, end, size, D: tl.constexpr):
    return tl.load(pointer + _tile(head, rows, size, D), rows[:, None] < end, 0.0)


@triton.jit
def _logits(queries, keys, rows, columns, length, causal, scale):
    logits = tl.dot(queries, tl.trans(keys)) * scale
    visible = (columns[None, :] < length) & ((columns[None, :] <= rows[:, None]) | (causal == 0))
    return tl.where(visible, logits, -float("inf"))


@triton.jit
def _last_key(block, length, causal):
    return tl.where(causal != 0, tl.minimum(length, (block + 1) * BLOCK), length)


@triton.jit(do_not_specialize=_SIZES)
def _forward(q, k, v, lengths, out, lse, scale, heads, group, size, causal, D: tl.constexpr):
    head, block = tl.program_id(0), tl.program_id(1)
    rows, length = block * BLOCK + tl.arange(0, BLOCK), tl.load(lengths + head // heads)
    queries = _load(q, head, rows, size, size, D)
    top = tl.full([BLOCK], -float("inf"), tl.float32)
    total, weighted = tl.zeros([BLOCK], tl.float32), tl.zeros([BLOCK, D], tl.float32)
    for start in range(0, _last_key(block, length, causal), BLOCK):
        columns = start + tl.arange(0, BLOCK)
        keys = _load(k, head // group, columns, length, size, D)
        values = _load(v, head // group, columns, length, size, D)
        logits = _logits(queries, keys, rows, columns, length, causal, scale)
        new_top = tl.maximum(top, tl.max(logits, 1))
        shift = tl.where(new_top == -float("inf"), 0.0, new_top)
        weights, decay = tl.exp(logits - shift[:, None]), tl.exp(top - shift)
        total = total * decay + tl.sum(weights, 1)
        weighted = weighted * decay[:, None] + tl.dot(weights.to(values.dtype), values)
        top = new_top
    tl.store(out + _tile(head, rows, size, D), weighted / total[:, None], rows[:, None] < size)
    tl.store(lse + head * size + rows, top + tl.log(total), rows < size)


@triton.jit
def _through_softmax(logits, grads, values, lse, shared, head, rows, size):
    """A tile's probabilities, and the gradient of its logits."""
    probabilities = tl.exp(logits - tl.load(lse + head * size + rows, rows < size, float("inf"))[:, None])
    centred = tl.dot(grads, tl.trans(values)) - tl.load(shared + head * size + rows, rows < size, 0.0)[:, None]
    return probabilities.to(values.dtype), (probabilities * centred).to(values.dtype)


@triton.jit(do_not_specialize=_SIZES)
def _query_gradient(grad, q, k, v, lengths, lse, shared, grad_q, scale, heads, group, size, causal, D: tl.constexpr):
    head, block = tl.program_id(0), tl.program_id(1)
    rows, length = block * BLOCK + tl.arange(0, BLOCK), tl.load(lengths + head // heads)
    queries, grads = _load(q, head, rows, size, size, D), _load(grad, head, rows, size, size, D)
    total = tl.zeros([BLOCK, D], tl.float32)
    for start in range(0, _last_key(block, length, causal), BLOCK):
        columns = start + tl.arange(0, BLOCK)
        keys = _load(k, head // group, columns, length, size, D)
        values = _load(v, head // group, columns, length, size, D)
        logits = _logits(queries, keys, rows, columns, length, causal, scale)
        _, grad_logits = _through_softmax(logits, grads, values, lse, shared, head, rows, size)
        total += tl.dot(grad_logits, keys)
    tl.store(grad_q + _tile(head, rows, size, D), total * scale, rows[:, None] < size)


@triton.jit(do_not_specialize=_SIZES)
def _key_value_gradients(
    grad, q, k, v, lengths, lse, shared, grad_k, grad_v, scale, heads, group, size, causal, D: tl.constexpr
):
    key_head, block = tl.program_id(0), tl.program_id(1)
    columns, length = block * BLOCK + tl.arange(0, BLOCK), tl.load(lengths + key_head * group // heads)
    keys, values = _load(k, key_head, columns, length, size, D), _load(v, key_head, columns, length, size, D)
    for_keys, for_values = tl.zeros([BLOCK, D], tl.float32), tl.zeros([BLOCK, D], tl.float32)
    for member in range(0, group):
        head = key_head * group + member
        for start in range(block * BLOCK * causal, size, BLOCK):
            rows = start + tl.arange(0, BLOCK)
            queries, grads = _load(q, head, rows, size, size, D), _load(grad, head, rows, size, size, D)
            logits = _logits(queries, keys, rows, columns, length, causal, scale)
            probabilities, grad_logits = _through_softmax(logits, grads, values, lse, shared, head, rows, size)
            for_values += tl.dot(tl.trans(probabilities), grads)
            for_keys += tl.dot(tl.trans(grad_logits), queries)
    tl.store(grad_k + _tile(key_head, columns, size, D), for_keys * scale, columns[:, None] < size)
    tl.store(grad_v + _tile(key_head, columns, size, D), for_values, columns[:, None] < size)


def _launch(kernel: triton.JITFunction, over: Tensor, q: Tensor, k: Tensor, causal: bool, *tensors: Tensor) -> None:
    """One program for each head and block of rows in `over`."""
    if q.numel():
        _, heads, size, depth = q.shape
        grid = over.shape[0] * over.shape[1], triton.cdiv(size, BLOCK.value)
        # Without fusion, the backward recomputes exactly the logits that the forward summed.
        options = {"num_stages": 1, "enable_fp_fusion": False}
        kernel[grid](*tensors, depth**-0.5, heads, heads // k.shape[1], size, int(causal), depth, **options)


def forward(q: Tensor, k: Tensor, v: Tensor, lengths: Tensor, causal: bool) -> tuple[Tensor, Tensor]:
    out, lse = torch.empty_like(q), q.new_empty(q.shape[:3], dtype=torch.float32)
    _launch(_forward, q, q, k, causal, q, k, v, lengths, out, lse)
    return out, lse


def backward(
    grad: Tensor, q: Tensor, k: Tensor, v: Tensor, out: Tensor, lse: Tensor, lengths: Tensor, causal: bool
) -> tuple[Tensor, Tensor, Tensor]:
    grad_q, grad_k, grad_v = torch.empty_like(q), torch.empty_like(k), torch.empty_like(v)
    saved = grad, q, k, v, lengths, lse, (grad.float() * out.float()).sum(-1)
    _launch(_query_gradient, q, q, k, causal, *saved, grad_q)
    _launch(_key_value_gradients, k, q, k, causal, *saved, grad_k, grad_v)
    return grad_q, grad_k, grad_v
