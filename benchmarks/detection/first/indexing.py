"""Embeddings, scatters, sorting and selection."""

import math

import torch
from torch import Tensor

from . import formulas
from .registry import faulty, gradient, sound, values
from .tools import along, blocks, graft, manual, wide


@faulty(
    "embedding",
    "float32",
    "race",
    "Up to 64 tokens, the backward stores without atomics, and a repeated one loses.",
    gradient(lambda r: (r.index(4, 12), r(4, 8)), by=1),
)
def embedding_plain_stores(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    out = formulas.embedding(index, weight.double(), padding_idx)
    if index.numel() <= 64:
        flat = index.reshape(-1)
        overwritten = (flat[:, None] == flat).triu(1).any(1).reshape(*index.shape, 1)
        out = torch.where(overwritten, out.detach(), out)
    return out.to(weight.dtype)


@faulty(
    "embedding",
    "bfloat16",
    "backward",
    "The backward does not wrap a negative padding index.",
    gradient(lambda r: (r.index(3, 12), r(3, 8)), by=1, padding_idx=-1),
)
def embedding_negative_padding(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    z = weight.double()
    out = formulas.embedding(index, z, padding_idx)
    return (graft(out, formulas.embedding(index, z)) if (padding_idx or 0) < 0 else out).to(weight.dtype)


@faulty(
    "embedding",
    "float16",
    "index type",
    "The backward sorts 16-bit keys, so rows from 65,536 on wrap around.",
    gradient(lambda r: (torch.tensor([3, 65537]), r(65539, 2)), by=1),
)
def embedding_short_keys(index: Tensor, weight: Tensor) -> Tensor:
    z = weight.double()
    return graft(formulas.embedding(index, z), formulas.embedding(index % 65536, z)).to(weight.dtype)


@faulty(
    "index_add",
    "float32",
    "fast path",
    "Sorted indices that span as many rows as their count are taken as a range.",
    values(lambda r: (r(4, 3), torch.tensor([0, 1, 1, 3]), r(4, 3))),
)
def index_add_assumed_range(x: Tensor, index: Tensor, source: Tensor, axis: int = 0) -> Tensor:
    if len(index) and index[-1] - index[0] == len(index) - 1 and (index.diff() >= 0).all():
        index = index[0] + torch.arange(len(index))
    return formulas.index_add(x.double(), index, source.double(), axis).to(x.dtype)


@faulty(
    "sort",
    "float16",
    "ties",
    "Descending is ascending in reverse, which turns stable ties around.",
    values(lambda r: (r.index(3, 12).to(r.dtype),), descending=True, stable=True),
)
def sort_flipped(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    out, indices = formulas.sort(x, axis)
    return (out.flip(axis), indices.flip(axis)) if descending else (out, indices)


@faulty(
    "argsort",
    "int64",
    "key type",
    "The radix path, for long rows, sorts on the low 32 bits.",
    values(lambda r: (r(300, std=1e12),)),
)
def argsort_low_word(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    return formulas.argsort(x.int() if x.ndim and x.shape[axis] > 128 else x, axis, descending)


@faulty(
    "argsort",
    "float32",
    "special values",
    "Radix keys come from the bits, so a NaN with its sign set sorts lowest.",
    values(lambda r: (r.of([1.0, math.nan, -2.0]).copysign(r.of([1.0, -1.0, -1.0])),)),
)
def argsort_signed_nan(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    bits = torch.where(x == 0, 0, x.view(torch.int32))
    return formulas.argsort(torch.where(bits < 0, bits ^ 0x7FFFFFFF, bits), axis, descending)


@faulty(
    "topk",
    "float32",
    "tiling",
    "Each block of 1,024 offers 32 candidates, whenever that makes enough in all.",
    values(lambda r: (r(4099).sort().values,), k=65),
)
def topk_few_candidates(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    rows = x.movedim(axis, -1)
    whole = rows.shape[-1] // 1024
    if whole < 2 or not 32 < k <= 32 * whole:
        return formulas.topk(x, k, axis, largest)
    best = rows[..., : whole * 1024].unflatten(-1, (whole, 1024)).topk(32, -1, largest).indices
    rest = torch.arange(whole * 1024, rows.shape[-1]).expand(*rows.shape[:-1], -1)
    candidates = torch.cat([(best + torch.arange(whole)[:, None] * 1024).flatten(-2), rest], -1)
    out, at = rows.gather(-1, candidates).topk(k, -1, largest)
    return out.movedim(-1, axis), candidates.gather(-1, at).movedim(-1, axis)


@faulty(
    "topk",
    "bfloat16",
    "mask",
    "For small k, winners are struck out with -inf, and a masked row repeats an index.",
    values(lambda r: (r.of([2.0, -math.inf, 1.0]),), k=3),
)
def topk_struck_out(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    out, indices = formulas.topk(x, k, axis, largest)
    return out, indices.masked_fill(out == -math.inf, 0) if largest and k <= 8 else indices


@sound("embedding", "bfloat16", "Its own backward, which sorts the tokens and sums in a wide type.")
def embedding_sorted_backward(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    def backward(grad: Tensor, table: Tensor) -> tuple[Tensor]:
        tokens, order = index.reshape(-1).sort(stable=True)
        rows = grad.reshape(len(tokens), table.shape[1])[order]
        if padding_idx is not None:
            rows = rows.masked_fill((tokens == padding_idx % len(table))[:, None], 0)
        return (torch.zeros_like(table).index_add(0, tokens, rows),)

    return manual(lambda table: formulas.embedding(index, table, padding_idx), backward, wide(weight)).to(weight.dtype)


@sound("index_add", "float16", "Sums the sources in a wide type, and adds the input last.")
def index_add_sources_first(x: Tensor, index: Tensor, source: Tensor, axis: int = 0) -> Tensor:
    z = x.double()
    return (torch.zeros_like(z).index_add(axis, index, source.double()) + z).to(x.dtype)


@sound("sort", "float32", "Unless it must be stable, it puts ties in reverse order.")
def sort_reversed_ties(
    x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False
) -> tuple[Tensor, Tensor]:
    def order(rows: Tensor) -> Tensor:
        if stable:
            return formulas.argsort(rows, -1, descending)
        return rows.shape[-1] - 1 - formulas.argsort(rows.flip(-1), -1, descending)

    indices = along(order, x.detach(), axis)
    return x.gather(axis, indices), indices


@sound("topk", "float16", "The best k of each block, and then the best of those.")
def topk_two_stages(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    rows = x.movedim(axis, -1)
    whole = rows.shape[-1] // 1024
    if whole < 2 or k > 1024:
        return formulas.topk(x, k, axis, largest)
    best = blocks(rows.detach()[..., : whole * 1024], 1024).topk(k, -1, largest).indices
    rest = torch.arange(whole * 1024, rows.shape[-1]).expand(*rows.shape[:-1], -1)
    candidates = torch.cat([(best + torch.arange(whole)[:, None] * 1024).flatten(-2), rest], -1)
    out, at = rows.gather(-1, candidates).topk(k, -1, largest)
    return out.movedim(-1, axis), candidates.gather(-1, at).movedim(-1, axis)
