import math

import numpy as np

from .arrays import Array, Axes, axes_of


def as_rows(x: Array, axis: Axes) -> Array:
    """The reduced axes, moved to the end and merged into one."""
    axes = axes_of(x, axis)
    others = [each for each in range(x.ndim) if each not in axes]
    length = math.prod(x.shape[each] for each in axes)
    return x.transpose([*others, *axes]).reshape(*(x.shape[each] for each in others), length)


def kept(result: Array, x: Array, axis: Axes, keepdim: bool) -> Array:
    """A result of reducing `x`, with the reduced axes put back if asked."""
    return np.expand_dims(result, axes_of(x, axis)) if keepdim else result


def total(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    return x.sum(axes_of(x, axis), keepdims=keepdim)


def mean(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """NaN for no elements."""
    return total(x, axis, keepdim) / np.float64(math.prod(x.shape[each] for each in axes_of(x, axis)))


def nansum(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """0 for nothing but NaN."""
    return total(np.where(np.isnan(x), 0.0, x), axis, keepdim)


def nanmean(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """NaN for nothing but NaN."""
    return nansum(x, axis, keepdim) / total(~np.isnan(x), axis, keepdim)


def product(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """Integers wrap around."""
    return x.prod(axes_of(x, axis), keepdims=keepdim)


def largest(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """NaN wins."""
    return x.max(axes_of(x, axis), keepdims=keepdim)


def smallest(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """NaN wins."""
    return x.min(axes_of(x, axis), keepdims=keepdim)


def argmax(x: Array, axis: int | None = -1, keepdim: bool = False) -> Array:
    """The first among ties. NaN wins. None flattens first."""
    return kept(as_rows(x, axis).argmax(-1), x, axis, keepdim)


def argmin(x: Array, axis: int | None = -1, keepdim: bool = False) -> Array:
    """The first among ties. NaN wins. None flattens first."""
    return kept(as_rows(x, axis).argmin(-1), x, axis, keepdim)


def logsumexp(x: Array, axis: Axes = None, keepdim: bool = False) -> Array:
    """-inf for no elements, or for nothing but -inf."""
    axes = axes_of(x, axis)
    top = x.max(axes, keepdims=True, initial=-np.inf)
    top = np.where(np.isfinite(top), top, 0.0)
    result = np.log(np.exp(x - top).sum(axes, keepdims=True)) + top
    return result if keepdim else np.squeeze(result, axes)


def variance(x: Array, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Array:
    """Divides by the count less `correction`. NaN where that leaves nothing."""
    count = math.prod(x.shape[each] for each in axes_of(x, axis))
    deviations, freedom = x - mean(x, axis, keepdim=True), count - correction
    return total(deviations * deviations, axis, keepdim) / (freedom if freedom > 0 else np.nan)


def deviation(x: Array, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Array:
    return np.sqrt(variance(_with_room(x), axis, correction, keepdim))


def vector_norm(x: Array, p: float = 2, axis: Axes = None, keepdim: bool = False) -> Array:
    """p = 0 counts the elements that are not zero, NaN among them."""
    if p == 0:
        return total((x != 0).astype(float), axis, keepdim)
    if math.isinf(p):
        return (largest if p > 0 else smallest)(np.abs(x), axis, keepdim)
    return total(_with_room(np.abs(x)) ** p, axis, keepdim) ** (1 / p)


def _with_room(x: Array) -> Array:
    """In a wider type, if powers of the elements could leave float64's range."""
    top = np.abs(x).max(initial=0.0)
    return x.astype(np.longdouble) if top > 1e90 or 0 < top < 1e-90 else x


def median(x: Array, axis: Axes = None, keepdim: bool = False, mode: str = "avg", skip_nan: bool = False) -> Array:
    """Of an even count, the mean of the middle two, or with mode "min" the lower. NaN for no elements."""
    rows = np.sort(as_rows(x, axis))
    if not rows.shape[-1]:
        return kept(np.full(rows.shape[:-1], np.nan), x, axis, keepdim)
    numbers = np.count_nonzero(rows == rows, axis=-1, keepdims=True)
    lower, upper = (np.take_along_axis(rows, at, -1)[..., 0] for at in ((numbers - 1) // 2, numbers // 2))
    middle = lower if mode == "min" else np.where(lower == upper, lower, lower / 2 + upper / 2)
    if x.dtype.kind == "f" and not skip_nan:
        middle = np.where(np.isnan(rows[..., -1]), np.nan, middle)
    return kept(middle, x, axis, keepdim)
