import torch
from torch import Tensor


def crop(x: Tensor, shape: list[int], offsets: list[int] | None) -> Tensor:
    for axis, (start, length) in enumerate(zip(offsets or [0] * x.ndim, shape, strict=True)):
        x = x.narrow(axis, start, x.shape[axis] - start if length < 0 else length)
    return x.clone()


def pad(x: Tensor, pad: list[int], mode: str, value: float) -> Tensor:
    return torch.nn.functional.pad(x, pad, mode, value if mode == "constant" else None)


def set_storage(x: Tensor, source: Tensor, shape: list[int] | None, stride: list[int] | None, offset: int) -> Tensor:
    if shape is None:
        x.set_(source)
    else:
        x.set_(source.untyped_storage(), source.storage_offset() + offset, shape, stride or ())
    return x


def transfer_layout(x: Tensor, dst_layout: str) -> Tensor:
    moved = x.movedim(1, -1) if dst_layout == "NHWC" else x.movedim(-1, 1)
    return moved.clone(memory_format=torch.contiguous_format)
