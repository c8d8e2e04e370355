import torch
import torch.nn.functional as F
from torch import Tensor

from .block_scaling import by_amax, nvfp4


def _product(first: Tensor, second: Tensor, rounding: str) -> Tensor:
    """`second` has the input's dtype."""
    if rounding == "each_step":
        return first.to(second.dtype) * second
    return (first * second).to(second.dtype if rounding == "result" else torch.float32)


def rms_norm_quant(
    x: Tensor,
    residual: Tensor | None,
    weight: Tensor,
    eps: float,
    rounding: str,
    to: torch.dtype,
    group: int,
    amax_range: tuple[float, float],
    global_scale: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """fp4 is asked for as uint8, in which it is packed."""
    total = x.float() if residual is None else x.float() + residual
    y = _product(total * torch.rsqrt(total.square().mean(-1, keepdim=True) + eps), weight, rounding)
    codes, scales = nvfp4(y, global_scale) if to == torch.uint8 else by_amax(y, (1, group or -1), to, *amax_range)
    return codes, scales, total.to(x.dtype)


def silu_mul_quant(
    x: Tensor,
    counts: Tensor | None,
    codes: Tensor,
    scales: Tensor,
    rounding: str,
    group: int,
    amax_range: tuple[float, float],
    power_of_two: bool,
) -> tuple[Tensor, Tensor]:
    """Gathers the live rows, and scatters their results."""
    (experts, tokens, _), width = x.shape, codes.shape[-1]
    ends = torch.full((experts,), tokens, device=x.device) if counts is None else counts
    live = torch.arange(tokens, device=x.device) < ends[:, None]
    rows = x[live]
    y = _product(F.silu(rows[:, :width].float()), rows[:, width:], rounding)
    new_codes, scales[live] = by_amax(y, (1, group), codes.dtype, *amax_range, power_of_two=power_of_two)
    codes.view(torch.uint8)[live] = new_codes.view(torch.uint8)
    return codes, scales
