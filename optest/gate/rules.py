"""What fails the gate, and what `--update` writes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from optest.formats.elements import FORMATS
from optest.gate.changes import FEWER_VALUES, Change, changes, error_changes
from optest.gate.entries import DIRECTIONS, Entry, Key, entry, grouped, worst_error
from optest.gate.lock import Lock
from optest.ops.tolerances import RARELY_BROKEN
from optest.report.contracts import Contract
from optest.report.ledger import job_key
from optest.report.records import Record, is_failure, lacked_memory
from optest.report.runs import Run
from optest.report.unjudged import is_unjudged, why_unjudged

Ceilings = Mapping[str, Mapping[str, float]]  # by dtype and direction


@dataclass(frozen=True)
class Gate:
    runs: Sequence[Run]
    lock: Lock
    ceilings: Ceilings

    @cached_property
    def _records(self) -> dict[Key, list[Record]]:
        return _worst_records(each for run in self.runs for each in run.records)

    @cached_property
    def jobs(self) -> dict[Key, list[Contract]]:
        ordered = sorted((job for run in self.runs for job in run.jobs), key=_is_whole)
        return grouped({job_key(job): job for job in ordered}.values())

    @cached_property
    def _whole(self) -> dict[Key, list[Record]]:
        """The records of each entry of which every case was planned."""
        records: list[Record] = []
        for run in self.runs:
            whole = {job_key(job) for job in run.jobs if _is_whole(job)}
            records += (each for each in run.records if job_key(each) in whole)
        checks = {key: {job["check"] for job in jobs if _is_whole(job)} for key, jobs in self.jobs.items()}
        found = _worst_records(records).items()
        return {
            key: own for key, own in found if all(checks[key] >= {*job.get("checks", ())} for job in self.jobs[key])
        }

    @cached_property
    def found(self) -> Lock:
        runs = {Key.of(job): run for run in self.runs for job in run.jobs}
        return {
            key: entry(records, self.jobs[key], self.ceilings.get(key.dtype, {}), runs[key])
            for key, records in self._whole.items()
        }

    @cached_property
    def _gone(self) -> set[Key]:
        """Only a run that chose nothing can show that the suite no longer has an entry."""
        whole = [(run, {Key.of(job)[:3] for job in run.jobs}) for run in self.runs if not run.narrowed]
        # A kernel that ran on one device is not gone from another.
        anywhere = {key._replace(device="", dtype="") for key in self.jobs}
        placed = {key._replace(dtype="") for key in self.jobs}
        return {
            key
            for key, locked in self.lock.items()
            if key not in self.jobs and not locked.substitute
            if key._replace(dtype="") in placed or key._replace(device="", dtype="") not in anywhere
            if any(_answers_for(run, kernels, key) for run, kernels in whole)
        }

    @cached_property
    def covered(self) -> list[Key]:
        return [key for key in self.lock if key in self.found or key in self._gone]

    @cached_property
    def absent(self) -> list[Change]:
        """The entries that no run had, and that may still be in the suite."""
        narrowed = any(run.narrowed for run in self.runs)
        keys = (key for key, locked in self.lock.items() if locked.status != "removed" and key not in self.jobs)
        absent = (key for key in keys if key not in self._gone and key not in self.elsewhere)
        return [Change(key, "absent", True, {"narrowed": narrowed}) for key in absent]

    @cached_property
    def elsewhere(self) -> set[Key]:
        """The entries of a device other than the one that was chosen. Another machine's job gates them."""
        keys = (key for key, locked in self.lock.items() if locked.status != "removed" and key not in self.jobs)
        return {key for key in keys if not self._chosen_devices(key) & {None, key.device}} - self._gone

    def _chosen_devices(self, key: Key) -> set[str | None]:
        """By the runs of its backend. One that chose none may have fallen back to the CPU, and so excuses nothing."""
        return self._choices.get(key.backend) or {run.chosen_device for run in self.runs}

    @cached_property
    def _choices(self) -> dict[str, set[str | None]]:
        choices: dict[str, set[str | None]] = {}
        for run in self.runs:
            for job in run.jobs:
                choices.setdefault(job["backend"], set()).add(run.chosen_device)
        return choices

    @cached_property
    def unreached_devices(self) -> list[str]:
        """Those of absent entries, on which their backend did not run although it ran on another."""
        ran = {(key.backend, key.device) for key in self.jobs}
        keys = (each.key for each in self.absent if None in self._choices.get(each.key.backend, ()))
        return sorted({key.device for key in keys if (key.backend, key.device) not in ran})

    @cached_property
    def changes(self) -> list[Change]:
        keys = sorted({*self.covered, *self.found})
        return [each for key in keys for each in changes(key, self.lock.get(key), self.found.get(key))]

    @property
    def missing(self) -> int:
        return sum(run.missing for run in self.runs)

    @cached_property
    def faults(self) -> list[Change]:
        """What is wrong whatever the lock says, so that no update can accept it."""
        return [*self._failures(), *self._left_out(), *self._over_ceilings(), *self._thin_dtypes()]

    def _failures(self) -> Iterator[Change]:
        for key, records in self._records.items():
            if failed := [each for each in records if is_failure(each)]:
                yield Change(key, "failed", True, {"count": len(failed), "first": failed[0]})
            if short := sum(map(lacked_memory, records)):
                yield Change(key, "out_of_memory", True, {"count": short})
            elif key in self._whole and is_unjudged(self._whole[key]):
                yield Change(key, "no_verdict", True, {"why": why_unjudged(records)})
        for key in self.jobs.keys() - self._records.keys():
            yield Change(key, "not_run", True)

    def _left_out(self) -> Iterator[Change]:
        return (Change(key, "narrowed", True) for key in self._records if key not in self._whole)

    def _over_ceilings(self) -> Iterator[Change]:
        for key, records in self._records.items():
            for direction, ceiling in self.ceilings.get(key.dtype, {}).items():
                measured = ((worst_error(each, direction) or 0.0, each) for each in records)
                error, worst = max(measured, key=lambda each: each[0])
                if error > ceiling:
                    facts = {"direction": direction, "ceiling": ceiling, "error": error, "record": worst}
                    yield Change(key, "ceiling", True, facts)

    def _thin_dtypes(self) -> Iterator[Change]:
        for key, found in self.found.items():
            fmt = FORMATS[key.dtype]
            wide = self.found.get(key._replace(dtype=fmt.compute.name))
            if fmt.itemsize == 2 and wide and found.cases < wide.cases:
                yield Change(key, "thin", True, {"cases": found.cases, "wide": fmt.compute.name, "most": wide.cases})

    def updated(self, reason: str | None) -> Lock:
        """With `reason` for each entry that gets looser, or that still owes one."""
        lock = dict(self.lock)
        looser = {each.key for each in self.changes if each.worse}
        for key in {*self.covered, *self.found}:
            old, new = self.lock.get(key), self.found.get(key)
            if old:
                new = _steadied(key, old, new) if new else Entry("removed", substitute=old.substitute)
            assert new is not None
            owed = key in looser or (old is not None and old.reason == "")
            lock[key] = replace(new, reason=(reason or "") if owed else old.reason if old else None)
        return lock


