"""Runs boiled down to a board, with a row for each kernel on each device."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from optest.formats.elements import FORMATS
from optest.report.accuracies import accuracy_line
from optest.report.cells import Cell
from optest.report.findings import counted
from optest.report.html.evidence import Group
from optest.report.html.rows import ZERO_SIZE, Row
from optest.report.html.sources import Source, source_of
from optest.report.records import Record
from optest.report.runs import Run

OUTCOMES = ("passed", "failed", "known", "unsupported", "skipped")  # `unsupported` only if a known issue lists it
_CHOICES = {"dtypes": "some of the dtypes", "cases": "some of the cases"}


class Key(NamedTuple):
    op: str
    backend: str
    device: str
    kernel: str

    @property
    def target(self) -> str:
        return f"{self.backend}-{self.device}".removesuffix("-")  # a line that was not replayed has no device

    @property
    def own_kernel(self) -> str:
        """Empty for the kernel that is named after its backend."""
        return "" if self.kernel == self.backend else self.kernel


_KEY = itemgetter(*Key._fields)


@dataclass
class Board:
    rows: defaultdict[Key, Row] = field(default_factory=lambda: defaultdict(Row))
    sources: list[Source] = field(default_factory=list)
    totals: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by target
    unplaced: Counter[str] = field(default_factory=Counter)  # why replayed lines became no case
    failures: int = 0
    undecided: int = 0  # replayed calls that may be wrong
    shard_faults: list[str] = field(default_factory=list)

    def add(self, run: Run, name: str) -> None:
        """Keeps little of the run, so that any number of them fit in memory."""
        source = source_of(run, name, len(self.sources))
        self.sources.append(source)
        for each in _unfinished(run):
            self.rows[Key(*_KEY(each))].tallies[each["dtype"], each["check"]].cut = True
        kernels, jobs = defaultdict(list), defaultdict(list)
        for found in run.records:
            if found["dtype"]:
                kernels[_KEY(found)].append(found)
            else:
                self._add_unplaced(found)
        for job in run.jobs:
            jobs[_KEY(job)].append(job)
        for names, records in kernels.items():
            key = Key(*names)
            outcomes = self.rows[key].add(records, jobs[names], source, self.failures)
            self.totals[key.target] += outcomes
            self.failures += outcomes["failed"]
        self.undecided += sum(bool(each.get("undecided")) for each in run.records)

    def _add_unplaced(self, found: Record) -> None:
        self.totals[Key(*_KEY(found)).target]["skipped"] += 1
        self.unplaced[found["message"]] += 1

    def causes(self) -> list[tuple[Key, Group]]:
        """Of every kernel's failures and limits, the worst first."""
        found = [(key, group) for key, row in sorted(self.rows.items()) for group in row.evidence.causes.values()]
        return sorted(found, key=lambda each: each[1].order)

    def accuracies(self) -> dict[Key, str]:
        """A line for each kernel of which there is more to say than that it meets what its spec asks."""
        notable = (
            (key, row)
            for key, row in sorted(self.rows.items())
            if row.evidence.causes or any(each.meets_strict is not None for each in row.accuracies.values())
        )
        return {key: line for key, row in notable if (line := accuracy_line(row.accuracies))}

    def cells(self) -> dict[Key, dict[str, Cell]]:
        """By op, with the op of the worst failure first."""
        failing = dict.fromkeys(key.op for key, group in self.causes() if group.fails)
        places = {op: at for at, op in enumerate(failing)}
        ordered = sorted(self.rows, key=lambda key: (places.get(key.op, len(places)), key))
        return {key: self.rows[key].cells() for key in ordered}

    @property
    def missing(self) -> int:
        return sum(each.missing for each in self.sources)

    @property
    def outcomes(self) -> Counter[str]:
        return sum(self.totals.values(), Counter[str]())

    def verdict(self) -> tuple[str, str]:
        """A state, as of a cell, and a headline."""
        if self.failures:
            causes = sum(each.fails for row in self.rows.values() for each in row.evidence.causes.values())
            return "failed", f"{counted(self.failures, 'case')} failed, with {counted(causes, 'cause')}"
        if self.missing:
            return "partial", f"No verdict: {counted(self.missing, 'case')} did not run"
        if self.shard_faults:
            return "partial", "No verdict: the shards do not make one whole run"
        if self.undecided:
            return "partial", f"No verdict: {counted(self.undecided, 'replayed call')} may be wrong"
        if not (outcomes := self.outcomes)["passed"]:
            return "skipped", "No verdict: no case passed"
        apart = ["known issues"] * bool(outcomes["known"] + outcomes["unsupported"])
        apart += ["limits"] * any(row.evidence.causes for row in self.rows.values())
        return "passed", f"No case failed, apart from {' and '.join(apart)}" if apart else "No case failed"

    def caveats(self) -> Iterator[str]:
        """Why the board may show less than it seems to."""
        yield from self.shard_faults
        for each in self.sources:
            if each.missing:
                yield (
                    f"Partial: in {each.name}, {each.missing:,} of {counted(each.planned, 'planned case')} did not "
                    "run, so any cell may lack some."
                )
        for choice, words in _CHOICES.items():
            if names := [each.name for each in self.sources if choice in each.narrowed]:
                yield f"Only {words} were run for {', '.join(names)}."
        if names := [each.name for each in self.sources if each.ignores_known]:
            yield f"With --no-known, known issues count as failures in {', '.join(names)}."

    def version(self, target: str) -> str:
        found = (each.backends.get(target, {}).get("version") for each in self.sources)
        return ", ".join(dict.fromkeys(str(each) for each in found if each))


def columns_of(cells: Mapping[Key, Mapping[str, Cell]]) -> list[str]:
    """The 0-size column is always there, so that its being empty shows."""
    present = {name for row in cells.values() for name in row}
    return [*(name for name in FORMATS if name in present), ZERO_SIZE]


def _unfinished(run: Run) -> list[Mapping[str, Any]]:
    """A row for each job that has no result, and in a partial run for the job of its last result."""
    missing = run.missing
    if not (missing or run.lacks_shards):
        return []
    job_of = itemgetter(*Key._fields, "dtype", "check")
    begun = set(map(job_of, run.records))
    due = list(run.jobs)
    if run.lacks_shards:  # a shard has whole checks, and each of its jobs lists the dtype's other checks
        due += [job | {"check": check} for job in run.jobs for check in job.get("checks", ())]
    last = [each for each in run.records[-1:] if each["dtype"] and missing]
    return [*(job for job in due if job_of(job) not in begun), *last]
