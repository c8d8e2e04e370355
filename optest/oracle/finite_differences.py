"""Slopes of a float64 function along a line, each with a bound on its own error."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from optest.formats.elements import Array

_EPSILON = 2.0**-52
# Ascending, as fractions of a coordinate's scale. Nested differences need longer steps.
_STEPS = {1: (2.0**-38, 2.0**-31, 2.0**-24, 2.0**-17, 2.0**-10), 2: (2.0**-24, 2.0**-20, 2.0**-16, 2.0**-12, 2.0**-8)}
_ROUGHNESS_PROBES = 16
_NOISE_STRIDE = 4001
_MOST_NOISE = 256  # times that of a stable formula. A reference such as SciPy's gammainc has tens of times as much
_SECANT_LENGTHS = tuple(2.0**power for power in (-9, -7, -5, -4, -3, -2, -1, 0, 1))


@dataclass(frozen=True)
class Slope:
    """Per output. The true slope, or any subgradient at a kink, is within `error + noise` of `value`."""

    value: Array
    error: Array  # from curvature, kinks and jumps
    noise: Array  # from float64's rounding
    step: float

    @property
    def error_bound(self) -> Array:
        return self.error + self.noise


@dataclass(frozen=True)
class Curve:
    """A function of one flat vector, near the point `x`."""

    function: Callable[[Array, float], Array]  # of the vector, and of the step where it is a difference itself
    x: Array
    rounding: Callable[[float], Array]  # the noise in its outputs, at a step
    # The size of the forward values, whose rounding in the compute type any backward may inherit. It is capped
    # where the usual nonlinearities have saturated, so that a huge output does not excuse a wrong slope.
    inherited: Array
    beneath: "Curve | None" = None  # the curve whose slope this one is
    # If it is a slope: how far the slopes on the two sides differ, as a function like `function`.
    kink: Callable[[Array, float], Array] | None = None
    # If it has `inexact` marks: the same curve with noise on those values, of this seed and relative size.
    shaken: "Callable[[int, float], Curve] | None" = None
    _bases: dict[float, Array] = field(default_factory=dict)

    @property
    def order(self) -> int:
        return 2 if self.beneath else 1

    @property
    def usual_step(self) -> float:
        return _STEPS[self.order][-2]

    @property
    def shortest_step(self) -> float:
        return _STEPS[self.order][0]

    def moved_to(self, x: Array) -> "Curve":
        return replace(self, x=x, _bases={})

    def base(self, step: float) -> Array:
        key = step if self.order > 1 else 0.0
        if key not in self._bases:
            self._bases[key] = self.function(self.x, step)
        return self._bases[key]

    def _moves(self, direction: Array, step: float) -> list[Array]:
        base = self.base(step)
        return [self.function(self.x + (step * share) * direction, step) - base for share in (1, -1, 0.5, -0.5)]

    def _quotient(self, moves: list[Array], step: float) -> Slope:
        ahead, behind, half_ahead, half_behind = moves
        long, short = (ahead - behind) * 0.5, half_ahead - half_behind
        gap = short - long
        # Zero on a parabola; at a kink, the difference between the one-sided slopes.
        kink = np.abs(4 * (half_ahead + half_behind) - (ahead + behind))
        # A nested difference blurs a kink over its own step.
        error = (np.abs(gap) + 0.501 * kink) * ((1 if self.order == 1 else 3) / step)
        return Slope((short + gap / 3) / step, error, self.rounding(step) * (3 / step), step)

    def slope(self, direction: Array, step: float | None = None) -> Slope:
        step = step or self.usual_step
        return self._quotient(self._moves(direction, step), step)

    @property
    def central_steps(self) -> tuple[float, ...]:
        """Only a long step is quiet enough to confirm a second derivative of zero in float64."""
        return _STEPS[self.order][-2:][: self.order]

    def central_difference(self, direction: Array, step: float) -> Array:
        """It has no bound on its error, and needs none where a kernel agrees with it."""
        move = step * direction
        return (self.function(self.x + move, step) - self.function(self.x - move, step)) * (0.5 / step)

    def best_slope(self, direction: Array) -> Slope:
        """For each output, the step that bounds it best. The error is infinite at a jump or a pole."""
        steps = _STEPS[self.order]
        moves = [self._moves(direction, step) for step in steps]
        best, *longer = slopes = [self._quotient(each, step) for each, step in zip(moves, steps, strict=True)]
        better = np.ones(best.value.shape, bool)
        for other in longer:
            # A long step can stride over the function's features and look precise. So it must agree with the
            # short ones, and each step on the way must gain as much as only less noise can give.
            agrees = np.abs(other.value - best.value) <= 2 * (best.error_bound + other.error_bound)
            better = better & agrees & (4 * other.error_bound < best.error_bound)
            value, error, noise = (
                np.where(better, new, old)
                for new, old in ((other.value, best.value), (other.error, best.error), (other.noise, best.noise))
            )
            best = Slope(value, error, noise, best.step)
        shortest, second = (sum(np.abs(move) for move in each) for each in moves[:2])
        unresolved = (shortest > 4 * second * steps[0] / steps[1]) & (shortest > 64 * self.rounding(steps[0]))
        unresolved |= np.isnan(second)  # at the edge of the domain, the shortest step may be lost in rounding
        typical = min(
            slopes, key=lambda slope: np.sum(slope.error_bound, where=np.isfinite(slope.error_bound) & ~unresolved)
        )
        return replace(best, error=np.where(unresolved, np.inf, best.error), step=typical.step)

    def steepest_secant(self, direction: Array, saturated: bool = False) -> Array:
        """The steepest secant of each output, out to twice `direction`.

        Where an op saturates, its slope is tiny but comes from terms of this size that cancel.
        A move counts up to twice the output, since the output's rounding is what a backward inherits.
        With `saturated`, and in a double backward, it also inherits that of an intermediate whose size is 1.
        """
        base = self.base(self.usual_step)
        cap = 2 * np.fmax(np.abs(base), max(typical_size(base), float(saturated or self.order > 1)))
        steepest = np.zeros(base.shape)
        for distance in (way * each for each in _SECANT_LENGTHS for way in (1, -1)):
            move = np.abs(self.function(self.x + distance * direction, self.usual_step) - base)
            steepest = np.fmax(steepest, np.minimum(move, cap) / abs(distance))
        return steepest

    def inner_error_bound(self, direction: Array) -> Array:
        """A second derivative's bound covers its outer difference. The inner one may meet a kink or a nearby pole."""
        assert self.kink
        step = self.usual_step
        kink = np.abs(self.kink(self.x + step * direction, step) - self.kink(self.x - step * direction, step)) / (
            4 * step
        )
        shortest, longest = (self.slope(direction, each) for each in _STEPS[2][::4])
        curved = np.abs(shortest.value - longest.value) > 0.1 * np.abs(shortest.value) + shortest.error_bound
        return kink + np.where(curved, np.abs(self.best_slope(direction).value - shortest.value) * 1.1, 0.0)

    def roughness(self, length: float) -> Array:
        """For each output that is not differentiable here, such as a median among ties, how far its slopes may differ.

        No line need show a kink in such an output, but its slopes along two lines do not add up.
        """
        rng, rough = np.random.default_rng(0), np.zeros(self.base(self.usual_step).size)
        for _ in range(_ROUGHNESS_PROBES):
            first, second = rng.standard_normal((2, self.x.size)) * length
            a, b, both = (self.slope(each) for each in (first, second, first + second))
            sizes = np.abs(a.value) + np.abs(b.value) + np.abs(both.value)
            off = np.abs(a.value + b.value - both.value) > 0.01 * sizes + a.noise + b.noise + both.noise
            # Kinks in separate coordinates do add up, but along one line they may cancel.
            off |= a.error + b.error > 0.01 * sizes + a.noise + b.noise
            sizes += a.error + b.error
            rough = np.maximum(rough, np.where(off, 2 * np.maximum(sizes / length, 1.0), 0.0))
        return rough

    def is_smooth(self, direction: Array) -> Array:
        """For each output, whether it has no kink or jump within the shortest step of a second difference."""
        slope, fine = self.slope(direction, 2 * _STEPS[2][0]), self.slope(direction, _STEPS[1][0])
        # Evenly spaced jumps can pass for a straight line, but not at two scales.
        off = np.fmax(slope.error, np.abs(slope.value - fine.value) - 8 * fine.noise)
        return off <= 1e-3 * np.abs(slope.value) + 8 * slope.noise


