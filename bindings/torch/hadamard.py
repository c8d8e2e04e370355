import math

import torch
import torch.nn.functional as F
from torch import Tensor

from .fused import widened


def hadamard_transform(x: Tensor, signs: Tensor | None, block_size: int | None, scale: float | None) -> Tensor:
    """By butterflies in float32."""
    length = x.shape[-1]
    size = block_size or 2 ** math.ceil(math.log2(max(length, 1)))
    padded = F.pad(widened(x), (0, -length % size))
    blocks = padded.reshape(-1, size)
    if signs is not None:
        blocks = blocks * F.pad(signs, (0, size - len(signs)))
    for stage in range(size.bit_length() - 1):
        low, high = blocks.reshape(-1, 2, 2**stage).unbind(1)
        blocks = torch.stack([low + high, low - high], 1)
    return (blocks.reshape(padded.shape)[..., :length] * (size**-0.5 if scale is None else scale)).to(x.dtype)
