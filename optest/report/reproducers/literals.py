"""Arrays as Python source that gives back exactly the same values."""

import base64
import math
import re
import textwrap
import zlib
from typing import Any

import numpy as np

from optest.formats.elements import Array, Format

_MOST_LISTED = 600
_MOST_RUNS = 40
_MOST_PERIOD = 16
_WIDTH = 100


def number(value: Any, fmt: Format | None = None) -> str:
    """With a format that NumPy has, the fewest digits that round to the value.

    Any other gets every digit, as a framework may truncate when it converts.
    """
    if isinstance(value, complex):
        return f"complex({number(value.real, fmt and fmt.real)}, {number(value.imag, fmt and fmt.real)})"
    if isinstance(value, float) and math.isfinite(value) and fmt and fmt.is_native:
        if value.is_integer() and abs(value) < 1e6:
            return repr(value)
        # Some frameworks convert by way of float32, and some directly.
        short = np.array(float(str(np.dtype(fmt.carrier).type(value))))
        if fmt.round(short) == value == fmt.round(fmt.compute.round(short)):
            return repr(float(short))
    return repr(value)


def array_source(array: Array, fmt: Format | None = None) -> str:
    """A number, a nested list or a NumPy expression. It may name `np`, `inf`, `nan` and `unpack`."""
    flat, shape = array.ravel(), array.shape
    if not flat.size:
        return f"np.zeros({shape})"
    if flat.size <= _MOST_PERIOD:
        return _listed(array.tolist(), fmt)
    codes = np.ascontiguousarray(flat).view(f"V{flat.itemsize}")  # to tell the signs of zeros and NaNs apart
    for period in range(1, _MOST_PERIOD + 1):
        if np.all(codes[period:] == codes[:-period]) and flat.size >= 2 * period:
            return f"np.resize({_typed(flat[:period], fmt)}, {shape})"
    reshaped = f".reshape{shape}" * (len(shape) > 1)
    starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
    if len(starts) <= min(_MOST_RUNS, flat.size // 3):
        counts = np.diff(starts, append=flat.size)
        return f"np.repeat({_typed(flat[starts], fmt)}, {counts.tolist()}){reshaped}"
    if flat.size <= _MOST_LISTED:
        return _listed(array.tolist(), fmt)
    with np.errstate(all="ignore"):
        stored = flat.astype(fmt.compute.carrier) if fmt else flat
    packed = base64.b64encode(zlib.compress(stored.tobytes())).decode()
    lines = (packed[start : start + _WIDTH] for start in range(0, len(packed), _WIDTH))
    return f'unpack("{stored.dtype}", """\n' + "\n".join(lines) + f'\n"""){reshaped}'


def _typed(values: Array, fmt: Format | None) -> str:
    """Left to guess, NumPy takes small and very large integers together for floats."""
    listed = _listed(values.tolist(), fmt)
    return f'np.array({listed}, "uint64")' if values.dtype == np.uint64 else listed


def _nan(value: float) -> str:
    """With its sign and payload, on which a fault may depend."""
    bits = int(np.float64(value).view(np.uint64))
    return {0x7FF8 << 48: "nan", 0xFFF8 << 48: "-nan"}.get(bits, f"np.uint64({bits:#x}).view(float)")


def _listed(values: Any, fmt: Format | None) -> str:
    def spelled(each: Any) -> str:
        if isinstance(each, list):
            return f"[{', '.join(map(spelled, each))}]"
        return _nan(each) if isinstance(each, float) and math.isnan(each) else number(each, fmt)

    text = spelled(values)
    if len(text) <= _WIDTH - 30:
        return text
    inner = textwrap.fill(re.sub(r"^\[|\]$", "", text), _WIDTH, break_on_hyphens=False, break_long_words=False)
    return f"[\n{textwrap.indent(inner, '    ')}\n]" if isinstance(values, list) else text
