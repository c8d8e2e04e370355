"""Telling which of a failure's findings TF32 would explain."""

from collections.abc import Callable
from dataclasses import replace

from optest.formats.elements import FORMATS, TF32
from optest.ops.model import MEASURED_FINDINGS
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict


def with_tf32_named(
    verdict: Verdict, expectation: Expectation, switch: str, judge: Callable[[Expectation], Verdict]
) -> Verdict:
    """Marks the findings that are gone under `compute: tf32`. `switch` is what has turned it on, if that is known."""
    job = expectation.job
    possible = job.device == "cuda" and FORMATS[job.dtype].real.name == TF32.computed_in and not job.kernel.compute
    inexact = any(each.kind in MEASURED_FINDINGS for each in verdict.findings)
    if not (possible and inexact) or expectation.sample.elementwise:
        return verdict
    declared = replace(job, kernel=replace(job.kernel, compute=TF32.name))
    left = judge(Expectation(declared, expectation.case, expectation.inputs)).findings
    subjects = {each.subject for each in left if each.kind in MEASURED_FINDINGS}
    findings = (
        replace(each, facts={**each.facts, "hint": None, "tf32": switch})
        if each.kind in MEASURED_FINDINGS and each.subject not in subjects
        else each
        for each in verdict.findings
    )
    return replace(verdict, findings=tuple(findings))
