"""Two runs, case by case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from optest.formats.elements import FORMATS
from optest.gate.changes import Change, error_changes
from optest.gate.entries import DIRECTIONS, Errors, Key, errors
from optest.report.records import Record, is_failure
from optest.report.runs import Run

Pair = tuple[Record | None, Record | None]
_MEASURES = {"error", "layout_error", "worst"}


@dataclass(frozen=True)
class Difference:
    """One op in one dtype."""

    key: Key
    pairs: Sequence[Pair]

    @property
    def shared(self) -> list[tuple[Record, Record]]:
        return [(old, new) for old, new in self.pairs if old and new]

    @property
    def identical(self) -> int:
        return sum("bits" in old and old["bits"] == new.get("bits") for old, new in self.shared)

    @property
    def moved(self) -> int:
        return sum("bits" in old and "bits" in new and old["bits"] != new["bits"] for old, new in self.shared)

    @property
    def restated(self) -> list[Pair]:
        """The cases that changed status, or that only one run has."""
        return [(old, new) for old, new in self.pairs if state(old) != state(new)]

    def errors(self, direction: str) -> tuple[Errors | None, Errors | None]:
        """Over the cases that both runs measured."""
        both = [(old, new) for old, new in self.shared if _MEASURES & old.keys() and _MEASURES & new.keys()]
        before, after = (errors([_with_error(pair[side]) for pair in both], direction) for side in (0, 1))
        return before, after

    @property
    def error_changes(self) -> list[Change]:
        return [each for way in DIRECTIONS for each in error_changes(self.key, way, *self.errors(way), headroom=True)]

    @property
    def is_worse(self) -> bool:
        return any(is_worse(*pair) for pair in self.restated) or any(each.worse for each in self.error_changes)


def _with_error(record: Record) -> Record:
    """A chunk of --exhaustive has its worst error in ulp."""
    if (ulp := record.get("worst", {}).get("ulp")) is None:
        return record
    fmt = FORMATS[record["dtype"]]
    return {**record, "error": dict.fromkeys(("worst", "mean"), ulp * (fmt.epsilon if fmt.inexact else 1))}


def state(record: Record | None) -> str:
    if record is None:
        return "absent"
    return "known unsupported" if record["status"] == "unsupported" and not is_failure(record) else record["status"]


def is_worse(old: Record | None, new: Record | None) -> bool:
    if old is None or new is None:
        return is_failure(new) if new else True
    return _rank(new) < _rank(old)


def _rank(record: Record) -> int:
    return 0 if is_failure(record) else {"passed": 3, "unsupported": 1}.get(record["status"], 2)


def differences(before: Run, after: Run) -> Iterator[Difference]:
    old, new = _by_kernel(before), _by_kernel(after)
    for op in dict.fromkeys([*old, *new]):
        kernels = {name: name for name in (*old[op], *new[op])}
        # In a migration the kernel, backend or device is what changes.
        gone, come = (
            [name for name in one if name not in other] for one, other in ((old[op], new[op]), (new[op], old[op]))
        )
        if len(gone) == len(come) == 1:
            kernels[gone[0]] = kernels.pop(come[0])
        for first, second in kernels.items():
            cases = old[op].get(first, {}), new[op].get(second, {})
            pairs = defaultdict(list)
            for case in {**cases[0], **cases[1]}:
                pairs[case[0]].append((cases[0].get(case), cases[1].get(case)))
            yield from (Difference(Key(*second, op, dtype), each) for dtype, each in pairs.items())


def _by_kernel(run: Run) -> dict[str, dict[tuple[str, str, str], dict[tuple[str, str, str], Record]]]:
    found: dict[str, dict[tuple[str, str, str], dict[tuple[str, str, str], Record]]] = defaultdict(dict)
    for each in run.records:
        cases = found[each["op"]].setdefault((each["backend"], each["kernel"], each["device"]), {})
        cases[each["dtype"], each["check"], each["case"]] = each
    return found
