"""No shape here depends on the routing, and no value goes to the host, so a CUDA graph can hold each kernel."""

import torch
import torch.nn.functional as F
from torch import Tensor


def _counted(buckets: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """A counting sort: each element's rank within its bucket, and each bucket's size. -1 is in none."""
    members = buckets[:, None] == torch.arange(count, device=buckets.device)
    return (members.cumsum(0) * members).sum(1) - 1, members.sum(0)


def align_block_size(ids: Tensor, experts: int, block_size: int, keep_dropped: bool) -> tuple[Tensor, Tensor, Tensor]:
    buckets, slots, count = ids.flatten().long() + keep_dropped, ids.numel(), experts + keep_dropped
    ranks, sizes = _counted(buckets, count)
    ends = F.pad(((sizes + block_size - 1) // block_size * block_size).cumsum(0), (1, 0))
    room = slots + count * (block_size - 1)
    places = (ends[buckets] + ranks).where(buckets >= 0, room)  # a spare element takes the dropped slots
    sorted_ids = torch.full((room + 1,), slots, device=ids.device)
    sorted_ids.scatter_(0, places, torch.arange(slots, device=ids.device))
    owners = torch.bucketize(torch.arange(0, room, block_size, device=ids.device), ends[1:], right=True)
    return sorted_ids[:room].int(), (owners - int(keep_dropped)).int(), ends[-1:].int()


def permute_unpermute(
    x: Tensor, y: Tensor, weights: Tensor, ids: Tensor, experts: int
) -> tuple[Tensor, Tensor, Tensor]:
    is_kept = ids >= 0
    buckets = ids.where(is_kept, experts).flatten().long()
    ranks, sizes = _counted(buckets, experts + 1)
    offsets = sizes.cumsum(0) - sizes
    places = offsets[buckets] + ranks
    copies = x.float().repeat_interleave(ids.shape[1], 0)
    permuted = torch.zeros_like(copies).index_copy(0, places, copies)
    rows = y[places.view(ids.shape)].float().where(is_kept[..., None], 0)
    combined = (rows * weights.where(is_kept, 0)[..., None]).sum(1)
    return permuted.to(x.dtype), offsets.int(), combined.to(y.dtype)


def masked_linear(x: Tensor, weight: Tensor, rows: Tensor) -> Tensor:
    """Zero outside of `rows`, where `x` may hold anything."""
    return F.linear(x.where(rows, 0), weight).where(rows, 0)


def grouped_gemm(x: Tensor, weight: Tensor, offsets: Tensor) -> Tensor:
    rows, wide = torch.arange(len(x), device=x.device)[:, None], x.float()
    out = wide.new_zeros(len(x), weight.shape[1])
    for matrix, start, end in zip(weight.float(), offsets, offsets[1:], strict=False):
        out = out + masked_linear(wide, matrix, (rows >= start) & (rows < end))
    return out.to(x.dtype)


def fused_moe(
    x: Tensor,
    w_in: Tensor,
    w_out: Tensor,
    weights: Tensor,
    ids: Tensor,
    expert_map: Tensor | None,
    activation: str,
    gate_first: bool,
    weight_on_input: bool,
) -> Tensor:
    """Each expert takes all tokens under a mask, as kernels for decoding do."""
    local = ids if expert_map is None else expert_map[ids].where(ids >= 0, -1)
    wide = x.float()
    out = torch.zeros_like(wide)
    for expert, (first, second) in enumerate(zip(w_in.float(), w_out.float(), strict=True)):
        rows = (local == expert).any(1, keepdim=True)
        weight = weights.where(local == expert, 0).sum(1, keepdim=True)
        halves = masked_linear(wide * weight if weight_on_input else wide, first, rows).tensor_split(2, 1)
        gate, up = halves if gate_first else halves[::-1]
        result = masked_linear((F.gelu(gate) if activation == "gelu" else F.silu(gate)) * up, second, rows)
        out = out + (result if weight_on_input else result * weight)
    return out.to(x.dtype)
