"""Running a job's cases in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from optest.calls import Request
from optest.cases.model import RESEEDED, Case
from optest.engine.expectations import Expectation
from optest.engine.jobs import POOLED, Job
from optest.engine.results import Result, conclude, naming
from optest.engine.sessions import Sessions
from optest.engine.trials import naming_case, request_for, try_case, verdict_on, with_kernel_phases
from optest.isolation.session import Session
from optest.oracle.drift import judge_drifts
from optest.oracle.verdict import Verdict, combined


def run_job(job: Job, sessions: Sessions) -> Iterator[Result]:
    version = sessions.version(job.kernel.backend, job.device)
    session = sessions.get(job.kernel.backend, job.device)
    session.load(job.kernel, job.spec)
    verdicts: dict[str, Verdict] = {}
    single = [case for case in job.cases if case.recipe.values != POOLED]
    for case, verdict in zip(single, _overlapped(job, single, session, version), strict=True):
        verdicts[case.name] = Verdict(drifts=verdict.drifts)
        yield conclude(job, case, verdict, version)
    for case in job.cases:
        if case.recipe.values == POOLED:
            yield conclude(job, case, _pooled(job, verdicts, session), version)


def _overlapped(job: Job, cases: Sequence[Case], session: Session, version: str) -> Iterator[Verdict]:
    """While the kernel works on one case, the last one is judged and the next one's reference is evaluated."""
    previous: Callable[[], Verdict] | None = None
    expectations = (Expectation(job, case) for case in cases)
    prepared = ((each, request_for(each)) for each in expectations)
    upcoming = next(prepared, None)
    while upcoming:
        expectation, request = upcoming
        request = with_kernel_phases(request, expectation, session)
        if isinstance(request, Request):
            session.send(request)
        if previous:
            yield previous()
        upcoming = next(prepared, None)
        if isinstance(request, Verdict):
            previous = partial(replace, request)
            continue
        with naming_case(job, expectation.case):
            outcome = session.receive(job.timeout_of(expectation.case))
        # A stray write may not end the process until an innocent case runs.
        if any("crashed" in issue.findings for issue in naming(job, expectation.case, version)):
            session.restart()
        previous = partial(verdict_on, expectation, request, outcome, session)
        # It makes calls of its own; and with -x, a crash or a hang should not wait for another.
        if expectation.case.recipe.values == RESEEDED or outcome.trouble:
            yield previous()
            previous = None
    if previous:
        yield previous()


def _pooled(job: Job, done: dict[str, Verdict], session: Session) -> Verdict:
    def verdict(case: Case) -> Verdict:
        return done.get(case.name) or try_case(job, case, session)

    findings, judged = judge_drifts(combined(map(verdict, job.pooled)).drifts, one_case=False)
    return Verdict(findings, judged, skipped="" if judged else "too few rounded values to show a bias")
