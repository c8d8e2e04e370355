"""Values and gradients against a reference that is traced, where one error model serves both."""

from dataclasses import replace
from functools import partial

import numpy as np

from optest.checks.evidence import Evidence
from optest.formats.elements import Array
from optest.oracle.budget import Budget
from optest.oracle.comparison import Excuses, judge_traced
from optest.oracle.undefined import behind_lost_outputs, undefined, within_contract
from optest.oracle.verdict import Verdict


def judge_by_trace(
    evidence: Evidence, subject: str, got: Array, budget: Budget, ignored: Array | None = None
) -> Verdict:
    """Under `native`, a few plain cases also say whether `strict` is met."""
    expectation = evidence.expectation
    case, is_native = expectation.case, budget.rule.accuracy == "native"
    evidence.differentiate()

    sample, truth = expectation.sample, expectation.trace.truth[subject]
    open_elements = partial(undefined, sample, subject, truth, budget)
    if subject in sample.outputs and not expectation.trace.has_dtypes:
        open_elements = partial(within_contract, sample, subject, budget)
    elif not expectation.trace.has_dtypes:
        lost = {leaf: expectation.overflowed(leaf) for leaf in evidence.request.upstream}
        ignored = behind_lost_outputs(sample, lost, subject, got)

    def judged(native: bool) -> Verdict:
        excuses = Excuses(open_elements, lambda: evidence.as_written.get(subject) if native else None)
        spread = expectation.spread(native, budget, backward=subject not in sample.outputs)
        return judge_traced(got, subject, spread, budget, excuses, ignored)

    # A listed call, and sums of one sign, which show a narrow accumulator best.
    is_plain = case.factors.listed or (case.factors.values == "positive" and case.quick)
    if not (is_native and is_plain and np.size(got)):
        return judged(is_native)
    strict = judged(False)
    return replace(judged(True), meets_strict=False) if strict.findings else replace(strict, meets_strict=True)
