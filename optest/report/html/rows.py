"""One kernel's row of the board: a cell for each dtype, and one for the 0-size cases."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from optest.report.findings import compact
from optest.report.html.evidence import Evidence, Scope

ZERO_SIZE = "0-size"


@dataclass
class StatusCounts:
    """One check in one dtype."""

    outcomes: Counter[str] = field(default_factory=Counter)
    ulp: float = -1.0  # the worst among the cases that passed
    cut: bool = False  # its run ended before it, or during it


@dataclass(frozen=True)
class Cell:
    state: str  # failed, partial, unsupported, known, passed or skipped
    label: str  # the worst error in ulp, or a word


@dataclass
class Row:
    tallies: defaultdict[Scope, StatusCounts] = field(default_factory=lambda: defaultdict(StatusCounts))
    evidence: Evidence = field(default_factory=Evidence)

    def cells(self) -> dict[str, Cell]:
        columns: dict[str, list[StatusCounts]] = defaultdict(list)
        for (dtype, check), tally in self.tallies.items():
            if check != "zero_size":
                columns[dtype].append(tally)
            # That a dtype is unsupported says nothing about empty tensors.
            elif tally.outcomes["failed"] or not self._is_unsupported(dtype):
                columns[ZERO_SIZE].append(tally)
        return {name: _cell(tallies, self._is_unsupported(name)) for name, tallies in columns.items()}

    def _is_unsupported(self, column: str) -> bool:
        forward = self.tallies.get((column, "forward"), StatusCounts()).outcomes
        return forward["unsupported"] > forward["passed"] + forward["known"]


def _cell(tallies: list[StatusCounts], unsupported: bool) -> Cell:
    counts = sum((each.outcomes for each in tallies), Counter[str]())
    if counts["failed"]:
        return Cell("failed", f"{counts['failed']:,} FAIL")
    if any(each.cut for each in tallies):
        return Cell("partial", "partial" if counts else "not run")
    if unsupported or (counts["unsupported"] and not counts["passed"] + counts["known"]):
        return Cell("unsupported", "n/a")
    ulp = max(each.ulp for each in tallies)
    figure = "-" if not counts["passed"] else "ok" if ulp < 0 else compact(ulp)
    if counts["known"] or counts["unsupported"]:
        return Cell("known", f"{figure}*")
    return Cell("passed" if counts["passed"] else "skipped", figure)
