"""Values and gradients against a reference that is traced, where one error model serves both."""

from dataclasses import replace
from functools import partial

import numpy as np

from optest.checks.evidence import Evidence
from optest.formats.elements import Array
from optest.oracle import constants
from optest.oracle.budget import Budget, distance
from optest.oracle.comparison import Excuses, judge_traced
from optest.oracle.rounding import Storing
from optest.oracle.undefined import behind_lost_outputs, undefined
from optest.oracle.values import judge_values, largest, underflow
from optest.oracle.verdict import Verdict, combined


def judge_by_trace(
    evidence: Evidence, subject: str, got: Array, budget: Budget, ignored: Array | None = None
) -> Verdict:
    expectation, sample = evidence.expectation, evidence.expectation.sample
    evidence.differentiate()
    if expectation.trace.has_dtypes:
        open_elements = partial(undefined, sample, subject, expectation.trace.truth[subject], budget)
        excuses = Excuses(open_elements, lambda: evidence.as_written.get(subject))
        return _at_its_accuracy(evidence, subject, got, budget, excuses, ignored)
    if subject in sample.outputs:
        return _judge_taped_output(evidence, subject, got, budget, ignored)
    has_ties = bool(expectation.tape and expectation.tape.has_ties)
    excuses = Excuses(other_sides=not has_ties, negligible=partial(_lost_in_a_backward, evidence, subject, budget))
    undefined_truth = ~np.isfinite(expectation.trace.truth[subject])
    ignored = behind_lost_outputs(sample, evidence.lost_outputs, subject, got) | undefined_truth
    return _at_its_accuracy(evidence, subject, got, budget, excuses, ignored)


def _lost_in_a_backward(evidence: Evidence, subject: str, budget: Budget) -> float:
    sample, truth = evidence.expectation.sample, evidence.expectation.trace.truth[subject]
    upstream = max(np.abs(each).max(initial=1.0) for each in evidence.upstream.values())
    if sample.elementwise:  # a slope may be a subnormal of the storage type, or the reciprocal of an overflow
        tail = budget.storage.smallest_normal * upstream / 4
    else:  # one rounding of the largest element, or of a rounding where all vanish. Below that, exp magnifies any noise
        unit = max(budget.compute.unit_roundoff, constants.CONFIRMED)
        tail = unit * max(largest(np.abs(truth)), unit * upstream)
    return float(np.max(underflow(sample, budget)) + tail)


def _judge_taped_output(evidence: Evidence, leaf: str, got: Array, budget: Budget, ignored: Array | None) -> Verdict:
    """A NumPy reference means its NaN and infinities, so they are judged as those of an opaque one."""
    sample = evidence.expectation.sample
    excuses = Excuses(
        as_written=partial(_as_stored, evidence, leaf, budget), negligible=partial(underflow, sample, budget)
    )
    truth = sample.outputs[leaf]
    non_finite = ~(np.isfinite(got) & np.isfinite(truth)) & (distance(got, truth, budget.format) > 0)
    if not non_finite.any():
        return _at_its_accuracy(evidence, leaf, got, budget, excuses, ignored)
    skipped = False if ignored is None else ignored
    finite = _at_its_accuracy(evidence, leaf, got, budget, excuses, non_finite | skipped)
    others = judge_values(got, sample, leaf, budget, ~non_finite | skipped)
    if others.findings and (flipped := non_finite & np.isinf(got) & np.isinf(truth)).any():
        skipped = skipped | (flipped & _has_either_sign(evidence, leaf, budget))
        others = judge_values(got, sample, leaf, budget, ~non_finite | skipped)
    verdict = combined([others, finite])
    return replace(verdict, left_out=got.size - verdict.judged)


def _as_stored(evidence: Evidence, leaf: str, budget: Budget) -> Array | None:
    """What a tape gives with a 16-bit kernel for each operation."""
    trace = evidence.expectation.trace
    if not budget.narrow or (found := trace.run(Storing(trace)).get(leaf)) is None:
        return None
    return np.where(np.isfinite(rounded := budget.format.round(found)), rounded, trace.truth[leaf])


@np.errstate(all="ignore")
def _has_either_sign(evidence: Evidence, leaf: str, budget: Budget) -> Array:
    """An infinity has, if rounding decides the sign of its factor, as of the cosine of a large angle."""
    spread = evidence.expectation.spread(False, budget)
    spread.sample(constants.RUNS[-1])
    return np.isinf(spread.sigma[leaf])


def _at_its_accuracy(
    evidence: Evidence, subject: str, got: Array, budget: Budget, excuses: Excuses, ignored: Array | None
) -> Verdict:
    """Under `native`, a few plain cases also say whether `strict` is met."""
    expectation = evidence.expectation
    case, is_native = expectation.case, budget.rule.accuracy == "native"
    excuses = replace(excuses, by_element=bool(expectation.job.issues))

    def judged(native: bool) -> Verdict:
        spread = expectation.spread(native, budget, backward=subject not in expectation.sample.outputs)
        own = excuses if native else replace(excuses, as_written=lambda: None)
        return judge_traced(got, subject, spread, budget, own, ignored)

    # A listed call, and sums of one sign, which show a narrow accumulator best.
    is_plain = case.factors.listed or (case.factors.values == "positive" and case.quick)
    if not (is_native and is_plain and np.size(got)):
        return judged(is_native)
    strict = judged(False)
    return replace(judged(True), meets_strict=False) if strict.findings else replace(strict, meets_strict=True)
