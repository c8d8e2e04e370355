"""Judging every element of a gradient at once, where one line through the inputs shows them all."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.formats.elements import Array, Shape
from optest.oracle import drift
from optest.oracle.accuracy import relative_error
from optest.oracle.budget import distance
from optest.oracle.finite_differences import Curve, Slope, power_of_two, typical_size
from optest.oracle.gradient_budget import GradientBudget, gradient_spreads, is_hopeless, is_sharp
from optest.oracle.values import findings_of, largest, shares
from optest.oracle.verdict import Verdict, combined

_ORDINARY_SLOPE = 2.0**-8
_UNSETTLED = 10  # times the budget: where the probes end early, the others might still have widened it by so much


@dataclass(frozen=True)
class ElementwiseLine:
    """One line, and how its slopes add up to the elements of a gradient."""

    curve: Curve
    direction: Array
    weights: Array  # per output: the upstream gradient over the direction's length
    gathered: Callable[[Array], Array]  # sums per-output values into the gradient's shape
    finite: Array | bool = True  # per output: whether the forward value is one to differentiate
    least_scale: Array | float = 0.0
    wider: Array | float = 0.0

    def norm(self, slopes: Array) -> Array:
        terms = np.abs(self.weights * slopes)
        summed = self.gathered(terms)
        return summed if summed.size == terms.size else np.sqrt(self.gathered(terms * terms))

    def summed(self, slope: Slope) -> tuple[Array, Array]:
        error_bound = self.gathered(np.where(self.finite, np.abs(self.weights) * slope.error_bound, np.inf))
        value = self.gathered(self.weights * slope.value)
        return value, np.where(np.isinf(value), np.inf, error_bound)  # the difference quotient itself overflowed


def judge_elements(
    got: Array, elements: ElementwiseLine, subject: str, budget: GradientBudget, extreme: bool = False
) -> tuple[Verdict, Array]:
    """The verdict, and each element's error bound over its scale."""
    fmt = budget.budget.format

    def measured(slope: Slope) -> tuple[Array, Array, Array, Array]:
        expected, error_bound = elements.summed(slope)
        terms = np.fmax(elements.norm(slope.value), np.abs(expected))
        scale = np.fmax(np.fmax(terms, elements.least_scale), typical_size(terms) if budget.has_floor else 0.0)
        error = np.where(np.isfinite(error_bound), np.maximum(distance(got, expected, fmt) - error_bound, 0.0), 0.0)
        if extreme:
            # Near the largest number, the slope may overflow before the upstream gradient scales it down.
            too_steep = terms > budget.budget.compute.largest * 2.0**-12
            lost = ~np.isfinite(got)
            # A quotient by an overflowed term is zero. In other ops, a staircase may only look like a slope out here.
            if "full_range" in budget.budget.rule.keeps:
                lost |= (got == 0) & (np.abs(expected) > _ORDINARY_SLOPE)
            error = np.where(lost & ~too_steep, error, 0.0)
        return expected, error_bound, scale, error

    def allowed(spread: Array | float = 0.0) -> Array:
        return budget.allowed(budget.rounding(expected), scale, elements.wider + spread)

    slope = elements.curve.slope(elements.direction)
    expected, error_bound, scale, error = measured(slope)
    limit = allowed()
    if ((error > limit) | ~(error_bound <= np.maximum(limit, budget.sharp * scale))).any():
        slope = elements.curve.best_slope(elements.direction)
        expected, error_bound, scale, error = measured(slope)
        limit = allowed()
    prominent = np.abs(expected) >= scale / 2  # before an error widens the scale, and so hides its own drift
    if budget.has_floor and largest(shares(error, limit)) > 1:
        scale = np.fmax(scale, 2 * elements.norm(elements.curve.steepest_secant(elements.direction)))
        steepest = elements.norm(elements.curve.steepest_secant(elements.direction, saturated=True))
        elements = replace(elements, wider=np.fmax(elements.wider, 4 * steepest))
        limit = allowed()
    probes = gradient_spreads(elements.curve, lambda at: elements.summed(at.best_slope(elements.direction)))
    for done in itertools.count():
        worst = largest(share := shares(error, limit))
        if worst <= 1 or is_hopeless(done, worst) or (spread := next(probes, None)) is None:
            break
        limit = allowed(spread)
    pinned = np.asarray(is_sharp(error_bound, scale, limit))
    judged = int(np.count_nonzero(pinned))
    verdict = Verdict(judged=judged, left_out=got.size - judged, worst_share=largest(share))
    if budget.budget.measured:
        size = np.fmax(elements.norm(slope.value), np.abs(expected))
        verdict = replace(verdict, error=relative_error(error[pinned], size[pinned], fmt))
    if (wrong := share > 1).any():
        certain = share > _UNSETTLED if is_hopeless(done, worst) else wrong
        verdict = replace(verdict, findings=findings_of(subject, certain, share, got, expected, fmt))
    rounded = budget.budget.narrow and fmt.precision < budget.budget.compute.precision
    if rounded and not budget.budget.may_lean and drift.is_separate(wrong, got, expected):
        sharp = _first_of_each(elements, got.shape) & prominent & ~wrong & (error_bound < fmt.ulp(expected) / 64)
        verdict = replace(verdict, drifts=drift.of_gradients(got[sharp], expected[sharp], subject, fmt))
    return verdict, error_bound / scale


