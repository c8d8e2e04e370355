"""The numbers that a script holds a result to. A sound kernel must meet them, and the failed one does not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from optest.checks.gradients import derivative_of
from optest.checks.outputs import decoded
from optest.formats.elements import FORMATS, Array
from optest.oracle.drift import BIAS_ULP, SCALE_EPSILONS
from optest.oracle.finite_differences import power_of_two, typical_size
from optest.oracle.gradients import real_parts
from optest.oracle.verdict import Elements
from optest.report.reproducers.dialects import Unscriptable
from optest.run.shrinking.attempts import Failure

_MOST_ELEMENTS = 5
_MOST_DIFFERENCED = 2000  # coordinates of a whole gradient
_ONLY_IN_A_SUM = "the error shows only in a sum over many elements of a derivative"


@dataclass(frozen=True)
class Pin:
    """One element of the result."""

    index: tuple[int, ...]
    expected: complex
    tolerance: float


@dataclass(frozen=True)
class Lean:
    """The mean of (got - expected) / unit over the elements that have a unit."""

    expected: Array
    unit: Array  # NaN for the others
    limit: float


@np.errstate(all="ignore")
def pins(failure: Failure) -> list[Pin]:
    """The worst of the wrong elements."""
    elements = failure.finding.elements or _whole_gradient(failure)
    ranked = np.argsort(-np.where(elements.wrong, elements.excess, -1.0), axis=None, kind="stable")
    worst = sorted(ranked[: min(_MOST_ELEMENTS, int(np.count_nonzero(elements.wrong)))])
    indices = [tuple(map(int, np.unravel_index(at, elements.got.shape))) for at in worst]
    return [Pin(at, elements.expected[at].item(), _tolerance(failure, elements, at)) for at in indices]


def _tolerance(failure: Failure, elements: Elements, at: tuple[int, ...]) -> float:
    finding, got, expected = failure.finding, elements.got[at], elements.expected[at]
    if finding.facts.get("exact") or finding.kind == "zero_sign" or not np.isfinite(expected):
        return 0.0
    is_gradient = finding.subject not in failure.request.expected
    if finding.kind != "inaccurate":
        # The oracle stops at a NaN, before it has a budget. At a kink, any subgradient will do.
        rough = math.sqrt(FORMATS[str(finding.facts.get("dtype", failure.request.dtype))].epsilon) * max(
            abs(expected), 1.0
        )
        return math.inf if is_gradient else float(rough)
    error, excess = abs(got - expected), float(elements.excess[at])
    kink = 0.0
    if _is_first_derivative(failure) and not failure.expectation.is_traced:
        coordinate = int(np.arange(elements.got.size).reshape(elements.got.shape)[at])
        kink = np.fmin(np.nan_to_num(_differences(failure, [coordinate])[1][0]), error / 2)
    # A little over the budget, which is not probed in full for a hopeless error.
    return float(kink + (error - kink) / excess * min(math.sqrt(excess), 4.0))


def _differences(failure: Failure, coordinates: Sequence[int]) -> tuple[Array, Array]:
    """The reference's first derivative by these real coordinates of the subject, and the doubt in each."""
    derivative = derivative_of(failure.expectation, failure.request, failure.outcome)
    curve, weights = replace(derivative, wrt=(failure.finding.subject.removeprefix("grad_"),)).coordinatewise()
    lengths = power_of_two(np.fmax(np.abs(curve.x), min(typical_size(curve.x) or 1.0, 1.0)))
    found = []
    for at in coordinates:
        slope = curve.best_slope(np.where(np.arange(curve.x.size) == at, lengths, 0.0))
        found.append(np.array([weights @ slope.value, np.abs(weights) @ slope.error]) / lengths[at])
    values, relative_bounds = np.array(found).T
    return values, relative_bounds


def _is_first_derivative(failure: Failure) -> bool:
    subject = failure.finding.subject
    return subject.startswith("grad_") and failure.outcome.gradients.get(subject.removeprefix("grad_")) is not None


def _gradients(failure: Failure) -> tuple[Array, Array]:
    """The kernel's gradient and the reference's, which is NaN at a kink."""
    tensor = failure.outcome.gradients.get(failure.finding.subject.removeprefix("grad_"))
    if tensor is not None and failure.expectation.is_traced:
        return decoded(tensor), failure.expectation.trace.truth[failure.finding.subject]
    if tensor is None or not _is_first_derivative(failure) or tensor.data.size > _MOST_DIFFERENCED:
        raise Unscriptable(_ONLY_IN_A_SUM)
    got = real_parts(decoded(tensor))
    values, relative_bounds = _differences(failure, range(got.size))
    return got, np.where(relative_bounds <= 1e-5 * np.abs(values) + 1e-9, values, np.nan).reshape(got.shape)


def _whole_gradient(failure: Failure) -> Elements:
    """For a gradient that is wrong along a direction: its worst element, if no rounding explains that one."""
    got, expected = _gradients(failure)
    error = np.where(np.isnan(expected), 0.0, np.nan_to_num(np.abs(got - expected), nan=np.inf))
    epsilon = FORMATS[failure.expectation.job.dtype].epsilon
    if error.max() <= math.sqrt(epsilon) * np.nan_to_num(np.abs(expected)).max():
        raise Unscriptable(_ONLY_IN_A_SUM)
    return Elements(error == error.max(), np.full(got.shape, 4.0), got, expected)


@np.errstate(all="ignore")
def lean(failure: Failure) -> Lean:
    """For a bias, in ulp, or a wrong scale."""
    subject, test = failure.finding.subject, failure.finding.facts["test"]
    if subject in failure.outcome.outputs:
        tensor = failure.outcome.outputs[subject]
        got, expected, fmt = decoded(tensor), failure.expectation.sample.outputs[subject], FORMATS[tensor.dtype]
    else:
        got, expected = _gradients(failure)
        fmt = failure.expectation.input_format(subject.removeprefix("grad_"))
    size = np.where(np.isfinite(expected) & np.isfinite(got), np.abs(expected), 0.0)
    usable = (size > max(float(np.median(size)) / 4, fmt.smallest_normal)) & (np.abs(got - expected) < size / 8)
    if test == "scale":
        unit = expected
    else:
        unit, expected = fmt.ulp(expected) * (1 if test == "direction" else np.sign(expected)), fmt.round(expected)
    unit = np.where(usable, unit, np.nan)
    mean = abs(float(np.sum((got - expected)[usable] / unit[usable]) / np.count_nonzero(usable)))
    return Lean(expected, unit, max(mean / 2, SCALE_EPSILONS * fmt.epsilon if test == "scale" else BIAS_ULP))
