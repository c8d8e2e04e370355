"""The numbers that a script holds a result to. A sound kernel must meet them, and the failed one does not."""

import math
from dataclasses import dataclass

import numpy as np

from optest.engine.derivatives import derivative_of
from optest.engine.outputs import decoded
from optest.formats import FORMATS, Array
from optest.oracle.gradients import Derivative, real_parts
from optest.oracle.verdict import Elements
from optest.shrink.attempts import Failure
from optest.shrink.dialects import Unscriptable

_MOST_ELEMENTS = 5
_MOST_DIFFERENCED = 5000  # coordinates of a whole gradient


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
        rough = math.sqrt(FORMATS[str(finding.facts["dtype"])].epsilon) * max(abs(expected), 1.0)
        return math.inf if is_gradient else float(rough)
    error, excess = abs(got - expected), float(elements.excess[at])
    kink = min(_kink(failure, at), error) if is_gradient else 0.0
    # A little over the budget, which is not probed in full for a hopeless error.
    return float(kink + (error - kink) / excess * min(math.sqrt(excess), 4.0))


def _derivative(failure: Failure) -> Derivative:
    return derivative_of(failure.expectation, failure.request, failure.outcome)


def _kink(failure: Failure, at: tuple[int, ...]) -> float:
    """Half the gap between the slopes on either side of an input's element."""
    leaf, derivative = failure.finding.subject.removeprefix("grad_"), _derivative(failure)
    if leaf not in derivative.wrt or derivative.point.inputs[leaf].dtype.kind != "f":
        return 0.0
    start = derivative.point.inputs[leaf]
    step = 2.0**-24 * (abs(start[at]) or 1.0)

    def change(by: float) -> float:
        moved = start.copy()
        moved[at] += by
        outputs, before = derivative.point.at({leaf: moved}), derivative.point.outputs
        weighted = (weights.conj() * (outputs[name] - before[name]) for name, weights in derivative.upstream.items())
        return float(sum(np.nansum(each.real) for each in weighted))

    gap = abs(change(step) + change(-step)) / step / 2
    return gap if gap > 1e-3 * abs(change(step)) / step else 0.0


def _gradients(failure: Failure) -> tuple[Array, Array]:
    """The kernel's gradient, and the reference's by differences."""
    leaf, derivative = failure.finding.subject.removeprefix("grad_"), _derivative(failure)
    tensor = failure.outcome.gradients.get(leaf)
    small = sum(derivative.point.inputs[each].size for each in derivative.wrt) <= _MOST_DIFFERENCED
    if tensor is None or not small or (numeric := derivative.numeric()) is None:
        raise Unscriptable("the error shows only in a sum over many elements of a derivative")
    return decoded(tensor), numeric[leaf]


def _whole_gradient(failure: Failure) -> Elements:
    """For a gradient that is wrong along a direction: its worst element, if no rounding explains that one."""
    got, expected = map(real_parts, _gradients(failure))
    error = np.nan_to_num(np.abs(got - expected), nan=np.inf)
    epsilon = FORMATS[failure.expectation.job.dtype].epsilon
    if error.max() < math.sqrt(epsilon) * np.abs(expected).max():
        raise Unscriptable("the error shows only in a sum over many elements of a derivative")
    return Elements(error == error.max(), np.full(got.shape, 4.0), got, expected)


@np.errstate(all="ignore")
def lean(failure: Failure) -> Lean:
    """For a bias, in ulp, or a wrong scale."""
    subject, test = failure.finding.subject, failure.finding.facts["test"]
    if subject in failure.outcome.outputs:
        tensor = failure.outcome.outputs[subject]
        got, expected, fmt = decoded(tensor), failure.expectation.point.outputs[subject], FORMATS[tensor.dtype]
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
    return Lean(expected, unit, max(mean / 2, 0.75 * fmt.epsilon if test == "scale" else 0.15))
