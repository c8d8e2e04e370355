import math

import numpy as np

from .arrays import Array


def bincount(x: Array, weights: Array | None, minlength: int = 0) -> Array:
    """NumPy gives integers for an empty input, whatever the weights."""
    return np.bincount(x, None if weights is None else weights.astype(float), minlength).astype(
        np.int64 if weights is None else float
    )


def histogram(
    x: Array, bins: int = 100, low: float = 0, high: float = 0, density: bool = False, weight: Array | None = None
) -> Array:
    """Each bin holds its left edge, and the last its right edge too. NaN and values outside are not counted."""
    low, high = _span(x, low, high)
    inside = (x >= low) & (x <= high)
    # Past 2**53, 1 to either side is no range at all.
    places = np.minimum(np.nan_to_num((x[inside] - low) * bins / (high - low), nan=bins // 2), bins - 1).astype(int)
    counts = bincount(places, None if weight is None else weight[inside], bins)
    return counts / counts.sum() * (bins / (high - low)) if density else counts


def _span(x: Array, low: float, high: float) -> tuple[float, float]:
    """Equal bounds stand for the data's own, and if those are equal too, for 1 to either side."""
    if low == high and x.size:
        low, high = x.min(), x.max()
    return (float(low), float(high)) if low < high else (low - 1.0, high + 1.0)


def clear_of_edges(x: Array, bins: int, low: float, high: float) -> Array:
    """`x` without the values whose bin depends on rounding. One stays on an edge if every edge is exact.

    Bounds taken from the data must be finite.
    """
    if low == high:
        x = np.where(np.isfinite(x), x, 0)
        if x.size and x.min() == x.max():
            return np.rint(x).clip(-(2**23), 2**23)  # beyond that, 1 to either side is the same float32
    lowest = x.min() if low == high and x.size else x.dtype.type(low)  # a float may lie past the last integer
    low, high = _span(x, low, high)
    width = (high - low) / bins
    nearest = np.rint((x - low) / width)
    distance = np.abs(x - (low + nearest * width))
    exact = math.frexp(width)[0] == math.frexp(bins)[0] == 0.5
    near = (distance <= 2.0**-20 * max(abs(low), abs(high), 2.0**-100)) & ~(exact & (distance == 0))
    return np.where(near & (nearest > 0) & (nearest < bins), lowest, x)
