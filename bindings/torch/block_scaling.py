"""Quantisers that work on the bits of float32, as kernels do."""

import math
import struct

import torch
import torch.nn.functional as F
from torch import Tensor

_MANTISSA = 2**23 - 1  # of float32
_E2M1_TIES = (0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0)
Quantised = tuple[Tensor, Tensor]  # codes and scales


def _padded(x: Tensor, rows: int, columns: int) -> Tensor:
    """With zeros, to multiples of these."""
    return F.pad(x, (0, -x.shape[-1] % columns, 0, -x.shape[-2] % rows))


def swizzle(scales: Tensor, layout: str) -> Tensor:
    if layout == "linear":
        return scales
    quarters, rows = (4, 32) if layout == "128x4" else (1, 8)
    padded = _padded(scales.view(torch.uint8), quarters * rows, 4)
    *batch, height, width = padded.shape
    tiles = padded.reshape(*batch, height // (quarters * rows), quarters, rows, width // 4, 4).transpose(-4, -2)
    return tiles.reshape(padded.shape).view(scales.dtype)


def unswizzle(scales: Tensor, layout: str) -> Tensor:
    """The padding stays."""
    if layout == "linear":
        return scales
    quarters, rows = (4, 32) if layout == "128x4" else (1, 8)
    height, width = scales.shape
    tiles = scales.view(torch.uint8).reshape(height // (quarters * rows), width // 4, rows, quarters, 4)
    return tiles.transpose(1, 3).reshape(height, width).view(scales.dtype)


def swizzle_groups(scales: Tensor, offsets: Tensor | None, layout: str) -> Tensor:
    if offsets is None:
        return swizzle(scales, layout)
    ends = offsets.tolist()
    groups = [swizzle(each, layout).view(torch.uint8) for each in scales.tensor_split(ends[1:-1], -2)]
    joined, height = torch.cat(groups, -2), ends[-1] + (len(ends) - 1) * int(layout.split("x")[0])
    return F.pad(joined, (0, 0, 0, height - joined.shape[-2])).view(scales.dtype)


def pack_e2m1(x: Tensor, negative_zero: bool = True) -> Tensor:
    """Two codes in a byte, the first in the low bits."""
    size, codes = x.abs(), torch.zeros_like(x, dtype=torch.uint8)
    for below, tie in enumerate(_E2M1_TIES):
        codes += size >= tie if below % 2 else size > tie
    is_negative = x.signbit() if negative_zero else x.signbit() & (codes > 0)
    codes |= is_negative.to(torch.uint8) << 3
    return codes[..., 0::2] | codes[..., 1::2] << 4


def by_amax(
    x: Tensor,
    block: tuple[int, int],
    to: torch.dtype,
    amax_floor: float,
    amax_bound: float = math.inf,
    q_max: float | None = None,
    power_of_two: bool = False,
    inverse: bool = False,
) -> Quantised:
    """A length of -1 in `block` is the whole axis."""
    amax = x.abs().float()
    for axis, size in zip((-1, -2), reversed(block), strict=True):
        rows = amax.movedim(axis, -1)
        width = size if size > 0 else rows.shape[-1] + 1
        rows = F.pad(rows, (0, -rows.shape[-1] % width if size > 0 else 1))
        amax = rows.unflatten(-1, (rows.shape[-1] // width, width)).amax(-1).movedim(-1, axis)
    limits = torch.finfo(to) if to.is_floating_point else torch.iinfo(to)
    q_max = q_max or limits.max
    scales = amax.clamp(max=amax_bound).clamp(min=amax_floor) / q_max
    if power_of_two:
        scales = ((scales.view(torch.int32) + _MANTISSA) & ~_MANTISSA).view(torch.float32)
    reciprocals = factors = 1 / scales
    for axis, size in zip((-2, -1), block, strict=True):
        factors = factors.repeat_interleave(size, axis).narrow(axis, 0, x.shape[axis]) if size > 1 else factors
    levels = x.float() * factors
    levels = levels.clamp(-q_max, q_max) if to.is_floating_point else levels.round().clamp(limits.min, limits.max)
    return levels.to(to), reciprocals if inverse else scales


def fp8_groups(
    x: Tensor,
    block: tuple[int, int],
    to: torch.dtype,
    amax_floor: float,
    q_max: float | None,
    power_of_two: bool,
    column_major: bool,
) -> Quantised:
    """Column-major scales start each column on 16 bytes, as TMA needs."""
    codes, scales = by_amax(x, block, to, amax_floor, q_max=q_max, power_of_two=power_of_two)
    return codes, _padded(scales.T, 1, 4).contiguous().T[: len(scales)] if column_major else scales


def _mx(x: Tensor, q_max: float, mantissa_bits: int, rule: str, inf_is_nan: bool) -> Quantised:
    """The scaled values and their e8m0 scales. Each rule is what it adds to the bits of amax, to carry or not."""
    blocks = x.float().unflatten(-1, (x.shape[-1] // 32, 32))
    amax, (top,) = blocks.abs().amax(-1), struct.unpack("i", struct.pack("f", q_max))
    added = {"floor": 0, "ceil": _MANTISSA, "even": 1 << 22 - mantissa_bits, "rceil": _MANTISSA - (top & _MANTISSA)}
    biased = (((amax.view(torch.int32) + added[rule]) >> 23) - (top >> 23) + 127).clamp(0, 254)
    biased = biased.masked_fill(amax.isinf(), 254) if rule == "rceil" else biased
    reciprocals = ((254 - biased) << 23).clamp(min=1 << 22).view(torch.float32)  # the least is subnormal
    biased = biased.masked_fill(~amax.isfinite() if inf_is_nan else amax.isnan(), 255)
    return (blocks * reciprocals[..., None]).flatten(-2), biased.to(torch.uint8).view(torch.float8_e8m0fnu)


def mxfp8(x: Tensor, to: torch.dtype, rule: str, inf_is_nan: bool, layout: str) -> Quantised:
    limits = torch.finfo(to)
    levels, scales = _mx(x, limits.max, round(-math.log2(limits.eps)), rule, inf_is_nan)
    return levels.clamp(limits.min, limits.max).to(to), swizzle(scales, layout)


def mxfp4(x: Tensor, rule: str, inf_is_nan: bool, negative_zero: bool, layout: str) -> Quantised:
    levels, scales = _mx(x, 6.0, 1, rule, inf_is_nan)
    return pack_e2m1(levels, negative_zero), swizzle(scales, layout)


def nvfp4(
    x: Tensor, global_scale: Tensor | float, inverse: bool = False, least_scale: float = 0.0, layout: str = "linear"
) -> Quantised:
    blocks, gain = x.float().unflatten(-1, (x.shape[-1] // 16, 16)), global_scale if inverse else 1 / global_scale
    scales = (blocks.abs().amax(-1) / 6 * gain).clamp(least_scale, 448).to(torch.float8_e4m3fn)
    stored = scales.float()
    factors = torch.where(stored == 0, 0.0, gain / stored)
    return pack_e2m1((blocks * factors[..., None]).flatten(-2)), swizzle(scales, layout)
