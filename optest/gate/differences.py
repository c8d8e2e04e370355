"""Two runs, case by case."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from optest.formats.elements import FORMATS
from optest.gate.changes import Change, error_changes
from optest.gate.entries import DIRECTIONS, Errors, Key, errors
from optest.report.records import Record, is_failure

Pair = tuple[Record | None, Record | None]
_MEASURES = {"error", "layout_error", "worst"}
_COMPARED = (
    "id",
    "backend",
    "kernel",
    "device",
    "dtype",
    "check",
    "case",
    "status",
    "known_issues",
    "bits",
    *_MEASURES,
)


@dataclass(frozen=True)
class Difference:
    """One op in one dtype."""

    key: Key
    cases: int
    shared: int  # by both runs
    identical: int
    moved: int
    restated: Sequence[Pair]  # the cases that changed status, or that only one run has
    errors: Mapping[str, tuple[Errors | None, Errors | None]]  # by direction, over the cases that both runs measured

    @property
    def error_changes(self) -> list[Change]:
        return [each for way in DIRECTIONS for each in error_changes(self.key, way, *self.errors[way], headroom=True)]

    @property
    def is_worse(self) -> bool:
        return any(is_worse(*pair) for pair in self.restated) or any(each.worse for each in self.error_changes)


def _difference(key: Key, pairs: Sequence[Pair]) -> Difference:
    shared = [(old, new) for old, new in pairs if old and new]
    same = [old["bits"] == new["bits"] for old, new in shared if "bits" in old and "bits" in new]
    measured = [(old, new) for old, new in shared if _MEASURES & old.keys() and _MEASURES & new.keys()]
    before, after = ([_with_error(pair[side]) for pair in measured] for side in (0, 1))
    restated = [(old, new) for old, new in pairs if state(old) != state(new)]
    found = {way: (errors(before, way), errors(after, way)) for way in DIRECTIONS}
    return Difference(key, len(pairs), len(shared), sum(same), len(same) - sum(same), restated, found)


class Packed:
    """A run's records by op, compressed, as a million of them would take gigabytes."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.ops: dict[str, list[bytes]] = {}
        for op, own in groupby(records, itemgetter("op")):
            kept = [{key: each[key] for key in _COMPARED if key in each} for each in own]
            self.ops.setdefault(op, []).append(zlib.compress(json.dumps(kept).encode(), 1))

    def by_kernel(self, op: str) -> dict[tuple[str, str, str], dict[tuple[str, str, str], Record]]:
        found: dict[tuple[str, str, str], dict[tuple[str, str, str], Record]] = {}
        for each in (record for block in self.ops.get(op, ()) for record in json.loads(zlib.decompress(block))):
            cases = found.setdefault((each["backend"], each["kernel"], each["device"]), {})
            cases[each["dtype"], each["check"], each["case"]] = each
        return found

    def count(self) -> int:
        """Of the distinct cases."""
        return sum(
            len({each["id"] for each in cases.values()}) for op in self.ops for cases in self.by_kernel(op).values()
        )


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


def differences(before: Packed, after: Packed) -> Iterator[Difference]:
    for op in dict.fromkeys([*before.ops, *after.ops]):
        old, new = before.by_kernel(op), after.by_kernel(op)
        kernels = {name: name for name in (*old, *new)}
        # In a migration the kernel, backend or device is what changes.
        gone, come = ([name for name in one if name not in other] for one, other in ((old, new), (new, old)))
        if len(gone) == len(come) == 1:
            kernels[gone[0]] = kernels.pop(come[0])
        for first, second in kernels.items():
            cases = old.get(first, {}), new.get(second, {})
            pairs = defaultdict(list)
            for case in {**cases[0], **cases[1]}:
                pairs[case[0]].append((cases[0].get(case), cases[1].get(case)))
            yield from (_difference(Key(*second, op, dtype), each) for dtype, each in pairs.items())
