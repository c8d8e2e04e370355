"""What both forms of `optest.check` do once they have an op."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from optest.backends.caller.sessions import CallerSessions
from optest.cases.jobs import Job
from optest.cli.choices import nothing_to_run
from optest.errors import OptestError
from optest.ops.model import Op
from optest.ops.specs.suites import Suite
from optest.report import summary
from optest.report.contracts import contract
from optest.report.destination import claim
from optest.report.failures import failures, first_failure
from optest.report.fingerprints import fingerprint, named_files, project_of
from optest.report.inventory import Inventory
from optest.report.ledger import key_of
from optest.report.markup import show
from optest.report.records import Record, is_failure, record
from optest.report.reproducers.reproducing import reproduce
from optest.report.resuming import open_ledger
from optest.report.runs import Run, claims
from optest.report.sources import loaded_modules
from optest.report.unjudged import require_verdict
from optest.run.scheduler import run_jobs
from optest.run.selection import Selection, select


@dataclass(frozen=True)
class Outputs:
    """What a check writes."""

    suite: Suite
    json: str | Path | None
    scripts: str | Path | None


def check_op(
    op_of: Callable[[CallerSessions], Op],
    chosen: Selection,
    sessions: CallerSessions,
    outputs: Outputs,
    late_notes: Callable[[], list[str]] = list,
) -> None:
    __tracebackhide__ = True
    if outputs.json:
        claim(Path(outputs.json))
    with sessions:
        op = op_of(sessions)
        jobs, untried = select([op], chosen, sessions)
        if sessions.obstacle:  # before any case, as a crash would end this process
            show([f"optest: the kernel runs in this process, where nothing times out, because {sessions.obstacle}"])
        if not (records := list(run_jobs(jobs, sessions, record))):
            raise nothing_to_run(untried)
        if outputs.json:
            _write_results(op, chosen, jobs, records, sessions, outputs)
        failed = any(map(is_failure, records))
        scripts = (
            reproduce(records, jobs, sessions, Path(outputs.scripts), chosen.where)
            if outputs.scripts and failed
            else []
        )
    totals = summary.totals(records, len(records))
    notes = (*(op.example.notes if op.example else ()), *late_notes())
    said = list(failures([records], None))
    lines = [
        *([] if failed else said),
        *summary.table(records, in_python=True, reproducing=bool(scripts)),
        *(() if failed else summary.accuracy(records)),
    ]
    lines += [*summary.model_sized(records), *summary.properties(records)]
    lines += [*summary.untried(untried, records, notes), *scripts]
    show([*lines, *summary.whose_kernels([op], records), totals])
    if failed:
        first = first_failure(records)
        rerun = f"To rerun one case, add dtypes=[{first['dtype']!r}], case={first['case']!r}"
        raise AssertionError("\n".join([totals, "", *said, *scripts, rerun]))
    require_verdict(records, [op.name], some_cases=chosen.chooses_cases)
    given = {job.id(case) for job in jobs for case in job.cases if op.example and case.factors.listed}
    for each in records:
        if each["id"] in given and each["status"] == "skipped" and "limits" not in each:
            raise OptestError(f"the example itself was skipped, as {each['message']}, so there is no verdict")


def _write_results(
    op: Op, chosen: Selection, jobs: Sequence[Job], records: list[Record], sessions: CallerSessions, outputs: Outputs
) -> None:
    """A kernel that is a callable may use anything that the caller has imported from the project."""
    project = project_of(outputs.suite)
    files = {*named_files(outputs.suite, [op], chosen, whole=False), *loaded_modules(project)}
    narrowed = ["ops", "kernel", *["dtypes"] * bool(chosen.dtypes and not op.example)]
    narrowed += ["cases"] * (chosen.chooses_cases or chosen.level == "quick")
    with closing(Inventory(project, files)) as inventory:
        made = fingerprint([op], replace(chosen, kernel=jobs[0].kernel.name))
        whole = Run((), len(records), {}, chosen.seed, narrowed, fingerprint=made, manifest=inventory.manifest())
        ledger, _ = open_ledger(Path(str(outputs.json)), replace(whole, claimed=claims([op])), False)
        with closing(ledger):
            ledger.add_backends(sessions.environments())
            ledger.add_files(inventory.news())
            for each in records:
                ledger.add(each)
            held = [contract(job, sessions.version(job.kernel.backend, job.device)) for job in jobs]
            ledger.write(replace(whole, jobs=held, claimed=claims([op])), ledger.entries(map(key_of, jobs)))
