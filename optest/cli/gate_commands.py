"""`optest gate` and `optest diff`."""

import os
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from optest.errors import OptestError, Place
from optest.gate import report
from optest.gate.differences import Packed, differences
from optest.gate.entries import Key
from optest.gate.freshness import freshness
from optest.gate.lock import Lock, held, read_lock, read_lock_at, write_lock
from optest.gate.report import Section
from optest.gate.rules import Ceilings, Gate, loosenings, with_reasons
from optest.gate.wording import difference_lines
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import open_suite
from optest.report.findings import counted
from optest.report.fingerprints import project_of
from optest.report.markup import add_to_job_summary, show, show_annotations
from optest.report.merging import merge
from optest.report.runs import Run, read_run, stream_run

_LOCK = "precision.lock"
_MOST_LISTED = 50


def gate(arguments: Namespace) -> int:
    if arguments.reason and not arguments.update:
        raise OptestError("--reason goes with --update")
    project = project_of(open_suite(None))
    path = arguments.lock = _lock_path(arguments, project)
    files = [(each, _gateable(each)) for each in arguments.results]
    merged, fresh = merge(files), freshness(files, [path.parent, project])
    if not os.path.lexists(path) and not arguments.update:
        raise OptestError(f"there is no lock file {path}; make it with --update, and commit it")
    base = read_lock_at(arguments.base, path) if arguments.base is not None else None
    ceilings = _ceilings([path.parent, project, *fresh.roots.values()])
    with held(path) if arguments.update else nullcontext():
        lock = read_lock(path) if os.path.lexists(path) else {}
        found = Gate(merged.runs, lock, ceilings)
        obstacles = [*fresh.faults, *merged.faults, *_obstacles(found, arguments.update)]
        updating = arguments.update and not obstacles and not found.faults
        if updating:
            lock = found.updated(arguments.reason)
            if base and arguments.reason:
                lock = with_reasons(base, lock, arguments.reason)
            write_lock(path, lock)
    of_results = _of_part(found) if merged.faults else _of_results(found, updating, arguments.update)
    sections = [each for each in (*of_results, *_of_lock(base, lock, arguments.base)) if each.items]
    # Against a base that has no lock, as after a move, only the lock itself shows that a reason is owed.
    unexplained = arguments.base is not None and base is None and any(each.reason == "" for each in lock.values())
    failed = bool(obstacles) or unexplained or any(each.level == "error" for each in sections)
    closing = [*obstacles, *fresh.notes, *_notes(found, lock, arguments, updating, base is not None, bool(obstacles))]
    closing.append(f"The gate {'failed' if failed else 'passed'}: {_size(found)}.")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        specs = _spec_paths(merged.runs, fresh.roots)
        show_annotations(report.annotations(sections, found.jobs, lambda job: specs[Key.of(job)], path))
    show(report.text(sections, closing))
    add_to_job_summary(report.job_summary(sections, closing))
    return int(failed)


def _lock_path(arguments: Namespace, project: Path) -> Path:
    if arguments.lock is not arguments.parser.get_default("lock"):
        return arguments.lock
    return Path(_LOCK if os.path.lexists(_LOCK) else os.path.relpath(project / _LOCK))


def _ceilings(folders: Iterable[Path]) -> Ceilings:
    """The tightest that any of them sets, so that no choice of folder escapes one."""
    ceilings: dict[str, dict[str, float]] = {}
    for folder in dict.fromkeys(each.resolve() for each in folders):
        for dtype, limits in read_settings(folder).ceilings.items():
            own = ceilings.setdefault(dtype, {})
            own |= {direction: min(most, own.get(direction, most)) for direction, most in limits.items()}
    return ceilings


def _spec_paths(runs: Sequence[Run], roots: dict[str, Path]) -> dict[Key, Path]:
    """A job names its spec from where the run was started, which may have been another checkout."""

    def here(run: Run, file: str) -> Path:
        if (then := run.manifest) is None:
            return Path(file).absolute()
        return Path(os.path.normpath(roots[then.root] / os.path.relpath(Path(then.folder, file), then.root)))

    return {Key.of(job): here(run, job["file"]) for run in runs for job in run.jobs}


