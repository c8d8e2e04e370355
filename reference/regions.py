"""Ops over boxes of (left, top, right, bottom), which are listed image by image."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from .arrays import Array, Mark, per_axis, unmarked
from .patches import PerAxis
from .resampling import linear


def boxes(rng: Generator, count: int, height: int, width: int, spatial_scale: float) -> Array:
    """Some cross the image's edge or lie beyond it, some are thinner than a pixel, and half are on half pixels."""
    extent = np.array([width, height])
    corners = np.sort(rng.uniform(-0.15, 1.15, (count, 2, 2)) * (extent + 2) - 1, 1)
    corners[2::5, 1] = corners[2::5, 0] + rng.uniform(0, 1, corners[2::5, 0].shape)
    corners[1::2] = np.round(corners[1::2] * 2) / 2
    corners[3::16] += extent
    corners[4::16] = [[0, 0], extent]
    return corners.reshape(count, 4) / spatial_scale


def counts(rng: Generator, total: int, images: int) -> Array:
    """How many of the boxes each image has, which may be none."""
    return np.bincount(rng.integers(0, max(images, 1), total), minlength=images)


def _pooled(x: Array, boxes_num: Array, pixels: Sequence[Array], reduce: Callable[[Array, int], Array]) -> Array:
    """Reduce rows and then columns. `pixels` holds [boxes, bins, taps] for each, where -1 reads a zero."""
    batch, channels, height, width = x.shape
    planes = np.zeros((batch, height + 1, width + 1, channels), x.dtype)
    planes[:, :-1, :-1] = x.transpose(0, 2, 3, 1)
    image = np.arange(batch).repeat(boxes_num)[:, None, None]
    strips = reduce(planes[image, pixels[0]], 0).swapaxes(1, 2)
    return reduce(strips[np.arange(len(image))[:, None, None], pixels[1]], 1).transpose(0, 3, 2, 1)


def roi_pool(x: Array, boxes: Array, boxes_num: Array, output_size: PerAxis, spatial_scale: float) -> Array:
    """Corners round half away from zero, and include their pixel. An empty bin gives 0, and NaN is the largest."""
    corners = np.trunc(boxes * spatial_scale + np.copysign(0.5, boxes)).astype(np.intp)
    pixels = []
    for column, length, bins in zip((1, 0), x.shape[2:], per_axis(output_size, 2), strict=True):
        first, last = corners[:, column, None, None], corners[:, column + 2, None, None]
        edges = np.arange(bins + 1)[:, None] * np.maximum(last - first + 1, 1)
        starts, stops = np.maximum(first + edges[:, :-1] // bins, 0), np.minimum(first - -edges[:, 1:] // bins, length)
        taps = np.minimum(starts + np.arange((stops - starts).max(initial=1)), stops - 1)
        pixels.append(np.where(starts < stops, taps, -1))
    return _pooled(x, boxes_num, pixels, lambda taps, _: taps.max(2))


def _samples(
    boxes: Array, output_size: PerAxis, spatial_scale: float, sampling_ratio: int, aligned: bool
) -> list[tuple[Array, Array]]:
    """Down and across: positions of [boxes, bins, samples], NaN past a box's last sample, and the samples in a bin."""
    corners, found = boxes[:, :, None, None] * spatial_scale, []
    for column, bins in zip((1, 0), per_axis(output_size, 2), strict=True):
        side = corners[:, column + 2] - corners[:, column]
        size = (side if aligned else np.maximum(side, 1)) / bins
        count = np.full(size.shape, sampling_ratio) if sampling_ratio > 0 else np.ceil(size)
        sample, divisor = np.arange(count.max(initial=0)), np.maximum(count, 1)
        within = np.where(sample < count, (sample + 0.5) / divisor, np.nan)
        found.append((corners[:, column] - 0.5 * aligned + size * (np.arange(bins)[:, None] + within), divisor))
    return found


def roi_align(
    x: Array,
    boxes: Array,
    boxes_num: Array,
    output_size: PerAxis,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
    *,
    inexact: Mark = unmarked,
) -> Array:
    """The mean of bilinear samples. One over a pixel outside the image is 0, as is a bin with no samples."""
    pixels, weights = [], []
    samples = _samples(boxes, output_size, spatial_scale, sampling_ratio, aligned)
    for length, (position, count) in zip(x.shape[2:], samples, strict=True):
        inside = (position >= -1) & (position <= length)
        taps, shares = linear(np.fmin(np.fmax(inexact(position), 0), length - 1))
        pixels.append(np.concatenate(np.where(inside, np.minimum(taps, length - 1), -1), -1).astype(np.intp))
        weights.append(np.concatenate(shares / count, -1))
    return _pooled(x, boxes_num, pixels, lambda taps, axis: np.einsum("rbt,rbtwc->rbwc", weights[axis], taps))


def on_the_cut(
    x: Array, boxes: Array, output_size: PerAxis, spatial_scale: float, sampling_ratio: int, aligned: bool
) -> Array:
    """The bins of `roi_align` with a sample so near one pixel outside that rounding decides whether it counts."""
    samples = _samples(boxes, output_size, spatial_scale, sampling_ratio, aligned)
    rows, columns = (
        (np.fmin(np.abs(position + 1), np.abs(position - length)) < 2.0**-20 * (length + 2)).any(-1)
        for length, (position, _) in zip(x.shape[2:], samples, strict=True)
    )
    return rows[:, None, :, None] | columns[:, None, None, :]


def proposals(rng: Generator, count: int, refer_scale: int) -> Array:
    """Boxes of every size. Some are at a level's least size or a pixel short of it, and some are inside out."""
    sides = np.round(refer_scale * 2 ** (rng.uniform(-4, 3, (count, 1)) + rng.uniform(-1, 1, (count, 2))))
    even = sides[::3]
    even[:] = refer_scale * 2.0 ** rng.integers(-2, 2, (len(even), 1)) - rng.integers(0, 2, (len(even), 1))
    sides[4::7] *= -1
    corner = rng.integers(0, 800, (count, 2))
    return np.concatenate([corner, corner + sides], 1)


def distribute_fpn_proposals(
    rois: Array, rois_num: Array, min_level: int, max_level: int, refer_level: int, refer_scale: int, pixel_offset: bool
) -> tuple[list[Array], Array, list[Array]]:
    """The boxes of each level in their own order, where each box went, and each level's count for each image.

    A box that is inside out has no area. The 1e-6 is Detectron's, and keeps an exact size on its own level.
    """
    sides = rois[:, 2:] - rois[:, :2]
    area = np.where((sides < 0).any(1), 0.0, (sides + pixel_offset).prod(1))
    level = np.floor(refer_level + np.log2(np.sqrt(area) / refer_scale + 1e-6)).clip(min_level, max_level)
    image = np.arange(len(rois_num)).repeat(rois_num)
    members = [level == each for each in range(min_level, max_level + 1)]
    restore = np.argsort(np.argsort(level, kind="stable"))[:, None]
    per_image = [np.bincount(image[each], minlength=len(rois_num)) for each in members]
    return [rois[each] for each in members], restore, per_image
