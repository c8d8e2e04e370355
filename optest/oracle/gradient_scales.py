"""The scale of a gradient along each line, and the error that it allows there."""

import math
import statistics
from functools import cached_property

import numpy as np

from optest.oracle.gradient_lines import Gradient, Line
from optest.oracle.jacobians import Jacobian, Measure


class Scales:
    def __init__(self, gradient: Gradient, jacobian: Jacobian) -> None:
        self.gradient, self.curve, self.budget = gradient, gradient.curve, gradient.budget
        self.typical = self.median = 0.0
        root = math.sqrt(gradient.x.size)
        # What a coordinate's gradient inherits from an output that is rounded in the compute type.
        outputs = jacobian.norm(np.fmax(np.abs(self.curve.base(self.curve.usual_step)), self.curve.inherited))
        self.from_output = outputs / root * jacobian.gain
        if self.curve.order > 1:
            # A double backward is composed of stored steps, whose terms of the output's size cancel.
            cancelled = jacobian.norm(np.fmin(self.curve.inherited, 1.0)) / root
            self.from_output = max(self.from_output, cancelled * self.budget.has_floor)
        self.upstream = float(np.abs(jacobian.upstream).max(initial=0.0))
        self.wider = outputs / root / min(gradient.size, 1.0) * self.budget.has_floor

    def take(self, lines: list[Line], measures: list[Measure]) -> None:
        """The root mean square, over coordinates, of the norm of their terms, and the median."""
        pairs = [(line, each) for line, each in zip(lines, measures, strict=True) if each.error_bound < math.inf]
        columns = [max(each.terms, abs(each.expected)) ** 2 for line, each in pairs if line.kind == "column"]
        random = [each.terms**2 / line.count for line, each in pairs if line.kind == "random"]
        if len(columns) < self.gradient.got.size and columns:
            columns = sorted(columns)[: max(1, len(columns) - 1)]  # the largest was picked for being so
        mean = max if self.budget.budget.rule.normwise else lambda squares: sum(squares) / len(squares)
        self.typical = math.sqrt(max((mean(squares) for squares in (columns, random) if squares), default=0.0))
        # A few large elements, such as a loss's target class, must not set the floor for all the small ones.
        live = [each for each in columns if each] if mean is not max and self.curve.order == 1 else []
        self.median = min(self.typical, 2 * math.sqrt(statistics.median_high(live))) if live else self.typical

    def scale(self, line: Line, measure: Measure, secant: float = 0.0) -> float:
        own = max(measure.terms, abs(measure.expected))
        if line.kind == "column":
            return max(own, self.median * self.budget.has_floor, secant)
        root = math.sqrt(line.count)
        norm = max(measure.terms, root * self.typical, self.kernel_norm)
        if line.kind == "random":
            return 2 * max(norm, secant)
        if line.kind == "uniform":
            return root * max(norm, secant)
        return own + 2 * max(norm, secant) + root * max(secant - 4 * norm, 0.0)

    @cached_property
    def kernel_norm(self) -> float:
        got = self.gradient.got[self.gradient.finite]
        return math.sqrt(got @ got)

    def allowed(self, line: Line, measure: Measure, secant: float = 0.0, spread: float = 0.0) -> float:
        root = math.sqrt(line.count)
        # Where the op is constant, as log_softmax is over one element, terms of the upstream gradient's size cancel.
        typical = self.typical or self.upstream
        wider = (root * self.wider + spread + typical * self.budget.has_floor) * (
            2 if line.kind in ("column", "random") else root
        )
        wider += (root - 1) * self.budget.floor  # the spec's floor is that of each element on the line
        return float(self.budget.allowed(line.rounding, self.scale(line, measure, secant), wider))
