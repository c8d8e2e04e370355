import numpy as np
from numpy.random import Generator

from .arrays import Array, Mark, unmarked
from .casts import SIGNIFICAND_BITS
from .matmul import matmul_with_flatten


def scales(rng: Generator, shape: tuple[int, ...]) -> Array:
    """From 1/128 to 1. Half are powers of two, which keep ties exact."""
    return 2.0 ** -rng.integers(0, 7, shape) * np.where(rng.random(shape) < 0.5, 1.0, rng.uniform(0.5, 1, shape))


def zero_points(rng: Generator, shape: tuple[int, ...], dtype: str, affine: int) -> Array:
    """Anywhere in the type's range, or else in its middle."""
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    return rng.integers(least, most, shape, endpoint=True) if affine else np.full(shape, (least + most + 1) // 2)


def _per_channel(values: Array, x: Array, axis: int) -> Array:
    return values.reshape(-1, *[1] * (x.ndim - 1 - axis % x.ndim)) if values.ndim else values


def _is_power_of_two(x: Array | float) -> Array:
    return np.frexp(x)[0] == 0.5


def _before_rounding(levels: Array, size: Array, exact: Array, dtype: str, step: Mark) -> Array:
    """A near tie may go either way within float32's rounding of `size`. A tie that is `exact` must follow the rule."""
    # The window of a step is a storage epsilon in 16 bits, which would be a whole level.
    narrowing = 2.0 ** (SIGNIFICAND_BITS[dtype] - 23) if dtype.endswith("16") else 1.0
    return step(levels, np.where(exact & (levels - np.floor(levels) == 0.5), 0.0, size * narrowing))


def quantize(x: Array, scale: Array, zero_point: Array, axis: int, to: str, dtype: str, step: Mark = unmarked) -> Array:
    """Ties go to even, and the result saturates. The zero point may be added before the rounding or after it."""
    scale, zero_point = _per_channel(scale, x, axis), _per_channel(zero_point, x, axis)
    levels, exact = x / scale, _is_power_of_two(scale) & (zero_point % 2 == 0)
    levels = _before_rounding(levels, np.abs(levels) + np.abs(zero_point), exact, dtype, step)
    return np.clip(np.rint(np.nan_to_num(levels)) + zero_point, np.iinfo(to).min, np.iinfo(to).max).astype(np.int64)


def dequantize(x: Array, scale: Array, zero_point: Array, axis: int) -> Array:
    return (x - _per_channel(zero_point, x, axis)) * _per_channel(scale, x, axis)


def fc(
    x: Array,
    weight: Array,
    scale_weights: Array,
    bias: Array | None,
    in_num_col_dims: int,
    activation_type: str,
    scale_in: float,
    quant_round_type: int,
    bounds: tuple[float, float],
    dtype: str,
    step: Mark = unmarked,
    stored: Mark = unmarked,
) -> Array:
    """Paddle's conventions: a scale is one over the value that the upper bound stands for.

    Rounding type 0 takes ties to even, and type 1 away from zero.
    """
    low, high = bounds
    levels = high * scale_in * x
    levels = _before_rounding(levels, np.abs(levels), _is_power_of_two(scale_in), dtype, step)
    rounded = np.trunc(levels + np.copysign(0.5, levels)) if quant_round_type else np.rint(levels)
    sums = matmul_with_flatten(np.clip(rounded, low, high), weight.astype(float), in_num_col_dims)
    out = sums / (high * high * scale_in * scale_weights)
    out = out if bias is None else stored(out) + bias
    return np.maximum(out, 0) if activation_type == "relu" else out


def has_nan(x: Array, row_axes: int) -> Array:
    """The rows of a product that meet a NaN, which has no integer."""
    return np.expand_dims(np.isnan(x).any(tuple(range(row_axes, x.ndim))), -1)
