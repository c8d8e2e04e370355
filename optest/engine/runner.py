"""Running a job's cases in order."""

from collections.abc import Iterator

from optest.cases.model import Case
from optest.engine.jobs import POOLED, Job
from optest.engine.results import Result, conclude
from optest.engine.sessions import Sessions
from optest.engine.trials import try_case
from optest.isolation.session import Session
from optest.oracle.drift import judge_drifts
from optest.oracle.verdict import Verdict, combined
from optest.specs.kernels import backward_names


def run_job(job: Job, sessions: Sessions) -> Iterator[Result]:
    version = sessions.version(job.kernel.backend, job.device)
    session = sessions.get(job.kernel.backend, job.device)
    session.load(job.kernel, set(backward_names(job.spec)))
    verdicts: dict[str, Verdict] = {}
    for case in job.cases:
        if case.recipe.values == POOLED:
            verdict = _pooled(job, verdicts, session)
        else:
            verdict = verdicts[case.name] = try_case(job, case, session)
        result = conclude(job, case, verdict, version)
        # A stray write may not end the process until an innocent case runs.
        if any("crashed" in issue.findings for issue in result.watching):
            session.restart()
        yield result


def _pooled(job: Job, done: dict[str, Verdict], session: Session) -> Verdict:
    def verdict(case: Case) -> Verdict:
        return done.get(case.name) or try_case(job, case, session)

    findings, judged = judge_drifts(combined(map(verdict, job.pooled)).drifts, one_case=False)
    return Verdict(findings, judged, skipped="" if judged else "too few rounded values to show a bias")
