"""Settling a disagreement outside the spec, where either the kernel or the reference may be the wrong one."""

from dataclasses import replace

import numpy as np

from optest.backends.calls import Outcome
from optest.checks.outputs import decoded
from optest.formats.elements import FORMATS, Array
from optest.oracle.expectations import Expectation
from optest.run.replay.judging import Judged, Trial
from optest.run.trials import request_of, try_expectation

_ALIKE = 0.05  # of the largest value: far above any rounding of bfloat16, as only a plain difference may count


def outcome_of(trial: Trial, expectation: Expectation) -> Outcome:
    own = Expectation(trial.job, expectation.case, expectation.inputs)
    return trial.session.run(request_of(own), trial.job.timeout)


def settled(judged: Judged, outcome: Outcome, framework: Trial) -> Judged:
    """`outcome` is the judged kernel's, and `framework` has the framework's own kernel loaded."""
    assert judged.dispute
    failure, expectation = judged.dispute
    name = framework.job.kernel.backend
    failed = Judged(failure, gradients=bool(failure.case.factors.order))
    verdict = try_expectation(Expectation(framework.job, expectation.case, expectation.inputs), framework.session)
    if verdict.judged and not verdict.findings:
        return replace(failed, note=f"the call is outside the spec, but {name} agrees with the reference")
    theirs = outcome_of(framework, expectation)
    if theirs.abort or framework.job.op.is_random:
        return judged
    if _alike(outcome, theirs):
        return replace(judged, note=f"{name} gives the same", dispute=None)
    return replace(failed, note=f"the call is outside the spec, but the result is not {name}'s either")


def _alike(ours: Outcome, theirs: Outcome) -> bool:
    for own, other in ((ours.outputs, theirs.outputs), (ours.gradients, theirs.gradients)):
        for leaf, due in other.items():
            got = own.get(leaf)
            if due and not (got and got.data.shape == due.data.shape and {got.dtype, due.dtype} <= FORMATS.keys()):
                return False
            if due and got and not _close(decoded(got), decoded(due)):
                return False
    return True


@np.errstate(all="ignore")
def _close(got: Array, due: Array) -> bool:
    if due.dtype.kind not in "fc":
        return np.array_equal(got, due)
    largest = np.abs(due[np.isfinite(due)]).max(initial=0)
    return np.allclose(got, due, rtol=0, atol=_ALIKE * largest, equal_nan=True)
