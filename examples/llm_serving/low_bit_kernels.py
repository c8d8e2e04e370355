"""Low-bit quantisers and products from torchao and torch, in the form that the built-in specs call them."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchao.float8.config import ScalingGranularity
from torchao.float8.float8_utils import tensor_to_scale, to_fp8_saturated
from torchao.kernel.intmm import safe_int_mm
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, nvfp4_quantize
from torchao.prototype.mx_formats.utils import from_blocked, to_blocked
from torchao.quantization.quant_primitives import (
    MappingType,
    _dequantize_affine_float8,
    choose_qparams_affine,
    quantize_affine,
)


def swizzled(scales: Tensor, layout: str, triton: bool = False) -> Tensor:
    """torchao returns the tiles flat."""
    if layout == "linear":
        return scales
    return to_blocked(scales.contiguous(), triton).view(-(-len(scales) // 128) * 128, -1)


def swizzled_groups(scales: Tensor, offsets: Tensor) -> Tensor:
    from torchao.prototype.moe_training.kernels.mxfp8.quant import torch_to_blocked_2d_M_groups

    return torch_to_blocked_2d_M_groups(scales.contiguous(), offsets[1:])[0]


def mx(x: Tensor, to: torch.dtype, rule: str, layout: str) -> tuple[Tensor, Tensor]:
    scales, codes = to_mx(x.contiguous(), to, 32, ScaleCalculationMode[rule.upper()])
    return codes, swizzled(scales, layout)


def nvfp4(x: Tensor, global_scale: Tensor, layout: str) -> tuple[Tensor, Tensor]:
    scales, codes = nvfp4_quantize(x.contiguous(), 16, global_scale)
    return codes, swizzled(scales, layout)


def fp8_dynamic(x: Tensor, per_token: bool, to: torch.dtype, power_of_two: bool) -> tuple[Tensor, Tensor]:
    granularity = ScalingGranularity.AXISWISE if per_token else ScalingGranularity.TENSORWISE
    scales = tensor_to_scale(
        x, to, scaling_granularity=granularity, axiswise_dim=-1, round_scales_to_power_of_2=power_of_two
    )
    return to_fp8_saturated(x.float() * scales, to), scales.reshape(-1, 1)


def fp8_groups(x: Tensor, rows: int, group: int, to: torch.dtype) -> tuple[Tensor, Tensor]:
    """It takes only whole blocks."""
    from torchao.prototype.blockwise_fp8_training import kernels

    quantise = kernels.torch_blockwise_scale_act_quant_lhs if rows == 1 else kernels.torch_blockwise_scale_weight_quant
    codes, scales = quantise(F.pad(x, (0, -x.shape[1] % group, 0, -len(x) % rows)).contiguous(), group, to)
    return codes[: len(x), : x.shape[1]], scales


def from_fp8(codes: Tensor, scales: Tensor, rows: int) -> Tensor:
    """It takes only whole blocks."""
    height, width = codes.shape
    padded = F.pad(codes.view(torch.uint8), (0, -width % 128, 0, -height % rows)).view(codes.dtype)
    return _dequantize_affine_float8(padded, scales, torch.float32)[:height, :width]


def from_fp4(codes: Tensor, scales: Tensor, block: int, layout: str) -> Tensor:
    codes, scales = (each.clone(memory_format=torch.contiguous_format) for each in (codes, scales))
    if layout != "linear":
        scales = from_blocked(scales, len(codes), codes.shape[1] * 2 // block).contiguous()
    if block == 16:
        return NVFP4Tensor(codes, scales, block, torch.float32).dequantize()
    return to_dtype(codes, scales, torch.float4_e2m1fn_x2, block, torch.float32)


def w8a8_int8_gemm(x: Tensor, weight: Tensor, scales: Tensor, bias: Tensor, symmetric: bool) -> Tensor:
    """Scales have the input's dtype, so it is widened first."""
    wide, row = x.float().contiguous(), (1, x.shape[1])
    mapping, least = (MappingType.SYMMETRIC, -127) if symmetric else (MappingType.ASYMMETRIC, -128)
    floor = 1e-10 / (127 if symmetric else 255)
    step, zero = choose_qparams_affine(wide, mapping, row, torch.int8, least, 127, eps=floor)
    codes = quantize_affine(wide, row, step, zero, torch.int8, least, 127)
    sums = safe_int_mm(codes, weight.clone(memory_format=torch.contiguous_format)) - zero[:, None] * weight.sum(0)
    return (sums * step[:, None] * scales + bias).to(x.dtype)


def _column_major(matrix: Tensor) -> Tensor:
    return matrix.new_empty(matrix.shape[::-1]).T.copy_(matrix)


def triton_fp8_groups(x: Tensor, rows: int) -> tuple[Tensor, Tensor]:
    """It takes only whole blocks."""
    from torchao.prototype.blockwise_fp8_training import kernels

    quantise = (
        kernels.triton_fp8_blockwise_act_quant_lhs if rows == 1 else kernels.triton_fp8_blockwise_weight_quant_rhs
    )
    codes, scales = quantise(F.pad(x, (0, -x.shape[1] % 128, 0, -len(x) % rows)).contiguous())
    return codes[: len(x), : x.shape[1]], scales


def triton_fp8_gemm(a: Tensor, a_scales: Tensor, b: Tensor, b_scales: Tensor, dtype: torch.dtype) -> Tensor:
    from torchao.prototype.blockwise_fp8_training.kernels import triton_fp8_gemm_1x128_128x128

    return triton_fp8_gemm_1x128_128x128(a, b.T, _column_major(a_scales), b_scales.T, out_dtype=dtype)


def cublas_fp8_gemm(a: Tensor, a_scales: Tensor, b: Tensor, b_scales: Tensor, rows: int, dtype: torch.dtype) -> Tensor:
    """cuBLAS takes only whole tiles, and the scales of a weight's row in fours."""

    def padded(matrix: Tensor, height: int, width: int) -> Tensor:
        return F.pad(matrix, (0, -matrix.shape[1] % width, 0, -len(matrix) % height)).contiguous()

    left, right = (padded(each.view(torch.uint8), 128, 512).view(each.dtype) for each in (a, b))
    a_scales, b_scales = _column_major(padded(a_scales, 128, 4)), padded(b_scales, 128 // rows, 4).T
    out = torch._scaled_mm(left, right.T, a_scales, b_scales.contiguous() if rows == 1 else b_scales, out_dtype=dtype)
    return out[: len(a), : len(b)]


def int4_gemm(x: Tensor, words: Tensor, scales: Tensor) -> Tensor:
    """torch's tinygemm, on GPTQ's symmetric weights. It wants the even code of a pair in the high half of a byte."""
    pairs, group = words.T.clone(memory_format=torch.contiguous_format).view(torch.uint8), x.shape[1] // len(scales)
    packed = torch._convert_weight_to_int4pack(pairs << 4 | pairs >> 4, 2)
    scales_and_zeros = torch.stack([scales, torch.zeros_like(scales)], 2).contiguous()
    return torch._weight_int4pack_mm(x.contiguous(), packed, group, scales_and_zeros)
