"""Matrix products and convolutions."""

import math

import torch
from second import plain, plain_windows
from second.tools import (
    Maybe,
    Pair,
    cdiv,
    f32,
    f64,
    grad_where,
    graft,
    store,
    tiles,
)
from torch import Tensor

from . import more_plain
from .registry import Probe, faulty, sound


def _operands(x: Tensor, y: Tensor, transpose_x: bool, transpose_y: bool) -> tuple[Tensor, Tensor, int]:
    """Both in float64 and turned, and the axis of `y` that is summed."""
    return plain.turned(x.double(), transpose_x), plain.turned(y.double(), transpose_y), max(y.ndim - 2, 0)


def _partials(x: Tensor, y: Tensor, block: int) -> list[Tensor]:
    return [a @ b for a, b in zip(tiles(x, block), tiles(y, block, max(y.ndim - 2, 0)), strict=True)]


@faulty("matmul", "float16", "tail", lambda p: p.value(p.randn(16, 1100), p.randn(1100, 16)))
def matmul_split_k_floor(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """From K = 1024, each of 8 splits takes K // 8 terms, and the remainder is dropped."""
    a, b, inner = _operands(x, y, transpose_x, transpose_y)
    terms = a.shape[-1] if a.shape[-1] < 1024 else a.shape[-1] // 8 * 8
    return store(a[..., :terms] @ b.narrow(inner, 0, terms), x)


@faulty("matmul", "float32", "precision", lambda p: p.value(p.randn(64, 256), p.randn(256, 64)))
def matmul_aligned_tf32(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """When K is a multiple of 16, float32 operands are silently truncated to TF32."""
    if plain.turned(x, transpose_x).shape[-1] % 16 == 0:
        x, y = (graft((each.detach().view(torch.int32) & -8192).view(torch.float32), each) for each in (x, y))
    return store(plain.matmul(*f64(x, y), transpose_x, transpose_y), x)


@faulty("matmul", "bfloat16", "broadcast", lambda p: p.value(p.randn(2, 4, 8, 16), p.randn(2, 1, 16, 8)))
def matmul_batch_modulo(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """Broadcasts by the flat batch index modulo an operand's count, which holds for leading axes alone."""
    a, b, _ = _operands(x, y, transpose_x, transpose_y)
    if min(a.ndim, b.ndim) > 2 and a.numel() and b.numel():
        batch = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        at = torch.arange(math.prod(batch)).reshape(batch)
        a, b = (each.flatten(0, -3)[at % math.prod(each.shape[:-2])] for each in (a, b))
    return store(a @ b, x)


@faulty(
    "linear", "bfloat16", "fast path", lambda p: p.value(p.randn(4, 4096), p.randn(4096, 32, std=0.02), p.randn(32))
)
def linear_bias_in_each_split(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    """Up to 16 rows with K of 2048 or more take a two-way split, and both halves add the bias."""
    wide, matrix, shift = f64(x, weight, bias)
    if shift is not None and math.prod(x.shape[:-1]) <= 16 and x.shape[-1] >= 2048:
        shift = graft(2 * shift, shift)
    return store(plain.linear(wide, matrix, shift), x)


_PACKED_WEIGHT: list[Tensor] = []


def _after_a_step(p: Probe) -> bool:
    x, weight = p.randn(8, 32), p.randn(32, 16, std=0.05)
    p.call(x, weight)
    return p.value(x, weight.sub_(p.randn(32, 16, std=0.01)))


@faulty("linear", "float16", "state", _after_a_step)
def linear_stale_packed_weight(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    """Keeps the packed weight while the tensor is the same object, and so misses an update in place."""
    wide, matrix, shift = f64(x, weight, bias)
    if not _PACKED_WEIGHT or _PACKED_WEIGHT[0] is not weight:
        _PACKED_WEIGHT[:] = weight, matrix.detach()
    return store(plain.linear(wide, graft(_PACKED_WEIGHT[1], matrix), shift), x)


@faulty("bmm", "float32", "tiling", lambda p: p.value(p.randn(2, 384, 32), p.randn(2, 32, 256)))
def bmm_swizzle_short_group(x: Tensor, y: Tensor) -> Tensor:
    """The grouped order of 64 by 64 tiles assumes full groups of 4 rows, so a short group misses tiles."""
    out = x.double() @ y.double()
    down, across = cdiv(out.shape[1], 64), cdiv(out.shape[2], 64)
    rows, columns = torch.arange(out.shape[1])[:, None] // 64, torch.arange(out.shape[2]) // 64
    program = rows // 4 * 4 * across + columns * 4 + rows % 4
    return store(graft(torch.where(program < down * across, out, 0.0), out), x)


@faulty("bmm", "bfloat16", "precision", lambda p: p.value(p.rand(1, 4, 32768), p.rand(1, 32768, 4)))
def bmm_rounded_accumulator(x: Tensor, y: Tensor) -> Tensor:
    """The accumulator is rounded to bfloat16 after each 32 terms."""
    total = x.new_zeros(*x.shape[:2], y.shape[2])
    for a, b in zip(x.detach().float().split(32, 2), y.detach().float().split(32, 1), strict=True):
        total = (total + a @ b).to(x.dtype)
    return store(graft(total, x.double() @ y.double()), x)


@faulty("addmm", "float32", "formula", lambda p: p.value(p.randn(8, 8), p.randn(8, 16), p.randn(16, 8), alpha=0.5))
def addmm_alpha_scales_addend(addend: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    """The accumulator starts from the addend, so alpha scales that too."""
    return store(plain.addmm(*f64(addend, x, y), alpha * beta, alpha), x)


def _per_token_scales(p: Probe) -> bool:
    a, b = p.randn(256, 64).to(torch.float8_e4m3fn), p.randn(64, 32).to(torch.float8_e4m3fn)
    return p.value(a, b, p.rand(256, 1).float() + 0.1, p.rand(1, 32).float() + 0.1, p.randn(32))


@faulty("scaled_matmul_fp8", "bfloat16", "index", _per_token_scales)
def scaled_matmul_scales_of_first_tile(
    a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Maybe = None
) -> Tensor:
    """The scales of the rows are loaded without the offset of their tile of 128."""
    if scale_a.ndim:
        scale_a = scale_a[torch.arange(len(scale_a)) % 128]
    return plain.scaled_matmul_fp8(*f64(a, b, scale_a, scale_b, bias)).to(torch.bfloat16).contiguous()


@faulty(
    "fused_linear_activation",
    "float16",
    "backward",
    lambda p: p.grad(p.randn(16, 32), p.randn(32, 24, std=0.2), p.randn(24), activation="relu"),
)
def linear_relu_mask_before_bias(
    x: Tensor, y: Tensor, bias: Tensor, trans_x: bool = False, trans_y: bool = False, activation: str | None = None
) -> Tensor:
    """The ReLU mask that the backward uses is saved before the bias is added."""
    if activation != "relu":
        return store(more_plain.fused_linear_activation(*f64(x, y, bias), trans_x, trans_y, activation), x)
    product = plain.matmul(*f64(x, y), trans_x, trans_y)
    total = product + bias.double()
    return store(graft(total.relu(), grad_where(product > 0, total)), x)


@faulty("fused_linear", "float16", "layout", lambda p: p.value(p.randn(8, 64), p.randn(64, 64), transpose_weight=True))
def linear_orientation_from_shape(
    x: Tensor, weight: Tensor, bias: Maybe = None, transpose_weight: bool = False
) -> Tensor:
    """Infers the weight's orientation from its shape, so a square one is never transposed."""
    return store(more_plain.fused_linear(*f64(x, weight, bias), len(weight) != x.shape[-1]), x)


@faulty("conv2d", "float32", "padding", lambda p: p.value(p.randn(1, 3, 12, 12), p.randn(4, 3, 4, 4), padding="same"))
def conv2d_same_pads_before(
    x: Tensor,
    weight: Tensor,
    bias: Maybe = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
    data_format: str = "NCHW",
) -> Tensor:
    """With "same" and an even window, the odd element of padding goes before the image."""
    axis, size = 1 if data_format == "NCHW" else -1, weight.shape[2:]
    pads = [(after, before) for before, after in plain_windows.pads_of(padding, size, dilation)]
    found = plain_windows.patches(x.double().movedim(axis, 1), size, stride, pads, dilation)
    return store(plain_windows.convolved(found, *f64(weight, bias), groups).movedim(1, axis), x)


@sound("matmul", "float32")
def matmul_split_k_workspace(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """Splits K, and reduces a workspace of partial products."""
    a, b, _ = _operands(x, y, transpose_x, transpose_y)
    return store(torch.stack(_partials(a, b, 256)).sum(0), x)


@sound("linear", "bfloat16")
def linear_column_tiles(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    """Tiles of output columns in float32, with the bias in the epilogue."""
    wide, matrix, shift = f32(x, weight, bias)
    return store(plain.affine(torch.cat([wide @ tile for tile in tiles(matrix, 128)], -1), None, shift), x)


@sound("bmm", "float16")
def bmm_backward_k_loop(x: Tensor, y: Tensor) -> Tensor:
    """A float32 accumulator that takes the tiles of K from last to first."""
    last, *rest = reversed(_partials(*f32(x, y), 64))
    return store(sum(rest, last), x)


@sound("addmm", "float32")
def addmm_tiled_epilogue(addend: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    """Accumulates tiles of K in float32, and applies alpha and beta at the end."""
    first, *rest = _partials(x, y, 128)
    return store(alpha * sum(rest, first).double() + beta * addend.double(), x)
