from collections.abc import Sequence

import torch
from torch import Tensor


def add_n(inputs: Sequence[Tensor]) -> Tensor:
    return torch.stack(inputs).sum(0, dtype=inputs[0].dtype)


def scale(x: Tensor, scale: float, bias: float, bias_after_scale: bool) -> Tensor:
    wide = x.to(torch.promote_types(x.dtype, torch.float32)) if x.is_floating_point() else x
    return (wide * scale + bias if bias_after_scale else (wide + bias) * scale).to(x.dtype)
