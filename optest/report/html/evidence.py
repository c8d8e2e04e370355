"""Why a kernel's cases did not pass: its failures and limits by cause, its known issues, and the reasons for skips."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from optest.report import ranking
from optest.report.contracts import Contract
from optest.report.harms import Harm, findings_of, harm_of
from optest.report.html.sources import Source
from optest.report.ordinariness import Ordinariness
from optest.report.patterns import suggestions
from optest.report.ranking import Member
from optest.report.records import Record

# Past this many failures in a report, it keeps only the worst few of each cause, dtype and check.
MOST_FAILURES = 10_000
FAR = 10  # times the budget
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
    run: int  # the number of its source
    rarity: int  # the rank of its input
    picture: Record | None
    line: int | None  # of a replayed file
    call: str | None  # that line's text


@dataclass
class Extent:
    """How many cases are affected, how badly, and on how ordinary an input."""

    harm: Harm
    input: Ordinariness
    count: int = 1
    excess: float = 0.0  # the largest, which the case with the most harm need not have
    far: int = 0  # the cases that are over FAR times the budget

    def __add__(self, other: "Extent") -> "Extent":
        worst, plainest = max(self.harm, other.harm), min(self.input, other.input, key=lambda each: each.rank)
        return Extent(worst, plainest, self.count + other.count, max(self.excess, other.excess), self.far + other.far)


@dataclass
class Group:
    """Cases that went wrong for one reason."""

    name: str  # which stays the same from one report to the next, for links
    severity: str  # empty for a known issue
    fails: bool
    title: str
    explanation: str = ""  # a known issue's cause
    extents: dict[Scope, Extent] = field(default_factory=dict)
    patterns: list[str] = field(default_factory=list)  # what the failures of a cause have in common
    _examples: list[tuple[tuple[float, ...], Example]] = field(default_factory=list)

    def count(self, member: Member, excess: float) -> None:
        scope, own = _scope(member.record), Extent(member.harm, member.input, 1, excess, int(excess > FAR))
        self.extents[scope] = self.extents[scope] + own if scope in self.extents else own

    def keep(self, member: Member, message: str, rerun: str, source: Source) -> None:
        found = member.record
        names, optional = (*_scope(found), found["case"]), map(found.get, ("picture", "line", "call"))
        example = Example(*names, message, rerun, source.number, member.input.rank, *optional)
        self._examples.append((member.order, example))

    @property
    def examples(self) -> list[Example]:
        """The worst first."""
        return [example for _, example in sorted(self._examples, key=lambda each: each[0])]

    @property
    def extent(self) -> Extent:
        first, *others = self.extents.values()
        return sum(others, first)

    @property
    def order(self) -> tuple[float, ...]:
        return self.order_of(self.extent)

    def order_of(self, extent: Extent) -> tuple[float, ...]:
        if not self.severity:  # of known issues the most harmful is first, as it is the one that the cell names
            return len(ranking.ORDER), -extent.harm.level, -extent.excess, -extent.count
        return ranking.precedence(self.severity, extent.input, extent.harm, extent.count)


@dataclass
class Evidence:
    causes: dict[str, Group] = field(default_factory=dict)  # by name
    issues: dict[str, Group] = field(default_factory=dict)  # by name
    skips: dict[str, Counter[Scope]] = field(default_factory=dict)  # by reason

    def add(self, records: Sequence[Record], jobs: Sequence[Contract], source: Source, failures: int) -> None:
        """All of one run's records of this kernel, after so many `failures` of others."""
        groups, room = ranking.ranked(records), MOST_FAILURES - failures
        for ranked in groups:
            own = self._add_cause(ranked, source, room if ranked.fails else 0)
            room -= ranked.count * ranked.fails
            own.patterns = own.patterns or _patterns(ranked, groups, records)
        excused = defaultdict(list)
        for found in records:
            if found["status"] == "skipped" and "limits" not in found:
                self.skips.setdefault(found["message"], Counter())[_scope(found)] += 1
            for name in found.get("known_issues", ()):
                excused[name].append(found)
        for name, cases in excused.items():
            kinds = {kind for job in jobs for kind in job["known_issues"].get(name, {}).get("findings", ())}
            self._add_issue(name, cases, kinds, source)

    def _add_cause(self, ranked: ranking.Group, source: Source, room: int) -> Group:
        wording = ranked.cause.wording and f"{zlib.crc32(ranked.cause.wording.encode(errors='replace')):08x}"
        parts = (ranked.severity if ranked.fails else "listed", ranked.kind, ranked.subject, wording)
        name = "/".join(filter(None, parts))
        group = self.causes.setdefault(name, Group(name, ranked.severity, ranked.fails, ranked.title))
        seen, plainest = Counter[Scope](), dict[Scope, int]()
        for at, member in enumerate(ranked.members):
            group.count(member, member.harm.excess)
            scope, rarity = _scope(member.record), member.input.rank
            seen[scope] += 1
            if at < room or seen[scope] <= _FEW or rarity < plainest[scope]:
                group.keep(member, member.record["message"], source.rerun(member.record), source)
            plainest[scope] = min(rarity, plainest.get(scope, rarity))
        return group

    def _add_issue(self, name: str, cases: Iterable[Record], kinds: set[str], source: Source) -> None:
        """`kinds` are the findings that it excuses, as a case may have others that another issue does."""
        group, scopes = self.issues.setdefault(name, Group(f"known/{name}", "", False, name)), defaultdict(list)
        for found in cases:
            own = [each for each in findings_of(found) if each["kind"] in kinds] or findings_of(found)
            scopes[_scope(found)].append(member := Member(found, max(own, key=harm_of)))
            group.count(member, max(harm_of(each).excess for each in own))
        for members in scopes.values():
            for member in _telling(members):
                message, *notes = member.record["message"].split(_ISSUE)
                causes = (note.removeprefix(f"{name}: ") for note in notes if note.startswith(f"{name}: "))
                group.explanation = group.explanation or next(causes, "")
                group.keep(member, message, f"{source.rerun(member.record)} --no-known", source)


def _telling(members: Iterable[Member]) -> Iterable[Member]:
    """The worst, the most ordinary, and the furthest over its budget, which one with a NaN would hide."""
    ordered = sorted(members, key=lambda each: each.order)
    plainest, furthest = min(ordered, key=lambda each: each.input.rank), max(ordered, key=lambda each: each.harm.excess)
    return {id(each): each for each in (ordered[0], plainest, furthest)}.values()


def _scope(found: Record) -> Scope:
    return found["dtype"], found["check"]


def _patterns(ranked: ranking.Group, groups: Sequence[ranking.Group], records: Sequence[Record]) -> list[str]:
    """A pattern is sought in a record's first finding, so each case is shown to it with only the one that matters."""
    if not ranked.fails:
        return []

    def alone(member: Member) -> Record:
        found = member.record
        symptoms = found.get("symptoms", {}) if member.finding == findings_of(found)[0] else {}
        return found | {"findings": [member.finding], "symptoms": symptoms}

    alike = (each for each in groups if each.fails and each.severity == ranked.severity)
    members = [member for each in alike if each.subject == ranked.subject for member in each.members]
    related = {id(each.record): each for each in (*members, *ranked.members)}
    passed = [each for each in records if each["status"] == "passed"]
    # A pattern is a hint, which `symptoms` of another shape than this version's do not give.
    with suppress(ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return suggestions(list(map(alone, ranked.members)), [*passed, *map(alone, related.values())])
    return []
