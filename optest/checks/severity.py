"""How bad a finding is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from optest.cases.jobs import Job
from optest.cases.model import GROWN, SHRUNK, Case, Whole
from optest.cases.special_values import PLACED, UNREAD
from optest.formats.elements import FORMATS
from optest.ops.leaves import owner
from optest.ops.model import MEASURED_FINDINGS
from optest.ops.traces import fits
from optest.oracle.verdict import Finding, Verdict

SEVERITIES = ("wrong", "imprecise", "limit")  # the worst first
REFUSALS = ("raised", "unsupported", "no_backward")
OF_VALUES = (*MEASURED_FINDINGS, "non_finite")
_DEVICE_ERROR = re.compile(r"CUDA error|Error \[CUDA\]|cudaError|CUBLAS_STATUS|CUDNN_STATUS_(?!NOT_SUPPORTED)")
_NO_BACKWARD = re.compile(r"NotImplementedError|no autograd formula|derivative for .* is not implemented")


def worst(severities: Iterable[str]) -> str:
    return min(severities, key=SEVERITIES.index)


def severity(finding: Finding, others: Sequence[Finding], job: Job, case: Case, within_native: bool) -> str:
    """`others` are all the findings of the case."""
    if _is_limit(finding, job, case):
        return "limit"
    scratch = (each for each in others if each.kind == "modified" and _is_limit(each, job, case))
    if any(_explains(each, finding, job) for each in scratch):
        return "limit"
    return "imprecise" if within_native and finding.kind in MEASURED_FINDINGS else "wrong"


def _explains(overwritten: Finding, finding: Finding, job: Job) -> bool:
    """Whether a finding can follow from the kernel's use of one tensor as scratch."""
    if finding.kind not in OF_VALUES or not overwritten.facts.get("read_again"):
        return False
    # The outputs have been read before the kernel gets an upstream gradient.
    return overwritten.subject in job.op.inputs or finding.subject not in job.op.outputs


def scratch_name(finding: Finding) -> str:
    """Of the tensor that was overwritten, or whose memory was returned."""
    return owner(str(finding.facts.get("input", finding.subject))).removeprefix("decoy_")


def under_contract(verdict: Verdict, job: Job) -> Verdict:
    """Without what the kernel's `scratch` and `wider` allow."""
    kernel, facts = job.kernel, list[Any](each.facts for each in verdict.findings)
    allowed = [
        each
        for each, own in zip(verdict.findings, facts, strict=True)
        if (each.kind in ("modified", "aliased") and scratch_name(each) in kernel.scratch)
        or (each.kind == "dtype" and owner(each.subject) in kernel.wider and _is_wider(own["got"], own["expected"]))
    ]
    left = [each for each in verdict.findings if not any(each is other for other in allowed)]
    unexplained = tuple(each for each in left if not any(_explains(other, each, job) for other in allowed))
    if left and not unexplained:
        return Verdict(skipped="the kernel's scratch is a tensor whose elements share their memory")
    return replace(verdict, findings=unexplained) if allowed else verdict


def lacks_backward(kind: str, stage: str, text: str) -> bool:
    return stage != "forward" and (kind == "no_backward" or bool(_NO_BACKWARD.search(text)))


def _is_limit(finding: Finding, job: Job, case: Case) -> bool:
    facts: Any = finding.facts
    match finding.kind:
        case "modified":
            return not any(each.is_state for name, each in job.op.inputs.items() if name == owner(finding.subject))
        case "aliased":
            return True
        case "no_backward":  # one that comes and goes has silently lost a gradient
            return not (job.op.example and job.op.example.has_backward and facts.get("stage") == "backward")
        case "dtype":
            return _is_wider(facts["got"], facts["expected"])
        case "raised" | "unsupported":
            has_backward = job.op.example and job.op.example.has_backward
            if lacks_backward(finding.kind, facts.get("stage", "forward"), facts["text"]) and not has_backward:
                return True
            is_second = facts.get("stage") == "double_backward"
            return not _DEVICE_ERROR.search(facts["text"]) and (is_second or not _is_like_the_example(job, case))
    return False


def _is_wider(got: str, due: str) -> bool:
    if got not in FORMATS or FORMATS[got].kind != FORMATS[due].kind:
        return False
    return fits(FORMATS[due], FORMATS[got]) if FORMATS[got].inexact else FORMATS[got].itemsize > FORMATS[due].itemsize


def _is_like_the_example(job: Job, case: Case) -> bool:
    """Whether only its finite values differ from a call that the kernel has to take, or has taken."""
    example, factors = job.op.example, case.factors
    if example is None or job.dtype != example.dtype:
        return False
    usual = {name: dim.usual for name, dim in job.op.dims.items()}
    is_same_call = not (factors.picks or factors.frozen or factors.unused or factors.history in (GROWN, SHRUNK))
    is_taken = isinstance(case, Whole) or case.dims in (example.given.dims, usual)
    return is_same_call and is_taken and factors.layout == "contiguous" and factors.values not in (*PLACED, UNREAD)
