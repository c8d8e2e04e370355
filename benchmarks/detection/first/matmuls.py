"""Matrix products."""

import torch
from torch import Tensor

from . import formulas
from .formulas import oriented
from .registry import Draw, faulty, gradient, sound, values
from .tools import as_matrix, cdiv, graft, manual, read_with, rounded, single, tiles


def _terms(y: Tensor, at: slice) -> Tensor:
    """Part of the right operand's summed axis."""
    return y[at] if y.ndim == 1 else y[..., at, :]


def _fp8_operands(draw: Draw) -> tuple[Tensor, ...]:
    a, b = draw(4, 16).to(torch.float8_e4m3fn), draw(16, 4).to(torch.float8_e5m2)
    return a, b, draw.unit(4, 1).float() + 0.1, draw.unit(1, 4).float() + 0.1, draw(4)


@faulty(
    "matmul",
    "float16",
    "tail",
    "Skinny products split a long K in four, and lose K % 4 terms.",
    values(lambda r: (r(8, 515), r(515, 8))),
)
def matmul_split_remainder(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    x, y = oriented(x, transpose_x), oriented(y, transpose_y)
    if x.shape[-1] >= 512 and (x.ndim == 1 or x.shape[-2] <= 16):
        at = slice(x.shape[-1] // 4 * 4)
        x, y = x[..., at], _terms(y, at)
    return rounded(formulas.matmul, x, y)


@faulty(
    "matmul",
    "float32",
    "precision",
    "When every length is a multiple of 16, the operands are cut to TF32.",
    values(lambda r: (r(32, 64), r(64, 16))),
)
def matmul_aligned_tf32(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    if min(x.ndim, y.ndim) > 1 and all(length % 16 == 0 for length in (*x.shape[-2:], *y.shape[-2:])):
        x, y = (graft((each.detach().view(torch.int32) & -8192).view(torch.float32), each) for each in (x, y))
    return rounded(formulas.matmul, x, y, transpose_x, transpose_y)


@faulty(
    "matmul",
    "int8",
    "accumulator",
    "The matrix-vector path sums each run of 32 products in int16.",
    values(lambda r: (r(4, 64, mean=60, std=10), r(64, mean=60, std=10))),
)
def matmul_short_accumulator(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    if y.ndim > 1:
        return formulas.matmul(x, y, transpose_x, transpose_y)
    products = torch.nn.functional.pad(oriented(x, transpose_x).int() * y.int(), (0, -len(y) % 32 * (len(y) > 32)))
    runs = products.unflatten(-1, (-1, 32)) if len(y) > 32 else products.unsqueeze(-2)
    return runs.sum(-1).short().sum(-1).int()


@faulty(
    "matmul",
    "bfloat16",
    "backward",
    "An operand that is broadcast from a batch of 1 gets one batch's gradient.",
    gradient(lambda r: (r(3, 4, 5), r(1, 5, 6)), by=1),
)
def matmul_broadcast_gradient(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    z = y.double()
    if x.ndim > 2 and y.ndim > 2 and y.shape[-3] == 1 < x.shape[-3]:
        z = torch.where(torch.arange(x.shape[-3])[:, None, None] == 0, z, z.detach())
    return rounded(formulas.matmul, x, z, transpose_x, transpose_y)


@faulty(
    "bmm",
    "float16",
    "grid",
    "The grouped order of tiles assumes whole groups of 8, and misses some of the last.",
    values(lambda r: (r(1, 300, 8), r(1, 8, 70))),
)
def bmm_grouped_order(x: Tensor, y: Tensor) -> Tensor:
    out = rounded(formulas.bmm, x, y)
    down, across = cdiv(x.shape[1], 32), cdiv(y.shape[2], 32)
    if down <= 8:
        return out
    row, column = torch.arange(x.shape[1])[:, None] // 32, torch.arange(y.shape[2]) // 32
    program = row // 8 * 8 * across + column * 8 + row % 8
    return out.masked_fill(program >= down * across, 0)


@faulty(
    "bmm",
    "bfloat16",
    "accumulator",
    "The running sum is rounded to the output's dtype after each tile of K.",
    values(lambda r: (r.of([[[64.0] * 32 + [0.5] * 2016]]), r.of([[[4.0]] * 32 + [[1.5]] * 2016]))),
)
def bmm_rounded_accumulator(x: Tensor, y: Tensor) -> Tensor:
    a, b, total = x.detach().float(), y.detach().float(), x.new_zeros(())
    for at in tiles(x.shape[2], 32, 64):
        total = (total + a[..., at] @ b[:, at]).to(x.dtype)
    return graft(total, rounded(formulas.bmm, x, y))


@faulty(
    "bmm",
    "float32",
    "strides",
    "The right operand's batch stride is taken to be K * N.",
    values(lambda r: (r(3, 4, 5), r(5, 3, 6).transpose(0, 1))),
)
def bmm_packed_batches(x: Tensor, y: Tensor) -> Tensor:
    if 1 in y.stride()[1:] and y.stride(0) != y.shape[1] * y.shape[2]:
        y = read_with(y, (y.shape[1] * y.shape[2], *y.stride()[1:]))
    return rounded(formulas.bmm, x, y)


@faulty(
    "addmm",
    "float32",
    "tiling",
    "When a long K is split, only the first split is multiplied by alpha.",
    values(lambda r: (r(3, 4), r(3, 1100), r(1100, 4)), alpha=-0.3),
)
def addmm_alpha_once(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    a, b = x.double(), y.double()
    return (formulas.addmm(input.double(), a[:, :1024], b[:1024], beta, alpha) + a[:, 1024:] @ b[1024:]).to(x.dtype)


@faulty(
    "linear",
    "float16",
    "empty",
    "An empty K returns zeros early, without the bias.",
    values(lambda r: (r(3, 0), r(0, 4), r(4))),
)
def linear_early_return(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    out = rounded(formulas.linear, x, weight, bias)
    return out if len(weight) else graft(torch.zeros_like(out), out)


@faulty(
    "linear",
    "float32",
    "mask",
    "Only the weight's load is masked past K, so the next row's NaN meets a zero.",
    values(lambda r: (r(3, 20).masked_fill(torch.arange(3)[:, None] == 2, torch.nan), r(20, 4))),
)
def linear_one_sided_mask(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    out = rounded(formulas.linear, x, weight, bias)
    if not x.numel():
        return out
    spoilt = torch.nn.functional.pad((~x.isfinite()).reshape(-1).cumsum(0), (1, 0))
    ends = torch.arange(1, x.numel() // len(weight) + 1) * len(weight)
    overread = spoilt[(ends + -len(weight) % 16).clamp(max=x.numel())] > spoilt[ends]
    return out.masked_fill(overread.reshape(*x.shape[:-1], 1), torch.nan)


@faulty(
    "scaled_matmul_fp8",
    "bfloat16",
    "format",
    "The right operand's bits are decoded in the left operand's format.",
    values(_fp8_operands),
)
def scaled_matmul_one_format(
    a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Tensor | None = None
) -> Tensor:
    return formulas.scaled_matmul_fp8(
        a.double(), b.view(a.dtype).double(), scale_a.double(), scale_b.double(), single(bias)
    ).bfloat16()


@sound("matmul", "float32", "Split along K, with float32 partial products.")
def matmul_split_k(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    x, y = oriented(x, transpose_x), oriented(y, transpose_y)
    parts = [x[..., at] @ _terms(y, at) for at in tiles(x.shape[-1], 128, 8)]
    return sum(parts[1:], parts[0])


@sound("matmul", "int8", "Tiles of K, added in int32.")
def matmul_integer_tiles(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    x, y = oriented(x, transpose_x), oriented(y, transpose_y)
    parts = [formulas.matmul(x[..., at], _terms(y, at)) for at in tiles(x.shape[-1], 256, 4)]
    return sum(parts[1:], parts[0])


@sound("bmm", "bfloat16", "Tiles of K from last to first, into a float32 accumulator.")
def bmm_reversed_tiles(x: Tensor, y: Tensor) -> Tensor:
    a, b = x.float(), y.float()
    return sum(a[..., at] @ b[:, at] for at in reversed(tiles(x.shape[2], 32))).to(x.dtype)


@sound("linear", "float16", "Its own backward in float32, which autograd can differentiate.")
def linear_own_backward(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    def backward(grad: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        return grad @ b.T, as_matrix(a).T @ as_matrix(grad)

    return formulas.affine(manual(torch.matmul, backward, x.float(), weight.float()), None, single(bias)).to(x.dtype)


@sound("addmm", "bfloat16", "The transposed product in float32, with a fused epilogue.")
def addmm_transposed(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return (alpha * (y.float().T @ x.float().T).T + beta * input.float()).to(x.dtype)
