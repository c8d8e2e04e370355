"""One cell of a table of ops by dtypes, wherever it is shown. It never looks safer than its cases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from optest.report.findings import compact
from optest.report.harms import LOUD, Harm, findings_of, harm_of, times
from optest.report.ranking import ORDER, UNGRADED
from optest.report.records import Record, is_failure

LEGEND = (
    "A figure is the worst forward error in ulp. ok: passed, with no error to measure. n/a: known to be unsupported.",
    "* marks the worst that known issues excuse, such as 12x for 12 times the budget, which is the error allowed.",
)


@dataclass(frozen=True)
class Cell:
    state: str  # failed, partial, unsupported, known, limited, passed or skipped
    label: str  # the worst error, or a word
    note: str = ""  # how many cases are affected, or how badly

    @property
    def text(self) -> str:
        return f"{self.label} ({self.note})" if self.note else self.label


@dataclass
class CaseCounts:
    """What a cell needs to know of some cases, so that their records need not be kept."""

    outcomes: Counter[str] = field(default_factory=Counter)  # `unsupported` only if a known issue lists it
    severities: Counter[str] = field(default_factory=Counter)  # of the failures
    refused: int = 0  # failures in which the kernel refused the dtype
    limited: int = 0  # cases that only list limits
    undecided: int = 0  # replayed calls that may be wrong, and have no verdict
    ulp: float = -1.0  # the worst among the cases that passed
    excess: float = 0.0  # the worst that a known issue excuses
    harm: Harm | None = None  # likewise, of what is not measured
    silent: bool = False  # whether a known issue excuses more than a refusal
    cut: bool = False  # its run ended before these cases, or during them

    def add(self, found: Record) -> str:
        """Returns the outcome that it was counted as."""
        outcome = "failed" if is_failure(found) else found["status"]
        self.outcomes[outcome] += 1
        self.limited += "limits" in found
        self.undecided += bool(found.get("undecided"))
        if outcome == "passed":
            if found.get("ulp") is not None and found["check"] != "zero_size":
                self.ulp = max(self.ulp, found["ulp"])
        elif outcome == "failed":
            self.severities[found.get("severity", UNGRADED)] += 1
            self.refused += found["status"] == "unsupported"
        elif outcome != "skipped":
            for harm in map(harm_of, findings_of(found)):
                self.excess, self.silent = max(self.excess, harm.excess), self.silent or harm.level != LOUD
                if not harm.excess:
                    self.harm = max(self.harm or harm, harm)
        return outcome

    @property
    def mostly_unsupported(self) -> bool:
        return self.outcomes["unsupported"] > self.outcomes["passed"] + self.outcomes["known"]


def cell_of(records: Iterable[Record]) -> Cell:
    """For the records of one kernel in one dtype."""
    forward, others = CaseCounts(), CaseCounts()
    for found in records:
        (forward if found["check"] == "forward" else others).add(found)
    return counted_cell([forward, others], forward.mostly_unsupported)


def counted_cell(parts: Sequence[CaseCounts], unsupported: bool) -> Cell:
    """`unsupported` says that most forward cases were refused, as a known issue expects."""
    counts = sum((each.outcomes for each in parts), Counter[str]())
    if failed := counts["failed"]:
        if failed == sum(each.refused for each in parts):
            return Cell("failed", "REFUSED")
        worst = min((name for each in parts for name in each.severities), key=ORDER.index)
        count = sum(each.severities[worst] for each in parts)
        note = "" if worst == UNGRADED else worst if count == failed else f"{count:,} {worst}"
        return Cell("failed", f"{failed:,} FAIL", note)
    cell = _without_failures(parts, counts, unsupported)
    note = f"{cell.label} in {cell.note}" if cell.state == "known" else cell.note
    if any(each.cut for each in parts):
        return Cell("partial", "partial" if counts else "not run", note)
    return Cell("partial", "undecided", note) if any(each.undecided for each in parts) else cell


def _without_failures(parts: Sequence[CaseCounts], counts: Counter[str], unsupported: bool) -> Cell:
    is_refused = unsupported or (counts["unsupported"] and not counts["passed"] + counts["known"])
    if is_refused and not any(each.silent for each in parts):
        return Cell("unsupported", "n/a")
    if excused := counts["known"] + counts["unsupported"]:
        excess, harms = max(each.excess for each in parts), [each.harm for each in parts if each.harm]
        words = [f"{times(excess)}x"] * bool(excess) + ([max(harms).word] if harms else [])
        return Cell("known", f"{', '.join(words)}*", f"{excused:,} known")
    ulp = max(each.ulp for each in parts)
    figure = "-" if not counts["passed"] else "ok" if ulp < 0 else compact(ulp)
    if limited := sum(each.limited for each in parts):
        return Cell("limited", figure, f"{limited:,} limited")
    return Cell("passed" if counts["passed"] else "skipped", figure)
