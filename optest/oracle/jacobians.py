"""The reference's derivative along a direction, weighed by the upstream gradient."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optest.formats.elements import Array
from optest.oracle.finite_differences import Curve, Slope


@dataclass(frozen=True)
class Measure:
    step: float
    expected: float
    error_bound: float
    terms: float  # the norm of what adds up to `expected`


@dataclass(frozen=True)
class Jacobian:
    """A curve with the upstream gradient that weighs its outputs."""

    curve: Curve
    upstream: Array
    finite: bool  # whether every forward value is, so that the gradient must be too
    # For a fused op that stores its intermediates, the size of the operands. Its backward works from the rounded
    # output, as flash attention's does, and another operand multiplies that rounding.
    gain: float = 0.0

    @cached_property
    def _sizes(self) -> Array:
        return np.abs(self.upstream)

    def norm(self, slopes: Array) -> float:
        terms = self.upstream * slopes
        return math.sqrt(terms @ terms)

    @cached_property
    def _least_noise(self) -> dict[float, float]:
        curve = self.curve
        return {
            step: (6 * self.norm(curve.rounding(step)) if curve.beneath else 2.0**-51 * self.norm(curve.base(0.0)))
            / step
            for step in curve.central_steps
        }

    def central_difference(self, direction: Array, length: float, step: float) -> Measure:
        slopes = self.curve.central_difference(direction, step)
        expected = float(self.upstream @ slopes)
        error_bound = self._least_noise[step] if math.isfinite(expected) else math.inf
        return Measure(step, expected / length, error_bound / length, self.norm(slopes) / length)

    def measure(self, slope: Slope, length: float) -> Measure:
        error_bound = self._sizes @ slope.error + 2 * self.norm(slope.noise)
        return Measure(
            slope.step, self.upstream @ slope.value / length, error_bound / length, self.norm(slope.value) / length
        )
