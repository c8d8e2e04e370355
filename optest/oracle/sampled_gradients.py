"""Judging a gradient by whole Jacobian columns for some coordinates, and by directions through all of them."""

import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from optest.formats import Array
from optest.oracle import drift
from optest.oracle.accuracy import relative_error
from optest.oracle.budget import distance
from optest.oracle.finite_differences import Curve, Slope, power_of_two
from optest.oracle.gradient_budget import GradientBudget, gradient_spreads, is_hopeless, is_sharp
from optest.oracle.verdict import Elements, Error, Finding, Verdict, combined

_EVERY_COLUMN = {1: 64, 2: 8}  # up to this many coordinates, by order
_SAMPLED_COLUMNS = 8


@dataclass(frozen=True)
class _Line:
    kind: str  # column, random, sign or uniform
    signs: Array | int  # over the input's coordinates; for a column, the coordinate
    direction: Array  # over the coordinates of all inputs
    length: float
    got: float
    rounding: float
    count: int = 1


@dataclass(frozen=True)
class _Measure:
    step: float
    expected: float
    doubt: float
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
            for step in curve.glancing_steps
        }

    def glance(self, direction: Array, length: float, step: float) -> _Measure:
        slopes = self.curve.glance(direction, step)
        expected = float(self.upstream @ slopes)
        doubt = self._least_noise[step] if math.isfinite(expected) else math.inf
        return _Measure(step, expected / length, doubt / length, self.norm(slopes) / length)

    def measure(self, slope: Slope, length: float) -> _Measure:
        doubt = self._sizes @ slope.error + 2 * self.norm(slope.noise)
        return _Measure(
            slope.step, self.upstream @ slope.value / length, doubt / length, self.norm(slope.value) / length
        )


def judge_sampled(
    gradients: Mapping[str, Array],
    jacobian: Jacobian,
    budgets: Mapping[str, GradientBudget],
    prefix: str,
    rng: Generator,
) -> Verdict:
    """Each gradient is real: a complex one has a last axis of two parts."""
    verdicts, start = [], 0
    for leaf, got in gradients.items():
        if got.size:
            block = slice(start, start + got.size)
            verdicts.append(_Input(prefix + leaf, got, block, jacobian, budgets[leaf]).judge(rng))
        start += got.size
    return combined(verdicts)


