"""Failures and limits in groups, one for each finding, in the order in which a reader should meet them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from optest.oracle.verdict import manner
from optest.report.harms import LOUD, MANNERS, MEASURED, Harm, findings_of, harm_of, title_of
from optest.report.ordinariness import Ordinariness, ordinariness
from optest.report.records import Record, is_failure

UNGRADED = "failed"  # the severity of a failure whose record has none, which may be as bad as `wrong`
ORDER = ("wrong", UNGRADED, "imprecise", "limit")

# How to find, in a message about several findings, the line of one whose words say more than its kind does.
_MARKS = {
    "raised": " raised ",
    "crashed": "process crashed",
    "sanitizer": "compute-sanitizer",
    "dtype": "{} has dtype ",
    "malformed": "",
    "registration": " registration of the op ",
    "property": "does not keep",
}
_LONGEST_TITLE = 200
_NARROW_MISS = 100  # times the budget
_READABLE_ELEMENTS = 1000


class Cause(NamedTuple):
    """What the findings of a group share."""

    op: str
    backend: str
    kernel: str
    device: str
    kind: str
    subject: str
    wording: str  # of an error, without its numbers
    trial: str  # the way in which the call was made, if a plain one does not show it


@dataclass(frozen=True)
class Member:
    """One finding of one case."""

    record: Record
    finding: Mapping[str, Any]

    @property
    def harm(self) -> Harm:
        return harm_of(self.finding)

    @property
    def input(self) -> Ordinariness:
        return ordinariness(self.record["case"], self.record["check"])

    @property
    def order(self) -> tuple[float, ...]:
        """The worst first. Of equals, the more ordinary and then the smaller, which is easier to read."""
        harm = self.harm
        return -harm.level, -harm.excess, self.input.rank, _elements(self.record["case"])

    @property
    def text(self) -> str:
        """The only finding of a case has the whole message."""
        return (
            self.finding.get("text")
            or self.record["message"]
            or title_of(self.finding["kind"], self.finding["subject"])
        )

    @property
    def is_narrow_miss(self) -> bool:
        return 0 < self.harm.excess < _NARROW_MISS

    @property
    def is_large(self) -> bool:
        return _elements(self.record["case"]) > _READABLE_ELEMENTS

    @property
    def line(self) -> str:
        """Its own line of the record's message, or nothing for a kind whose title says as much."""
        if (mark := _MARKS.get(self.finding["kind"])) is None:
            return ""
        lines, mark = self.text.splitlines(), mark.format(self.finding["subject"])
        return next((each for each in lines if mark in each), "")

    @property
    def cause(self) -> Cause:
        found, how = self.record, manner(self.finding["kind"], self.finding["subject"], self.line)
        return Cause(
            found["op"], found["backend"], found["kernel"], found["device"], *how, self.finding.get("trial", "")
        )


@dataclass(frozen=True)
class Group:
    severity: str  # one of ORDER
    cause: Cause
    fails: bool  # false for the limits of an example's kernel, which are only listed
    members: Sequence[Member]  # one for each case, the worst first

    @property
    def kind(self) -> str:
        return self.cause.kind

    @property
    def subject(self) -> str:
        return self.cause.subject

    @property
    def count(self) -> int:
        return len(self.members)

    @property
    def records(self) -> list[Record]:
        return [each.record for each in self.members]

    @property
    def worst(self) -> Record:
        return self.members[0].record

    @property
    def excess(self) -> float:
        """Of the worst case, as a multiple of the budget. It is 0 for a finding that is not measured."""
        return self.members[0].harm.excess

    @property
    def most_ordinary(self) -> Record:
        """The worst of the cases with the most ordinary input."""
        return min(self.members, key=lambda each: each.input.rank).record

    @property
    def input(self) -> Ordinariness:
        return ordinariness(self.most_ordinary["case"], self.most_ordinary["check"])

    @property
    def in_order_of_showing(self) -> list[Member]:
        """A narrow miss may be the spec's fault, so it does not speak for a wide one, nor a large case for a small."""
        return sorted(self.members, key=lambda each: (each.is_narrow_miss, each.is_large, each.input.rank))

    @property
    def title(self) -> str:
        title = self.members[0].line[:_LONGEST_TITLE] or title_of(self.kind, self.subject)
        return title + f", in the trial `{self.cause.trial}`" * bool(self.cause.trial)


def precedence(severity: str, input_: Ordinariness, harm: Harm, count: int) -> tuple[float, ...]:
    """The key that groups are sorted by."""
    return ORDER.index(severity), input_.rank, -harm.level, -harm.excess, -count


def ranked(records: Iterable[Record]) -> list[Group]:
    """A case is in the group of each of its findings. Passes and known issues are in none, apart from their limits.

    Each severity of a finding has its own group, so that many imprecise cases cannot hide a few wrong ones.
    """
    members = defaultdict(list)
    for severity, cause, fails, member in _graded(records):
        members[severity, cause, fails].append(member)
    groups = [Group(*key, sorted(own, key=lambda each: each.order)) for key, own in members.items()]
    return sorted(groups, key=lambda each: precedence(each.severity, each.input, each.members[0].harm, each.count))


def _graded(records: Iterable[Record]) -> Iterator[tuple[str, Cause, bool, Member]]:
    failures = []
    for found in records:
        if "limits" in found:
            yield from (("limit", cause, False, each) for cause, each in _members(found, found["limits"]).items())
        if is_failure(found):
            failures.append((found.get("severity", UNGRADED), _members(found, findings_of(found))))
    # A record has the severity of its worst finding. A milder case tells what the others are when they stand alone.
    mild: dict[Cause, float] = {}
    for severity, members in failures:
        for cause, each in members.items() if severity in ("imprecise", "limit") else ():
            mild[cause] = max(mild.get(cause, 0.0), each.harm.excess)
    for severity, members in failures:
        grades = {cause: _severity(severity, each, mild.get(cause, -1.0)) for cause, each in members.items()}
        if severity not in grades.values():
            grades[max(members, key=lambda cause: members[cause].harm)] = severity
        yield from ((grades[cause], cause, True, each) for cause, each in members.items())


def _severity(whole: str, member: Member, mild_up_to: float) -> str:
    """Where nothing tells, a finding is as bad as its case."""
    if own := member.finding.get("severity"):
        return str(own)
    harm = member.harm
    if whole in (UNGRADED, "limit") or harm.excess > mild_up_to:
        return whole
    return "imprecise" if harm.level == MEASURED else "limit" if harm.level in (LOUD, MANNERS) else whole


def _members(found: Record, findings: Iterable[Mapping[str, Any]]) -> dict[Cause, Member]:
    """The members of a list of tensors share a cause, and the worst stands for them."""
    members: dict[Cause, Member] = {}
    for each in (Member(found, finding) for finding in findings):
        if (cause := each.cause) not in members or each.harm > members[cause].harm:
            members[cause] = each
    return members


def _elements(case: str) -> int:
    shapes = re.findall(r"\d{1,9}(?:x\d{1,9})*", case.partition("-")[0])
    return max((math.prod(map(int, each.split("x"))) for each in shapes), default=0)


def by_cause(records: Iterable[Record]) -> list[list[Record]]:
    """The failures by their first findings, the worst group first, each with the case to show at its head."""
    groups = (group.in_order_of_showing for group in ranked(records) if group.fails)
    leading = ([each.record for each in group if each.finding is findings_of(each.record)[0]] for group in groups)
    return [each for each in leading if each]
