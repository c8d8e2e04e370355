import torch
from torch import Tensor


def unique_with_index(x: Tensor, axis: int | None) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """torch has no `return_index`."""
    values, inverse, counts = torch.unique(x, return_inverse=True, return_counts=True, dim=axis)
    positions = torch.arange(inverse.numel(), device=x.device)
    first = torch.zeros_like(counts).scatter_reduce(0, inverse.flatten(), positions, "amin", include_self=False)
    return values, first, inverse, counts
