"""Two layer norms. One is wrong unless a row is a whole number of blocks."""

from torch import Tensor

BLOCK = 16


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    centred = x - x.mean(-1, keepdim=True)
    return centred * (centred.square().mean(-1, keepdim=True) + eps).rsqrt() * weight + bias


def blocked_layer_norm(x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    whole_blocks = x.shape[-1] // BLOCK * BLOCK
    centred = x - x[..., :whole_blocks].mean(-1, keepdim=True)
    return centred * (centred.square().mean(-1, keepdim=True) + eps).rsqrt() * weight + bias