def _gateable(path: Path) -> Run:
    run = read_run(path)
    if run.records and not run.jobs:
        raise Place(str(path)).error("these results do not say which tolerances were in force; run them again")
    return run


def _size(found: Gate) -> str:
    cases = sum(len(run.records) for run in found.runs)
    return f"{counted(cases, 'case')} of {counted(len({key.op for key in found.jobs}), 'op')}"


def _obstacles(found: Gate, updating: bool) -> Iterator[str]:
    """Faults of the run as a whole."""
    if found.missing:
        yield f"The results are partial: {found.missing:,} of the planned cases are missing."
    for op in dict.fromkeys(op for run in found.runs for op in run.caseless):
        yield f"{op} was asked for, and has no case."
    if not any(each["status"] == "passed" for run in found.runs for each in run.records):
        yield "No case passed."
    elif not updating and not found.covered and found.found:
        yield "The lock has no entry for this backend, kernel and device. Add them with --update."


def _of_results(found: Gate, updating: bool, keeping_others: bool) -> Iterator[Section]:
    worse, better = ([(each, "") for each in found.changes if each.worse == way] for way in (True, False))
    yield Section("Failures", "error", [(each, "") for each in found.faults])
    yield Section("Not run", "error", [(each, "") for each in found.absent if not keeping_others], _MOST_LISTED)
    yield Section("Recorded as worse" if updating else "Worse than the lock", "warning" if updating else "error", worse)
    yield Section("Improvements" + ", now recorded" * updating, "notice", better, _MOST_LISTED)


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
        yield f"{arguments.lock} is unchanged: --update takes only fresh results that passed and omit no case."
    elif found.changes and not found.faults and not blocked:
        yield "To record these changes, run again with --update."
    if owed := sum(each.reason == "" for each in lock.values()):
        yield f"A reason is owed for {owed:,} of the lock's entries, which --base needs: give --update --reason TEXT."
    if arguments.base is not None and not has_base:
        yield f"{arguments.base} has no {arguments.lock.name} to compare with."
    if others := sorted({f"{key.kernel} on {key.device}" for key in found.elsewhere}):
        yield f"The run chose another device, so these are not checked: {', '.join(others)}."
    if found.absent and arguments.update:
        others = sorted({f"{each.key.kernel} on {each.key.device}" for each in found.absent})
        yield f"Not run, and left as they were: {len(found.absent):,} of the entries for {', '.join(others)}."
    elif found.unreached_devices:
        device = found.unreached_devices[0]
        yield (
            f"The lock has entries on {device}, and the run chose no device. If it is meant for {device}, run it with "
            f"--device {device}. If another job covers {device}, name this job's own device with --device, "
            "--optest-device or the `device` setting."
        )
    elif found.absent:
        yield "Give the results of every kernel in the lock, or keep a --lock for each set that is gated apart."


def diff(arguments: Namespace) -> int:
    (before, old), (after, new) = map(_packed, (arguments.before, arguments.after))
    if before.seed != after.seed:
        raise OptestError(f"the runs have different inputs, from the seeds {before.seed} and {after.seed}")
    if before.shard != after.shard:
        parts = (f"shard {run.shard}" if run.shard else "a whole run" for run in (before, after))
        raise OptestError(f"the runs have different cases: they are {' and '.join(parts)}")
    found, missing = (
        list(differences(old, new)),
        [max(run.planned - own.count(), 0) for run, own in ((before, old), (after, new))],
    )
    if not any(each.shared for each in found) and not missing[1]:
        raise OptestError("the runs have no case in common")
    runs = zip((arguments.before, arguments.after), missing, strict=True)
    partial = [f"{path} is partial: {count:,} planned cases are missing" for path, count in runs if count]
    show([*difference_lines(found), *partial])
    return int(any(each.is_worse for each in found) or missing[1] > missing[0])


def _packed(path: Path) -> tuple[Run, Packed]:
    run, records = stream_run(path)
    return run, Packed(records)
