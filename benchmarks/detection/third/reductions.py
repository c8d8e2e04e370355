"""Reductions, scans and selections."""

import torch
from second import plain
from second.tools import (
    INF,
    Axes,
    along,
    as_rows,
    blocked,
    cdiv,
    graft,
    kept,
    moments,
    pairwise,
    store,
)
from torch import Tensor
from torch.nn.functional import pad

from .registry import Probe, faulty, sound

_PARTIALS = torch.zeros(64, dtype=torch.float64)


def _long_then_short(p: Probe) -> bool:
    p.call(p.rand(65536))
    return p.value(p.rand(10000))


@faulty("sum", "float32", "state", _long_then_short)
def sum_dirty_workspace(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """A full sum past 4096 elements adds all 64 slots of a workspace, even those a longer call left."""
    out = plain.sum_(x.double(), axis, keepdim)
    if out.numel() == 1 and x.numel() > 4096:
        parts = blocked(x.detach().double().reshape(-1), 4096 * cdiv(x.numel(), 64 * 4096)).sum(-1)
        _PARTIALS[: len(parts)] = parts
        out = graft(_PARTIALS.sum().reshape(out.shape), out)
    return store(out, x)


def _scan(rows: Tensor, block: int, chained: bool) -> Tensor:
    """Scans each block, and adds the totals of the earlier ones if `chained`, else of the previous one."""
    local = blocked(rows, block).cumsum(-1)
    totals = local[..., -1].cumsum(-1) if chained else local[..., -1]
    return (local + pad(totals, (1, 0))[..., :-1, None]).flatten(-2)[..., : rows.shape[-1]]


@faulty("cumsum", "float32", "tiling", lambda p: p.value(p.rand(2, 5000)))
def cumsum_carry_of_one_block(x: Tensor, axis: int | None = -1) -> Tensor:
    """The carry is the total of the previous block of 1024 alone, which is wrong from the third on."""
    return store(along(lambda rows: _scan(rows, min(max(rows.shape[-1], 1), 1024), False), x.double(), axis), x)


@faulty("argmax", "bfloat16", "ties", lambda p: p.value(p.randn(128, 32000)))
def argmax_later_block_wins_ties(
    x: Tensor, axis: int | None = -1, keepdim: bool = False, index_dtype: torch.dtype = torch.int64
) -> Tensor:
    """Blocks of 1024 are merged with >=, so a tie between blocks goes to the later one."""
    rows = as_rows(x, axis)
    if rows.shape[-1] <= 1024:
        return plain.argmax(x, axis, keepdim).to(index_dtype)
    tops, places = (
        pad(rows, (0, -rows.shape[-1] % 1024), value=-INF).unflatten(-1, (cdiv(rows.shape[-1], 1024), 1024)).max(-1)
    )
    block = tops.shape[-1] - 1 - tops.flip(-1).argmax(-1, keepdim=True)
    return kept((block * 1024 + places.gather(-1, block))[..., 0], x, axis, keepdim).to(index_dtype)


@faulty("topk", "float32", "tiling", lambda p: p.value(p.randn(2, 8192) - 2 * torch.arange(1, 8193).log(), k=50))
def topk_capped_candidates(
    x: Tensor, k: int, axis: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    """Each block of 1024 offers at most 32 candidates, which loses winners that cluster."""
    rows = x.movedim(axis, -1)
    if rows.shape[-1] <= 1024 or k > rows.shape[-1] // 1024 * 32:
        return tuple(x.topk(k, axis, largest, sorted))
    blocks = enumerate(rows.detach().split(1024, -1))
    offered = torch.cat(
        [at * 1024 + each.topk(min(32, each.shape[-1]), -1, largest).indices for at, each in blocks], -1
    )
    values, picked = rows.gather(-1, offered).topk(k, -1, largest, sorted)
    return store(values.movedim(-1, axis), x), offered.gather(-1, picked).movedim(-1, axis).contiguous()


@sound("sum", "float16")
def sum_lanes_then_tree(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    """Up to 32 strided lanes in float32, joined by a tree."""
    rows = as_rows(x.float(), axis)
    return store(kept(pairwise(blocked(rows, min(max(rows.shape[-1], 1), 32)).sum(-2)), x, axis, keepdim), x)


@sound("cumsum", "bfloat16")
def cumsum_two_levels(x: Tensor, axis: int | None = -1) -> Tensor:
    """Scans blocks of 256, and then their totals."""
    return store(along(lambda rows: _scan(rows, min(max(rows.shape[-1], 1), 256), True), x.double(), axis), x)


@sound("var", "float32")
def var_merged_moments(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    """Welford's moments, merged over tiles of 256."""
    rows = as_rows(x.double(), axis)
    return store(kept(moments(rows, 256)[1][..., 0] / plain.freedom(rows.shape[-1], correction), x, axis, keepdim), x)