def first_order(
    function: Callable[[Array], Array], x: Array, base: Array, relative: bool, cancelling: float = 0.0
) -> Curve:
    """With `relative`, it is trusted even where its outputs are tiny. Terms of the size `cancelling` cancel in it."""

    @cache
    def rounding() -> Array:
        seen, moved = np.zeros(base.shape), np.zeros(base.shape)
        # Two probes, as the moves of two inputs may cancel in one. Each is mirrored, as a jump lies on one side only.
        for nudge in (2.0**-30 * gaussian(probe, x.size) for probe in range(2)):
            ahead, behind = (function(x * (1 + way * nudge)) - base for way in (1, -1))
            moved = np.fmax(moved, np.fmin(np.abs(ahead), np.abs(behind)))
            seen = np.fmax(seen, np.abs(ahead + behind))  # so short a second difference is all noise, or a kink
        size = np.abs(base) + moved * 2.0**31
        if not relative:
            # Jumps on both sides are no slope. As noise in the other outputs, they would hide those outputs' own jumps.
            jumps = (seen > moved / 64) & (moved > (typical_size(base) or np.inf) * 2.0**-12)
            size = size + typical_size(np.where(jumps, base, size)) + cancelling
        least = 2 * _EPSILON * size
        return np.where(seen < _MOST_NOISE * least, np.fmax(least, seen), least)

    inherited = np.fmin(np.abs(base), 64.0)
    return Curve(lambda at, _: function(at), x, lambda _: rounding(), inherited, _bases={0.0: base})


