"""Ops that read an image between its pixels. A position counts pixels from the centre of the first."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from .arrays import Array, Mark, per_axis, scalar_like, unmarked
from .conv_pool import with_bias
from .images import channels_first, in_format
from .patches import PerAxis
from .pooling import adaptive_average

Taps = tuple[Array, Array]  # pixels and their weights, each with the taps on a new first axis
Factor = float | Sequence[float] | None

_FLOAT32_DOUBT = 2.0**-21
_KEYS = -0.75  # the parameter of his cubic


def linear(position: Array) -> Taps:
    whole, fraction = np.divmod(position, 1.0)
    first = whole.astype(np.intp)
    return np.stack([first, first + 1]), np.stack([1 - fraction, fraction])


def cubic(position: Array) -> Taps:
    """Each weight is a polynomial in the tap's distance."""
    whole, fraction = np.divmod(position, 1.0)
    near, far = np.stack([fraction, 1 - fraction]), np.stack([1 + fraction, 2 - fraction])
    inner = ((_KEYS + 2) * near - (_KEYS + 3)) * near * near + 1
    outer = ((_KEYS * far - 5 * _KEYS) * far + 8 * _KEYS) * far - 4 * _KEYS
    first = whole.astype(np.intp)
    return np.stack([first + by for by in range(-1, 3)]), np.concatenate([outer[:1], inner, outer[1:]])


def _near_whole(position: Array, scale: Array | float) -> Array:
    return np.abs(position - np.rint(position)) < _FLOAT32_DOUBT * scale


def _floor(position: Array, doubtful: Array, step: Mark) -> Array:
    """Either side is right where it is doubtful. A mark on the position itself would span whole pixels in 16 bits."""
    upper = step(np.where(doubtful, np.rint(position), np.floor(position)), 0.0)
    return upper - (step(np.zeros(position.shape), doubtful * 1.0) < 0)


def floor(x: Array, data_format: str = "NCHW") -> float:
    """The budget's floor. The error in a weight is absolute, so any neighbour's size can show in a result.

    So can the steeper slope beside a pixel's centre, where mirrored probes see only the gentler one.
    """
    x = channels_first(np.where(np.isfinite(x), x, 0.0), data_format)
    rises = [np.abs(np.diff(x, axis=axis)).max(initial=0.0) * x.shape[axis] for axis in range(2, x.ndim)]
    return float(np.abs(x).max(initial=0.0) + max(rises) / 8)


def interpolate(
    x: Array,
    size: Sequence[int] | None,
    scale_factor: Factor,
    mode: str,
    align_corners: bool,
    align_mode: int,
    data_format: str,
    *,
    stretches: Sequence[float] = (1.0, 1.0, 1.0),
) -> Array:
    """A `scale_factor` sets the spacing of the samples, even where the length that it gives is rounded down.

    Nearest takes the pixel under a sample's leading edge, as does a linear mode with an `align_mode` of 1.
    `stretches` stand for the rounding of each axis's spacing.
    """
    x = channels_first(x, data_format)
    factors = scale_factor if isinstance(scale_factor, Sequence) else [scale_factor or 0.0] * (x.ndim - 2)
    size = size or [int(length * factor) for length, factor in zip(x.shape[2:], factors, strict=True)]
    if not x.size:
        return in_format(np.zeros((*x.shape[:2], *size)), data_format)
    if mode == "area":
        return in_format(adaptive_average(x, size), data_format)
    for axis, (count, factor) in enumerate(zip(size, factors, strict=True), 2):
        length, at = x.shape[axis], np.arange(count)
        spacing = (length - 1) / max(count - 1, 1) if align_corners else 1 / factor if factor else length / count
        held = scalar_like(x, spacing * stretches[axis - 2])
        if mode == "nearest":
            # With a spacing that float32 holds, a sample on a pixel's edge is exactly there.
            position = at * (spacing if float(np.float32(spacing)) == spacing else held)
            x = x.take(position.astype(np.intp), axis, mode="clip")
            continue
        half = 0.0 if align_corners or (align_mode and mode != "bicubic") else 0.5
        position = (at + half) * held - half
        pixels, weights = cubic(position) if mode == "bicubic" else linear(np.maximum(position, 0))
        terms = x.take(pixels, axis, mode="clip")
        x = (terms * weights.reshape(*weights.shape, *(1,) * (x.ndim - 1 - axis))).sum(axis)
    return in_format(x, data_format)


