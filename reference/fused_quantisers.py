"""Ops that end in a quantiser.

`rounding` says what is held in the input's dtype first: `none`, the `result` as when two kernels do the work, or
`each_step`. The scale comes from the rounded values.
"""

import numpy as np
from scipy import special

from .arrays import Array
from .block_scaling import Scaled, by_amax, nvfp4, rounded
from .norm import rms_norm


def _product(first: Array, second: Array, rounding: str, dtype: str) -> Array:
    product = (rounded(first, dtype) if rounding == "each_step" else first) * second
    return product if rounding == "none" else rounded(product, dtype)


def normalised(x: Array, residual: Array | None, weight: Array, eps: float, rounding: str, dtype: str) -> Array:
    """The sum with the residual is not rounded on its way into the norm."""
    return _product(rms_norm(x if residual is None else x + residual, None, eps), weight, rounding, dtype)


def rms_norm_quant(
    x: Array,
    residual: Array | None,
    weight: Array,
    eps: float,
    rounding: str,
    dtype: str,
    to: str,
    group: int,
    amax_range: tuple[float, float],
    global_scale: float,
) -> tuple[Scaled, Array]:
    """The quantised norm, and the sum that went into it.

    fp8 and int8 have a scale for each `group` of a row, or with 0 for the row. fp4 is NVFP4, under `global_scale`.
    """
    y = normalised(x, residual, weight, eps, rounding, dtype)
    scaled = nvfp4(y, global_scale) if to == "float4_e2m1fn" else by_amax(y, (1, group or -1), to, *amax_range)
    return scaled, x if residual is None else x + residual


def gated(x: Array, rounding: str, dtype: str) -> Array:
    """The gate is the first half of each row."""
    gate, up = np.split(x, 2, -1)
    return _product(gate * special.expit(gate), up, rounding, dtype)


def live_rows(x: Array, counts: Array | None) -> Array:
    """[E, T, 1]. Without counts, all are."""
    return (np.arange(x.shape[1]) < (x.shape[1] if counts is None else np.asarray(counts)[:, None]))[..., None]


def silu_mul_quant(
    x: Array,
    counts: Array | None,
    before: Scaled,
    rounding: str,
    dtype: str,
    group: int,
    amax_range: tuple[float, float],
    power_of_two: bool,
) -> Scaled:
    """e4m3 codes for the first `counts` rows of each expert. The other rows keep the codes and scales from `before`."""
    y, live = gated(x, rounding, dtype), live_rows(x, counts)
    elements, scales = by_amax(y, (1, group), "float8_e4m3fn", *amax_range, power_of_two=power_of_two)
    return np.where(live, elements, before[0]), np.where(live, scales, before[1])
