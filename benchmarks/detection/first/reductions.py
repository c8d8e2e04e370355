"""Reductions and scans."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from . import formulas
from .registry import Call, Draw, differs, faulty, gradient, sound, values
from .tools import Axes, along, as_rows, axes_of, blocks, cdiv, graft, kept, manual, rounded

_PARTIALS = torch.zeros(64, dtype=torch.float64)
_SCRATCH = torch.zeros(64, dtype=torch.float32)


def _partials(flat: Tensor) -> Tensor:
    """At most 64 sums of blocks."""
    return blocks(flat.detach(), max(2048, cdiv(len(flat), 64))).sum(-1)


def _shorter_after_longer(call: Call, formula: Call, draw: Draw) -> bool:
    call(draw(16384, mean=1))
    x = draw(5000, mean=1)
    return differs(call(x), formula(x.double()))


@faulty(
    "sum",
    "float32",
    "state",
    "The second stage reads partial sums in eights, from a workspace that is not cleared.",
    _shorter_after_longer,
)
def sum_stale_partials(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    out = rounded(formulas.sum, x, axis, keepdim)
    if out.numel() != 1 or x.numel() <= 2048:
        return out
    partials = _partials(x.double().reshape(-1))
    _PARTIALS[: len(partials)] = partials
    return graft(_PARTIALS[: cdiv(len(partials), 8) * 8].sum().reshape(out.shape).to(x.dtype), out)


@faulty(
    "sum",
    "int32",
    "accumulator",
    "Each block is summed in int32, and only then widened.",
    values(lambda r: (r(64, mean=1e9, std=1e7),)),
)
def sum_narrow_blocks(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    return kept(blocks(as_rows(x, axis), 256).sum(-1).int().sum(-1), x, axis, keepdim)


@faulty(
    "mean",
    "bfloat16",
    "backward",
    "Over axes that are not adjacent, the backward divides by one length alone.",
    gradient(lambda r: (r(3, 4, 5),), axis=(0, 2)),
)
def mean_separate_axes(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    out, axes = formulas.mean(x.double(), axis, keepdim), axes_of(x, axis)
    if axes and axes[-1] - axes[0] >= len(axes):
        out = graft(out, out * math.prod(x.shape[each] for each in axes[:-1]))
    return out.to(x.dtype)


@faulty(
    "var",
    "float32",
    "formula",
    "Blocks are merged without the spread between their means.",
    values(lambda r: (r(3000).sort().values,)),
)
def var_merged_within(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x.double(), axis)
    parts, live = blocks(rows, 1024), blocks(rows.new_ones(rows.shape[-1]), 1024)
    means = parts.sum(-1, keepdim=True) / live.sum(-1, keepdim=True).clamp(min=1)
    freedom = rows.shape[-1] - correction
    squares = ((parts - means) * live).square().sum((-2, -1))
    return kept(squares / (freedom if freedom > 0 else math.nan), x, axis, keepdim).to(x.dtype)


@faulty(
    "argmax",
    "bfloat16",
    "ties",
    "Between blocks, the later of two equal maxima wins.",
    values(lambda r: (r.index(4, 2, 700).to(r.dtype),)),
)
def argmax_later_block(x: Tensor, axis: int | None = -1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    if rows.shape[-1] <= 512:
        return formulas.argmax(x, axis, keepdim)
    best, at = blocks(rows, 512, -math.inf).max(-1)
    block = best.shape[-1] - 1 - best.flip(-1).argmax(-1, keepdim=True)
    return kept((block * 512 + at.gather(-1, block))[..., 0], x, axis, keepdim)


@faulty(
    "argmax",
    "float32",
    "special values",
    "The second stage compares with >, so a NaN past the first block loses.",
    values(lambda r: (r(1500).masked_fill(torch.arange(1500) == 1200, math.nan),)),
)
def argmax_late_nan(x: Tensor, axis: int | None = -1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    rows = rows.masked_fill(rows.isnan() & (torch.arange(rows.shape[-1]) >= 1024), -math.inf)
    return kept(rows.argmax(-1), x, axis, keepdim)


@faulty(
    "cumsum",
    "float32",
    "tiling",
    "The scan of the blocks' totals is one block of 32, and starts again after it.",
    values(lambda r: (r(17000, mean=1),)),
)
def cumsum_two_levels(x: Tensor, axis: int | None = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        return blocks(z, 32 * 512).cumsum(-1).flatten(-2)[..., : z.shape[-1]]

    return along(rows, x.double(), axis).to(x.dtype)


@faulty(
    "cumsum",
    "float16",
    "special values",
    "A block's offset is its running total less its own, which inf makes NaN.",
    values(lambda r: (r(600).masked_fill(torch.arange(600) == 400, math.inf),)),
)
def cumsum_offset_by_subtraction(x: Tensor, axis: int | None = -1) -> Tensor:
    def rows(z: Tensor) -> Tensor:
        if z.shape[-1] <= 256:
            return z.cumsum(-1)
        local = blocks(z, 256).cumsum(-1)
        return (local + (local[..., -1:].cumsum(-2) - local[..., -1:])).flatten(-2)[..., : z.shape[-1]]

    return along(rows, x.double(), axis).to(x.dtype)


@faulty(
    "cumprod",
    "float32",
    "backward",
    "The backward divides by x, and gives 0 where x is 0.",
    gradient(lambda r: (r.of([1.5, 2.0, 0.0, 3.0]),)),
)
def cumprod_divided_backward(x: Tensor, axis: int | None = -1) -> Tensor:
    z = x.double()
    return formulas.cumprod(torch.where(z == 0, z.detach(), z), axis).to(x.dtype)


@faulty(
    "cummax",
    "float16",
    "index type",
    "Indices ride along in the values' dtype, which is exact to 2,048.",
    values(lambda r: (r(3000).masked_fill(torch.arange(3000) == 2501, 9),)),
)
def cummax_packed_indices(x: Tensor, axis: int = -1) -> tuple[Tensor, Tensor]:
    out, indices = x.double().cummax(axis)
    return out.to(x.dtype), indices.clamp(max=65504).to(x.dtype).long().minimum(indices)


@sound("sum", "float32", "A tree of pairs in float32.")
def sum_pairwise(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    while rows.shape[-1] > 2:
        rows = blocks(rows, 2).sum(-1)
    return kept(rows.sum(-1), x, axis, keepdim)


@sound("sum", "bfloat16", "Full sums go through a reused float32 workspace, which is cleared first.")
def sum_cleared_workspace(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    if x.requires_grad or len(axes_of(x, axis)) != x.ndim:
        return formulas.sum(x.float(), axis, keepdim).to(x.dtype)
    partials = _partials(x.float().reshape(-1))
    _SCRATCH.zero_()[: len(partials)] = partials
    return kept(_SCRATCH.sum(), x, axis, keepdim).to(x.dtype)


@sound("var", "float16", "Two passes in float32, on data less a first estimate of the mean.")
def var_shifted(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x.float(), axis)
    rows = rows - rows.detach().mean(-1, keepdim=True)
    return kept(formulas.var(rows, -1, correction), x, axis, keepdim).to(x.dtype)


@sound("argmax", "float16", "Two stages, in each of which the first maximum wins.")
def argmax_two_stages(x: Tensor, axis: int | None = -1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    if rows.shape[-1] <= 512:
        return formulas.argmax(x, axis, keepdim)
    parts = blocks(rows, 512, -math.inf)
    at = parts.argmax(-1)
    block = parts.gather(-1, at[..., None])[..., 0].argmax(-1, keepdim=True)
    return kept((block * 512 + at.gather(-1, block))[..., 0], x, axis, keepdim)


@sound("cumsum", "bfloat16", "Scans of blocks and of their totals in float32, and the same in reverse as backward.")
def cumsum_three_phases(x: Tensor, axis: int | None = -1) -> Tensor:
    def scan(z: Tensor) -> Tensor:
        local = blocks(z, 256).cumsum(-1)
        offsets = functional.pad(local[..., -1].cumsum(-1), (1, 0))[..., :-1, None]
        return (local + offsets).flatten(-2)[..., : z.shape[-1]]

    return along(lambda z: manual(scan, lambda grad, _: (scan(grad.flip(-1)).flip(-1),), z), x.float(), axis).to(
        x.dtype
    )
