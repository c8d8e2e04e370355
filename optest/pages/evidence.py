"""Why a kernel's cases did not pass: its failures by cause, its known issues, and the reasons for skips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from optest.errors import Place
from optest.reports.pictures import PICTURE
from optest.reports.records import Record, cause, is_failure
from optest.reports.stored import Optional, count, number, require, text
from optest.reports.summary import _rerun as rerun_command

# Past this many failures in a report, it keeps only the first few of each cause, dtype and check.
MOST_FAILURES = 20_000
_FEW = 3
_ISSUE = "\nknown issue "  # begins a line of an excused case's message

Scope = tuple[str, str]  # a dtype and a check

_DETAILS = {
    "ulp": Optional(lambda value: value is None or number(value)),
    "findings": Optional([{"kind": text, "subject": text}]),
    "known_issues": Optional([text]),
    "picture": Optional(PICTURE),
    "line": Optional(count),
    "rerun": Optional(text),
}


def require_details(found: Record, at: int, path: Path) -> None:
    """Check the fields that a report reads and `read_run` does not."""
    status, ulp = found["status"], found.get("ulp")
    if status == "passed" and (ulp is None or number(ulp)):
        return
    place, name = Place(str(path)), f"results[{at}]"
    require({name: found}, {name: _DETAILS}, place, "results file")
    excused = "known_issues" in found
    if status == "known" and not found.get("known_issues"):
        raise place.error(f"the results file is damaged: `{name}` is `known`, and names no known issue")
    if excused and status not in ("known", "unsupported"):
        raise place.error(f"the results file is damaged: `{name}` has `known_issues`, and is `{status}`")
    if status != "skipped" and not found["dtype"]:
        raise place.error(f"the results file is damaged: `{name}` has no dtype, and is `{status}`")


@dataclass(frozen=True)
class Example:
    dtype: str
    check: str
    case: str
    message: str
    rerun: str
    line: int | None  # of a replayed file
    picture: Record | None


@dataclass
class Group:
    """Cases that went wrong for one reason."""

    summary: str
    counts: Counter[Scope] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)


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
            findings = found.get("findings") or [{"kind": found["status"], "subject": ""}]
            summary = f"{findings[0]['subject']}: {findings[0]['kind']}".removeprefix(": ")
            group = self.causes.setdefault(cause(found | {"findings": findings}), Group(summary))
            group.counts[scope] += 1
            if failures_so_far <= MOST_FAILURES or group.counts[scope] <= _FEW:
                group.examples.append(_example(found, found["message"], _rerun(found, flags)))
        else:
            self._add_excused(found, scope, flags)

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
    picture = found.get("picture")
    return Example(found["dtype"], found["check"], found["case"], message, rerun, found.get("line"), picture)
