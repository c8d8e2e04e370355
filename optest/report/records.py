"""Results as plain JSON data, which every report works from."""

import math
import os
import sys
from collections.abc import Mapping
from typing import Any

from optest.backends.calls import OUT_OF_MEMORY
from optest.cases.jobs import measured
from optest.cases.model import Case
from optest.oracle.verdict import Finding, manner
from optest.report.findings import describe
from optest.report.markup import harmless
from optest.report.pictures import pictures
from optest.report.symptoms import symptoms
from optest.run.data_facts import measured_for
from optest.run.results import Result

Record = dict[str, Any]
STATUSES = ("passed", "failed", "crashed", "timeout", "unsupported", "known", "skipped")
NOTHING_JUDGED = "nothing could be judged: every element is ignored, or at a pole, jump or overflow"
_MOST_REPORTS = 5  # compute-sanitizer makes one for each thread


def record(result: Result) -> Record:
    job, verdict = result.job, result.verdict
    found: Record = {
        "id": job.id(result.case),
        "op": job.op.name,
        "backend": job.kernel.backend,
        "kernel": job.kernel.name,
        "device": job.device,
        "dtype": job.dtype,
        "check": result.case.check,
        "case": result.case.name,
        "status": result.status,
        "message": harmless(_message(result)),
        "ulp": _finite(verdict.worst_ulp),
        "judged": verdict.judged,
        "left_out": verdict.left_out,
    }
    if result.case.raises:
        found["raises"] = True
    if _is_empty(result.case):
        found["empty"] = True
    if verdict.bits:
        found["bits"] = verdict.bits
    if (error := result.error) and result.case.check == "layout":
        found["layout_error"] = {measured(result.case): _finite(error.worst)}
    elif error:
        found["error"] = {"worst": _finite(error.worst), "mean": _finite(error.mean)}
    if result.severity:
        found["severity"] = result.severity
    if verdict.meets_strict is not None:
        found["meets_strict"] = verdict.meets_strict
    if verdict.coverage:
        found["coverage"] = verdict.coverage
    if verdict.properties:
        found["properties"] = dict(verdict.properties)
    if result.findings:
        found["findings"] = [_finding(each) for each in result.findings]
        for finding, severity in zip(found["findings"], result.severities, strict=False):
            finding["severity"] = severity
    if result.explained_by is not None:
        found["explained_by"] = result.explained_by
    if result.limits:
        found["limits"] = [_finding(each) for each in result.limits]
    for key, own in {"findings": () if result.known else result.findings, "limits": result.limits}.items():
        for finding, each in zip(found.get(key, ()), own, strict=False) if len(own) > 1 else ():
            finding["text"] = harmless(describe(each))
    if result.findings and not result.known:
        found |= pictures(result)
        if seen := symptoms(result):
            found["symptoms"] = seen
    if result.known:
        found["known_issues"] = [issue.name for issue in result.known]
    if watching := [issue for issue in result.watching if not issue.sometimes]:
        found["named_by"] = [issue.name for issue in watching]
        found["named_in"] = [sys.intern(os.path.basename(issue.place.file)) for issue in watching]
    return found


def _is_empty(case: Case) -> bool:
    """A later input may be empty only to turn an option off."""
    return case.check == "zero_size" or 0 in next(iter(case.shapes.values()), ())


def _finding(finding: Finding) -> Record:
    found: Record = {"kind": finding.kind, "subject": finding.subject, "excess": _finite(finding.excess or None)}
    if "trial" in finding.facts:
        found["trial"] = finding.facts["trial"]
    if finding.kind == "sanitizer":
        facts: Mapping[str, Any] = finding.facts
        found |= {"tool": facts["tool"], "reports": list(facts["reports"][:_MOST_REPORTS])}
    return found


def _finite(number: float | None) -> float | None:
    return float(f"{number:.4g}") if number is not None and abs(number) < 1e308 and math.isfinite(number) else None


def _message(result: Result) -> str:
    if result.limits:  # without the advice, which is for specs
        return "\n".join(describe(each).partition("\n")[0] for each in result.limits[:3])
    if result.status == "skipped":
        return result.verdict.skipped or NOTHING_JUDGED
    lines = [describe(finding) for finding in result.findings[:3]]
    for issue in () if result.known else result.watching:
        own = (measured_for(issue, each, result.verdict) for each in result.findings if each.kind in issue.findings)
        if (excess := max((each.excess for each in own), default=0)) > issue.ceiling:
            lines.append(
                f"{excess:,.1f}x the native budget, " * bool(issue.accuracy)
                + f"past the ceiling of {issue.ceiling:g} that {issue.place} gives the known issue {issue.name}"
            )
    return "\n".join([*lines, *(f"known issue {issue.name}: {issue.cause}" for issue in result.known)])


def lacked_memory(found: Record) -> bool:
    return found["status"] == "skipped" and found["message"].startswith((OUT_OF_MEMORY, "out of memory"))


def is_failure(found: Record) -> bool:
    return found["status"] not in ("passed", "skipped") and "known_issues" not in found


def cause(found: Record) -> tuple[str, ...]:
    """Equal for failures that probably share a cause."""
    first = found["findings"][0]
    return found["op"], found["backend"], found["kernel"], *manner(first["kind"], first["subject"], found["message"])
