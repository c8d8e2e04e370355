"""What a run shows about one kernel in one dtype: an entry of the lock."""

import hashlib
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from optest.cases.jobs import POOLED
from optest.ops.tolerances import worst_standings
from optest.report.contracts import Contract
from optest.report.records import NOTHING_JUDGED, Record
from optest.report.runs import Run

STATUSES = ("removed", "unsupported", "partial", "supported")  # from worst to best
DIRECTIONS = {"forward": "forward", "backward": "gradient"}  # with the check that measures each
# The kinds of case in which no value is judged. Which are `ignored` follows the values, and so the seed.
UNJUDGED = ("raises", "skipped", "ignored")
Errors = Mapping[str, float]  # `worst`, `typical` and, where layouts were measured, `strided`


class Key(NamedTuple):
    backend: str
    kernel: str
    device: str
    op: str
    dtype: str

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Key":
        return cls(*(row[name] for name in cls._fields))


@dataclass(frozen=True)
class Entry:
    status: str
    cases: int = 0
    values: int = 0  # the forward values that the errors are taken over
    forward: Errors | None = None
    backward: Errors | None = None
    tolerance: Mapping[str, Any] = field(default_factory=dict)
    scope: Mapping[str, Any] | None = None  # None in a file that does not record it
    known_issues: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    unjudged: Mapping[str, Any] | None = None  # the hashes of each kind of case, the `seed`, and the hash of `all`
    properties: Mapping[str, str] = field(default_factory=dict)  # such as `deterministic`, with its standing
    hardware: str = ""  # on which those were measured
    substitute: bool = False
    reason: str | None = None  # for its latest loosening; empty while one is owed


def grouped(rows: Iterable[Mapping[str, Any]]) -> dict[Key, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[Key.of(row)].append(row)
    return groups


def entry(records: Sequence[Record], jobs: Sequence[Contract], ceilings: Mapping[str, float], run: Run) -> Entry:
    issues: dict[str, dict[str, Any]] = {}
    for job in jobs:
        for name, issue in job["known_issues"].items():
            issues[name] = {**issue, "cases": issue["cases"] + issues.get(name, {}).get("cases", 0)}
    properties = worst_standings(each.get("properties", {}) for each in records)
    backend = run.backends.get(f"{jobs[0]['backend']}-{jobs[0]['device']}", {})
    return Entry(
        status=_support(records),
        # Only 16-bit dtypes have the pooled cases, which must not make up for others.
        cases=sum(not each["case"].startswith(POOLED) for each in records),
        values=sum(each["judged"] for each in records if each["check"] == "forward" and "error" in each),
        forward=errors(records, "forward"),
        backward=errors(records, "backward"),
        tolerance={**jobs[0]["tolerance"], **{f"{direction}.ceiling": most for direction, most in ceilings.items()}},
        scope=jobs[0].get("scope"),
        known_issues=dict(sorted(issues.items())),
        unjudged=_unjudged(records, run.seed),
        properties=properties,
        hardware=str(backend.get("hardware", "")) if properties else "",
        substitute=jobs[0]["substitute"],
    )


def _unjudged(records: Sequence[Record], seed: int) -> dict[str, Any]:
    """Hashes, as counts would let one case make up for another."""
    hashes = [(_hash(each), _kind(each)) for each in records if not each["case"].startswith(POOLED)]
    kinds = {kind: own for kind in UNJUDGED if (own := sorted(case for case, its in hashes if its == kind))}
    return {"all": combined(case for case, _ in hashes), "seed": seed, **kinds}


def _hash(record: Record) -> str:
    return hashlib.sha256(ascii((record["check"], record["case"])).encode()).hexdigest()[:6]


def combined(hashes: Iterable[str]) -> str:
    """A hash of a set of cases, to which more can be added."""
    return f"{sum(int(each, 16) for each in hashes) % 16**6:06x}"


def _kind(record: Record) -> str | None:
    if record.get("raises"):
        return "raises"
    if record["status"] != "skipped":
        return None
    return "ignored" if record["message"] == NOTHING_JUDGED else "skipped"


def _support(records: Sequence[Record]) -> str:
    statuses = {each["status"] for each in records}
    if "unsupported" not in statuses:
        return "supported"
    # A kernel may return an empty tensor before it looks at the dtype.
    works = any(each["status"] == "passed" and each["check"] == "forward" for each in records)
    return "partial" if works else "unsupported"


def worst_error(record: Record, direction: str) -> float | None:
    if record["check"] == DIRECTIONS[direction] and "error" in record:
        return record["error"]["worst"]
    return record.get("layout_error", {}).get(direction)


def errors(records: Sequence[Record], direction: str) -> Errors | None:
    """The typical error is the mean over the cases, without the tenth of them at each end."""
    found = [each["error"] for each in records if each["check"] == DIRECTIONS[direction] and "error" in each]
    if not found:
        return None
    means, cut = sorted(each["mean"] for each in found), len(found) // 10
    figures = {
        "worst": max(each["worst"] for each in found),
        "typical": statistics.fmean(means[cut : len(means) - cut]),
    }
    # With the contiguous cases, as the few others alone would give a figure that moves with the seed.
    if strided := [each["layout_error"][direction] for each in records if direction in each.get("layout_error", ())]:
        figures["strided"] = max(figures["worst"], *strided)
    return {name: min(float(f"{value:.2g}"), sys.float_info.max) for name, value in figures.items()}
