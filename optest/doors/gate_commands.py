"""`optest gate` and `optest diff`."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from optest.errors import OptestError, Place
from optest.gate import report
from optest.gate.differences import differences
from optest.gate.lock import Lock, read_lock, read_lock_at, write_lock
from optest.gate.report import Section
from optest.gate.rules import Gate, loosenings, with_reasons
from optest.gate.wording import difference_lines
from optest.reports.findings import counted
from optest.reports.markup import add_to_job_summary, show
from optest.reports.merging import merge
from optest.reports.runs import Run, read_run
from optest.specs.settings import read_settings


def gate(arguments: Namespace) -> int:
    path: Path = arguments.lock
    if arguments.reason and not arguments.update:
        raise OptestError("--reason goes with --update")
    merged = merge([(each, _gateable(each)) for each in arguments.results])
    if not os.path.lexists(path) and not arguments.update:
        raise OptestError(f"there is no lock file {path}; make it with --update, and commit it")
    lock = read_lock(path) if os.path.lexists(path) else {}
    base = read_lock_at(arguments.base, path) if arguments.base is not None else None
    project = path.parent if (path.parent / "pyproject.toml").is_file() else Path()
    found = Gate(merged.runs, lock, read_settings(project).ceilings)
    obstacles = [*merged.faults, *_obstacles(found, arguments.update)]
    updating = arguments.update and not obstacles and not found.faults
    if updating:
        lock = found.updated(arguments.reason)
        if base and arguments.reason:
            lock = with_reasons(base, lock, arguments.reason)
        write_lock(path, lock)
    of_results = _of_part(found) if merged.faults else _of_results(found, updating)
    sections = [each for each in (*of_results, *_of_lock(base, lock, arguments.base)) if each.items]
    # Against a base that has no lock, as after a move, only the lock itself shows that a reason is owed.
    unexplained = arguments.base is not None and base is None and any(each.reason == "" for each in lock.values())
    failed = bool(obstacles) or unexplained or any(each.level == "error" for each in sections)
    closing = [*obstacles, *_notes(found, lock, arguments, updating, base is not None, bool(obstacles))]
    closing.append(f"The gate {'failed' if failed else 'passed'}: {_size(found)}.")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        show(report.annotations(sections, found.jobs, str(path)))
    show(report.text(sections, closing))
    add_to_job_summary(report.job_summary(sections, closing))
    return int(failed)


def _gateable(path: Path) -> Run:
    run = read_run(path)
    if run.records and not run.jobs:
        raise Place(str(path)).error("these results do not say which tolerances were in force; run them again")
    return run


def _size(found: Gate) -> str:
    cases = sum(len(run.records) for run in found.runs)
    return f"{counted(cases, 'case')} of {counted(len({key.op for key in found.found}), 'op')}"


def _obstacles(found: Gate, updating: bool) -> Iterator[str]:
    """Faults of the run as a whole."""
    if found.missing:
        yield f"The results are partial: {found.missing:,} of the planned cases are missing."
    if not any(each["status"] == "passed" for run in found.runs for each in run.records):
        yield "No case passed."
    elif not updating and not found.covered:
        yield "The lock has no entry for this backend, kernel and device. Add them with --update."


def _of_results(found: Gate, updating: bool) -> Iterator[Section]:
    worse, better = ([(each, "") for each in found.changes if each.worse == way] for way in (True, False))
    yield Section("Failures", "error", [(each, "") for each in found.faults])
    yield Section("Recorded as worse" if updating else "Worse than the lock", "warning" if updating else "error", worse)
    yield Section("Improvements" + ", now recorded" * updating, "notice", better)


def _of_part(found: Gate) -> Iterator[Section]:
    """Without all of its shards, a run would seem to have dropped most of the lock."""
    yield Section("Failures", "error", [(each, "") for each in found.faults if each.kind in ("failed", "ceiling")])


def _of_lock(base: Lock | None, lock: Lock, ref: str) -> Iterator[Section]:
    found = list(loosenings(base or {}, lock))
    yield Section(f"Loosened since {ref}, with no reason", "error", [each for each in found if not each[1]])
    yield Section(f"Loosened since {ref}, for review", "warning", [each for each in found if each[1]])


def _notes(
    found: Gate, lock: Lock, arguments: Namespace, updating: bool, has_base: bool, blocked: bool
) -> Iterator[str]:
    if updating:
        yield f"Updated {arguments.lock}."
    elif arguments.update:
        yield f"{arguments.lock} is unchanged: --update takes only a whole run that passed."
    elif found.changes and not found.faults and not blocked:
        yield "To record these changes, run again with --update."
    if owed := sum(each.reason == "" for each in lock.values()):
        yield f"A reason is owed for {owed:,} of the lock's entries, which --base needs: give --update --reason TEXT."
    if arguments.base is not None and not has_base:
        yield f"{arguments.base} has no {arguments.lock.name} to compare with."
    if others := sorted({f"{key.kernel} on {key.device}" for key in found.lock.keys() - set(found.covered)}):
        yield f"Not in these results, and so not checked: {', '.join(others)}."


def diff(arguments: Namespace) -> int:
    before, after = read_run(arguments.before), read_run(arguments.after)
    if before.seed != after.seed:
        raise OptestError(f"the runs have different inputs, from the seeds {before.seed} and {after.seed}")
    if before.shard != after.shard:
        parts = (f"shard {run.shard}" if run.shard else "a whole run" for run in (before, after))
        raise OptestError(f"the runs have different cases: they are {' and '.join(parts)}")
    found = list(differences(before, after))
    if not any(each.shared for each in found) and not after.missing:
        raise OptestError("the runs have no case in common")
    runs = ((arguments.before, before), (arguments.after, after))
    partial = [f"{path} is partial: {run.missing:,} planned cases are missing" for path, run in runs if run.missing]
    show([*difference_lines(found), *partial])
    return int(any(each.is_worse for each in found) or after.missing > before.missing)
