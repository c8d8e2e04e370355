"""NaN, infinities, zeros, subnormals and ladders of magnitudes."""

import math

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array, Format, Shape

_PLACES = ("first", "body", "tail", "row", "prefix", "suffix", "all")
PLACED = tuple(f"{value}_{place}" for value in ("nan", "inf", "-inf") for place in _PLACES)
MASKS = ("-inf_prefix", "-inf_suffix")
UNREAD = "unread"  # NaN in each element that no output depends on, as in the unused slots of a cache
SPREAD = ("pairs", "signed_zeros", "subnormal", "ladder", "scattered", "dense", "near_one", "wide_range", "extreme")

_CUDA_NAN = np.uint64(2**63 - 1).view(np.float64)  # rounding it by its bits carries into the sign
_PAIRED = np.array([_CUDA_NAN, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 2.5, -0.75])
# Where exp and its relatives change branch, saturate or overflow.
_THRESHOLDS = (11.09, 16.6, 20.0, 44.4, 64.0, 88.7, 89.4, 103.9)
_DOUBLE_THRESHOLDS = (36.7, 354.9, 709.8, 745.1)


def special(kind: str, rng: Generator, shape: Shape, fmt: Format, operand: int, top: float) -> Array:
    """`operand` numbers the inputs, so that pairs meet. A ladder ends at `top`."""
    size = math.prod(shape)
    if kind in PLACED:
        return _placed(kind, np.asarray(rng.standard_normal(shape)), rng)
    signs = rng.choice([-1.0, 1.0], size)
    match kind:
        case "pairs":
            flat = _PAIRED[np.arange(size) // len(_PAIRED) ** (operand % 3) % len(_PAIRED)]
        case "signed_zeros":
            flat = signs * (rng.random(size) < 0.2)
        case "subnormal":
            flat = signs * _geometric(rng.permutation(size), fmt.smallest_subnormal, 4 * fmt.smallest_normal, rng)
        case "ladder" | "scattered":
            # In order, so that each row has one sign and about one magnitude.
            half = _geometric(np.arange(size - size // 2), fmt.smallest_normal, top, rng)
            flat = np.concatenate([half, -half[: size // 2][::-1]])
            flat = flat * signs if operand else flat
            flat = rng.permutation(flat) if kind == "scattered" else flat
        case "wide_range":
            flat = signs * _geometric(np.arange(size), max(2.0**-20, fmt.smallest_normal), min(2.0**20, top), rng)
        case "extreme":
            flat = signs * _geometric(np.arange(size), math.sqrt(fmt.compute.smallest_normal) * 2**8, top, rng)
        case "dense":
            flat = _dense(size, fmt, rng)
        case _:
            centres = rng.choice([-2.0, -1.0, 0.5, 1.0, 1.0, 2.0], size)
            flat = centres * (1 + signs * 2.0 ** -rng.uniform(2, fmt.precision + 1, size))
    return flat.reshape(shape)


def _placed(kind: str, values: Array, rng: Generator) -> Array:
    if not values.size:
        return values
    value, place = kind.split("_")
    rows = values.reshape(-1, values.shape[-1] if values.ndim else 1)
    middle, columns = len(rows) // 2, rows.shape[1]
    if place in ("prefix", "suffix"):
        # The first row keeps at most three elements, so that whole blocks are masked. The others keep any number.
        hidden = rng.integers(0, columns, (len(rows), 1))
        hidden[0] = max(columns - 3, min(columns - 1, 1))
        masked = np.arange(columns) < hidden
        return np.where(masked if place == "prefix" else masked[:, ::-1], float(value), rows).reshape(values.shape)
    places: dict[str, tuple[int | slice, int | slice]] = {
        "first": (0, 0),
        "body": (middle, columns // 3),
        "tail": (-1, -1),
        "row": (middle, slice(None)),
        "all": (slice(None), slice(None)),  # whatever an op takes together: a column, a window or a plane
    }
    # On x86, inf - inf has its sign bit set, and a kernel that orders values by their bits puts it last.
    rows[places[place]] = -math.nan if kind == "nan_tail" else float(value)
    return rows.reshape(values.shape)


def _geometric(rungs: Array, low: float, high: float, rng: Generator) -> Array:
    share = (rungs + rng.uniform(-0.5, 0.5, rungs.shape)) / max(len(rungs) - 2, 1)
    exponents = math.log2(low) + share * (math.log2(high) - math.log2(low))
    return np.clip(np.exp2(exponents), low, high)


def _dense(size: int, fmt: Format, rng: Generator) -> Array:
    thresholds = _THRESHOLDS + _DOUBLE_THRESHOLDS * (fmt.max_exponent > 127)
    near = rng.choice(thresholds, size) + rng.uniform(-1, 1, size)
    magnitudes = np.choose(rng.integers(0, 3, size), [near, rng.uniform(0, 12, size), rng.uniform(0, 128, size)])
    return np.sort(magnitudes * rng.choice([-1.0, 1.0], size))
