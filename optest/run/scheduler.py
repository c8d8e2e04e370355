"""The one scheduler under `optest run`, pytest and `optest.check`."""

from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain, groupby
from typing import TypeVar

from optest.backends.sessions import Sessions
from optest.cases.exhaustive import Chunk
from optest.cases.jobs import Job
from optest.cases.model import HUGE
from optest.run.gpus import visible_gpus
from optest.run.parallel import in_parallel
from optest.run.results import Result
from optest.run.runner import run_job
from optest.run.sanitizing import by_kernel, run_sanitized

T = TypeVar("T")
_LAST_DTYPES = 8  # for each worker are split by check, or the others would wait long for the slowest


def run_jobs(
    jobs: Sequence[Job],
    sessions: Sessions,
    condense: Callable[[Result], T],
    workers: int = 1,
    sanitize: bool = False,
    log_libraries: bool = False,
) -> Generator[T, None, None]:
    """Each result as soon as there is one. `condense` runs in the worker, as a result holds whole tensors."""
    tasks = by_kernel(jobs) if sanitize else _tasks(jobs, workers)  # a sanitized process is slow to start

    def work(task: Sequence[Job]) -> Iterator[T]:
        results = (
            run_sanitized(task, sessions) if sanitize else (each for job in task for each in run_job(job, sessions))
        )
        yield from map(condense, results)
        if log_libraries:
            sessions.log_libraries(task[-1].kernel.backend, task[-1].device)

    # One huge case may take all of the memory.
    if workers < 2 or len(tasks) < 2 or sessions.in_process or any(job.cases[0].factors.values == HUGE for job in jobs):
        yield from chain.from_iterable(map(work, tasks))
        return
    sessions.close()
    gpus = visible_gpus() if any(job.device == "cuda" for job in jobs) else ()
    yield from in_parallel(work, tasks, workers, _name, gpus)


def _tasks(jobs: Sequence[Job], workers: int) -> list[list[Job]]:
    """The jobs that one worker runs together: the checks of a dtype, as each process compiles a kernel for itself."""
    dtypes = [list(own) for _, own in groupby(jobs, lambda job: (job.op.name, job.kernel.name, job.dtype))]
    if workers > 1:  # a new process for each case makes a task so long that it must not be the last
        dtypes.sort(key=lambda own: not any(each.crashes for each in own[0].issues))
    is_chunked = any(isinstance(job.cases[0], Chunk) for job in jobs)
    whole = 0 if is_chunked else max(len(dtypes) - _LAST_DTYPES * workers, 0)
    return [*dtypes[:whole], *([job] for own in dtypes[whole:] for job in own)]


def _name(task: Sequence[Job]) -> str:
    return f"{task[0].op.name} {task[0].dtype}" + f" {task[0].cases[0].check}" * (len(task) == 1)
