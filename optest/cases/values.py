"""Ordinary values: each kind of float, integer, mask and index."""

import math

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array, Format, Shape

# Their rounding errors do not cancel in a long sum.
CORRELATED = (
    *("offset", "negative_offset", "very_negative", "ties", "constant", "all_zero"),
    *("ladder", "dense", "near_one", "outlier", "ascending", "descending"),
)
TIED = ("ties", "zeros", "all_zero", "constant", "dyadic")  # many are equal, so a maximum has many subgradients
# Spread widely enough that their rounding errors can be averaged.
ORDINARY = ("normal", "positive", "negative", "small", "x8", "x300")
INTEGER_KINDS = ("normal", "positive", "negative", "x300", "ties", "zeros", "all_zero", "limits", "negative_index")
INDEX_KINDS = ("zipf", "consecutive", "nearly_consecutive")
PADDINGS = ("left_padded", "right_padded")  # of a mask of booleans
POSITIONAL = ("ascending", "descending", "outlier", "confident", *PADDINGS)  # drawn along the last axis

_SCALES = {"small": 1e-3, "x8": 8.0, "x300": 300.0}


def floats(kind: str, rng: Generator, shape: Shape, fmt: Format) -> Array:
    normal = np.asarray(rng.standard_normal(shape))
    match kind:
        case "positive" | "negative":
            return (np.abs(normal) + 0.05) * (1 if kind == "positive" else -1)
        case "offset" | "negative_offset":
            # Any further out, and the format would have no room left for the spread.
            return normal + min(1000.0, 2.0**fmt.precision) * (1 if kind == "offset" else -1)
        case "very_negative":
            # Below the -1e4 that kernels start a maximum from or mask with, and still inside float16.
            return normal * max(1.0, 2.0 ** (17 - fmt.precision)) - 2.0**15
        case "confident":
            if normal.ndim and normal.size:
                peaks = rng.integers(0, shape[-1], (*shape[:-1], 1))
                np.put_along_axis(normal, peaks, rng.uniform(8, 24, peaks.shape), -1)
            return normal
        case "ties":
            return rng.integers(-5, 6, shape) / 2 if math.prod(shape) > 200 else rng.integers(-2, 3, shape) / 2
        case "dyadic":
            # Exact halves after any scaling by a power of two, where a rounding rule shows.
            return rng.integers(-40, 41, shape) / 2.0 ** rng.integers(0, 9, shape)
        case "zeros":
            return np.where(rng.random(shape) < 0.35, 0.0, normal)
        case "all_zero":
            return np.zeros(shape)
        case "constant":
            return np.full(shape, rng.uniform(0.3, 0.9))
        case "ascending" | "descending":
            ramp = np.linspace(-30, 30, shape[-1]) if shape else 0.0
            return normal + ramp * (1 if kind == "ascending" else -1)
        case "outlier":
            if normal.ndim and normal.size:
                normal[..., -1] += 100
            return normal
        case "identity" if len(shape) > 1:
            return np.broadcast_to(np.eye(shape[-2], shape[-1]), shape).copy()
        case "singular" if len(shape) > 1 and normal.size:
            # Small whole numbers, so that every format holds the dependent row exactly.
            rows = rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], shape)
            rows[..., -1, :] = 2 * rows[..., 0, :] * (shape[-2] > 1)
            return rows
    return normal * _SCALES.get(kind, 1.0)


def scale_of(kind: str, scale: float) -> float:
    """For an input whose ordinary values are not of size 1. Large and small ones go past both sizes."""
    if kind in ("normal", "positive", "negative", "zeros", "constant"):
        return scale
    return min(scale, 1.0) if kind == "small" else max(scale, 1.0) if kind in _SCALES else 1.0


