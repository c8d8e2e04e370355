"""Arrays that are easier to read than a given one, the plainest first."""

from collections.abc import Iterator

import numpy as np

from optest.formats.elements import Array, Format

_PERIOD = 7  # which divides no block size


def wholesale(array: Array, fmt: Format) -> Iterator[Array]:
    """In place of all the elements."""
    for pattern in ([1], np.arange(1, _PERIOD + 1), [0], [-1]):
        yield _as(np.resize(pattern, array.shape), array, fmt)
    if array.size > _PERIOD:
        for pattern in (array.ravel()[:1], array.ravel()[:_PERIOD]):
            yield np.resize(pattern, array.shape)


def rounded(array: Array, fmt: Format) -> Iterator[Array]:
    """To fewer digits. Infinities, NaN and the sign of a zero stay."""
    if not fmt.inexact:
        return
    with np.errstate(all="ignore"):
        size = np.abs(array)
        unit = 10.0 ** np.floor(np.log10(np.where((size > 1e-300) & (size < np.inf), size, 1.0)))
        steps = (np.fmax(unit, 1.0), 1.0, unit, unit / 10, unit / 100, unit / 1000)
        candidates = [_as(np.round(array / step) * step, array, fmt) for step in steps]
    yield from (np.where(np.isfinite(each) & np.isfinite(array), each, array) for each in candidates)


def with_part(array: Array, part: slice, values: Array | int) -> Array:
    """`part` counts the elements in row-major order."""
    changed = array.copy(order="C")
    changed.reshape(-1)[part] = values
    return changed


def _as(values: Array, like: Array, fmt: Format) -> Array:
    return np.asarray(fmt.round(values.astype(like.dtype)))
