import torch
from torch import Tensor


def segment_matmul(
    y: Tensor,
    x: Tensor,
    a: Tensor,
    b: Tensor,
    ids: Tensor,
    ranks: Tensor | None,
    scale: float,
    offset: int,
    accumulate: bool,
) -> None:
    """Shrinks and expands with every adapter in one batched product each, and then picks each token's own."""
    a, b = a.float(), b.float()
    shrunk = x.float() @ a.mT
    if ranks is not None:
        is_used = torch.arange(a.shape[1], device=a.device) < ranks[:, None, None]
        shrunk, b = shrunk.where(is_used, 0), b.where(is_used, 0)
    update = (shrunk @ b.mT)[ids, torch.arange(len(x), device=x.device)] * scale
    part = y[:, offset : offset + b.shape[1]]
    part.copy_((part + update if accumulate else update).to(y.dtype).where(ids[:, None] >= 0, part))
