"""The status of a case, once known issues have had their say."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion

from optest.backends.calls import Stage
from optest.cases.jobs import Job, measured
from optest.cases.model import Case, Pooled
from optest.checks.severity import OF_VALUES, REFUSALS, severity, under_contract, worst
from optest.formats.elements import Array
from optest.ops.known_issues import WORDED_FINDINGS, KnownIssue
from optest.ops.leaves import owner
from optest.ops.model import CHECKS, MEASURED_FINDINGS, Op
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Error, Finding, Verdict
from optest.run.data_facts import excusing, selected

_STAGES: tuple[Stage, ...] = ("forward", "backward", "double_backward")


@dataclass(frozen=True)
class Result:
    job: Job
    case: Case
    status: str
    verdict: Verdict
    findings: tuple[Finding, ...]  # those that decided the status
    known: tuple[KnownIssue, ...] = ()  # the issues that account for every finding
    watching: tuple[KnownIssue, ...] = ()  # the issues that name this case, whether or not it failed
    severity: str = ""  # of the worst of those findings, or of the limits
    severities: tuple[str, ...] = ()  # of each of the findings
    explained_by: str | None = None  # another value of an attr that would pass, where that was tried
    limits: tuple[Finding, ...] = ()  # what an example's kernel does not do, which is only listed

    @property
    def error(self) -> Error | None:
        """None where a known issue may excuse the values, as whether it has to can depend on the machine."""
        backward = measured(self.case) == "backward"
        for issue in self.watching:
            about = not issue.subjects or any(each.startswith("grad_") == backward for each in issue.subjects)
            if about and (issue.sometimes or set(issue.findings) & set(MEASURED_FINDINGS)):
                return None
        return self.verdict.error if self.status == "passed" and measured(self.case) else None


def conclude(job: Job, case: Case, verdict: Verdict, version: str, expectation: Expectation | None = None) -> Result:
    """`expectation` has the case's arrays, if they are at hand."""
    verdict = under_contract(verdict, job)
    masks = {issue: _selected(issue, job, case, verdict, expectation) for issue in naming(job, case, version)}
    watching = tuple(issue for issue, mask in masks.items() if mask.any())
    if not verdict.findings:
        return Result(job, case, "passed" if verdict.judged else "skipped", verdict, (), (), watching)
    matches = [
        excusing(each, {issue: masks[issue] for issue in watching if _describes(issue, each, job.op, case)}, verdict)
        for each in verdict.findings
    ]
    new = tuple(finding for finding, issues in zip(verdict.findings, matches, strict=True) if not issues)
    if new:
        return replace(_failed(job, case, verdict, new), watching=watching)
    kinds = {finding.kind for finding in verdict.findings}
    known = tuple({issue.name: issue for issues in matches for issue in issues}.values())
    return Result(
        job, case, "unsupported" if "unsupported" in kinds else "known", verdict, verdict.findings, known, watching
    )


def unexcused(result: Result) -> Result:
    """As it would be without known issues."""
    return _failed(result.job, result.case, result.verdict, result.findings) if result.known else result


def _failed(job: Job, case: Case, verdict: Verdict, findings: tuple[Finding, ...]) -> Result:
    measured = {each.subject for each in findings if each.kind in MEASURED_FINDINGS}
    left = {each.subject for each in verdict.native_findings} if measured else measured
    severities = [
        severity(each, findings, job, case, within_native=each.subject in measured - left) for each in findings
    ]
    if job.op.example:
        limits = tuple(each for each, own in zip(findings, severities, strict=True) if own == "limit")
        if len(limits) == len(findings):
            is_judged = verdict.judged and not any(each.kind in (*REFUSALS, *MEASURED_FINDINGS) for each in limits)
            return Result(job, case, "passed" if is_judged else "skipped", verdict, (), severity="limit", limits=limits)
        findings = tuple(each for each, own in zip(findings, severities, strict=True) if own != "limit")
        severities = [each for each in severities if each != "limit"]
    else:  # wrong values that only follow from its scratch are no finding of their own
        pairs = [
            each
            for each in zip(findings, severities, strict=True)
            if each[1] != "limit" or each[0].kind not in OF_VALUES
        ]
        findings, severities = tuple(each for each, _ in pairs), [each for _, each in pairs]
    kinds = {finding.kind for finding in findings}
    status = next((kind for kind in ("crashed", "timeout") if kind in kinds), "failed")
    status = "unsupported" if kinds == {"unsupported"} else status
    with np.errstate(all="ignore"):
        setting = verdict.other_attr() if measured and verdict.other_attr else None
    return Result(job, case, status, verdict, findings, (), (), worst(severities), tuple(severities), setting)