def integers(kind: str, rng: Generator, shape: Shape, fmt: Format) -> Array:
    least, most = fmt.limits
    if kind == "limits":
        # A small tensor has only the two ends, so that even the difference of sorted neighbours overflows.
        edges = [least, least + 1, most - 1, most]
        # Past 2**24 and 2**53, a detour through floating point loses the last bits.
        edges += [most // 2, 0, 1, -1, 2**24 + 1, 2**53 + 1] * (math.prod(shape) > 12)
        return rng.choice(np.array([edge for edge in edges if least <= edge <= most], fmt.carrier), shape)
    if kind == "zeros":
        return integers("normal", rng, shape, fmt) * (rng.random(shape) < 0.65)
    bounds = {
        "positive": (1, 20),
        "negative": (-20, -1),
        "offset": (min(most, 1000) - 9, 1000),
        "negative_offset": (-1000, max(least, -1000) + 9),
        "x300": (-30_000, 30_000),
        "ties": (-1, 1),
        "all_zero": (0, 0),
    }
    low, high = bounds.get(kind, (-9, 9))
    return rng.integers(max(low, least), min(max(high, least), most), shape, endpoint=True)


def booleans(kind: str, rng: Generator, shape: Shape) -> Array:
    if kind in PADDINGS and shape:
        kept = np.arange(shape[-1]) < rng.integers(1, max(shape[-1], 2), (*shape[:-1], 1))
        return kept[..., ::-1] if kind == "left_padded" else kept
    share = {"positive": 1.0, "all_zero": 0.0, "zeros": 0.1}.get(kind, 0.5)
    return np.asarray(rng.random(shape) < share)


def indices(kind: str, rng: Generator, shape: Shape, bound: int) -> Array:
    size = math.prod(shape)
    if not size:
        return np.zeros(shape, np.int64)
    if kind in ("constant", "all_zero"):
        return np.full(shape, 0 if kind == "all_zero" else bound - 1)
    if kind == "x8" and size <= bound:
        return rng.permutation(bound)[:size].reshape(shape)
    if kind == "zipf":  # as tokens are: a few come very often
        return rng.permutation(bound)[np.minimum(rng.zipf(1.2, shape), rng.integers(1, bound + 1, shape)) - 1]
    if kind in INDEX_KINDS:  # as positions and cache slots are, which invites a fast path
        run = rng.integers(0, max(bound - size, 0) + 1) + np.arange(size) % bound
        if kind == "nearly_consecutive" and size > 2:
            run[size // 2] = run[size // 2 - 1]
        return run.reshape(shape)
    flat = rng.integers(0, min(bound, 2) if kind == "ties" else bound, size)
    flat[-1] = bound - 1
    if size > 2:
        flat[0], flat[size // 2] = bound - 1, 0  # both ends of the table, and a repeat far apart
    if kind == "negative_index":
        flat[::2] -= bound
    return (np.sort(flat) if kind == "ascending" else flat).reshape(shape)


def confined(values: Array, low: float, high: float, fmt: Format, rng: Generator) -> Array:
    """`values` within [low, high] once rounded. Those outside are folded in, and equal ones stay equal."""
    if not fmt.inexact:
        least, most = math.ceil(max(low, fmt.limits[0])), math.floor(min(high, fmt.limits[1]))
        outside = (values < least) | (values > most)
        return np.where(outside, rng.integers(least, most, values.shape, values.dtype, endpoint=True), values)
    ends = np.clip([low, high], -fmt.largest, fmt.largest)
    inner = fmt.round(ends)
    inner = np.where((inner - ends) * [1, -1] < 0, inner + fmt.ulp(inner) * [1, -1], inner)
    if math.isfinite(high - low):
        folded = low + np.abs((values - low + (high - low)) % (2 * (high - low)) - (high - low))
    else:
        folded = 2 * low - values if math.isfinite(low) else 2 * high - values
    inside = (values >= low) & (values <= high)
    special = np.where(values > 0, inner[1], inner[0])
    return np.where(inside & np.isinf(values), values, np.clip(
        np.where(inside, values, np.where(np.isfinite(folded), folded, special)), *inner
    ))  # fmt: skip
