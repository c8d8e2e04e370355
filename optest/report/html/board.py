"""Runs boiled down to a board, with a row for each kernel on each device."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from optest.formats.elements import FORMATS
from optest.report.findings import counted
from optest.report.html.rows import ZERO_SIZE, Cell, Row
from optest.report.records import Record, is_failure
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


@dataclass(frozen=True)
class Source:
    """One results file, or the shards of one run."""

    name: str
    planned: int
    missing: int
    seed: int
    narrowed: tuple[str, ...]
    backends: Mapping[str, Mapping[str, Any]]


@dataclass
class Board:
    rows: defaultdict[Key, Row] = field(default_factory=lambda: defaultdict(Row))
    sources: list[Source] = field(default_factory=list)
    totals: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by target
    unplaced: Counter[str] = field(default_factory=Counter)  # why replayed lines became no case
    failures: int = 0
    shard_faults: list[str] = field(default_factory=list)

    def add(self, run: Run, name: str) -> None:
        """Keeps little of the run, so that any number of them fit in memory."""
        source = Source(name, run.planned, run.missing, run.seed, tuple(run.narrowed), run.backends)
        self.sources.append(source)
        for each in _unfinished(run) if source.missing else ():
            self.rows[Key(*_KEY(each))].tallies[each["dtype"], each["check"]].cut = True
        kernels = defaultdict(list)
        for found in run.records:
            kernels[_KEY(found)].append(found)
        for key, records in kernels.items():
            self._add_kernel(Key(*key), records, run.rerun_flags)

    def _add_kernel(self, key: Key, records: Sequence[Record], flags: Sequence[str]) -> None:
        totals, failures_before = self.totals[key.target], self.failures
        for found in records:
            outcome = "failed" if is_failure(found) else found["status"]
            totals[outcome] += 1
            if not found["dtype"]:
                self.unplaced[found["message"]] += 1
                continue
            row = self.rows[key]
            tally = row.tallies[found["dtype"], found["check"]]
            tally.outcomes[outcome] += 1
            if outcome != "passed":
                self.failures += outcome == "failed"
                row.evidence.add(found, flags, self.failures)
            elif found.get("ulp") is not None and found["check"] != "zero_size":
                tally.ulp = max(tally.ulp, found["ulp"])
        if self.failures > failures_before:
            self.rows[key].evidence.add_patterns(records)

    def cells(self) -> dict[Key, dict[str, Cell]]:
        """By op, with the ops that fail first."""
        cells = {key: row.cells() for key, row in self.rows.items()}
        failing = {key.op for key, row in self.rows.items() if row.evidence.causes}
        return {key: cells[key] for key in sorted(cells, key=lambda key: (key.op not in failing, key))}

    @property
    def missing(self) -> int:
        return sum(each.missing for each in self.sources)

    @property
    def outcomes(self) -> Counter[str]:
        return sum(self.totals.values(), Counter[str]())

    def verdict(self) -> tuple[str, str]:
        """A state, as of a cell, and a headline."""
        if self.failures:
            causes = sum(len(row.evidence.causes) for row in self.rows.values())
            return "failed", f"{counted(self.failures, 'case')} failed, with {counted(causes, 'cause')}"
        if self.missing:
            return "partial", f"No verdict: {counted(self.missing, 'case')} did not run"
        if self.shard_faults:
            return "partial", "No verdict: the shards do not make one whole run"
        if not (outcomes := self.outcomes)["passed"]:
            return "skipped", "No verdict: no case passed"
        excused = outcomes["known"] + outcomes["unsupported"]
        return "passed", "No case failed, apart from known issues" if excused else "No case failed"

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

    def version(self, target: str) -> str:
        found = (each.backends.get(target, {}).get("version") for each in self.sources)
        return ", ".join(dict.fromkeys(str(each) for each in found if each))


def columns_of(cells: Mapping[Key, Mapping[str, Cell]]) -> list[str]:
    """The 0-size column is always there, so that its being empty shows."""
    present = {name for row in cells.values() for name in row}
    return [*(name for name in FORMATS if name in present), ZERO_SIZE]


def _unfinished(run: Run) -> list[Mapping[str, Any]]:
    """A row for each job of a partial run that has no result, and for the job of its last result."""
    job_of = itemgetter(*Key._fields, "dtype", "check")
    begun = set(map(job_of, run.records))
    last = [each for each in run.records[-1:] if each["dtype"]]
    return [*(job for job in run.jobs if job_of(job) not in begun), *last]
