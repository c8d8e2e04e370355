"""One kernel's row of the board: a cell for each dtype, and one for the 0-size cases."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from optest.ops.tolerances import worst_standings
from optest.report.accuracies import Accuracy
from optest.report.cells import CaseCounts, Cell, counted_cell
from optest.report.contracts import Contract
from optest.report.html.evidence import Evidence, Scope
from optest.report.html.sources import Source
from optest.report.records import Record

ZERO_SIZE = "0-size"


def column_of(scope: Scope) -> str:
    dtype, check = scope
    return ZERO_SIZE if check == "zero_size" else dtype


@dataclass
class Row:
    tallies: defaultdict[Scope, CaseCounts] = field(default_factory=lambda: defaultdict(CaseCounts))
    evidence: Evidence = field(default_factory=Evidence)
    accuracies: defaultdict[str, Accuracy] = field(default_factory=lambda: defaultdict(Accuracy))  # by dtype
    properties: dict[str, dict[str, str]] = field(default_factory=dict)  # by dtype
    sources: list[Source] = field(default_factory=list)

    def add(self, records: Sequence[Record], jobs: Sequence[Contract], source: Source, failures: int) -> Counter[str]:
        """All of one run's records of this kernel, after so many `failures` of others. Returns their outcomes."""
        self.sources.append(source)
        outcomes = Counter(self.tallies[each["dtype"], each["check"]].add(each) for each in records)
        for found in records:
            self.accuracies[found["dtype"]].add(found)
            if found.get("properties"):
                so_far = self.properties.get(found["dtype"], {})
                self.properties[found["dtype"]] = worst_standings([so_far, found["properties"]])
        for job in jobs:
            self.accuracies[job["dtype"]].hold_to(job)
        self.evidence.add(records, jobs, source, failures)
        return outcomes

    @property
    def flags(self) -> str:
        """Those of its runs that change a verdict."""
        return " ".join(dict.fromkeys(flag for each in self.sources for flag in each.judging_flags))

    def columns(self) -> dict[str, list[CaseCounts]]:
        columns: dict[str, list[CaseCounts]] = defaultdict(list)
        for (dtype, check), tally in self.tallies.items():
            # That a dtype is unsupported says nothing about empty tensors.
            if check != "zero_size" or tally.outcomes["failed"] or tally.silent or not self._is_unsupported(dtype):
                columns[column_of((dtype, check))].append(tally)
        return columns

    def cells(self) -> dict[str, Cell]:
        return {name: counted_cell(tallies, self._is_unsupported(name)) for name, tallies in self.columns().items()}

    def _is_unsupported(self, column: str) -> bool:
        return self.tallies.get((column, "forward"), CaseCounts()).mostly_unsupported
