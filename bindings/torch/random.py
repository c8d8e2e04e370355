import torch.nn.functional as F
from torch import Tensor


def dropout(x: Tensor, p: float, axis: list[int] | None, training: bool, mode: str) -> Tensor:
    """torch's has neither an axis nor a mode."""
    if mode == "upscale_in_train" and axis is None:
        return F.dropout(x, p, training)
    if not training:
        return x if mode == "upscale_in_train" else x * (1 - p)
    shape = [length if axis is None or at in axis else 1 for at, length in enumerate(x.shape)]
    kept = x * (F.dropout(x.new_ones(shape), p) != 0)
    return kept / (1 - p) if mode == "upscale_in_train" and p < 1 else kept
