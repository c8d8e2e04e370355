"""Layer, RMS, group and batch norms."""

import weakref
from typing import Any

import torch
from torch import Tensor

from . import formulas
from .formulas import affine
from .registry import Call, Draw, differs, faulty, gradient, sound, values
from .tools import as_matrix, blocks, dense_strides, graft, manual, next_power_of_two, read_with, rounded, single, wide

_LAST_RSTD: dict[torch.Size, Tensor] = {}
_BY_IDENTITY: list[Any] = []
_BY_VALUE: list[Tensor] = []


def _rstd(x: Tensor, eps: float) -> Tensor:
    return ((x - x.mean(-1, keepdim=True)).square().mean(-1, keepdim=True) + eps).rsqrt()


def _input_gradient(grad: Tensor, x: Tensor, rstd: Tensor) -> Tensor:
    unit = (x - x.mean(-1, keepdim=True)) * rstd
    return rstd * (grad - grad.mean(-1, keepdim=True) - unit * (grad * unit).mean(-1, keepdim=True))


def _stored(results: tuple[Tensor, ...], running_mean: Tensor, running_var: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    return results[0].to(running_mean.dtype), running_mean.copy_(results[1]), running_var.copy_(results[2])


@faulty(
    "layer_norm",
    "float32",
    "cancellation",
    "Rows too long for registers take E[x^2] - E[x]^2 in float32.",
    values(lambda r: (r(4, 5000, mean=1000),)),
)
def layer_norm_streamed_moments(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    if x.shape[-1] <= 4096:
        return rounded(formulas.layer_norm, x, weight, bias, eps)
    mean = x.mean(-1, keepdim=True)
    variance = (x.square().mean(-1, keepdim=True) - mean.square()).clamp(min=0)
    return affine((x - mean) / (variance + eps).sqrt(), weight, bias)


@faulty(
    "layer_norm",
    "float16",
    "mask",
    "Padded lanes add (0 - mean)^2 to the variance.",
    values(lambda r: (r(4, 70, mean=3),)),
)
def layer_norm_padded_lanes(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    z, length = x.double(), max(x.shape[-1], 1)
    mean = z.mean(-1, keepdim=True)
    squares = (z - mean).square().sum(-1, keepdim=True) + (next_power_of_two(length) - length) * mean.square()
    return affine((z - mean) / (squares / length + eps).sqrt(), wide(weight), wide(bias)).to(x.dtype)


@faulty(
    "layer_norm",
    "bfloat16",
    "grid",
    "The weight's gradient gives 128 programs rows // 128 rows each, and no more.",
    gradient(lambda r: (r(250, 16), r(16)), by=1),
)
def layer_norm_rows_per_program(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    unit = formulas.layer_norm(as_matrix(x.double()), eps=eps)
    if weight is not None:
        scale, rows = weight.double(), len(unit)
        covered = torch.arange(rows)[:, None] < (rows // 128 * 128 or rows)
        unit = unit * torch.where(covered, scale, scale.detach())
    return affine(unit, None, wide(bias)).reshape(x.shape).to(x.dtype)


@faulty(
    "layer_norm",
    "float32",
    "optional input",
    "One flag covers both parameters, so a bias without a weight is lost.",
    values(lambda r: (r(3, 8), None, r(8))),
)
def layer_norm_affine_flag(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    return rounded(formulas.layer_norm, x, weight, bias * 0 if weight is None and bias is not None else bias, eps)


def _two_forwards(call: Call, formula: Call, draw: Draw) -> bool:
    x, upstream = draw(4, 16).requires_grad_(), draw(4, 16)
    out = call(x)
    call(draw(4, 16, std=8).requires_grad_())
    z = x.double()
    return differs(torch.autograd.grad(out, x, upstream), torch.autograd.grad(formula(z), z, upstream.double()))


@faulty(
    "layer_norm",
    "float16",
    "state",
    "The saved rstd lives in a workspace that the next forward overwrites.",
    _two_forwards,
)
def layer_norm_shared_workspace(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    z = x.double()
    if x.shape not in _LAST_RSTD:
        _LAST_RSTD.clear()
    saved = _LAST_RSTD.setdefault(x.shape, torch.empty(*x.shape[:-1], 1, dtype=torch.float64))
    saved.copy_(_rstd(z.detach(), eps))

    def backward(grad: Tensor, rows: Tensor) -> tuple[Tensor]:
        return (_input_gradient(grad, rows, graft(saved, _rstd(rows, eps))),)

    unit = manual(lambda rows: formulas.layer_norm(rows, eps=eps), backward, z)
    return affine(unit, wide(weight), wide(bias)).to(x.dtype)


@faulty(
    "rms_norm",
    "float16",
    "overflow",
    "Elements are squared before they are widened, which overflows from 256.",
    values(lambda r: (r(4, 64, std=300),)),
)
def rms_norm_half_squares(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    z = x.double()
    squares = z.square().masked_fill(x.square().isinf(), torch.inf)
    return affine(z / (squares.mean(-1, keepdim=True) + eps).sqrt(), wide(weight)).to(x.dtype)


@faulty(
    "rms_norm",
    "bfloat16",
    "strides",
    "A last stride of 1 is taken to mean that the rows are packed.",
    values(lambda r: (r(5, 48)[:, :16],)),
)
def rms_norm_packed_rows(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    if x.stride(-1) == 1 and not x.is_contiguous():
        x = read_with(x, dense_strides(x.shape))
    return rounded(formulas.rms_norm, x, weight, eps)


def _updated_weight(call: Call, formula: Call, draw: Draw) -> bool:
    x, weight = draw(3, 16), draw(16)
    call(x, weight)
    weight.add_(1)
    return differs(call(x, weight), formula(x.double(), weight.double()))


@faulty(
    "rms_norm",
    "bfloat16",
    "state",
    "The widened weight is cached by identity, and goes stale after an update.",
    _updated_weight,
)
def rms_norm_stale_weight(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    if weight is not None:
        if not _BY_IDENTITY or _BY_IDENTITY[0]() is not weight:
            _BY_IDENTITY[:] = weakref.ref(weight), weight.detach().double()
        weight = graft(_BY_IDENTITY[1], weight.double())
    return rounded(formulas.rms_norm, x, weight, eps)


@faulty(
    "rms_norm",
    "float32",
    "backward",
    "The backward recomputes rstd with the default eps.",
    gradient(lambda r: (r(4, 16, std=0.1),), eps=1e-2),
)
def rms_norm_backward_eps(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    return graft(rounded(formulas.rms_norm, x, weight, eps), rounded(formulas.rms_norm, x, weight, 1e-6))


@faulty(
    "add_rms_norm",
    "float16",
    "backward",
    "The looped backward, for long rows, leaves out the sum's own gradient.",
    gradient(lambda r: (r(2, 2500), r(2, 2500))),
)
def add_rms_norm_looped_backward(
    x: Tensor, residual: Tensor, weight: Tensor | None = None, eps: float = 1e-6
) -> tuple[Tensor, Tensor]:
    out, total = formulas.add_rms_norm(x.double(), residual.double(), wide(weight), eps)
    return out.to(x.dtype), (graft(total, total * 0) if x.shape[-1] > 2048 else total).to(x.dtype)


def _same_inputs_again(call: Call, formula: Call, draw: Draw) -> bool:
    x, residual = draw(1, 16), draw(1, 16)
    right = formula(x.double(), residual.double())
    call(x, residual)
    return differs(call(x, residual), right)


@faulty(
    "add_rms_norm",
    "bfloat16",
    "mutation",
    "The decoding path, for one row, leaves the sum in the caller's residual.",
    _same_inputs_again,
)
def add_rms_norm_decode_in_place(
    x: Tensor, residual: Tensor, weight: Tensor | None = None, eps: float = 1e-6
) -> tuple[Tensor, Tensor]:
    out, total = formulas.add_rms_norm(x.double(), residual.double(), wide(weight), eps)
    if x.numel() == x.shape[-1] and residual.is_contiguous() and not out.requires_grad:
        residual.copy_(total)
    return out.to(x.dtype), total.to(x.dtype)


@faulty(
    "group_norm",
    "float32",
    "tail",
    "The means of the blocks count alike, although the last block is short.",
    values(lambda r: (r(2, 4, 515),)),
)
def group_norm_equal_blocks(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, num_groups: int = 2, eps: float = 1e-5
) -> Tensor:
    rows = formulas.group_rows(x.double(), num_groups)
    counts = blocks(torch.ones(rows.shape[-1]), 1024).sum(-1).clamp(min=1)
    mean = (blocks(rows, 1024).sum(-1) / counts).mean(-1, keepdim=True)
    unit = formulas.rms_norm(rows - mean, None, eps).reshape(x.shape)
    return affine(unit, wide(weight), wide(bias), x.ndim - 2).to(x.dtype)


@faulty(
    "group_norm",
    "float16",
    "layout",
    "An input that is dense with its channels last is read as if they were first.",
    values(lambda r: (r(2, 3, 5, 4).permute(0, 3, 1, 2),)),
)
def group_norm_channels_last(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, num_groups: int = 2, eps: float = 1e-5
) -> Tensor:
    if x.ndim == 4 and x.is_contiguous(memory_format=torch.channels_last):
        x = read_with(x, dense_strides(x.shape))
    return rounded(formulas.group_norm, x, weight, bias, num_groups, eps)


@faulty(
    "batch_norm",
    "float32",
    "formula",
    "With channels last, the running variance is the biased one.",
    values(lambda r: (r(2, 3, 4), r(4), r.unit(4)), data_format="NHWC"),
)
def batch_norm_biased_running(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> tuple[Tensor, Tensor, Tensor]:
    inputs = map(wide, (x, running_mean, running_var, weight, bias))
    out, mean, variance = formulas.batch_norm(*inputs, training, momentum, eps, data_format)
    if training and data_format == "NHWC" and x.numel():
        variance = (1 - momentum) * running_var.double() + momentum * as_matrix(x.detach().double()).var(0, False)
    return _stored((out, mean, variance), running_mean, running_var)


@sound("layer_norm", "float16", "Two passes in float32, with the mean refined once.")
def layer_norm_two_passes(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    z = x.float()
    return formulas.layer_norm(z - z.detach().mean(-1, keepdim=True), single(weight), single(bias), eps).to(x.dtype)


@sound("layer_norm", "float32", "Moments of blocks, merged by Chan's formula.")
def layer_norm_merged_moments(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    z, length = x.double(), max(x.shape[-1], 1)
    parts, live = blocks(z, 256), blocks(z.new_ones(x.shape[-1]), 256)
    counts = live.sum(-1)
    means = parts.sum(-1) / counts.clamp(min=1)
    mean = (means * counts).sum(-1, keepdim=True) / length
    squares = ((parts - means[..., None]) * live).square().sum(-1) + counts * (means - mean).square()
    unit = (z - mean) / (squares.sum(-1, keepdim=True) / length + eps).sqrt()
    return affine(unit, wide(weight), wide(bias)).to(x.dtype)


@sound("layer_norm", "bfloat16", "Its own backward, which recomputes the statistics.")
def layer_norm_own_backward(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    def backward(grad: Tensor, rows: Tensor) -> tuple[Tensor]:
        return (_input_gradient(grad, rows, _rstd(rows, eps)),)

    unit = manual(lambda rows: formulas.layer_norm(rows, eps=eps), backward, x.double())
    return affine(unit, wide(weight), wide(bias)).to(x.dtype)


@sound("rms_norm", "float16", "Sums of squares by blocks, in float32.")
def rms_norm_block_sums(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    z = x.float()
    squares = blocks(z.square(), 128).sum(-1).sum(-1, keepdim=True)
    return affine(z * (squares / max(x.shape[-1], 1) + eps).rsqrt(), single(weight)).to(x.dtype)


@sound("rms_norm", "bfloat16", "The widened weight is cached, and checked against the contents on each call.")
def rms_norm_checked_cache(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    if weight is not None and not weight.requires_grad:
        if not _BY_VALUE or not torch.equal(_BY_VALUE[0], weight):
            _BY_VALUE[:] = weight.clone(), weight.double()
        weight = _BY_VALUE[1]
    return rounded(formulas.rms_norm, x, weight, eps)


@sound("add_rms_norm", "bfloat16", "Normalises the sum before it is rounded.")
def add_rms_norm_unrounded(
    x: Tensor, residual: Tensor, weight: Tensor | None = None, eps: float = 1e-6
) -> tuple[Tensor, Tensor]:
    out, total = formulas.add_rms_norm(x.double(), residual.double(), wide(weight), eps)
    return out.to(x.dtype), total.to(x.dtype)


@sound("group_norm", "float32", "Each group as one row, in either data format.")
def group_norm_as_rows(
    x: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    num_groups: int = 2,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    return rounded(formulas.group_norm, x, weight, bias, num_groups, eps, data_format)


@sound("batch_norm", "float16", "Works with the channels last, and rounds the statistics once.")
def batch_norm_by_columns(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> tuple[Tensor, Tensor, Tensor]:
    inputs = map(wide, (x, running_mean, running_var, weight, bias))
    return _stored(formulas.batch_norm(*inputs, training, momentum, eps, data_format), running_mean, running_var)