def may_crash(job: Job, case: Case, version: str) -> bool:
    """Whether a known issue says so. A stray write may not end the process until an innocent case runs."""
    return any(_naming((each for each in job.issues if each.crashes), job, case, version))


def naming(job: Job, case: Case, version: str) -> Iterator[KnownIssue]:
    return _naming(job.issues, job, case, version)


def _naming(issues: Iterable[KnownIssue], job: Job, case: Case, version: str) -> Iterator[KnownIssue]:
    for issue in issues:
        if job.dtype not in (issue.dtypes or [job.dtype]) or not _in_force(issue.versions, version):
            continue
        # The pooled case stands for many shapes, and a `where` that names one of them names it.
        cases = job.pooled if isinstance(case, Pooled) else (case,)
        if any(names_case(issue, each, job.dtype, job.device) for each in cases):
            yield issue


def names_case(issue: KnownIssue, case: Case, dtype: str, device: str) -> bool:
    """As far as that is known without the arrays. A case of the last two checks is a plain one too."""
    plain = [("forward", "gradient")[bool(case.factors.order)]] * (case.check in ("large", "execution"))
    checks = [each for each in (*case.checks, *plain) if each in (issue.checks or CHECKS)]
    if not (checks and issue.where):
        return bool(checks)
    facts = case.facts(dtype, device)
    return any(issue.where.holds({**facts, "check": each}) for each in checks)


def _selected(issue: KnownIssue, job: Job, case: Case, verdict: Verdict, expectation: Expectation | None) -> Array:
    if issue.data and isinstance(case, Pooled):  # drawing its cases again is only worth it for a failure
        return np.array(
            bool(verdict.findings) and any(selected(issue, Expectation(job, each)).any() for each in job.pooled)
        )
    return selected(issue, expectation or Expectation(job, case))


@cache
def _in_force(versions: SpecifierSet, version: str) -> bool:
    try:
        return versions.contains(version.partition("+")[0])
    except InvalidVersion:
        return False


def _describes(issue: KnownIssue, finding: Finding, op: Op, case: Case) -> bool:
    return (
        finding.kind in issue.findings
        and (not issue.subjects or _is_about(issue, finding, op, case))
        and (not issue.error or _has_error(issue, finding))
    )


def _is_about(issue: KnownIssue, finding: Finding, op: Op, case: Case) -> bool:
    """A finding about no one tensor belongs to all those of the stage in which it arose."""
    if subject := finding.subject or str(finding.facts.get("about", "")):
        return all(owner(each) in issue.subjects for each in subject.split("+"))  # tied gradients are judged as a sum
    arose = {finding.facts.get("stage", "forward")}
    if finding.kind in ("out_of_bounds", "sanitizer"):  # these come to light only after the last stage
        arose = set(_STAGES[: case.factors.order + 1])
    return arose <= {_stage_of(each, op) for each in issue.subjects}


def _stage_of(subject: str, op: Op) -> Stage:
    if subject in op.inputs or subject in op.outputs:  # an op's own operand may be called `grad_out`
        return "forward"
    if subject.startswith(("grad2_", "tangent_")):
        return "double_backward"
    return "backward" if subject.startswith("grad_") else "forward"


def _has_error(issue: KnownIssue, finding: Finding) -> bool:
    if finding.kind not in WORDED_FINDINGS:
        # In `findings: [raised, shape]` the text is the exception's, and the wrong shape is named beside it.
        return issue.can_match_error
    facts: Mapping[str, Any] = finding.facts
    texts = facts["reports"] if finding.kind == "sanitizer" else [facts.get("text", "")]
    return any(issue.error in text for text in texts)
