"""Copies to and from a GPU that do not wait for it, as processes that share one queue up at every wait."""

import torch

from optest.formats.elements import Array

LARGE_BYTES = 2**25  # from here on, pinning memory takes longer than waiting does


def sent(host: torch.Tensor, device: str) -> torch.Tensor:
    if host.nbytes >= LARGE_BYTES or host.is_cuda:
        return host.to(device, copy=True)
    return host.clone() if device == "cpu" else host.pin_memory().to(device, non_blocking=True)


def fetched(tensor: torch.Tensor) -> Array:
    """The tensor's bytes, in order. From a GPU they are valid only after the next synchronisation."""
    if tensor.nbytes >= LARGE_BYTES:
        return tensor.to("cpu", memory_format=torch.contiguous_format, copy=True).view(-1).view(torch.uint8).numpy()
    # Not `empty`, which is watched during a call.
    host = torch.ones(tensor.nbytes, dtype=torch.uint8, device="cpu", pin_memory=tensor.is_cuda)
    if tensor.numel():
        host.view(tensor.dtype).view(tensor.shape).copy_(tensor, non_blocking=True)
    return host.numpy()
