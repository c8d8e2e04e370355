"""Reading results files into a board, with a check of each field that only a report uses."""

from collections.abc import Sequence
from pathlib import Path

from optest.checks.severity import SEVERITIES
from optest.collector import without_collection
from optest.errors import Place
from optest.ops.tolerances import STANDINGS
from optest.report.html.board import Board
from optest.report.merging import Named, merge
from optest.report.pictures import PICTURE
from optest.report.records import Record
from optest.report.runs import Run, read_run
from optest.report.stored import Optional, Values, count, number, one_of, require, text

_MEASURE = Optional(lambda value: value is None or number(value))
_SEVERITY = Optional(one_of(SEVERITIES))
_FINDINGS = Optional([{"kind": text, "subject": text, "excess": _MEASURE, "severity": _SEVERITY}])
_OF_A_PASS = {
    "severity": _SEVERITY,
    "limits": _FINDINGS,
    "meets_strict": Optional(one_of((True, False))),
    "properties": Optional(Values(one_of(STANDINGS))),
}
_DETAILS = _OF_A_PASS | {
    "ulp": _MEASURE,
    "findings": _FINDINGS,
    "picture": Optional(PICTURE),
    "line": Optional(count),
    "call": Optional(text),
    "rerun": Optional(text),
}


def read_board(paths: Sequence[Path]) -> Board:
    board, shards = Board(), list[Named]()
    with without_collection():  # it would walk a million records again and again, and they hold no cycle
        for path in paths:
            if (run := _checked_run(path)).shard:
                shards.append((path, run))
            else:
                board.add(run, path.name)
            del run  # before the next is read
        merged = merge(shards)
        board.shard_faults += merged.faults
        for run in merged.runs:
            board.add(run, f"the sharded run on {', '.join(run.backends)}")
    return board


def _checked_run(path: Path) -> Run:
    run, place = read_run(path), Place(str(path))
    for at, found in enumerate(run.records):
        # Most cases passed, and have nothing but `ulp` to check.
        is_plain = found["status"] == "passed" and _OF_A_PASS.keys().isdisjoint(found)
        if not (is_plain and _MEASURE.shape(found.get("ulp"))):
            require({f"results[{at}]": found}, {f"results[{at}]": _DETAILS}, place, "results file")
        if fault := _contradiction(found):
            raise place.error(f"the results file is damaged: `results[{at}]` is `{found['status']}`, and {fault}")
    return run


def _contradiction(found: Record) -> str:
    if found["status"] == "known" and not found.get("known_issues"):
        return "names no known issue"
    if "known_issues" in found and found["status"] not in ("known", "unsupported"):
        return "has `known_issues`"
    return "" if found["dtype"] or found["status"] == "skipped" else "has no dtype"
