import torch
from torch import Tensor

from .fused import widened
from .matmul import matmul_with_flatten

_QUANTIZED = {torch.int8: torch.qint8, torch.uint8: torch.quint8}


def quantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int, to: torch.dtype) -> Tensor:
    if scale.ndim:
        return torch.quantize_per_channel(x, scale, zero_point, axis % x.ndim, _QUANTIZED[to]).int_repr()
    return torch.quantize_per_tensor(x, float(scale), int(zero_point), _QUANTIZED[to]).int_repr()


def composed_quantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int, to: torch.dtype) -> Tensor:
    levels = torch.round(x.movedim(axis, -1).float() / scale) + zero_point
    return levels.clamp(torch.iinfo(to).min, torch.iinfo(to).max).to(to).movedim(-1, axis)


def dequantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int) -> Tensor:
    if scale.ndim:
        return torch._make_per_channel_quantized_tensor(x, scale, zero_point.long(), axis % x.ndim).dequantize()
    return torch._make_per_tensor_quantized_tensor(x, float(scale), int(zero_point)).dequantize()


def fc(
    x: Tensor,
    weight: Tensor,
    scale_weights: Tensor,
    bias: Tensor | None,
    in_num_col_dims: int,
    activation_type: str,
    scale_in: float,
    quant_round_type: int,
    bounds: tuple[float, float],
) -> Tensor:
    gain = bounds[1] * scale_in
    levels = (widened(x) * gain).clamp(*bounds)
    rounded = levels.trunc() + (2 * levels.frac()).trunc() if quant_round_type else levels.round()
    sums = matmul_with_flatten(rounded.to(torch.int8).contiguous(), weight.contiguous(), in_num_col_dims, 1)
    out = sums / (bounds[1] * gain * scale_weights.to(levels.dtype))
    out = out if bias is None else out + bias
    return (out.relu() if activation_type == "relu" else out).to(x.dtype)