def _first_of_each(line: ElementwiseLine, shape: Shape) -> Array:
    """Equal inputs are rounded alike on the way, so they count as one sample of a bias."""
    moved = line.curve.x[line.direction != 0][: drift.MOST_SAMPLES]
    first = np.ones(math.prod(shape), bool)
    if np.count_nonzero(line.direction) == first.size:
        first[:] = False
        first[np.unique(moved, return_index=True)[1]] = True
    return first.reshape(shape)


def _resolved(line: ElementwiseLine, length: Array) -> ElementwiseLine:
    """Without the outputs that have another slope, or a jump, at steps of the input's own size.

    Around a tiny input, the usual steps can stride over many jumps, as fmod's, and see a smooth line.
    """
    x = line.curve.x[line.direction != 0]
    own = np.where(np.isfinite(x) & (x != 0), np.fmin(power_of_two(np.abs(x)) / length, 1.0), 1.0)
    usual = line.curve.best_slope(line.direction)
    fine = line.curve.best_slope(line.direction * np.resize(own, line.direction.size))
    shrunk = np.resize(own, usual.value.size)
    differs = np.abs(fine.value - usual.value * shrunk) > 4 * (fine.error_bound + usual.error_bound * shrunk)
    is_steeper = differs & (np.abs(fine.value) > 2 * np.abs(usual.value) * shrunk)
    return replace(line, finite=line.finite & ~(is_steeper | np.isinf(fine.error_bound)))


def judge_elementwise(
    gradients: Mapping[str, Array],
    curve: Curve,
    upstream: Array,
    finite: Array,
    budgets: Mapping[str, GradientBudget],
    prefix: str,
    extreme: bool,
) -> Verdict:
    """`curve` takes the inputs broadcast to the outputs' shape, and `upstream` has one row per output."""
    shape = upstream.shape[1:]
    points = curve.x.reshape(len(gradients), -1)
    lengths = np.stack([power_of_two(np.maximum(np.abs(x), min(typical_size(x) or 1.0, 1.0))) for x in points])

    def line(direction: Array, length: Array, target: Shape) -> ElementwiseLine:
        weights = (upstream.reshape(len(upstream), -1) / length).ravel()
        smooth = finite & curve.beneath.is_smooth(direction.ravel()) if curve.beneath else finite
        elements = ElementwiseLine(
            curve, direction.ravel(), weights, lambda each: _summed_to(each, shape, target), smooth
        )
        if not all(each.has_floor for each in budgets.values()):
            return elements
        lengths = np.tile(length, len(upstream))
        if curve.beneath and any(each.budget.narrow for each in budgets.values()):
            # A double backward is composed of stored steps, whose terms of the output's size cancel.
            elements = replace(elements, least_scale=elements.norm(np.fmin(curve.inherited, 1.0) * lengths) / 4)
        return replace(elements, wider=elements.norm(curve.inherited * lengths))

    verdicts, kinked = [], False
    for row, (leaf, got) in enumerate(gradients.items()):
        direction = np.zeros_like(lengths)
        direction[row] = lengths[row]
        elements = line(direction, lengths[row], got.shape)
        verdict, relative_bounds = judge_elements(got, elements, prefix + leaf, budgets[leaf], extreme)
        if verdict.findings:
            verdict, relative_bounds = judge_elements(
                got, _resolved(elements, lengths[row]), prefix + leaf, budgets[leaf], extreme
            )
        verdicts.append(verdict)
        kinked = kinked or bool((relative_bounds > 0.01).any())
    whole = all(got.shape == shape for got in gradients.values())
    if not (kinked and whole and len(gradients) > 1) or extreme:
        return combined(verdicts)
    reported = [each.elements.wrong for each in combined(verdicts).findings if each.elements]
    wrong = np.any([np.zeros(shape, bool), *reported], axis=0)
    if all((np.isfinite(got) | wrong).all() for got in gradients.values()):
        # Each subgradient at a tie is free, but moving the tied inputs together is smooth.
        length = lengths.min(0)
        sizes = np.asarray(sum(np.abs(got) for got in gradients.values()))
        tied = (np.diff(np.sort(points, 0), axis=0) == 0).any(0) & ~wrong.ravel()
        together = line(np.tile(length, len(gradients)), length, shape)
        together = replace(together, least_scale=2 * sizes, finite=together.finite & np.tile(tied, len(upstream)))
        total = np.asarray(sum(gradients.values()))
        verdict, _ = judge_elements(total, together, "+".join(prefix + leaf for leaf in gradients), budgets[leaf])
        verdicts.append(Verdict(verdict.findings))
    return combined(verdicts)


def _summed_to(values: Array, shape: Shape, target: Shape) -> Array:
    if values.size == np.prod(target):
        return values.reshape(target)
    values = values.reshape(-1, *shape)
    padded = (1,) * (values.ndim - len(target)) + target
    return values.sum(tuple(axis for axis, length in enumerate(padded) if length == 1)).reshape(target)
