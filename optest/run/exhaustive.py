"""Putting a chunk's inputs to a kernel, under the usual budget, and finding its worst error."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from optest.backends.calls import Outcome
from optest.backends.isolation.session import Session
from optest.cases.exhaustive import Chunk, carried
from optest.cases.jobs import Job
from optest.checks.judging import judge
from optest.checks.outputs import decoded
from optest.formats.elements import FORMATS, Array
from optest.ops.known_issues import KnownIssue
from optest.oracle.budget import distance
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict
from optest.run.data_facts import is_within, selected
from optest.run.results import Result, conclude, naming
from optest.run.trials import request_of


@dataclass(frozen=True)
class Worst:
    ulp: float  # infinite where one side is NaN or infinite
    code: int  # of the input
    output: str
    got: Any
    expected: Any


@dataclass(frozen=True, kw_only=True)
class Swept(Result):
    """A finding about elements has the input's code as its `index`."""

    worst: Worst | None
    stopped: range | None  # the inputs of the call that failed as a whole, and so ended the chunk


def run_chunk(job: Job, chunk: Chunk, session: Session, version: str) -> Swept:
    total, worst, stopped = Verdict(), None, None
    excused = set(naming(job, chunk, version))  # those whose `data` holds in every call that has failed
    for codes in _calls(chunk):
        verdict, found, unexcused = _try_codes(job, chunk, codes, session, excused)
        excused -= unexcused
        worst = found if found and (worst is None or found.ulp > worst.ulp) else worst
        total = _added(total, verdict)
        if verdict.skipped or any("text" in each.facts or each.kind == "shape" for each in verdict.findings):
            stopped = codes
            break
    if stopped and not total.findings:
        total = Verdict(skipped=verdict.skipped)
    total = replace(total, worst_ulp=worst.ulp if worst else None)
    settled = replace(job, issues=tuple(replace(each, data=None) for each in job.issues if each in excused))
    return Swept(**vars(conclude(settled, chunk, total, version)), worst=worst, stopped=stopped)


def _calls(chunk: Chunk) -> Iterator[range]:
    return (codes[at : at + chunk.largest] for codes in chunk.codes for at in range(0, len(codes), chunk.largest))


@np.errstate(all="ignore")
def _try_codes(
    job: Job, chunk: Chunk, codes: range, session: Session, issues: Iterable[KnownIssue]
) -> tuple[Verdict, Worst | None, set[KnownIssue]]:
    fmt, ((leaf, shape),) = FORMATS[job.dtype], chunk.shapes.items()
    filled = np.resize(np.arange(codes.start, codes.stop), shape)  # the last call repeats some
    bits = carried(filled, fmt)
    expectation = Expectation(job, chunk, {leaf: fmt.decode(bits)})
    request = request_of(expectation)
    buffer = request.inputs[leaf]
    assert buffer is not None
    buffer.view()[...] = bits  # by way of float64, a signalling NaN has become a quiet one
    outcome = session.run(request, job.timeout)
    verdict = judge(expectation, request, outcome)
    unexcused = {
        issue
        for issue in issues
        for each in verdict.findings
        if each.kind in issue.findings and not is_within(each, selected(issue, expectation))
    }
    findings = tuple(_by_input(each, filled) for each in verdict.findings)
    left_out = min(verdict.left_out * len(codes) // filled.size, len(codes))
    judged = len(codes) * (verdict.judged + verdict.left_out) // filled.size - left_out
    formed = verdict.judged and all("index" in each.facts for each in findings)
    worst = max(_worst(expectation, outcome, verdict, filled), key=lambda each: each.ulp) if formed else None
    return Verdict(findings, judged, left_out, skipped=verdict.skipped, bits=outcome.digest()), worst, unexcused


def _by_input(finding: Finding, codes: Array) -> Finding:
    if finding.elements is None:
        return finding
    facts: dict[str, Any] = dict(finding.facts)
    facts |= {"index": (int(codes[facts["index"]]),), "count": len(np.unique(codes[finding.elements.wrong]))}
    return Finding(finding.kind, finding.subject, finding.excess, facts)


def _added(total: Verdict, verdict: Verdict) -> Verdict:
    """Findings of one kind become one: the worst of them, with the count of them all."""
    findings = {(each.kind, each.subject): each for each in total.findings}
    for new in verdict.findings:
        if (old := findings.get((new.kind, new.subject))) and "count" in new.facts:
            count = sum(each.facts["count"] for each in (old, new))  # type: ignore[misc]
            worse = new if new.excess > old.excess else old
            new = replace(worse, facts={**worse.facts, "count": count})
        findings[new.kind, new.subject] = new
    bits = hashlib.sha256((total.bits + verdict.bits).encode()).hexdigest()[: len(verdict.bits)]
    return Verdict(
        tuple(findings.values()), total.judged + verdict.judged, total.left_out + verdict.left_out, bits=bits
    )


def _worst(expectation: Expectation, outcome: Outcome, verdict: Verdict, codes: Array) -> Iterator[Worst]:
    """For each output, in ulp of the exact result itself."""
    for leaf, tensor in outcome.outputs.items():
        fmt, got, expected = expectation.formats[leaf], decoded(tensor), expectation.sample.outputs[leaf]
        if fmt.inexact:
            ulps = np.asarray(distance(got, expected, fmt) / fmt.ulp(expected))
        else:
            ulps = np.where(got == fmt.round(expected), 0.0, np.fmax(np.abs(got.astype(float) - expected), 1.0))
        if (ignored := expectation.ignored(leaf)) is not None:
            ulps[ignored] = 0.0
        if ulps.max() > 1:
            excused = _outside_contract(expectation, leaf, ulps)
            for each in verdict.findings:
                excused = excused & ~each.elements.wrong if each.elements and each.subject == leaf else excused
            ulps[excused] = 0.0
        at = int(ulps.argmax())
        yield Worst(float(ulps.flat[at]), int(codes.flat[at]), leaf, got.flat[at].item(), expected.flat[at].item())


def _outside_contract(expectation: Expectation, leaf: str, ulps: Array) -> Array:
    """Where a result that passed may be flushed, saturated, or the other of NaN and the limit: no error to count."""
    (operand,) = expectation.inputs.values()
    compute, fmt = FORMATS[expectation.job.dtype].compute, expectation.formats[leaf]
    sizes = np.abs(operand), np.abs(expectation.sample.outputs[leaf])
    edges = [(size > 0) & (size < compute.smallest_normal) for size in sizes] if compute.inexact else []
    edges += [sizes[1] > fmt.largest] if fmt.inexact else []
    return np.any([np.isinf(ulps), *(each & (ulps > 1) for each in edges)], axis=0)
