"""What fails the gate, and what `--update` writes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from optest.formats import FORMATS
from optest.gate.changes import FEWER_VALUES, Change, changes, error_changes
from optest.gate.entries import DIRECTIONS, Entry, Key, entry, grouped, worst_error
from optest.gate.lock import Lock
from optest.reports.contracts import Contract
from optest.reports.records import Record, is_failure, lacked_memory
from optest.reports.runs import Run

Ceilings = Mapping[str, Mapping[str, float]]  # by dtype and direction


@dataclass(frozen=True)
class Gate:
    runs: Sequence[Run]
    lock: Lock
    ceilings: Ceilings

    @cached_property
    def _records(self) -> dict[Key, list[Record]]:
        """A case that is in several files counts once, and by its worst result."""
        ordered = sorted((each for run in self.runs for each in run.records), key=_badness)
        return grouped({(each["id"], each["backend"], each["device"]): each for each in ordered}.values())

    @cached_property
    def jobs(self) -> dict[Key, list[Contract]]:
        return grouped({(Key.of(job), job["check"]): job for run in self.runs for job in run.jobs}.values())

    @cached_property
    def found(self) -> Lock:
        return {
            key: entry(records, self.jobs[key], self.ceilings.get(key.dtype, {}))
            for key, records in self._records.items()
            if key in self.jobs
        }

    @cached_property
    def _kernels(self) -> list[tuple[Run, set[tuple[str, ...]]]]:
        return [(run, {Key.of(job)[:3] for job in run.jobs}) for run in self.runs]

    def _covering(self, key: Key) -> list[Sequence[str]]:
        """How each run that answers for this entry was narrowed. Without --kernel, it answers for them all."""
        own = not (key in self.lock and self.lock[key].substitute)
        return [
            run.narrowed
            for run, kernels in self._kernels
            if key[:3] in kernels or (own and "kernel" not in run.narrowed and _answers_for(run, kernels, key))
        ]

    @cached_property
    def covered(self) -> list[Key]:
        return [key for key in self.lock if self._covering(key)]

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
        for key in self.jobs.keys() - self._records.keys():
            yield Change(key, "not_run", True)

    def _left_out(self) -> Iterator[Change]:
        """What the lock has and a narrowed run lacks may never have been asked for."""
        for change in self.changes:
            key, absent = change.key, change.key not in self.found
            if change.worse and key not in self.jobs.keys() - self.found.keys() and (absent or change.kind == "cases"):
                other_dtypes = any(each[:4] == key[:4] for each in self.found) if absent else False
                choices = {"cases", *["dtypes"] * absent, *["ops"] * (absent and not other_dtypes)}
                if all(choices & set(narrowed) for narrowed in self._covering(key)):
                    yield Change(key, "narrowed", True)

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


def _answers_for(run: Run, kernels: set[tuple[str, ...]], key: Key) -> bool:
    """A run of a whole suite also shows that a kernel is gone from it, though it may be its backend's last."""
    gone = not run.narrowed and key.op in run.claimed and key.backend not in run.claimed[key.op]
    return any(device == key.device and (gone or backend == key.backend) for backend, _, device in kernels)


def _badness(found: Record) -> tuple[bool, float]:
    return is_failure(found), found.get("error", {}).get("worst", 0)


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
