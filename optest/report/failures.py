"""A run's failures and limits in words: what is wrong first, then a line for each limit, then a case of each fault."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from optest.report.accuracies import accuracy_met
from optest.report.contrasts import only_when
from optest.report.findings import compact, counted, some
from optest.report.harms import times
from optest.report.patterns import suggestions
from optest.report.ranking import UNGRADED, Group, Member, precedence, ranked
from optest.report.records import Record

_HEADINGS = {"wrong": "Wrong:", UNGRADED: "Failed:", "imprecise": "Imprecise, which `--accuracy native` accepts:"}
_LONGEST_LIMIT = 200


@dataclass(frozen=True)
class _Entry:
    severity: str
    fails: bool
    order: tuple[float, ...]
    lead: list[str]
    details: list[str]


def failures(by_op: Iterable[Sequence[Record]], flags: Sequence[str] | None) -> Iterator[str]:
    """`by_op` gives all the records of one op at a time. `flags` are for a rerun, if the command line can make one."""
    entries, accuracies = list[_Entry](), list[str]()
    for records in by_op:
        for own in _by_kernel(records):
            groups = ranked(own)
            entries += (_entry(group, own, flags) for group in groups)
            if any(each.fails for each in groups) and (met := accuracy_met(own)):
                accuracies.append(f"  {_subject(own[0])} {met}")
    entries.sort(key=lambda each: each.order)
    for severity, heading in _HEADINGS.items():
        yield from _section(heading, [line for each in entries if each.severity == severity for line in each.lead])
    advice = " (`--write-spec FILE` writes a spec that accepts them)" * (flags is not None)
    for fails, heading in {True: f"Limits{advice}:", False: "Limits, which do not fail it:"}.items():
        yield from _section(
            heading, [each.lead[0] for each in entries if (each.severity, each.fails) == ("limit", fails)]
        )
    yield from _section("Accuracy:", accuracies)
    for each in entries:
        yield from (*each.details, "") if each.details else ()


def _section(heading: str, lines: Sequence[str]) -> Sequence[str]:
    return (heading, *lines, "") if lines else ()


def _by_kernel(records: Iterable[Record]) -> Iterable[list[Record]]:
    groups = defaultdict(list)
    for each in records:
        groups[each["op"], each["backend"], each["kernel"], each["device"]].append(each)
    return groups.values()


def _subject(found: Record) -> str:
    return found["op"] + f" ({found['kernel']})" * (found["kernel"] != "torch")


def _entry(group: Group, records: Sequence[Record], flags: Sequence[str] | None) -> _Entry:
    shown, when = group.in_order_of_showing[0], only_when(group.records, records)
    order = precedence(group.severity, group.input, group.members[0].harm, group.count)
    cases = f"{counted(group.count, 'case')} in {some(each['dtype'] for each in group.records)}"
    if group.severity == "limit":
        words = ", ".join(filter(None, (cases, when, f"such as {shown.record['case']}")))
        line = f"  {_subject(shown.record)}: {shown.text.splitlines()[0][:_LONGEST_LIMIT]} ({words})"
        return _Entry(group.severity, group.fails, order, [line], [])
    size = f", by up to {compact(group.excess)}x" * (group.excess >= 2)
    plainest = min(group.members, key=lambda each: each.input.rank).harm.excess
    less = f" (by {times(plainest)}x there)" * (2 * plainest < group.excess)
    remarks = "; ".join(filter(None, (f"on {group.input.phrase}{less}", when, _other_attr(group))))
    lead = [f"  {_subject(shown.record)}: {group.title}{size} ({cases})", f"    {remarks}"]
    return _Entry(group.severity, group.fails, order, lead, list(_details(group, shown, records, flags)))


def _other_attr(group: Group) -> str:
    tried = [each["explained_by"] for each in group.records if "explained_by" in each]
    setting, count = next(iter(Counter(filter(None, tried)).most_common()), ("", 0))
    return f"its results are those for {setting}" * (count > max(len(tried) / 2, 1))


def _details(group: Group, shown: Member, records: Sequence[Record], flags: Sequence[str] | None) -> Iterator[str]:
    first, others = shown.record, [each for each in group.records if each is not shown.record]
    label = f"  ({first['kernel']})" * (first["kernel"] != "torch")
    yield "  ".join(first[key] for key in ("op", "dtype", "check", "case")) + label
    ceilings = (line for line in first["message"].splitlines() if line.startswith("past the ceiling"))
    yield from (f"  {line}" for line in dict.fromkeys((*shown.text.splitlines(), *ceilings)))
    if others:
        where = "; ".join(some(each[key] for each in others) for key in ("dtype", "check"))
        yield f"  and {counted(len(others), 'more case')} like it ({where}), such as {others[0]['case']}"
    # A record has the symptoms of its first finding.
    if leading := [
        each.record for each in group.members if each.finding is next(iter(each.record.get("findings", ())), None)
    ]:
        yield from (f"  pattern: {line}" for line in suggestions(leading, records))
    if flags is not None:
        yield f"  rerun: {rerun_command(first, flags)}"


def first_failure(records: Sequence[Record]) -> Record:
    return next(each for each in ranked(records) if each.fails).in_order_of_showing[0].record


def rerun_command(found: Record, flags: Sequence[str]) -> str:
    own = [] if "--kernel" in flags or found["kernel"] == "torch" else ["--kernel", found["kernel"]]
    case = [f"--case={found['case']}"] if found["case"].startswith("-") else ["--case", found["case"]]
    return shlex.join(["optest", "run", found["op"], *own, *flags, "--dtype", found["dtype"], *case])
