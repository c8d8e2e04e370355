"""The gate's and the diff's findings, in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from optest.gate.changes import Change
from optest.gate.differences import Difference, is_worse, state
from optest.gate.entries import Errors, Key
from optest.ops.tolerances import KEPT
from optest.report.findings import counted
from optest.report.markup import columns, one_line


def target(key: Key) -> str:
    kernel = key.backend if key.kernel == key.backend else f"{key.kernel} on {key.backend}"
    return one_line(f"{f'{key.op} {key.dtype}'.strip()} ({kernel}, {key.device})")


def describe(change: Change) -> str:
    return one_line(_sentence(change))


def _sentence(change: Change) -> str:
    facts, worse = change.facts, change.worse
    match change.kind:
        case "failed":
            first = facts["first"]
            cause = first["message"].partition("\n")[0]
            return f"{counted(facts['count'], 'case')} failed, such as {first['case']}: {cause}"
        case "out_of_memory":
            return f"{counted(facts['count'], 'case')} did not run, for lack of memory; use fewer workers"
        case "not_run":
            return "it was planned, but has no results"
        case "narrowed":
            return "the run was narrowed, and leaves out some of its cases"
        case "absent":
            return "the lock has it, but " + (
                "the run was narrowed, and leaves it out" if facts["narrowed"] else "it was not run"
            )
        case "no_verdict":
            return f"it {facts['why']}"
        case "unjudged":
            how = "must now raise an error (`raises`)" if facts["how"] == "raises" else "is now skipped"
            return (
                f"what {'may have been' if facts['added'] else 'was'} judged {how}: {counted(facts['count'], 'case')}"
            )
        case "ceiling":
            error, case = facts["error"], facts["record"]["case"]
            return (
                f"the {facts['direction']} error of {error:.2g} in {case} is over the ceiling of {facts['ceiling']:g}"
            )
        case "thin":
            return f"it has fewer cases than {facts['wide']}: {facts['cases']:,} against {facts['most']:,}"
        case "status" if facts["new"] == "removed":
            return f"it is gone; it was {facts['old']}"
        case "status":
            return (
                f"it is new, and {facts['new']}"
                if facts["old"] == "removed"
                else f"it was {facts['old']}, and is now {facts['new']}"
            )
        case "cases":
            return f"cases were {'dropped' if worse else 'added'}: from {facts['old']:,} to {facts['new']:,}"
        case "values":
            return f"fewer values are judged: from {facts['old']:,} to {facts['new']:,}"
        case "substitute":
            return "it is now marked as given by --kernel, so no run would show that it is gone"
        case "unrecorded":
            return f"its {facts['name']} is no longer recorded"
        case "measured":
            return f"the {facts['direction']} error is {'no longer' if worse else 'now'} measured"
        case "error":
            how = "grew" if worse else "fell"
            return (
                f"the {facts['figure']} {facts['direction']} error {how} from {facts['old']:.1e} to {facts['new']:.1e}"
            )
        case "property" if facts["new"] is None:
            return f"it is no longer measured whether it is {facts['name']}"
        case "property":
            return f"it is {'now' if facts['new'] == KEPT else 'no longer' if worse else 'not'} {facts['name']}"
        case "tolerance":
            return f"the tolerance got {'looser' if worse else 'tighter'}: {_setting(facts)}"
        case "scope":
            return f"the kernel {'may be spared some' if worse else 'gets more'} calls: {_setting(facts)}"
    return f"the known issue {facts['name']} was {facts['how']}"


def _setting(facts: Mapping[str, Any]) -> str:
    old, new = ("unset" if each is None else each for each in (facts["old"], facts["new"]))
    return f"{facts['name']} was {old}, and is {new}"


def difference_lines(found: Sequence[Difference]) -> Iterator[str]:
    rows = [
        ["", "cases", "bit-identical", "moved", "changed status", "worst forward error", "worst backward error", ""]
    ]
    for each in found:
        counts = (each.cases, each.identical, each.moved, len(each.restated))
        errors = (_moved(*each.errors[direction]) for direction in ("forward", "backward"))
        rows.append([target(each.key), *(f"{n:,}" for n in counts), *errors, "WORSE" * each.is_worse])
    yield from columns(rows)
    for each in found:
        if lines := [*map(describe, each.error_changes), *_status_lines(each)]:
            yield from ("", target(each.key), *(f"  {line}" for line in lines))
    totals = (sum(each.identical for each in found), sum(each.moved for each in found))
    changed, worse = sum(len(each.restated) for each in found), sum(each.is_worse for each in found)
    verdict = f"{counted(worse, 'row')} got worse" if worse else "nothing got worse"
    yield from ("", f"{totals[0]:,} bit-identical, {totals[1]:,} moved, {changed:,} changed status; {verdict}")


def _moved(old: Errors | None, new: Errors | None) -> str:
    if old is None or new is None:
        return "-"
    return " to ".join(dict.fromkeys(f"{each['worst']:.1e}" for each in (old, new)))


def _status_lines(difference: Difference) -> Iterator[str]:
    moves = [((state(old), state(new), is_worse(old, new)), old or new) for old, new in difference.restated]
    examples = {move: record["case"] for move, record in reversed(moves) if record}
    for move, count in Counter(move for move, _ in moves).items():
        line = f"{move[0]} to {move[1]}{' (worse)' * move[2]}: {counted(count, 'case')}, such as {examples[move]}"
        yield one_line(line)
