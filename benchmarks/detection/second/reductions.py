"""Reductions and scans."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from . import plain
from .registry import Probe, faulty, sound
from .tools import INF, Axes, along, as_rows, blocked, filled, graft, kept, moments, pairwise, store, tiles


@faulty("sum", "int32", "accumulator", lambda p: p.value(p.ints(2**30, 64).int()))
def sum_narrow_partials(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """Each block sums in int32, and only the total is int64."""
    return kept(blocked(as_rows(x, axis), 32).sum(-1).int().sum(-1), x, axis, keepdim)


@faulty("var", "float16", "split merge", lambda p: p.value(p.randn(6000).sort().values))
def var_pooled(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    """Merges tiles without the term for their different means, which shows on long rows that drift."""
    rows = as_rows(x.double(), axis)
    squares = sum((tile - tile.mean(-1, keepdim=True)).square().sum(-1) for tile in tiles(rows, 2048))
    return store(kept(squares / plain.freedom(rows.shape[-1], correction), x, axis, keepdim), x)


def _tile_winners(rows: Tensor, block: int) -> Tensor:
    parts = tiles(rows, block)
    return torch.stack([part.argmax(-1) + at * parts[0].shape[-1] for at, part in enumerate(parts)], -1)


@faulty("argmax", "bfloat16", "ties", lambda p: p.value(filled(p.randn(3000), [5, 2500], 9.0)))
def argmax_last_tile(
    x: Tensor, axis: int | None = -1, keepdim: bool = False, index_dtype: torch.dtype = torch.int64
) -> Tensor:
    """Merges tiles with >=, so a maximum that two tiles share goes to the later."""
    rows = as_rows(x, axis)
    winners = _tile_winners(rows, 1024).flip(-1)
    out = winners.gather(-1, rows.gather(-1, winners).argmax(-1, keepdim=True))[..., 0]
    return kept(out, x, axis, keepdim).to(index_dtype)


def _late_nan_is_lost(p: Probe) -> bool:
    x = filled(p.randn(1500), 1200, math.nan)
    return bool(p.exact(x.double()).isnan() and not p.call(x).isnan())


@faulty("max", "float32", "special values", _late_nan_is_lost)
def max_compared_tiles(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """Merges tiles with >, which drops a tile that holds NaN unless it is the first."""
    first, *rest = (tile.amax(-1) for tile in tiles(as_rows(x.double(), axis), 512))
    out = torch.stack([first, *(torch.where(each.isnan(), -INF, each) for each in rest)], -1).amax(-1)
    return store(kept(out, x, axis, keepdim), x)


def _block_scan(rows: Tensor, block: int, whole_carry: bool) -> Tensor:
    if rows.shape[-1] <= block:
        return rows.cumsum(-1)
    local = blocked(rows, block).cumsum(-1)
    totals = local[..., :-1, -1]
    carry = pad(totals.cumsum(-1) if whole_carry else totals, (1, 0))
    return (local + carry[..., None]).flatten(-2)[..., : rows.shape[-1]]


@faulty("cumsum", "int64", "carry", lambda p: p.value(p.ints(9, 2, 2500)))
def cumsum_neighbour_carry(x: Tensor, axis: int | None = -1) -> Tensor:
    """A block gets only its neighbour's total as a carry, which is wrong from the third block on."""
    return along(lambda rows: _block_scan(rows, 1024, False), x, axis).contiguous()


@faulty("cumprod", "float32", "backward", lambda p: p.grad(filled(p.randn(2, 5), (0, 1), 0.0)))
def cumprod_by_division(x: Tensor, axis: int | None = -1) -> Tensor:
    """The backward divides by x, and gives a zero no gradient."""

    def rows_of(rows: Tensor) -> Tensor:
        before_a_zero = (rows == 0).cumsum(-1) == 0
        return graft(rows.detach().cumprod(-1), torch.where(before_a_zero, rows, 1.0).cumprod(-1) * before_a_zero)

    return store(along(rows_of, x.double(), axis), x)


@sound("sum", "float32")
def sum_tree(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """A float32 tree."""
    return kept(pairwise(as_rows(x, axis)), x, axis, keepdim)


@sound("var", "float32")
def var_merged_moments(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    """Merges the moments of tiles by Chan's formula."""
    rows = as_rows(x.double(), axis)
    squares = moments(rows, 512)[1][..., 0]
    return store(kept(squares / plain.freedom(rows.shape[-1], correction), x, axis, keepdim), x)


@sound("argmax", "float16")
def argmax_two_stage(
    x: Tensor, axis: int | None = -1, keepdim: bool = False, index_dtype: torch.dtype = torch.int64
) -> Tensor:
    """The first winner of each tile, and then the first among those."""
    rows = as_rows(x, axis)
    winners = _tile_winners(rows, 256)
    out = winners.gather(-1, rows.gather(-1, winners).argmax(-1, keepdim=True))[..., 0]
    return kept(out, x, axis, keepdim).to(index_dtype)


@sound("cumsum", "float16")
def cumsum_blocked(x: Tensor, axis: int | None = -1) -> Tensor:
    """Scans blocks and then their totals, in float32."""
    return store(along(lambda rows: _block_scan(rows, 128, True), x.float(), axis), x)
