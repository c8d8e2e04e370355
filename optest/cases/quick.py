"""The quick level: the fewest cheap rows of a covering array that still try each common level once."""

from collections.abc import Sequence

from optest.cases.design import Design, Label, Row
from optest.cases.model import Case

_OVERHEAD = 2000  # what a case costs beside its elements, in elements
_MOST_ELEMENTS = 20_000


def quick_rows(design: Design, rows: Sequence[tuple[Row, Case]]) -> set[int]:
    """Their numbers. Of a design that is not pairwise, which only repeats another with a difference, the first."""
    if not design.pairwise:
        return {0} if rows and rows[0][1].largest <= _MOST_ELEMENTS else set()
    # Of a factor that has only rare levels beside its default, as the history has, the first two stand for all.
    sampled = {
        level for each in design.factors if each.kind in ("history", "frozen", "omitted") for level in each.levels[1:3]
    }

    def tried(row: Row) -> set[Label]:
        masking = {name: each for name, each in row.items() if each.masking}
        common = ((name, each) for name, each in (masking or row).items() if each.meets is None or each in sampled)
        return {(name, label) for name, each in common for label in each.paired_as}

    new = {at: tried(row) for at, (row, case) in enumerate(rows) if case.largest <= _MOST_ELEMENTS}
    kept = {0}
    done = new.pop(0, set())
    while new := {at: labels - done for at, labels in new.items() if labels - done}:
        kept.add(best := max(new, key=lambda at: len(new[at]) / (rows[at][1].largest + _OVERHEAD)))
        done = new[best]
    return kept