def undecided(x: Array, *attrs: Any) -> Array | bool:
    """The results of `interpolate` that take in a NaN or an infinity, or not, by the rounding of their position."""
    if np.isfinite(x).all():
        return False
    each_axis = itertools.product((1.0, 1 - _FLOAT32_DOUBT, 1 + _FLOAT32_DOUBT), repeat=x.ndim - 2)
    return _of_several_kinds([interpolate(x, *attrs, stretches=each) for each in each_axis])


def _of_several_kinds(results: Sequence[Array]) -> Array:
    kinds = np.nan_to_num(np.where(np.isfinite(results), 0.0, results), nan=1.0)
    return np.asarray((kinds != kinds[0]).any(0))


def undecided_at(sampler: Callable[..., Array], x: Array, *others: Any, least: float = 0.0) -> Array | bool:
    """As `undecided`, for a sampler that marks each axis's positions as `inexact`.

    They move by at least `least`, or onto a pixel that is so near, where a weight that only touches 0 is 0.
    """
    if np.isfinite(x).all():
        return False

    def moved(ways: Iterator[int], position: Array) -> Array:
        way, nearest = next(ways), np.rint(2 * position) / 2  # positions may count from a pixel's edge
        doubt = _FLOAT32_DOUBT * (np.abs(position) + max(x.shape[2:])) + least
        return np.where((way > 0) & (np.abs(position - nearest) < least), nearest, position + way * doubt)

    each_axis = itertools.product((0, -1, 1), repeat=x.ndim - 2)
    return _of_several_kinds([sampler(x, *others, inexact=functools.partial(moved, iter(each))) for each in each_axis])


