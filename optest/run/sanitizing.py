"""Running a kernel's cases again under compute-sanitizer, and finding the case behind each report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from optest.backends.calls import Abort, Request
from optest.backends.isolation.sanitized import TOOLS, SanitizedProcess
from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.cases.model import Pooled
from optest.cases.tiling import Stretched
from optest.formats.buffers import GUARD_BYTES, Buffer
from optest.ops.scopes import backward_names
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict
from optest.run.phases import free_phases, with_phases
from optest.run.results import Result, conclude
from optest.run.runner import run_job
from optest.run.trials import request_of

_MOST_CULPRITS = 3  # for one kernel: each costs a new process or two, and one bug tends to show in every case
_SLOWDOWN = 10  # of the timeout


@dataclass(frozen=True)
class _Pass:
    """What one process made of some cases."""

    aborts: tuple[Abort | None, ...]  # one for each case that it got to
    reports: tuple[str, ...]


def by_kernel(jobs: Sequence[Job]) -> list[list[Job]]:
    groups: dict[tuple[str, str], list[Job]] = {}
    for job in jobs:
        groups.setdefault((job.op.name, job.kernel.name), []).append(job)
    return list(groups.values())


def run_sanitized(jobs: Sequence[Job], sessions: Sessions) -> Iterator[Result]:
    """The jobs of one kernel. A case passes only if it passes as usual and then under every tool."""
    results = [result for job in jobs for result in run_job(job, sessions)]
    pending = {at: result for at, result in enumerate(results) if _can_rerun(result)}
    remarks: dict[int, Finding | str] = {}  # a finding, or why the case was not checked
    if not pending:
        remarks = dict.fromkeys(range(len(results)), "it makes no call for compute-sanitizer to watch")
    for tool in TOOLS:
        _examine(tool, {at: result for at, result in pending.items() if at not in remarks}, remarks)
    version = sessions.environment(jobs[0].kernel.backend, jobs[0].device)["version"]
    for at, result in enumerate(results):
        remark = remarks.get(at)
        if isinstance(remark, Finding):
            verdict = replace(result.verdict, findings=(remark, *result.verdict.findings))
            yield conclude(result.job, result.case, verdict, version)
        elif remark and result.status == "passed":
            yield conclude(result.job, result.case, Verdict(skipped=remark), version)
        else:
            yield result


def _can_rerun(result: Result) -> bool:
    invalid = result.case.raises or isinstance(result.case, Pooled | Stretched) or result.verdict.coverage
    return not invalid and result.status not in ("skipped", "timeout", "unsupported")


def _examine(tool: str, cases: Mapping[int, Result], remarks: dict[int, Finding | str]) -> None:
    pending, culprits = list(cases), 0
    while pending and culprits < _MOST_CULPRITS:
        tried = [cases[at] for at in pending]
        done = _run(tool, tried)
        count, reports = _first_reported(tool, tried, done) if done.reports else (len(done.aborts), ())
        for at, abort in zip(pending[:count], done.aborts, strict=False):
            if abort and abort.kind == "crashed" and cases[at].status != "crashed":
                remarks[at] = Finding("crashed", facts={"text": abort.text, "stage": abort.stage})
            elif abort:
                remarks[at] = f"it did not run to its end under {tool} ({abort.text.partition(chr(10))[0]})"
        if reports:
            remarks[pending[count - 1]] = Finding("sanitizer", facts={"tool": tool, "reports": reports})
        pending, culprits = pending[count:], culprits + 1
    remarks.update(dict.fromkeys(pending, f"{tool} stopped after {_MOST_CULPRITS} failures of this kernel"))


def _first_reported(tool: str, cases: Sequence[Result], done: _Pass) -> tuple[int, tuple[str, ...]]:
    """How many cases it takes to draw a report, and the report. The tool writes when it pleases, so ask it again."""
    clean, count, reports = 0, len(done.aborts), done.reports
    middle = count - 1  # the last case is nearly always the one
    while count - clean > 1:
        again = _run(tool, cases[clean:middle])
        if again.reports:
            count, reports = clean + len(again.aborts), again.reports
        else:
            clean = middle
        middle = (clean + count) // 2
    return count, reports


def _run(tool: str, cases: Sequence[Result]) -> _Pass:
    """Until the tool speaks or the process is spent."""
    first = cases[0].job
    aborts = []
    with SanitizedProcess(tool, first.kernel, set(backward_names(first.op))) as process:
        for each in cases:
            request = request_of(Expectation(each.job, each.case))
            # Zero suits any phase.
            zeros = dict.fromkeys(free_phases(first.op, request), np.zeros(()))
            request = _unguarded(with_phases(request, zeros))
            aborts.append(abort := process.run(request, _SLOWDOWN * each.job.timeout))
            if (abort and abort.kind in ("crashed", "timeout")) or process.has_spoken():
                break
        return _Pass(tuple(aborts), process.finish())


def _unguarded(request: Request) -> Request:
    """To the tool, a guard band is valid memory."""

    def bare(buffer: Buffer) -> Buffer:
        band = GUARD_BYTES // buffer.memory.itemsize
        # Not every framework can place no memory at all, so an empty tensor lies at the very end of its first band.
        start = 0 if 0 in buffer.shape else band
        return replace(buffer, memory=buffer.memory[start:-band], offset=buffer.offset - start)

    def all_bare(buffers: Mapping[str, Buffer]) -> dict[str, Buffer]:
        return {name: bare(buffer) for name, buffer in buffers.items()}

    return replace(
        request,
        earlier=request.earlier and _unguarded(request.earlier),
        inputs={name: buffer and bare(buffer) for name, buffer in request.inputs.items()},
        destinations=all_bare(request.destinations),
        upstream=all_bare(request.upstream),
        tangents=all_bare(request.tangents),
    )
