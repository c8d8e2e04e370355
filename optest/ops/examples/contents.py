"""How an input of an example is drawn anew, and the structure of a mask."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array, Shape

Shapes = Mapping[str, Shape]  # of all the inputs
Make = Callable[[Array, Generator, Shapes], Array]  # gives drawn values their structure


@dataclass(frozen=True)
class Contents:
    make: Make | None = None
    bound: Callable[[Shapes], int] | None = None  # of an index
    axes: tuple[tuple[str, int], ...] = ()  # of other inputs: those that an index is into, or that offsets end at
    longest: int | None = None  # of the example's segments, if it has offsets or sizes
    source: str = ""  # the input whose values `make` gets, in place of drawn ones
    range: tuple[float, float] | None = None
    scale: float = 1.0
    note: str = ""  # what it keeps of the example, for the summary


def held(example: Array) -> Contents:
    return Contents(lambda drawn, rng, shapes: np.resize(example, drawn.shape), note="keeps the example's values")


def mask_like(example: Array) -> tuple[Callable[[Shape, Generator], Array], str]:
    """Draws booleans with the structure of these, which it names."""
    axis = max((at for at, length in enumerate(example.shape) if length > 1), default=None)
    if axis is None:
        return lambda shape, rng: np.resize(example, shape), "keeps the example's values"
    if (diagonals := _diagonals(example)) is not None:
        return partial(_padded_band, diagonals, example.shape[-2]), "stays a causal mask, at times with left padding"
    rows = np.moveaxis(example, axis, -1).reshape(-1, example.shape[axis])
    counts, steps = rows.sum(-1), np.diff(rows.astype(int))
    starts_true = bool((steps <= 0).all() and rows.any())
    if starts_true or (steps >= 0).all():
        least = 0 if (rows[:, 0] != starts_true).any() else 1

        def ranked(shape: Shape, rng: Generator) -> Array:
            lengths = rng.integers(least, max(shape[-1], least), (*shape[:-1], 1), endpoint=True)
            lengths.flat[:1] = shape[-1]
            return (np.arange(shape[-1]) < lengths) == starts_true

        return _along(axis, ranked), "stays a padding mask"
    if len(rows) > 3 and (counts == counts[0]).all():
        return _along(axis, lambda shape, rng: rng.random(shape).argsort() < counts[0]), "keeps its count in each row"

    def scattered(shape: Shape, rng: Generator) -> Array:
        order, drawn = rng.random(shape).argsort(), rng.random(shape) < example.mean()
        # A row with nothing left has no softmax, and either value may be the one that hides.
        drawn = drawn & ~((order == 1) & (counts < rows.shape[1]).all())
        return drawn | ((order == 0) & counts.all())

    return _along(axis, scattered), ""


def _along(axis: int, draw: Callable[[Shape, Generator], Array]) -> Callable[[Shape, Generator], Array]:
    return lambda shape, rng: np.moveaxis(draw((*shape[:axis], *shape[axis + 1 :], shape[axis]), rng), -1, axis)


def _diagonals(example: Array) -> Array | None:
    """The value on each diagonal, from the bottom left, if each has only one."""
    if example.ndim < 2 or min(example.shape[-2:]) < 3 or example.all() or not example.any():
        return None
    first = example.reshape(-1, *example.shape[-2:])[0]
    diagonals = np.concatenate([first[::-1, 0], first[0, 1:]])
    return diagonals if (example == _banded(diagonals, len(first), example.shape)).all() else None


def is_banded(example: Array) -> bool:
    """Whether it is a mask, of any dtype, in which each diagonal has one value."""
    return len(values := np.unique(example)) == 2 and _diagonals(example == values[0]) is not None


def _padded_band(diagonals: Array, rows: int, shape: Shape, rng: Generator) -> Array:
    """A row whose first blocks are all hidden breaks many online softmaxes. Each row still sees its diagonal."""
    mask, hiding = _banded(diagonals, rows, shape), diagonals[-1]
    if hiding == diagonals[rows - 1] or not mask.size or rng.random() < 0.5:
        return mask
    padding = rng.integers(shape[-1] // 2, shape[-1], (*shape[:-2], 1, 1))
    return np.where(np.arange(shape[-1]) < np.minimum(padding, np.arange(shape[-2])[:, None]), hiding, mask)


def _banded(diagonals: Array, rows: int, shape: Shape) -> Array:
    offsets = np.arange(shape[-1]) - np.arange(shape[-2])[:, None] + rows - 1
    return np.broadcast_to(diagonals[offsets.clip(0, len(diagonals) - 1)], shape)
