"""`optest run`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace
from itertools import chain

from optest.backends.isolation.sanitized import find_sanitizer
from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.cli.choices import as_flags, chosen_specs, require_dtypes, selection, with_promises
from optest.cli.run_planning import Planned, plan_run, require_compatible
from optest.cli.spec_writing import claim_spec, write_spec
from optest.errors import OptestError, UnavailableError
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import open_suite
from optest.report import summary
from optest.report.contracts import contract
from optest.report.destination import claim
from optest.report.exhaustive import chunk_record, worst_inputs
from optest.report.failures import failures
from optest.report.fingerprints import fingerprint, named_files, project_of
from optest.report.inventory import Inventory
from optest.report.ledger import Entry, Ledger, key_of
from optest.report.markup import show
from optest.report.progress import with_progress
from optest.report.records import Record, is_failure, record
from optest.report.reproducers.reproducing import reproduce
from optest.report.resuming import open_ledger
from optest.report.runs import Run, claims
from optest.report.unjudged import require_verdict
from optest.run.accepting.limits import Graded, graded
from optest.run.results import Result
from optest.run.scheduler import run_jobs
from optest.run.shards import parse_shard, usual_devices


def run(arguments: Namespace) -> int:
    if arguments.json:
        claim(arguments.json)
    require_compatible(arguments)
    shard = parse_shard(arguments.shard, "--shard")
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
        case=arguments.case,
        where=arguments.where,
        seed=arguments.seed,
        timeout=arguments.timeout,
        known=not arguments.no_known,
        level=arguments.level,
        accuracy=arguments.accuracy,
        keeps=arguments.keeps,
    )
    specs = [with_promises(op, chosen.keeps) for op in chosen_specs(suite, arguments.ops)]
    if arguments.write_spec:
        claim_spec(arguments.write_spec, specs)
    require_dtypes(specs, chosen)
    if arguments.kernel is not None and len(specs) > 1 and not arguments.ops:
        raise OptestError("--kernel needs the op that it stands in for: optest run OP --kernel ...")
    whole = Run((), 0, {}, chosen.seed, _narrowed(arguments), (), _rerun_flags(arguments), shard=shard)
    whole = replace(whole, chosen_device=chosen.device, other_flags=_other_flags(arguments))
    with ExitStack() as stack:
        inventory = None
        if arguments.json:
            inventory = Inventory(project_of(suite), named_files(suite, specs, chosen, whole=not arguments.ops))
            stack.callback(inventory.close)
            made = fingerprint(specs, chosen, _modes(arguments))
            whole = replace(whole, fingerprint=made, manifest=inventory.manifest(), claimed=claims(specs))
        sessions = stack.enter_context(Sessions(arguments.in_process))
        with inventory.log.listening() if inventory else nullcontext():
            planned = plan_run(specs, chosen, shard, sessions, arguments)
        whole = replace(whole, planned=sum(len(job.cases) for job in planned.jobs), caseless=planned.caseless)
        ledger, remark = open_ledger(arguments.json, whole, arguments.resume)
        with closing(ledger):
            if remark:
                print(f"optest: {remark}", file=sys.stderr)
            grades: list[Graded] = []
            done = _run_planned(planned, whole, ledger, sessions, arguments, inventory, grades)
            if arguments.write_spec:
                show(write_spec(arguments.write_spec, planned.jobs, grades, chosen, sessions, arguments.workers))
            if arguments.reproduce:
                records = list(chain.from_iterable(ledger.of_failed_ops(done)))
                show(reproduce(records, planned.jobs, sessions, arguments.reproduce, chosen.where))
    briefs = ledger.briefs(done)
    if any(map(is_failure, briefs)):
        return 1
    if not planned.jobs:
        raise OptestError(f"nothing to run: shard {shard} has no case; use fewer shards")
    # A shard need not have every op, nor any case of one that can be judged.
    named = planned.caseless if shard else [op.name for op in specs if arguments.ops]
    require_verdict(briefs, named, _chooses_cases(arguments), bool(shard))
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


def _run_planned(
    planned: Planned,
    whole: Run,
    ledger: Ledger,
    sessions: Sessions,
    arguments: Namespace,
    inventory: Inventory | None,
    grades: list[Graded],
) -> list[Entry]:
    jobs = planned.jobs
    ledger.add_backends(sessions.environments())
    try:
        with inventory.log.listening() if inventory else nullcontext():
            _collect(ledger, _unfinished(jobs, ledger), sessions, arguments, inventory, grades)
    finally:
        ledger.add_files(inventory.news() if inventory else {})
        # Whatever ended the run, the results so far are kept.
        keyed = [(key_of(job), job) for job in jobs]
        done = [entry for key, job in keyed for case in job.cases if (entry := (key, case.name)) in ledger]
        if arguments.json and (done or not jobs):  # the gate needs an empty shard's file too
            held = [contract(job, sessions.version(job.kernel.backend, job.device)) for job in dict(keyed).values()]
            ledger.write(replace(whole, jobs=held, devices=usual_devices(jobs)), done)
        if done:
            _report(ledger, done, planned, whole, arguments)
    return done


def _unfinished(jobs: Sequence[Job], ledger: Ledger) -> list[Job]:
    """A pooled case still has all of its pool, and tries again what it needs of that."""
    keyed = ((key_of(job), job) for job in jobs)
    left = (
        replace(job, cases=tuple(each for each in job.cases if (key, each.name) not in ledger)) for key, job in keyed
    )
    return [job for job in left if job.cases]


def _collect(
    ledger: Ledger,
    jobs: Sequence[Job],
    sessions: Sessions,
    arguments: Namespace,
    inventory: Inventory | None,
    grades: list[Graded],
) -> None:
    def condense(result: Result) -> Record:
        found = (chunk_record if arguments.exhaustive else record)(result)
        return found | {"graded": graded(result)} if arguments.write_spec else found

    found = run_jobs(jobs, sessions, condense, arguments.workers, arguments.sanitize, log_libraries=bool(inventory))
    cases = sum(len(job.cases) for job in jobs)
    with closing(found), closing(with_progress(found, cases, live=not arguments.in_process)) as shown:
        for each in shown:
            ledger.add_files(inventory.news() if inventory else {})
            grades += filter(None, [each.pop("graded", None)])
            ledger.add(each)
            if arguments.exit_first and is_failure(each):
                break


def _modes(arguments: Namespace) -> list[str]:
    return [mode for mode in ("sanitize", "exhaustive", "huge") if getattr(arguments, mode)]


def _chooses_cases(arguments: Namespace) -> bool:
    return bool(arguments.check or arguments.case or arguments.where or arguments.exhaustive or arguments.huge)


def _other_flags(arguments: Namespace) -> list[str]:
    lists = [word for name in ("dtype", "check") for each in getattr(arguments, name) for word in (f"--{name}", each)]
    switches = ["--in-process"] * arguments.in_process + ["-x"] * arguments.exit_first
    return [*lists, *as_flags({"case": arguments.case}), *switches]


def _narrowed(arguments: Namespace) -> list[str]:
    chosen = {"ops": arguments.ops, "kernel": arguments.kernel, "dtypes": arguments.dtype}
    chosen["cases"] = _chooses_cases(arguments) or arguments.level == "quick"
    return [name for name, value in chosen.items() if value]


def _report(ledger: Ledger, done: Sequence[Entry], planned: Planned, whole: Run, arguments: Namespace) -> None:
    briefs, ops = ledger.briefs(done), {job.op for job in planned.jobs}
    narrowed = set(whole.narrowed) - {"ops"} or whole.shard or len(done) < whole.planned
    lines = [
        *failures(ledger.of_failed_ops(done), whole.rerun_flags),
        *summary.table(briefs, reproducing=bool(arguments.reproduce)),
        *(worst_inputs(ledger.records(done)) if arguments.exhaustive else ()),
        *summary.model_sized(briefs),
        *summary.properties(briefs),
        *summary.untried(planned.untried, briefs, planned.unswept),
        *(() if narrowed else summary.stale_issues(briefs)),
        "",
        *summary.failed_cases(chain.from_iterable(ledger.of_failed_ops(done)), len(ops)),
        *summary.whose_kernels(ops, briefs),
        f"shard {whole.shard}, " * bool(whole.shard) + summary.totals(briefs, whole.planned),
    ]
    show(lines)


def _rerun_flags(arguments: Namespace) -> list[str]:
    given = {name: getattr(arguments, name) for name in ("specs", "device", "kernel", "where", "seed", "timeout")}
    given["level"] = arguments.level  # it decides what a pooled case averages
    flags = as_flags(given | {"accuracy": arguments.accuracy})
    flags += [word for name in arguments.keeps for word in ("--keeps", name)]
    flags += ["--no-known"] * arguments.no_known + [f"--{mode}" for mode in _modes(arguments)]
    return [*(word for name in arguments.backend for word in ("--backend", name)), *flags]