def along(curve: Curve, tangent: Array, scale: float) -> Curve:
    """The slope of `curve` along `tangent`, as a curve of its own. `scale` is the length of a whole step."""

    def around(x: Array, step: float) -> tuple[Array, ...]:
        return tuple(curve.function(x + step * scale / 4 * t * tangent, 0) for t in (1, -1, 0.5, -0.5))

    def slope(x: Array, step: float) -> Array:
        ahead, behind, half_ahead, half_behind = around(x, step)
        return (8 * (half_ahead - half_behind) - (ahead - behind)) / (1.5 * step * scale)

    def kink(x: Array, step: float) -> Array:
        ahead, behind, half_ahead, half_behind = around(x, step)
        return (4 * (half_ahead + half_behind) - (ahead + behind) - 6 * curve.function(x, 0)) / (step * scale / 4)

    def rounding(step: float) -> Array:
        return curve.rounding(step) * (8 / (step * scale))

    beneath = curve.shaken
    shaken = (lambda seed, size: along(beneath(seed, size), tangent, scale)) if beneath else None
    return Curve(slope, curve.x, rounding, curve.inherited, curve, kink, shaken)


def typical_size(values: Array) -> float:
    """The median magnitude, zeros aside."""
    sizes = np.abs(values.ravel()[:: (values.size // 256) | 1])
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    if not sizes.size:
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.sort(sizes)[sizes.size // 2]) if sizes.size else 0.0


def gaussian(probe: int, count: int) -> Array:
    """Fixed noise, which differs from probe to probe. Drawing it afresh would cost as much as the probe itself."""
    start = probe * _NOISE_STRIDE
    return _noise(max(18, (start + count).bit_length()))[start : start + count]


@cache
def _noise(bits: int) -> Array:
    return np.random.default_rng(0).standard_normal(2**bits)


def power_of_two(values: Array | float) -> Array:
    """Steps of this size add to a coordinate without rounding."""
    return np.ldexp(1.0, np.frexp(values)[1])
