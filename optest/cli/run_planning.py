"""The jobs that the flags of `optest run` ask for."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from optest.backends.sessions import Sessions
from optest.cases.exhaustive import exhaustive_jobs, objection, require_unary
from optest.cases.huge import huge_jobs
from optest.cases.jobs import Job
from optest.cli.choices import nothing_to_run
from optest.errors import OptestError, unknown
from optest.ops.model import Op
from optest.report.exhaustive import left_out
from optest.run.planning_ahead import plan_ahead
from optest.run.selection import Selection, Untried, select
from optest.run.shards import Shard, select_shard, slots_of


@dataclass(frozen=True)
class Planned:
    jobs: Sequence[Job]
    untried: Untried
    unswept: Sequence[str] = ()  # what --exhaustive or --huge leaves out
    caseless: Sequence[str] = ()  # the ops that were named, and have no case in any shard


def require_compatible(arguments: Namespace) -> None:
    if arguments.resume and not arguments.json:
        raise OptestError("--resume needs the results to go on from: give --json FILE, as the interrupted run did")
    if arguments.shard is not None and arguments.case is not None:
        raise OptestError("--case runs one case, so it cannot go with --shard")
    partial = {
        "--resume": arguments.resume,
        "--shard": arguments.shard,
        "--case": arguments.case,
        "-x": arguments.exit_first,
    }
    partial |= {"--exhaustive": arguments.exhaustive, "--huge": arguments.huge}
    if arguments.write_spec and (flag := next(filter(partial.get, partial), None)):
        raise OptestError(f"--write-spec has to see all the ordinary cases, so it cannot go with {flag}")
    others = {"--check": arguments.check, "--sanitize": arguments.sanitize, "--reproduce": arguments.reproduce}
    others["--level quick"] = arguments.level == "quick"
    others["--huge"] = arguments.huge and arguments.exhaustive
    if (arguments.exhaustive or arguments.huge) and (flag := next(filter(others.get, others), None)):
        mode = "--exhaustive" if arguments.exhaustive else "--huge"
        raise OptestError(f"{mode} has cases of its own, so it cannot go with {flag}")


def plan_run(
    specs: Sequence[Op], chosen: Selection, shard: Shard | None, sessions: Sessions, arguments: Namespace
) -> Planned:
    """Only a shard may be empty."""
    if arguments.exhaustive or arguments.huge:
        named = bool(arguments.ops) or len(specs) == 1
        planned = _huge(specs, chosen, sessions) if arguments.huge else _exhaustive(specs, chosen, sessions, named)
        planned = replace(planned, caseless=_without_jobs(specs, planned.jobs) if arguments.ops else ())
        return replace(planned, jobs=planned.jobs[shard.index - 1 :: shard.count]) if shard else planned
    if not arguments.in_process:
        own = {op_name for op_name, _, _ in slots_of(shard, specs, chosen)} if shard else {op.name for op in specs}
        plan_ahead([op for op in specs if op.name in own], chosen, arguments.workers)
    jobs, untried = select_shard(shard, specs, chosen, sessions) if shard else select(specs, chosen, sessions)
    if not jobs and not shard:
        raise nothing_to_run(untried)
    caseless = _without_jobs(specs, jobs) if arguments.ops else []
    if shard:
        caseless = [op.name for op in specs if op.name in caseless and not select([op], chosen, sessions)[0]]
    return Planned(jobs, Untried() if chosen.case else untried, caseless=caseless)


def _without_jobs(specs: Sequence[Op], jobs: Sequence[Job]) -> list[str]:
    planned = {job.op.name for job in jobs}
    return [op.name for op in specs if op.name not in planned]


def _exhaustive(specs: Sequence[Op], chosen: Selection, sessions: Sessions, named: bool) -> Planned:
    for op in specs if named else ():
        require_unary(op)
    unary = [op for op in specs if not objection(op)]
    forward, untried = select(unary, replace(chosen, checks=("forward",), case=None), sessions)
    sweep = exhaustive_jobs(forward, chosen.where)
    for op in (op for op in specs if op not in unary):
        sweep.leave_out(op.name, "not a unary elementwise op")
    return _of_own_cases(sweep.jobs, sweep.untried, untried, chosen.case)


def _huge(specs: Sequence[Op], chosen: Selection, sessions: Sessions) -> Planned:
    forward, untried = select(specs, replace(chosen, checks=("forward",), case=None), sessions)
    return _of_own_cases(*huge_jobs(forward, chosen.where), untried, chosen.case)


def _of_own_cases(
    jobs: Sequence[Job], ops_left_out: Mapping[str, Sequence[str]], untried: Untried, case: str | None
) -> Planned:
    """Each job has one case."""
    unswept = list(left_out(ops_left_out))
    if not jobs:
        raise OptestError(f"nothing to run: {'; '.join(unswept)}") if unswept else nothing_to_run(untried)
    if case is None:  # the counted ones are ordinary cases, which this run does not have
        return Planned(jobs, Untried({key: 0 for key, count in untried.items() if not count}), unswept)
    if found := [job for job in jobs if case in (job.cases[0].name, job.id(job.cases[0]))]:
        return Planned(found, Untried())
    raise OptestError(unknown("case", case, [job.cases[0].name for job in jobs]))
