"""`optest run --write-spec`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.errors import OptestError, shortened
from optest.files import write_atomically
from optest.ops.model import Op
from optest.report.accepting_specs import spec_text
from optest.run.accepting.conditions import Seen
from optest.run.accepting.limits import Accepted, Graded, accepting, graded
from optest.run.scheduler import run_jobs
from optest.run.selection import Selection, Untried, jobs_of
from optest.seals import is_unedited, require_replaceable

_ROUNDS = 3  # of further cases: a `where` brings new ones, for the pairs of levels that it would lose


def claim_spec(path: Path, specs: Sequence[Op]) -> None:
    if len(specs) > 1:
        raise OptestError("--write-spec is for one op: optest run OP --write-spec FILE")
    if path.suffix not in (".yaml", ".yml"):
        raise OptestError(f"--write-spec: a spec is a .yaml file in specs/, such as specs/my_{specs[0].name}.yaml")
    if path.resolve() == Path(specs[0].path).resolve():
        raise OptestError(f"--write-spec: the new spec extends {shortened(path)}, so it needs a file of its own")
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise OptestError(f"cannot make the folder {shortened(path.parent)}: {error.strerror}") from None
    require_replaceable(path, "a spec", lambda text: is_unedited(text, lambda _: False))


def write_spec(
    path: Path, jobs: Sequence[Job], results: Sequence[Graded], chosen: Selection, sessions: Sessions, workers: int
) -> list[str]:
    """Returns the lines that say so."""
    kernels = dict.fromkeys(job.kernel.name for job in jobs)
    by_kernel = ([job for job in jobs if job.kernel.name == name] for name in kernels)
    accepted = [_accepted(own, results, chosen, sessions, workers) for own in by_kernel]
    write_atomically(path, spec_text(jobs[0].op, accepted))
    left = " A comment in it counts the refusals that it could not accept." * any(each.unaccepted for each in accepted)
    return ["", f"Wrote {shortened(path)}, which accepts the limits and the accuracy above.{left}"]


def _accepted(
    jobs: Sequence[Job], results: Sequence[Graded], chosen: Selection, sessions: Sessions, workers: int
) -> Accepted:
    op, device, cases = jobs[0].op, jobs[0].device, dict(_cases(jobs))
    ran = tuple(dict.fromkeys(job.dtype for job in jobs))  # it claims no dtype that was not tried
    found, results = (
        Accepted(replace(jobs[0].kernel, dtypes=ran if ran != op.dtypes else ())),
        [each for each in results if each.id in cases],
    )
    for left in reversed(range(_ROUNDS + 1)):
        before, found = found, accepting(op, found, results, cases)
        if found.kernel.where is before.kernel.where or not left:
            break
        planned = list(jobs_of(op, found.kernel, device, chosen, Untried()))
        fresh = [
            own
            for job in planned
            if (own := replace(job, cases=tuple(c for c in job.cases if job.id(c) not in cases))).cases
        ]
        cases |= dict(_cases(fresh))
        kept = {job.id(case) for job in planned for case in job.cases}
        results = [
            *(each.without_allowed() for each in results if each.id in kept),
            *run_jobs(fresh, sessions, graded, workers),
        ]
    return found


def _cases(jobs: Sequence[Job]) -> Iterator[tuple[str, Seen]]:
    return ((job.id(case), Seen(job, case)) for job in jobs for case in job.cases)