class _Input:
    """The judgement of one input's gradient."""

    def __init__(self, subject: str, got: Array, block: slice, jacobian: Jacobian, budget: GradientBudget) -> None:
        self.subject, self.shape, self.got = subject, got.shape, got.ravel()
        self.block, self.jacobian, self.budget = block, jacobian, budget
        self.curve, self.format = jacobian.curve, budget.budget.format.real
        self.x = np.where(np.isfinite(self.curve.x[block]), self.curve.x[block], 0.0)  # an op may skip NaN
        self.size = math.sqrt(self.x @ self.x / self.x.size) or 1.0
        self.finite = np.isfinite(self.got)
        self.typical = self.median = 0.0
        # What a coordinate's gradient inherits from an output that is rounded in the compute type.
        outputs = jacobian.norm(np.fmax(np.abs(self.curve.base(self.curve.usual_step)), self.curve.inherited))
        self.from_output = outputs / math.sqrt(self.x.size) * jacobian.gain
        if self.curve.order > 1:
            # A double backward is composed of stored steps, whose terms of the output's size cancel.
            cancelled = jacobian.norm(np.fmin(self.curve.inherited, 1.0)) / math.sqrt(self.x.size)
            self.from_output = max(self.from_output, cancelled * budget.has_floor)
        self.wider = outputs / math.sqrt(self.x.size) / min(self.size, 1.0) * budget.has_floor

    def judge(self, rng: Generator) -> Verdict:
        lines = [*self.columns(rng), *self.directions(rng)]
        measures = self.glances(lines) or self.bounded(lines)
        pairs = list(zip(lines, measures, strict=True))
        sharp = [
            (line, each)
            for line, each in pairs
            if is_sharp(each.doubt, self.scale(line, each), self.allowed(line, each))
        ]
        judged = max([sum(line.kind == "column" for line, _ in sharp), *(line.count for line, _ in sharp)])
        verdict = Verdict(judged=judged, left_out=self.got.size - judged, error=self.relative_error(sharp))
        shares = [self.error(line, measure) / self.allowed(line, measure) for line, measure in pairs]
        # A column names an element, so it is the better witness.
        suspects = sorted(
            (at for at, share in enumerate(shares) if share > 1),
            key=lambda at: (lines[at].kind != "column", -shares[at]),
        )
        for at in suspects:
            first_share, shares[at] = shares[at], self.last_share(*pairs[at])
            if shares[at] > 1:
                finding = self.finding(*pairs[at], shares[at])
                if lines[at].kind == "column":
                    widened = first_share / shares[at] if shares[at] < math.inf else 1.0
                    excesses = [shares[at] if each == at else share / widened for each, share in enumerate(shares)]
                    finding = replace(finding, elements=self.elements(pairs, excesses))
                return replace(verdict, findings=(finding,))
        return replace(verdict, worst_share=max(shares, default=0.0), drifts=self.drifts(sharp))

    def glances(self, lines: list[_Line]) -> list[_Measure] | None:
        """Measures at half the cost, if the kernel agrees with them all: it matches a wrong one only by chance."""
        for step in self.curve.glancing_steps:
            measures = [self.jacobian.glance(line.direction, line.length, step) for line in lines]
            self.take_scales(lines, measures)
            if not any(map(self.is_doubtful, lines, measures)):
                return measures
        return None

    def bounded(self, lines: list[_Line]) -> list[_Measure]:
        measures = [self.jacobian.measure(self.curve.slope(line.direction), line.length) for line in lines]
        self.take_scales(lines, measures)
        for at, line in enumerate(lines):
            if self.is_doubtful(line, measures[at]):
                usual, best = measures[at], self.jacobian.measure(self.curve.best_slope(line.direction), line.length)
                # Among many outputs, noise can make a bad step look best for one.
                if not (usual.doubt < best.doubt < math.inf and self.error(line, usual) <= self.allowed(line, usual)):
                    measures[at] = best
        self.take_scales(lines, measures)
        return measures

    def is_doubtful(self, line: _Line, measure: _Measure) -> bool:
        allowed, scale = self.allowed(line, measure), self.scale(line, measure)
        return self.error(line, measure) > allowed or not measure.doubt <= max(allowed, self.budget.sharp * scale)

    def columns(self, rng: Generator) -> Iterator[_Line]:
        got, count = self.got, self.got.size
        chosen = np.arange(count)
        if count > _EVERY_COLUMN[self.curve.order]:
            suspicious = [np.flatnonzero(mask) for mask in (~self.finite, got == 0)]
            corners = [0, self.shape[-1] - 1, count - self.shape[-1], count - 1, np.argmax(np.abs(got))]
            sampled = [rng.choice(each, min(len(each), 2), replace=False) for each in suspicious if len(each)]
            fixed = np.unique(np.concatenate([corners, *sampled]))
            chosen = np.union1d(fixed, rng.integers(0, count, _SAMPLED_COLUMNS - len(corners)))
        roundings = self.budget.rounding(got[chosen])
        lengths = power_of_two(np.maximum(np.abs(self.x[chosen]), self.size))
        for at, rounding, length in zip(chosen.tolist(), roundings.tolist(), lengths.tolist(), strict=True):
            direction = np.zeros(self.curve.x.size)
            direction[self.block.start + at] = length
            yield _Line("column", at, direction, length, got[at], rounding)

    def directions(self, rng: Generator) -> Iterator[_Line]:
        got = np.where(self.finite, self.got, 0.0)
        if got.size == 1:
            return
        roundings, length = self.budget.rounding(got), float(power_of_two(self.size))
        lines = [("random", np.sign(rng.random(got.size) - 0.5) * self.finite) for _ in range(2)]
        # Only where the kernel's sign is not itself noise.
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
                yield _Line(kind, signs, direction, length, got @ signs, rounding, count)

    def take_scales(self, lines: list[_Line], measures: list[_Measure]) -> None:
        """The root mean square, over coordinates, of the norm of their terms, and the median."""
        pairs = [(line, each) for line, each in zip(lines, measures, strict=True) if each.doubt < math.inf]
        columns = [max(each.terms, abs(each.expected)) ** 2 for line, each in pairs if line.kind == "column"]
        random = [each.terms**2 / line.count for line, each in pairs if line.kind == "random"]
        if len(columns) < self.got.size and columns:
            columns = sorted(columns)[: max(1, len(columns) - 1)]  # the largest was picked for being so
        mean = max if self.budget.budget.rule.normwise else lambda squares: sum(squares) / len(squares)
        self.typical = math.sqrt(max((mean(squares) for squares in (columns, random) if squares), default=0.0))
        # A few large elements, such as a loss's target class, must not set the floor for all the small ones.
        live = [each for each in columns if each] if mean is not max and self.curve.order == 1 else []
        self.median = min(self.typical, 2 * math.sqrt(statistics.median_high(live))) if live else self.typical

    def scale(self, line: _Line, measure: _Measure, reach: float = 0.0) -> float:
        own = max(measure.terms, abs(measure.expected))
        if line.kind == "column":
            return max(own, self.median * self.budget.has_floor, reach)
        root = math.sqrt(line.count)
        norm = max(measure.terms, root * self.typical, self.kernel_norm)
        if line.kind == "random":
            return 2 * max(norm, reach)
        if line.kind == "uniform":
            return root * max(norm, reach)
        return own + 2 * max(norm, reach) + root * max(reach - 4 * norm, 0.0)

    @cached_property
    def kernel_norm(self) -> float:
        got = self.got[self.finite]
        return math.sqrt(got @ got)

    def allowed(self, line: _Line, measure: _Measure, reach: float = 0.0, spread: float = 0.0) -> float:
        root = math.sqrt(line.count)
        wider = (root * self.wider + spread + self.typical * self.budget.has_floor) * (
            2 if line.kind in ("column", "random") else root
        )
        return float(self.budget.allowed(line.rounding, self.scale(line, measure, reach), wider))

    def error(self, line: _Line, measure: _Measure) -> float:
        if not measure.doubt < math.inf or not (math.isfinite(line.got) or self.jacobian.finite):
            return 0.0
        gap = abs(line.got - measure.expected)
        if not math.isfinite(gap):
            gap = float(distance(np.array(line.got), np.array(measure.expected), self.format))
        return max(gap - measure.doubt, 0.0)

    def last_share(self, line: _Line, measure: _Measure) -> float:
        """The error over the budget, once the costly parts of the budget are in it."""
        error = self.error(line, measure)
        if error == math.inf:
            return error
        if self.curve.beneath:
            error -= (
                float(np.nansum(np.abs(self.jacobian.upstream) * self.curve.inner_doubt(line.direction))) / line.length
            )
        # Errors in single elements show along a random direction; they may cancel along a coherent one.
        probe = line.direction
        if line.kind in ("sign", "uniform"):
            probe = probe * np.random.default_rng(0).choice([-1.0, 1.0], probe.size)
        reach = 2 * self.jacobian.norm(self.curve.reach(probe)) / line.length * self.budget.has_floor
        reach = max(reach, math.sqrt(line.count) * self.from_output)
        allowed = self.allowed(line, measure, reach)

        def measured(curve: Curve) -> tuple[float, float]:
            moved = self.jacobian.measure(curve.slope(probe, measure.step), line.length)
            return moved.expected, moved.doubt

        probes = enumerate(gradient_spreads(self.curve, measured), 1)
        while error > allowed and (probed := next(probes, None)):
            allowed = self.allowed(line, measure, reach, float(probed[1]))
            if is_hopeless(probed[0], error / allowed):
                break
        if error > allowed and line.kind != "uniform" and self.is_tied(line) and self.roughness:
            # The kernel's own signs favour whichever subgradient it chose, so that line bounds nothing.
            allowed += math.inf if line.kind == "sign" else self.roughness
        return error / allowed

    def is_tied(self, line: _Line) -> bool:
        if isinstance(line.signs, int):
            return bool(np.count_nonzero(self.x == self.x[line.signs]) > 1)
        return np.unique(self.x).size < self.x.size

    @cached_property
    def roughness(self) -> float:
        return float(np.abs(self.jacobian.upstream) @ self.curve.roughness(self.size * 2.0**-4))

    def finding(self, line: _Line, measure: _Measure, share: float) -> Finding:
        facts: dict[str, object] = {"got": float(line.got), "expected": float(measure.expected), "line": line.kind}
        if isinstance(line.signs, int):
            facts |= {"index": tuple(map(int, np.unravel_index(line.signs, self.shape))), "dtype": self.format.name}
        if math.isfinite(line.got):
            return Finding("inaccurate", self.subject, share, facts)
        poisoned = self.format.encode(np.array([line.got])).tobytes() == self.format.poison
        return Finding("unwritten" if poisoned else "non_finite", self.subject, facts=facts)

    def elements(self, pairs: list[tuple[_Line, _Measure]], excesses: list[float]) -> Elements:
        """What is expected of a coordinate that was not sampled is NaN."""
        expected, excess = np.full(self.got.size, np.nan), np.zeros(self.got.size)
        for (line, measure), share in zip(pairs, excesses, strict=True):
            if line.kind == "column" and measure.doubt < math.inf:
                expected[line.signs], excess[line.signs] = measure.expected, share
        return Elements(*(each.reshape(self.shape) for each in (excess > 1, excess, self.got, expected)))

    def relative_error(self, sharp: list[tuple[_Line, _Measure]]) -> Error | None:
        if not self.budget.budget.measured:
            return None
        columns = [(line, each) for line, each in sharp if line.kind == "column"]
        errors = np.array([self.error(line, each) for line, each in columns])
        sizes = np.array([max(each.terms, abs(each.expected)) for _, each in columns])
        # A gradient of zeros has no size, and the differences' noise is not one.
        return relative_error(errors, sizes, self.format, self.typical) if self.typical > 2.0**-20 else None

    def drifts(self, sharp: list[tuple[_Line, _Measure]]) -> drift.Drifts:
        budget = self.budget.budget
        if self.format.precision >= budget.compute.precision or budget.rule.manual:
            return {}
        clear = [
            (line.got, each.expected)
            for line, each in sharp
            if line.kind in ("column", "sign")
            and abs(each.expected) >= self.scale(line, each) / 2
            and each.doubt < abs(each.expected) * self.format.epsilon / 64
        ]
        got, expected = np.array(clear).reshape(-1, 2).T
        return drift.of_gradients(got, expected, self.subject, self.format)