def _answers_for(run: Run, kernels: set[tuple[str, str, str]], key: Key) -> bool:
    """A run of a whole suite also shows that a kernel is gone from it, though it may be its backend's last."""
    gone = key.op in run.claimed and key.backend not in run.claimed[key.op]
    return any(device == key.device and (gone or backend == key.backend) for backend, _, device in kernels)


def _is_whole(job: Contract) -> bool:
    return job.get("whole", True)


def _worst_records(records: Iterable[Record]) -> dict[Key, list[Record]]:
    """A case that is in several files counts once, and by its worst result."""
    ordered = sorted(records, key=_badness)
    return grouped({(each["id"], each["backend"], each["device"]): each for each in ordered}.values())


def _badness(found: Record) -> tuple[bool, bool, float]:
    return is_failure(found), lacked_memory(found), found.get("error", {}).get("worst", 0)


def _steadied(key: Key, old: Entry, new: Entry) -> Entry:
    """A figure that moved within its headroom stays, so that the file does not churn and error cannot creep up."""
    for direction in DIRECTIONS:
        before, after = getattr(old, direction), getattr(new, direction)
        if before and after:
            moved = {each.facts["figure"] for each in error_changes(key, direction, before, after, headroom=True)}
            if "worst" in moved and all(each.get("strided") == each["worst"] for each in (before, after)):
                moved.add("strided")
            figures = {name: error if name in moved else before.get(name, error) for name, error in after.items()}
            new = replace(new, **{direction: figures})  # type: ignore[arg-type]
    if (
        old.unjudged
        and new.unjudged
        and old.unjudged["seed"] != new.unjudged["seed"]
        and not any(changes(key, old, new))
    ):
        new = replace(new, unjudged=old.unjudged)
    # Weak evidence leaves a property's line as it is.
    wavering = (name for name, now in new.properties.items() if now == RARELY_BROKEN)
    new = replace(new, properties={**new.properties, **{n: old.properties[n] for n in wavering if n in old.properties}})
    near = old.values * FEWER_VALUES <= new.values <= old.values / FEWER_VALUES
    return replace(new, values=old.values) if near and not any(each.worse for each in changes(key, old, new)) else new


def loosenings(base: Lock, lock: Lock) -> Iterator[tuple[Change, str]]:
    """Each way in which the lock is weaker than its base, with the reason written for it since."""
    for key, old in sorted(base.items()):
        new = lock.get(key)
        earlier, latest = ((each.reason or "").strip() if each else "" for each in (old, new))
        reason = latest if latest != earlier else ""
        yield from ((each, reason) for each in changes(key, old, new, headroom=False) if each.worse)
        if new and new.substitute and not old.substitute:
            yield Change(key, "substitute", True), reason


def with_reasons(base: Lock, lock: Lock, reason: str) -> Lock:
    """For what was loosened with no trace in the lock, as when that was deleted and made again."""
    owed = {change.key for change, given in loosenings(base, lock) if not given}
    gone = {key: Entry("removed", substitute=base[key].substitute) for key in owed}
    return {**lock, **{key: replace(lock.get(key, gone[key]), reason=reason) for key in owed}}
