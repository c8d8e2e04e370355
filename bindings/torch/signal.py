import torch
from torch import Tensor


def _widened(x: Tensor) -> Tensor:
    """Overlapping frames are summed, forward or backward, in at least float32."""
    return x.float() if x.dtype in (torch.float16, torch.bfloat16) else x


def _reversed(x: Tensor) -> Tensor:
    return x.permute(*range(x.ndim)[::-1])


def frame(x: Tensor, frame_length: int, hop_length: int, axis: int) -> Tensor:
    windows = _widened(x).unfold(axis, frame_length, hop_length)
    return (windows.movedim(-1, 1) if axis == 0 else windows.mT).to(x.dtype, copy=True)


def overlap_add(x: Tensor, hop_length: int, axis: int) -> Tensor:
    if axis == 0:
        return _reversed(overlap_add(_reversed(x), hop_length, -1))
    *batch, length, frames = x.shape
    places = torch.arange(length, device=x.device)[:, None] + hop_length * torch.arange(frames, device=x.device)
    samples = _widened(x).flatten(-2)
    out = samples.new_zeros(*batch, (frames - 1) * hop_length + length)
    return out.index_add(-1, places.flatten(), samples).to(x.dtype)
