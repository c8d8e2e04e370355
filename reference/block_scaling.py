"""Quantisers that give each block of a matrix a scale. Each returns the scaled elements and the scales.

Elements are not yet rounded: their format takes them to the nearest code, ties to even, and saturates.
"""

import math

import ml_dtypes
import numpy as np
from numpy.random import Generator

from .arrays import Array

Block = tuple[int, int]  # rows and columns, with -1 for a whole axis
Scaled = tuple[Array, Array]


def largest(dtype: str) -> float:
    return float(np.iinfo(dtype).max if "int" in dtype else ml_dtypes.finfo(dtype).max)


def rounded(x: Array, dtype: str) -> Array:
    """As a kernel that computes in float32 stores it."""
    return x if dtype == "float32" else x.astype(np.dtype(dtype)).astype(float)


def _in_blocks(x: Array, block: Block) -> Array:
    """[..., M, K] as [..., blocks down, rows, blocks across, columns]. Zeros fill a short block."""
    shape, padding = [], []
    for length, size in zip(x.shape[-2:], block, strict=True):
        count, size = (1, length) if size == -1 else (-(-length // size), min(size, length))
        shape += [count, size]
        padding.append((0, count * size - length))
    return np.pad(x, [(0, 0)] * (x.ndim - 2) + padding).reshape(*x.shape[:-2], *shape)


def _amax(blocks: Array) -> Array:
    return np.abs(blocks).max((-3, -1), keepdims=True, initial=0.0)


def _as_matrices(blocks: Array, scales: Array, x: Array) -> Scaled:
    *batch, down, rows, across, columns = blocks.shape
    elements = blocks.reshape(*batch, down * rows, across * columns)
    return elements[..., : x.shape[-2], : x.shape[-1]], scales[..., 0, :, 0]


def divided(x: Array, amax: Array, q_max: float) -> Array:
    """x / (amax / q_max). Where that scale is a power of two, no kernel rounds, so its ties are exact."""
    (mantissa, exponent), (top_mantissa, top_exponent) = np.frexp(amax), math.frexp(q_max)
    return np.where(mantissa == top_mantissa, np.ldexp(x, top_exponent - exponent), x / (amax / q_max))


def _exponent_to_fit(amax: Array, q_max: float) -> Array:
    """ceil(log2(amax / q_max)), with no rounding."""
    (mantissa, exponent), (top_mantissa, top_exponent) = np.frexp(amax), math.frexp(q_max)
    return exponent - top_exponent + (mantissa > top_mantissa)


def by_amax(
    x: Array,
    block: Block,
    to: str,
    amax_floor: float,
    amax_bound: float = math.inf,
    q_max: float | None = None,
    power_of_two: bool = False,
    inverse: bool = False,
) -> Scaled:
    """The scale takes a block's largest magnitude to `q_max`, by default the largest number of the dtype `to`.

    That magnitude is first held below `amax_bound`, and then above `amax_floor`. A scale that must be a power of two
    is rounded up. With `inverse`, its reciprocal is returned.
    """
    blocks, q_max = _in_blocks(x, block), q_max or largest(to)
    amax = np.maximum(np.minimum(_amax(blocks), amax_bound), amax_floor)
    if power_of_two:
        exponent = _exponent_to_fit(amax, q_max)
        elements, scales = np.ldexp(blocks, -exponent), np.ldexp(1.0, exponent)
    else:
        elements, scales = divided(blocks, amax, q_max), amax / q_max
    least = -q_max - ("int" in to)
    return _as_matrices(np.clip(elements, least, q_max), 1 / scales if inverse else scales, x)


def mx(x: Array, to: str, rule: str, inf_is_nan: bool) -> Scaled:
    """A power of two from 2**-127 to 2**127 for each 32 values of a row. A block of zeros gets the least.

    With emax the exponent of the largest element, the rules give the scale this exponent:

        floor   floor(log2(amax)) - emax, so the largest values may clip
        ceil    ceil(log2(amax)) - emax
        even    as floor, once amax is rounded half up to the element's precision
        rceil   ceil(log2(amax / the largest element))

    A block with NaN has a NaN scale. Unless `inf_is_nan`, infinity counts as 2**128, and rceil gives it the top scale.
    """
    blocks, q_max = _in_blocks(x, (1, 32)), largest(to)
    amax = _amax(blocks)
    mantissa, exponent = np.frexp(np.minimum(amax, 2.0**128))
    exponent = exponent - math.frexp(q_max)[1]
    match rule:
        case "ceil":
            exponent = exponent + (mantissa > 0.5)
        case "even":
            exponent = exponent + (mantissa >= 1 - 2.0 ** -(ml_dtypes.finfo(to).nmant + 2))
        case "rceil":
            exponent = np.where(np.isinf(amax), 127, _exponent_to_fit(amax, q_max))
    exponent = np.where(amax > 0, np.clip(exponent, -127, 127), -127)
    is_lost = ~np.isfinite(amax) if inf_is_nan else np.isnan(amax)
    return _as_matrices(np.ldexp(blocks, -exponent), np.where(is_lost, np.nan, np.ldexp(1.0, exponent)), x)


def mxfp4(x: Array, rule: str, inf_is_nan: bool, negative_zero: bool) -> Scaled:
    """What rounds to zero keeps its sign with `negative_zero`, as in hardware, and otherwise gets code 0."""
    elements, scales = mx(x, "float4_e2m1fn", rule, inf_is_nan)
    return elements if negative_zero else np.where(np.abs(elements) <= 0.25, 0.0, elements), scales


def nvfp4(x: Array, global_scale: Array | float, inverse: bool = False, least_scale: float = 0.0) -> Scaled:
    """An e4m3 scale for each 16 values of a row, on top of `global_scale` or, with `inverse`, of its reciprocal.

    Elements are divided by the scale as it is stored. Where that is zero, so are they.
    """
    blocks, common = _in_blocks(x, (1, 16)), 1 / global_scale if inverse else global_scale
    scales = rounded(np.clip(_amax(blocks) / 6 / common, least_scale, 448), "float8_e4m3fn")
    # Kernels multiply by reciprocals, which are exact only for powers of two.
    (mantissa, exponent), (common_mantissa, common_exponent) = np.frexp(scales), np.frexp(global_scale)
    shift = 1 - exponent + (common_exponent - 1) * (1 if inverse else -1)
    is_exact = (mantissa == 0.5) & (common_mantissa == 0.5)
    elements = np.where(is_exact, np.ldexp(blocks, shift), blocks / (scales * common))
    return _as_matrices(np.where(scales == 0, 0.0, elements), scales, x)


def calibrated_scale(rng: Generator, x: Array, inverse: bool) -> float:
    """NVFP4's global scale, from the first row, so that other rows may saturate. Half are powers of two.

    Half have room to spare, so that block scales become subnormal or zero.
    """
    amax = np.abs(x[:1]).max(initial=0.0, where=np.isfinite(x[:1])) or 1.0
    scale = np.clip(amax / (448 * 6) * rng.choice([1.0, 2 ** rng.uniform(0, 19)]), 2.0**-40, 2.0**60)
    scale = rng.choice([scale, 2 ** np.ceil(np.log2(scale))])
    return float(1 / scale if inverse else scale)


def with_boundaries(rng: Generator, x: Array, to: str, block: int) -> Array:
    """Rows whose blocks peak where some scale rule changes its mind or just beside, and are otherwise on ties of `to`.

    A block of the first row peaks at the largest element times a power of two, where every rule keeps the ties.
    """
    q_max, shape = largest(to), (x.shape[0], -(-x.shape[1] // block), block)
    codes = np.arange(128.0) if "int" in to else np.arange(128, dtype=np.uint8).view(to).astype(float)
    codes = np.unique(codes[(codes >= 0) & (codes <= q_max)])
    ties, power = (codes[1:] + codes[:-1]) / 2, 2.0 ** math.frexp(q_max)[1]
    blocks = np.resize(rng.permutation(np.concatenate([ties, -ties])), shape)
    half_up = power - (codes[-1] - codes[-2]) / 2
    peaks = rng.choice([q_max, half_up, power], shape[:2]) * rng.choice([1, 1, 1 - 2**-7, 1 + 2**-7], shape[:2])
    peaks[:1] = q_max
    blocks[..., 0] = peaks * rng.choice([-1, 1], shape[:2])
    blocks *= 2.0 ** rng.integers(-6, 0, (*shape[:2], 1))
    return blocks.reshape(shape[0], shape[1] * block)[:, : x.shape[1]]


def swizzled(scales: Array, offsets: Array | None, layout: str, dtype: str) -> Array:
    """Tiles of 128 or 8 rows and 4 columns follow one another in memory, row by row, and zero bytes pad them.

    A tile of 128 rows interleaves its four quarters. With `offsets`, each group of rows starts a new tile, and the
    result has room for a further tile of rows for each group.
    """
    tall, quarter = {"128x4": (128, 32), "8x4": (8, 8)}[layout]
    *batch, rows, columns = scales.shape
    across, row, column = -(-columns // 4), np.arange(rows), np.arange(columns)
    height = -(-rows // tall) * tall
    if offsets is not None:
        padding, height = -np.diff(offsets) % tall, rows + (len(offsets) - 1) * tall
        row = row + np.repeat(np.cumsum(padding) - padding, np.diff(offsets))
    row = row[:, None]
    inside = (row % quarter * (tall // quarter) + row % tall // quarter) * 4 + column % 4
    out = np.full_like(scales, np.zeros(1, np.uint8).view(dtype)[0], shape=(*batch, height * across * 4))
    out[..., (row // tall * across + column // 4) * tall * 4 + inside] = scales
    return out.reshape(*batch, height, across * 4)