def sizes(lengths: Sequence[int]) -> list[list[int]]:
    """To resize to: larger, smaller, both, a single pixel, the same, and a whole multiple."""
    return [
        [length + length // 2 + 2 for length in lengths],
        [length * 2 // 5 + 1 for length in lengths],
        [length // 2 + 1 if axis % 2 else 2 * length + 1 for axis, length in enumerate(lengths)],
        [1] * len(lengths),
        [max(length, 1) for length in lengths],
        [max(3 * length, 1) for length in lengths],
    ]


def _sampled(x: Array, axes: Sequence[Taps]) -> Array:
    """[batch, channels, places], from taps of [taps, batch, places] along each axis. Zero lies outside x."""
    batch, channels, *lengths = x.shape
    bordered = np.pad(x.swapaxes(0, 1), [(0, 0)] * 2 + [(1, 1)] * len(lengths))
    indices, weights = np.arange(batch)[None, :, None], np.ones((1, 1, 1))
    for length, (pixels, shares) in zip(lengths, axes, strict=True):
        shape = (len(indices) * len(pixels), *pixels.shape[1:])
        pixels = pixels.clip(-1, length).astype(np.intp)
        indices = (indices[:, None] * (length + 2) + 1 + pixels).reshape(shape)
        weights = (weights[:, None] * shares).reshape(shape)
    table = bordered.reshape(channels, math.prod(bordered.shape[1:]))
    terms = (table.take(at, 1, mode="clip") * weight for at, weight in zip(indices, weights, strict=True))
    # Tap by tap, since a sum of products would let a kernel hold its weights in 16 bits.
    return functools.reduce(np.add, terms).swapaxes(0, 1)


def grid_sample(
    x: Array,
    grid: Array,
    mode: str,
    padding_mode: str,
    align_corners: bool,
    *,
    inexact: Mark = unmarked,
    step: Mark = unmarked,
) -> Array:
    """The grid's last axis starts with the width's coordinate. Halfway between two pixels, either is nearest."""
    points = grid.reshape(len(grid), math.prod(grid.shape[1:-1]), grid.shape[-1])
    axes = []
    for axis, length in enumerate(x.shape[2:], 1):
        span, start = (length - 1, 0.0) if align_corners else (length, -0.5)

        def padded(position: Array, length: int = length, span: int = span, start: float = start) -> Array:
            if padding_mode == "reflection" and span:
                position = start + span - np.abs((position - start) % (2 * span) - span)
            return position if padding_mode == "zeros" else position.clip(0, length - 1)

        position = inexact((points[..., -axis] + 1) * (span / 2)) + start
        if mode == "bicubic":
            pixels, weights = cubic(position)
            axes.append((padded(pixels), weights))
        elif mode == "nearest":
            edge = padded(position) + 0.5
            pixels = _floor(edge, _near_whole(edge, np.minimum(np.abs(position) + length, 2.0**19)), step)[None]
            axes.append((pixels, np.ones(pixels.shape)))
        else:
            axes.append(linear(padded(position)))
    return _sampled(x, axes).reshape(*x.shape[:2], *grid.shape[1:-1])


def grid_undecided(x: Array, grid: Array, mode: str, padding_mode: str, align_corners: bool, dtype: str) -> Array:
    """The results of `grid_sample` that rounding makes jump.

    A cubic's outermost weight is within rounding of 0, and so of either sign, up to 2^-8 from a pixel. A reflection
    from millions of pixels away lands anywhere in float32.
    """
    near = undecided_at(grid_sample, x, grid, mode, padding_mode, align_corners, least=2.0**-8 * (mode == "bicubic"))
    jumps = padding_mode == "reflection" and dtype != "float64"
    is_far = np.expand_dims((_FLOAT32_DOUBT * np.abs(grid) * x.shape[:1:-1] > 1).any(-1), 1)
    return np.asarray(near | (is_far & jumps))


def deform_conv2d(
    x: Array,
    offset: Array,
    weight: Array,
    bias: Array | None,
    mask: Array | None,
    stride: PerAxis,
    padding: PerAxis,
    dilation: PerAxis,
    deformable_groups: int,
    groups: int,
) -> Array:
    """Each tap moves by its own (down, across) pair of `offset`, and reads x bilinearly, with zeros outside."""
    kernel, places = weight.shape[2:], offset.shape[2:]
    images, samples = len(x) * deformable_groups, math.prod(kernel) * math.prod(places)
    moves = offset.reshape(images, *kernel, 2, *places)
    indices = np.indices((*kernel, *places), sparse=True)
    axes = []
    for axis, (hop, pad, gap) in enumerate(zip(*(per_axis(e, 2) for e in (stride, padding, dilation)), strict=True)):
        position = indices[axis] * gap - pad + indices[2 + axis] * hop + moves[:, :, :, axis]
        axes.append(linear(position.reshape(images, samples)))
    columns = _sampled(x.reshape(images, x.shape[1] // deformable_groups, *x.shape[2:]), axes)
    if mask is not None:
        columns = columns * mask.reshape(images, 1, samples)
    filters, terms = len(weight), math.prod(weight.shape[1:])
    columns = columns.reshape(len(x), groups, terms, math.prod(places))
    result = weight.reshape(groups, filters // groups, terms) @ columns
    return with_bias(result.reshape(len(x), filters, *places), bias)


def places(counts: Sequence[int], stride: PerAxis, padding: PerAxis) -> list[int]:
    """Where a window fits, given its `counts` at a stride of 1 and without padding."""
    axes = zip(counts, per_axis(stride, 2), per_axis(padding, 2), strict=True)
    return [(count - 1 + 2 * pad) // hop + 1 for count, hop, pad in axes]
