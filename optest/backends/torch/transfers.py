"""Copies to and from a GPU that do not wait for it, as processes that share one queue up at every wait."""

import torch

from optest.formats.elements import Array


def sent(host: torch.Tensor, device: str) -> torch.Tensor:
    return host.clone() if device == "cpu" else host.pin_memory().to(device, non_blocking=True)


def fetched(tensor: torch.Tensor) -> Array:
    """The tensor's bytes, in order. From a GPU they are valid only after the next synchronisation."""
    # Not `empty`, which is watched during a call.
    host = torch.ones(tensor.nbytes, dtype=torch.uint8, device="cpu", pin_memory=tensor.is_cuda)
    if tensor.numel():
        host.view(tensor.dtype).view(tensor.shape).copy_(tensor, non_blocking=True)
    return host.numpy()
