"""Why a kernel's cases did not pass: its failures by cause, its known issues, and the reasons for skips."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from optest.report.patterns import suggestions
from optest.report.records import Record, by_cause, cause, is_failure
from optest.report.summary import rerun_command

# Past this many failures in a report, it keeps only the first few of each cause, dtype and check.
MOST_FAILURES = 10_000
_FEW = 3
_ISSUE = "\nknown issue "  # begins a line of an excused case's message

Scope = tuple[str, str]  # a dtype and a check


@dataclass(frozen=True)
class Example:
    dtype: str
    check: str
    case: str
    message: str
    rerun: str
    picture: Record | None
    line: int | None  # of a replayed file
    call: str | None  # that line's text


@dataclass
class Group:
    """Cases that went wrong for one reason."""

    summary: str
    counts: Counter[Scope] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)  # what the failures of a cause have in common


@dataclass
class Evidence:
    causes: dict[tuple[str, ...], Group] = field(default_factory=dict)
    issues: dict[str, Group] = field(default_factory=dict)  # by name
    skips: dict[str, Counter[Scope]] = field(default_factory=dict)  # by reason

    def add(self, found: Record, flags: Sequence[str], failures_so_far: int) -> None:
        scope = found["dtype"], found["check"]
        if found["status"] == "skipped":
            self.skips.setdefault(found["message"], Counter())[scope] += 1
        elif is_failure(found):
            found["findings"] = found.get("findings") or [{"kind": found["status"], "subject": ""}]
            summary = "{subject}: {kind}".format_map(found["findings"][0]).removeprefix(": ")
            group = self.causes.setdefault(cause(found), Group(summary))
            group.counts[scope] += 1
            if failures_so_far <= MOST_FAILURES or group.counts[scope] <= _FEW:
                group.examples.append(_example(found, found["message"], _rerun(found, flags)))
        else:
            self._add_excused(found, scope, flags)

    def add_patterns(self, records: Sequence[Record]) -> None:
        """From all of one run's records of this kernel, each of which has been added."""
        for failures in by_cause(records):
            # A pattern is a hint, which `symptoms` of another shape than this version's do not give.
            with suppress(ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                group = self.causes[cause(failures[0])]
                group.patterns = group.patterns or suggestions(failures, records)

    def _add_excused(self, found: Record, scope: Scope, flags: Sequence[str]) -> None:
        message, *notes = found["message"].split(_ISSUE)
        for name in found["known_issues"]:
            if name not in self.issues:
                own = (note.removeprefix(f"{name}: ") for note in notes if note.startswith(f"{name}: "))
                self.issues[name] = Group(next(own, ""))
            group = self.issues[name]
            group.counts[scope] += 1
            if group.counts[scope] == 1:
                group.examples.append(_example(found, message, f"{_rerun(found, flags)} --no-known"))


def _rerun(found: Record, flags: Sequence[str]) -> str:
    return found.get("rerun") or rerun_command(found, flags)


def _example(found: Record, message: str, rerun: str) -> Example:
    optional = map(found.get, ("picture", "line", "call"))
    return Example(found["dtype"], found["check"], found["case"], message, rerun, *optional)
