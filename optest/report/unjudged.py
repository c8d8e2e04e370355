"""Why a run in which nothing failed may still have no verdict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from optest.cases.jobs import POOLED
from optest.errors import OptestError
from optest.report.findings import counted
from optest.report.records import Record, lacked_memory

_MOST_CAUSES = 5


def require_verdict(
    records: Sequence[Record], named: Iterable[str] = (), some_cases: bool = False, shard: bool = False
) -> None:
    """For a run with no failure. Raises OptestError unless it judged all that it seems to have.

    `named` are the ops that were asked for by name. `some_cases` says that the run chose checks or cases.
    """
    if causes := list(_causes(records, named, some_cases, shard)):
        rest = [f"and {len(causes) - _MOST_CAUSES:,} more"] * (len(causes) > _MOST_CAUSES)
        raise OptestError(f"{'; '.join([*causes[:_MOST_CAUSES], *rest])}, so there is no verdict")


def _causes(records: Sequence[Record], named: Iterable[str], some_cases: bool, shard: bool) -> Iterator[str]:
    if short := sum(map(lacked_memory, records)):
        yield f"{counted(short, 'case')} lacked memory"
        return
    if not any(each["status"] == "passed" for each in records):
        yield "no case passed"
        return
    groups, named = defaultdict(list), dict.fromkeys(named)
    for each in records:
        groups[each["op"], each["dtype"], each["kernel"], each["device"]].append(each)
    present = {op for op, *_ in groups}
    judged = {each["op"] for each in records if each["status"] != "skipped"}
    for op in named:
        if op not in judged:
            yield f"every case of {op} was skipped" if op in present else f"{op} has no case"
    for (op, dtype, kernel, _), own in groups.items():
        if (op in judged or op not in named) and is_unjudged(own, some_cases, shard):
            yield f"{op} {dtype} ({kernel}) {why_unjudged(own)}"


def _has_values(record: Record) -> bool:
    return not (record.get("empty") or record.get("raises") or record["case"].startswith(POOLED))


def is_unjudged(records: Sequence[Record], some_cases: bool = False, shard: bool = False) -> bool:
    """Of one kernel in one dtype: whether it computed no value that was judged, and no known issue says why."""
    valued = [each for each in records if _has_values(each)]
    if any(each["status"] != "skipped" for each in valued):
        return False
    if shard and not any(each["check"] == "forward" for each in records):
        return False  # another shard has the cases that tell
    passed = any(each["status"] == "passed" for each in records)
    if some_cases:
        return passed and bool(valued)
    return passed or all(each["status"] == "skipped" for each in records)


def why_unjudged(records: Sequence[Record]) -> str:
    passed = any(each["status"] == "passed" for each in records)
    return "passed only on empty tensors or calls that must raise" if passed else "had every case skipped"
