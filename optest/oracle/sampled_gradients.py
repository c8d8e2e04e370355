"""Judging a gradient by whole Jacobian columns for some coordinates, and by directions through all of them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array
from optest.oracle import drift
from optest.oracle.accuracy import relative_error
from optest.oracle.budget import distance
from optest.oracle.finite_differences import Curve
from optest.oracle.gradient_budget import GradientBudget, gradient_spreads, is_hopeless, is_sharp
from optest.oracle.gradient_lines import Gradient, Line
from optest.oracle.gradient_scales import Scales
from optest.oracle.jacobians import Jacobian, Measure
from optest.oracle.values import is_poison
from optest.oracle.verdict import Elements, Error, Finding, Verdict, combined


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
            gradient = Gradient(got, slice(start, start + got.size), jacobian.curve, budgets[leaf])
            verdicts.append(_Input(prefix + leaf, gradient, jacobian).judge(rng))
        start += got.size
    return combined(verdicts)


class _Input:
    """The judgement of one input's gradient."""

    def __init__(self, subject: str, gradient: Gradient, jacobian: Jacobian) -> None:
        self.subject, self.gradient, self.jacobian = subject, gradient, jacobian
        self.curve, self.budget, self.format = gradient.curve, gradient.budget, gradient.budget.budget.format.real
        self.scales = Scales(gradient, jacobian)

    def judge(self, rng: Generator) -> Verdict:
        lines = [*self.gradient.columns(rng), *self.gradient.directions(rng)]
        measures = self.measures(lines)
        pairs = list(zip(lines, measures, strict=True))
        sharp = [
            (line, each)
            for line, each in pairs
            if is_sharp(each.error_bound, self.scales.scale(line, each), self.scales.allowed(line, each))
        ]
        judged = max([sum(line.kind == "column" for line, _ in sharp), *(line.count for line, _ in sharp)])
        verdict = Verdict(judged=judged, left_out=self.gradient.got.size - judged, error=self.relative_error(sharp))
        shares = [self.error(line, measure) / self.scales.allowed(line, measure) for line, measure in pairs]
        findings, shares = self.findings(pairs, shares)
        if not findings:
            return replace(verdict, worst_share=max(shares, default=0.0), drifts=self.drifts(sharp))
        # With so few samples, an inaccuracy would also be reported as a bias.
        separate = all(each.kind != "inaccurate" for each in findings)
        return replace(verdict, findings=findings, drifts=self.drifts(sharp) if separate else {})

    def findings(
        self, pairs: list[tuple[Line, Measure]], first: list[float]
    ) -> tuple[tuple[Finding, ...], list[float]]:
        """The worst column of each kind of fault, any direction that is worse still, and each line's final share."""
        shares, worst = list(first), dict[str, float]()
        found: dict[tuple[str, bool], Finding] = {}
        # Columns go first, as they say which element is wrong.
        suspects = sorted(
            (at for at, share in enumerate(first) if share > 1),
            key=lambda at: (pairs[at][0].kind != "column", -first[at]),
        )
        for at in suspects:
            line, measure = pairs[at]
            kind = self.kind(line)
            # The costly parts of the budget only widen it, so this line cannot be the worst.
            if first[at] <= worst.get(kind, 1.0):
                continue
            # Beside a column, a direction is there for the elements that were not sampled. A coherent one would only
            # add up the error that the columns show.
            if line.kind in ("sign", "uniform") and (kind, True) in found:
                continue
            shares[at] = self.last_share(line, measure)
            if shares[at] > worst.get(kind, 1.0):
                worst[kind], finding = shares[at], self.finding(line, measure, shares[at])
                if line.kind == "column":
                    widened = first[at] / shares[at] if shares[at] < math.inf else 1.0
                    excesses = [min(last, share / widened) for last, share in zip(shares, first, strict=True)]
                    excesses[at] = shares[at]
                    finding = replace(finding, elements=self.elements(pairs, excesses, kind))
                found[kind, line.kind == "column"] = finding
        return tuple(found.values()), shares

    def measures(self, lines: list[Line]) -> list[Measure]:
        """Each line by the cheapest method that settles it. A kernel matches a wrong difference only by chance."""
        first, *later = self.curve.central_steps
        measures = [self.jacobian.central_difference(line.direction, line.length, first) for line in lines]
        tries = [0] * len(lines)
        while True:
            self.scales.take(lines, measures)  # a better measure of one line may unsettle another
            left = [at for at, tried in enumerate(tries) if tried < len(later) + 2]
            if not (left := [at for at in left if self.is_inconclusive(lines[at], measures[at])]):
                return measures
            fewest = min(tries[at] for at in left)
            for at in (each for each in left if tries[each] == fewest):
                line, tries[at] = lines[at], fewest + 1
                if fewest < len(later):
                    measures[at] = self.jacobian.central_difference(line.direction, line.length, later[fewest])
                elif fewest == len(later):
                    measures[at] = self.jacobian.measure(self.curve.slope(line.direction), line.length)
                else:
                    measures[at] = self.at_the_best_steps(line, measures[at])

    def at_the_best_steps(self, line: Line, usual: Measure) -> Measure:
        """Among many outputs, noise can make a bad step look best for one."""
        best = self.jacobian.measure(self.curve.best_slope(line.direction), line.length)
        if self.fits(line, usual) and usual.error_bound < best.error_bound < math.inf:
            return usual
        rounding = min(self.budget.budget.probe_size, self.curve.usual_step)
        if self.fits(line, best) or self.curve.beneath or rounding < self.curve.shortest_step:
            return best
        # The best step sees past a kink that is so near that the kernel's rounding may cross it.
        slope = self.curve.slope(line.direction, rounding)
        across, has_kink = self.jacobian.measure(slope, line.length), (slope.error > 8 * slope.noise).any()
        return across if has_kink and self.fits(line, across) and across.error_bound < math.inf else best

    def fits(self, line: Line, measure: Measure) -> bool:
        return self.error(line, measure) <= self.scales.allowed(line, measure)

    def is_inconclusive(self, line: Line, measure: Measure) -> bool:
        allowed, scale = self.scales.allowed(line, measure), self.scales.scale(line, measure)
        return self.error(line, measure) > allowed or not measure.error_bound <= max(allowed, self.budget.sharp * scale)

    def error(self, line: Line, measure: Measure) -> float:
        if not measure.error_bound < math.inf or not (math.isfinite(line.got) or self.jacobian.finite):
            return 0.0
        gap = abs(line.got - measure.expected)
        if not math.isfinite(gap):
            gap = float(distance(np.array(line.got), np.array(measure.expected), self.format))
        return max(gap - measure.error_bound, 0.0)

    def last_share(self, line: Line, measure: Measure) -> float:
        """The error over the budget, once the costly parts of the budget are in it."""
        error = self.error(line, measure)
        if error == math.inf:
            return error
        if self.curve.beneath:
            error -= (
                float(np.nansum(np.abs(self.jacobian.upstream) * self.curve.inner_error_bound(line.direction)))
                / line.length
            )
        # Errors in single elements show along a random direction; they may cancel along a coherent one.
        probe, step = line.direction, measure.step
        if line.kind in ("sign", "uniform"):
            probe = probe * np.random.default_rng(0).choice([-1.0, 1.0], probe.size)
            if abs(np.sign(probe).sum()) == line.count > 1:  # by chance it is the uniform line again
                probe[np.flatnonzero(probe)[1]] *= -1
            step = self.curve.best_slope(probe).step  # where the line itself is flat, its step is the longest
        steepest_secant = (
            2 * self.jacobian.norm(self.curve.steepest_secant(probe)) / line.length * self.budget.has_floor
        )
        steepest_secant = max(steepest_secant, math.sqrt(line.count) * self.scales.from_output)
        allowed = self.scales.allowed(line, measure, steepest_secant)

        def measured(curve: Curve) -> tuple[float, float]:
            moved = self.jacobian.measure(curve.slope(probe, step), line.length)
            return moved.expected, moved.error_bound

        least = self.gradient.size * bool(self.budget.budget.rule.normwise)  # a rotation spares no zero
        probes = enumerate(gradient_spreads(self.curve, measured, least), 1)
        while error > allowed and (probed := next(probes, None)):
            allowed = self.scales.allowed(line, measure, steepest_secant, float(probed[1]))
            if is_hopeless(probed[0], error / allowed):
                break
        # Tied subgradients add up along the uniform line. The jumps of a second derivative have any sign.
        is_free = line.kind != "uniform" or self.curve.beneath
        if error > allowed and is_free and self.gradient.is_tied(line) and self.roughness:
            # The kernel's own signs favour whichever subgradient it chose, so that line bounds nothing.
            allowed += math.inf if line.kind == "sign" else self.roughness
        return error / allowed

    @cached_property
    def roughness(self) -> float:
        return float(np.abs(self.jacobian.upstream) @ self.curve.roughness(self.gradient.size * 2.0**-4))

    def finding(self, line: Line, measure: Measure, share: float) -> Finding:
        facts: dict[str, object] = {"got": float(line.got), "expected": float(measure.expected), "line": line.kind}
        if isinstance(line.signs, int):
            facts |= {
                "index": tuple(map(int, np.unravel_index(line.signs, self.gradient.shape))),
                "dtype": self.format.name,
            }
        kind = self.kind(line)
        return Finding(kind, self.subject, share if kind == "inaccurate" else 0.0, facts)

    def kind(self, line: Line) -> str:
        if math.isfinite(line.got):
            return "inaccurate"
        return "unwritten" if is_poison(np.array(line.got), self.format) else "non_finite"

    def elements(self, pairs: list[tuple[Line, Measure]], excesses: list[float], kind: str) -> Elements:
        """What is expected of a coordinate that was not sampled is NaN."""
        expected, excess = np.full(self.gradient.got.size, np.nan), np.zeros(self.gradient.got.size)
        for (line, measure), share in zip(pairs, excesses, strict=True):
            if line.kind == "column" and measure.error_bound < math.inf:
                expected[line.signs], excess[line.signs] = measure.expected, share if self.kind(line) == kind else 0.0
        return Elements(
            *(each.reshape(self.gradient.shape) for each in (excess > 1, excess, self.gradient.got, expected))
        )

    def relative_error(self, sharp: list[tuple[Line, Measure]]) -> Error | None:
        if not self.budget.budget.measured:
            return None
        columns = [(line, each) for line, each in sharp if line.kind == "column"]
        errors = np.array([self.error(line, each) for line, each in columns])
        sizes = np.array([max(each.terms, abs(each.expected)) for _, each in columns])
        # A gradient of zeros has no size, and the differences' noise is not one.
        return (
            relative_error(errors, sizes, self.format, self.scales.typical) if self.scales.typical > 2.0**-20 else None
        )

    def drifts(self, sharp: list[tuple[Line, Measure]]) -> drift.Drifts:
        budget = self.budget.budget
        if self.format.precision >= budget.compute.precision or budget.may_lean:
            return {}
        clear = [
            (line.got, each.expected)
            for line, each in sharp
            if line.kind in ("column", "sign")
            and abs(each.expected) >= self.scales.scale(line, each) / 2
            and each.error_bound < abs(each.expected) * self.format.epsilon / 64
        ]
        got, expected = np.array(clear).reshape(-1, 2).T
        return drift.of_gradients(got, expected, self.subject, self.format)
