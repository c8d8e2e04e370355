"""`optest run`."""

from argparse import Namespace
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain

from optest.doors.choices import chosen_specs, nothing_to_run, require_dtypes, selection
from optest.engine.jobs import Job, Untried, select
from optest.engine.parallel import in_parallel
from optest.engine.runner import run_job
from optest.engine.sanitizing import by_kernel, run_sanitized
from optest.engine.sessions import Sessions
from optest.errors import OptestError, UnavailableError
from optest.exhaustive.chunks import exhaustive_jobs
from optest.exhaustive.judging import run_exhaustive
from optest.exhaustive.wording import worst_inputs
from optest.files import require_writable
from optest.isolation.sanitized import find_sanitizer
from optest.reports import summary
from optest.reports.contracts import contract
from optest.reports.markup import show
from optest.reports.progress import with_progress
from optest.reports.records import Record, is_failure, record
from optest.reports.runs import Run, write_run
from optest.shrink.reproducing import reproduce
from optest.specs.settings import read_settings
from optest.specs.suites import open_suite


def run(arguments: Namespace) -> int:
    if arguments.sanitize:
        _require_sanitizer(arguments)
    suite = open_suite(arguments.specs)
    chosen = selection(
        read_settings(suite.root),
        backends=arguments.backend,
        device="cuda" if arguments.sanitize else arguments.device,
        kernel=arguments.kernel,
        dtypes=arguments.dtype,
        checks=arguments.check,
        case=None if arguments.exhaustive else arguments.case,
        where=arguments.where,
        seed=arguments.seed,
        timeout=arguments.timeout,
        known=not arguments.no_known,
        level=arguments.level,
    )
    specs = chosen_specs(suite, arguments.ops)
    require_dtypes(specs, chosen)
    if arguments.json:
        require_writable(arguments.json)
    if arguments.kernel is not None and len(specs) > 1 and not arguments.ops:
        raise OptestError("--kernel needs the op that it stands in for: optest run OP --kernel ...")
    records: list[Record] = []
    with Sessions(arguments.in_process) as sessions:
        jobs, untried = select(specs, chosen, sessions)
        if arguments.exhaustive:
            jobs = exhaustive_jobs(jobs, untried, arguments.case)
        if not jobs:
            raise nothing_to_run(untried)
        planned = sum(len(job.cases) for job in jobs)
        order = {name: at for at, name in enumerate(job.id(case) for job in jobs for case in job.cases)}
        try:
            _collect(records, jobs, sessions, planned, arguments)
        finally:
            # Whatever ended the run, the results so far are kept.
            if records:
                records.sort(key=lambda each: order[each["id"]])
                if arguments.json:
                    held = [contract(job, sessions.version(job.kernel.backend, job.device)) for job in jobs]
                    how = _narrowed(arguments), held, _rerun_flags(arguments)
                    whole = Run(records, planned, sessions.environments(), chosen.seed, *how)
                    write_run(arguments.json, whole)
                _report(records, planned, untried, arguments)
        if arguments.reproduce:
            show(reproduce(records, jobs, sessions, arguments.reproduce))
    if any(map(is_failure, records)):
        return 1
    if not any(each["status"] == "passed" for each in records):
        raise OptestError("no case passed, so there is no verdict")
    return 0


def _require_sanitizer(arguments: Namespace) -> None:
    if arguments.device == "cpu" or arguments.in_process:
        flag = "--in-process" if arguments.in_process else "--device cpu"
        raise OptestError(f"--sanitize runs kernels on a GPU, in a process of their own, so it cannot go with {flag}")
    find_sanitizer()
    try:
        with Sessions() as sessions:
            sessions.environment("c", "cuda")  # the quickest to start
    except UnavailableError as error:
        raise UnavailableError(f"--sanitize needs a GPU, but {error}") from None


def _collect(
    records: list[Record], jobs: Sequence[Job], sessions: Sessions, planned: int, arguments: Namespace
) -> None:
    # A sanitized process is slow to start, so it serves all the jobs of a kernel, for which the first stands.
    groups = {id(group[0]): group for group in by_kernel(jobs)} if arguments.sanitize else {}
    jobs = [group[0] for group in groups.values()] or jobs

    def work(job: Job) -> Iterator[Record]:
        if arguments.exhaustive:
            return run_exhaustive(job, sessions)
        return map(record, run_sanitized(groups[id(job)], sessions) if groups else run_job(job, sessions))

    def stream() -> Generator[Record, None, None]:
        if arguments.workers > 1 and len(jobs) > 1 and not arguments.in_process:
            sessions.close()
            yield from in_parallel(work, jobs, arguments.workers)
        else:
            yield from chain.from_iterable(map(work, jobs))

    with closing(stream()) as found, closing(with_progress(found, planned, live=not arguments.in_process)) as shown:
        for each in shown:
            records.append(each)
            if arguments.exit_first and is_failure(each):
                break


def _narrowed(arguments: Namespace) -> list[str]:
    chosen = {"ops": arguments.ops, "kernel": arguments.kernel, "dtypes": arguments.dtype}
    chosen["cases"] = arguments.check or arguments.case or arguments.where or arguments.exhaustive
    chosen["cases"] = chosen["cases"] or arguments.level == "quick"
    return [name for name, value in chosen.items() if value]


def _report(records: Sequence[Record], planned: int, untried: Untried, arguments: Namespace) -> None:
    narrowed = set(_narrowed(arguments)) - {"ops"} or len(records) < planned
    lines = [
        *summary.table(records),
        *(worst_inputs(records) if arguments.exhaustive else ()),
        *summary.failures(records, _rerun_flags(arguments)),
        *summary.untried({} if arguments.case else untried, records),
        *(() if narrowed else summary.stale_issues(records)),
        "",
        summary.totals(records, planned),
    ]
    show(lines)


def _rerun_flags(arguments: Namespace) -> list[str]:
    given = {name: getattr(arguments, name) for name in ("specs", "device", "kernel", "where", "seed", "timeout")}
    flags = [word for name, value in given.items() if value is not None for word in (f"--{name}", str(value))]
    flags += ["--no-known"] * arguments.no_known + ["--sanitize"] * arguments.sanitize
    flags += ["--exhaustive"] * arguments.exhaustive
    return [*(word for name in arguments.backend for word in ("--backend", name)), *flags]
