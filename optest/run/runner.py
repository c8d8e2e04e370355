"""Running a job's cases in order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from optest.backends.calls import Outcome, Request
from optest.backends.isolation.session import Session
from optest.backends.sessions import Sessions
from optest.cases.exhaustive import Chunk
from optest.cases.footprints import is_too_large
from optest.cases.jobs import Job
from optest.cases.model import Case, Pooled, Whole
from optest.cases.repeating import Tile
from optest.cases.tiling import Stretched
from optest.checks.bias import judge_pool
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict
from optest.run.execution import run_execution
from optest.run.exhaustive import run_chunk
from optest.run.repeated import run_repeated
from optest.run.results import Result, conclude, may_crash
from optest.run.sliced import run_sliced
from optest.run.stretched import run_stretched
from optest.run.trials import naming_case, request_for, try_case, verdict_on, with_kernel_phases, with_other_seeds


def run_job(job: Job, sessions: Sessions) -> Iterator[Result]:
    version = sessions.version(job.kernel.backend, job.device)
    session = sessions.get(job.kernel.backend, job.device)
    session.load(job.kernel, job.op)
    drifts: dict[str, Verdict] = {}
    for kind, cases in groupby(
        job.cases, lambda case: Tile if type(case) is Case and is_too_large(job.op, case) else type(case)
    ):
        if kind is Whole:
            yield from (run_sliced(job, case, session, version) for case in cases)
        elif kind is Tile:
            yield from (run_repeated(job, case, session, version) for case in cases)
        elif kind is Chunk:
            yield from (run_chunk(job, case, session, version) for case in cases if isinstance(case, Chunk))
        elif kind is Stretched:
            yield from (run_stretched(job, case, session, version) for case in cases if isinstance(case, Stretched))
        elif job.cases[0].check == "execution":
            yield from (run_execution(job, case, session, version) for case in cases)
        elif kind is Pooled:
            pool = (drifts.get(case.name) or try_case(job, case, session) for case in job.pooled)
            yield conclude(job, next(cases), judge_pool(pool), version)
        else:
            for expectation, verdict in _overlapped(job, list(cases), session, version):
                drifts[expectation.case.name] = Verdict(drifts=verdict.drifts)
                yield conclude(job, expectation.case, verdict, version, expectation)


def _overlapped(
    job: Job, cases: Sequence[Case], session: Session, version: str
) -> Iterator[tuple[Expectation, Verdict]]:
    """While the kernel works on one case, the last one is judged and the next one's reference is evaluated."""
    answered: list[tuple[Expectation, Request, Outcome]] = []

    def judged() -> Iterator[tuple[Expectation, Verdict]]:
        while answered:
            call = answered.pop()
            yield call[0], verdict_on(*call)

    expectations = (Expectation(job, case) for case in cases)
    prepared = ((each, request_for(each)) for each in expectations)
    upcoming = next(prepared, None)
    while upcoming:
        expectation, request = upcoming
        request = with_kernel_phases(request, expectation, session)
        if isinstance(request, Request):
            session.send(request)
        yield from judged()
        upcoming = next(prepared, None)
        if isinstance(request, Verdict):
            yield expectation, request
            continue
        with naming_case(job, expectation.case):
            outcome = with_other_seeds(session.receive(job.timeout_of(expectation.case)), expectation, request, session)
        if may_crash(job, expectation.case, version):
            session.restart()
        answered.append((expectation, request, outcome))
        if outcome.abort:  # with -x, a crash or a hang should not wait for another
            yield from judged()
    yield from judged()
