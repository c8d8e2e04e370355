"""The lines along which a gradient is tried: some single coordinates, and directions through all of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array
from optest.oracle.finite_differences import Curve, power_of_two
from optest.oracle.gradient_budget import GradientBudget
from optest.oracle.values import is_poison

_EVERY_COLUMN = {1: 64, 2: 8}  # up to this many coordinates, by order
_SAMPLED_COLUMNS = 8


@dataclass(frozen=True)
class Line:
    kind: str  # column, random, sign or uniform
    signs: Array | int  # over the input's coordinates; for a column, the coordinate
    direction: Array  # over the coordinates of all inputs
    length: float
    got: float
    rounding: float
    count: int = 1


class Gradient:
    """The kernel's gradient by one input, whose coordinates are this `block` of the curve's."""

    def __init__(self, got: Array, block: slice, curve: Curve, budget: GradientBudget) -> None:
        self.shape, self.got = got.shape, got.ravel()
        self.block, self.curve, self.budget = block, curve, budget
        self.x = np.where(np.isfinite(curve.x[block]), curve.x[block], 0.0)  # an op may skip NaN
        self.size = math.sqrt(self.x @ self.x / self.x.size) or 1.0
        self.finite = np.isfinite(self.got)

    def columns(self, rng: Generator) -> Iterator[Line]:
        got, count = self.got, self.got.size
        chosen = np.arange(count)
        if count > _EVERY_COLUMN[self.curve.order]:
            unwritten = ~self.finite & is_poison(got, self.budget.budget.format.real)
            suspicious = [np.flatnonzero(mask) for mask in (~self.finite & ~unwritten, unwritten, got == 0)]
            corners = [0, self.shape[-1] - 1, count - self.shape[-1], count - 1, np.argmax(np.abs(got))]
            sampled = [rng.choice(each, min(len(each), 2), replace=False) for each in suspicious if len(each)]
            fixed = np.unique(np.concatenate([corners, *sampled]))
            chosen = np.union1d(fixed, rng.integers(0, count, _SAMPLED_COLUMNS - len(corners)))
        roundings = self.budget.rounding(got[chosen])
        lengths = power_of_two(np.maximum(np.abs(self.x[chosen]), self.size))
        for at, rounding, length in zip(chosen.tolist(), roundings.tolist(), lengths.tolist(), strict=True):
            direction = np.zeros(self.curve.x.size)
            direction[self.block.start + at] = length
            yield Line("column", at, direction, length, got[at], rounding)

    def directions(self, rng: Generator) -> Iterator[Line]:
        got = np.where(self.finite, self.got, 0.0)
        if got.size == 1:
            return
        roundings, length = self.budget.rounding(got), float(power_of_two(self.size))
        lines = [("random", np.sign(rng.random(got.size) - 0.5) * self.finite) for _ in range(2)]
        for _, signs in lines:  # by chance it could be the uniform line, along which many ops are flat
            signs[0] *= -1 if abs(signs.sum()) == got.size else 1
        # Leave out the elements that are so small that their sign is rounding noise.
        lines.append(("sign", np.sign(got) * (np.abs(got) > np.abs(got).mean() / 4)))
        if self.finite.all():
            lines.append(("uniform", np.ones(got.size)))  # ties stay ties, so their subgradients must add up
        for kind, signs in lines:
            if count := int(np.count_nonzero(signs)):
                direction = np.zeros(self.curve.x.size)
                direction[self.block] = signs * length
                own = roundings * np.abs(signs)
                rounding = (
                    3 * max(math.sqrt(own @ own), own.max())
                    if kind == "random"
                    else own.sum() / (2 if kind == "sign" else 1)
                )
                yield Line(kind, signs, direction, length, got @ signs, rounding, count)

    def is_tied(self, line: Line) -> bool:
        if isinstance(line.signs, int):
            return bool(np.count_nonzero(self.x == self.x[line.signs]) > 1)
        return np.unique(self.x).size < self.x.size
