"""What a person reads after a replay, gathered in bounded memory."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from optest.report.findings import counted
from optest.report.markup import columns
from optest.report.records import STATUSES, Record, cause, is_failure
from optest.run.replay.model import NO_SPEC

_MOST_GROUPS = 500  # of failures, of reasons and of names: a file can have any number
_MOST_LINES = 5
_ALIKE = 80  # characters that the reasons of a group share, numbers apart
_SHOWN = 200  # characters of a call


@dataclass
class _Group:
    first: Record
    lines: list[int] = field(default_factory=list)
    count: int = 0


@dataclass
class ReplayCounts:
    statuses: Counter[str] = field(default_factory=Counter)
    failures: int = 0
    undecided: int = 0  # the first line that may be wrong and has no verdict
    _by_op: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    _groups: dict[str, dict[object, _Group]] = field(default_factory=lambda: defaultdict(dict))
    _ungrouped: Counter[str] = field(default_factory=Counter)

    def add(self, record: Record) -> None:
        status, reason = record["status"], record["message"].partition(":")[0]
        self.statuses[status] += 1
        if record.get("undecided") and not self.undecided:
            self.undecided = record["line"]
        if status != "skipped":
            self._by_op[record["op"]][status] += 1
        if is_failure(record):
            self.failures += 1
            self._group("failures", cause(record), record)
        elif status == "skipped" and NO_SPEC in reason:
            self._group("no_spec", record["api"], record)
        elif status == "skipped" or reason.startswith("gradients"):
            self._group("untried", (record["op"], re.sub(r"\d+", "", record["message"])[:_ALIKE]), record)

    def _group(self, section: str, key: object, record: Record) -> None:
        groups = self._groups[section]
        if key not in groups and len(groups) >= _MOST_GROUPS:
            self._ungrouped[section] += 1
            return
        group = groups.setdefault(key, _Group(record))
        group.count += 1
        group.lines = [*group.lines, record["line"]][:_MOST_LINES]

    def lines(self) -> Iterator[str]:
        yield from self._table()
        for group in self._groups["failures"].values():
            yield from _failure(group)
        yield from self._rest("failures")
        if untried := self._groups["untried"]:
            yield from ("", "Left untried:")
            for group in untried.values():
                message = group.first["message"].splitlines()[0]
                yield f"  {_numbers(group.lines, group.count)}: {group.first['api'] or 'unreadable'}: {message}"
            yield from self._rest("untried")
        if missing := sorted(self._groups["no_spec"].values(), key=lambda each: (-each.count, each.first["api"])):
            yield from ("", "No spec:")
            yield from columns([[f"  {each.first['api']}", f"{each.count:,}"] for each in missing])
            yield from self._rest("no_spec")
        parts = (f"{self.statuses[status]:,} {status}" for status in STATUSES if self.statuses[status])
        yield from ("", f"{counted(self.statuses.total(), 'call')}: {', '.join(parts)}")

    def _table(self) -> Iterator[str]:
        shown = [status for status in STATUSES if self.statuses[status] and status != "skipped"]
        rows = [[op, *(f"{row[each]:,}" if row[each] else "" for each in shown)] for op, row in self._by_op.items()]
        return columns([["calls", *shown], *sorted(rows)] if rows else [])

    def _rest(self, section: str) -> list[str]:
        count = self._ungrouped[section]
        return [f"  and {counted(count, 'more line')} of other kinds, which --json lists"] if count else []


def _numbers(lines: list[int], count: int) -> str:
    more = f" and {count - len(lines):,} more" if count > len(lines) else ""
    return f"line{'s' * (count > 1)} {', '.join(map(str, lines))}{more}"


def _failure(group: _Group) -> Iterator[str]:
    first = group.first
    yield from ("", "  ".join((f"line {first['line']}", first["op"], first["dtype"], first["check"], first["status"])))
    yield f"  {first['call'][:_SHOWN]}{'...' * (len(first['call']) > _SHOWN)}"
    yield from (f"  {line}" for line in first["message"].splitlines())
    if group.count > 1:
        yield f"  and {_numbers(group.lines[1:], group.count - 1)} like it"
    yield f"  rerun: {first['rerun']}"
