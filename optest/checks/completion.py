"""A valid call runs to its end, and an invalid one raises."""

from optest.checks.evidence import Evidence
from optest.oracle.verdict import Verdict, failure


def judge_completion(evidence: Evidence) -> Verdict:
    abort, must_raise = evidence.outcome.abort, evidence.expectation.case.raises
    if must_raise and (abort is None or abort.kind == "raised"):
        return Verdict(judged=1) if abort else failure("not_raised")
    # Whether a second derivative may be missing depends on whether it is zero.
    if abort is None or (abort.kind, abort.stage) == ("no_backward", "double_backward"):
        return Verdict()
    if evidence.request.backward_twice and (abort.kind, abort.stage) == ("raised", "backward"):
        return Verdict(skipped="the backward refuses to run twice")  # other cases judge whether it runs once
    if abort.kind in ("no_layout", "out_of_memory"):
        return Verdict(skipped=abort.text)
    expectation = evidence.expectation
    is_plain = expectation.case.check in ("forward", "gradient") and (abort.kind, abort.stage) == ("raised", "forward")
    # In its own dtypes the reference may round an index out of range, where in float64 it does not.
    if (
        expectation.job.op.example
        and is_plain
        and not expectation.case.factors.listed
        and not expectation.trace.as_written({})
    ):
        return Verdict(skipped="the reference raises too, in its own dtypes")
    return failure(abort.kind, text=abort.text, stage=abort.stage, origin=abort.origin)
