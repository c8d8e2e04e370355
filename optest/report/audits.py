"""What `optest audit` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from optest.report.findings import counted, describe
from optest.run.audit.auditing import Audit


def op_lines(audits: Sequence[Audit]) -> Iterator[str]:
    """For one op, in each of its dtypes."""
    fates = Counter(fate for each in audits for fate in each.fates.values())
    passed = counted(sum(each.passed for each in audits), "case")
    yield f"{audits[0].op}: {counted(fates['rejected'], 'wrong kernel')} rejected; the reference passed {passed}"
    dtypes = defaultdict(list)
    for each in audits:
        for name, fate in each.fates.items():
            dtypes[fate, name].append(each.dtype)
    if same := [name for (fate, name), found in dtypes.items() if fate == "equivalent" and len(found) == len(audits)]:
        yield f"  discarded as equivalent: {', '.join(same)}"
    for (fate, name), found in dtypes.items():
        if fate in ("survived", "untried"):
            why = "; no case is small and smooth enough to derive a gradient for" * (fate == "untried")
            yield f"  SURVIVED: {name} ({', '.join(found)}){why}"
    for each in audits:
        if each.false_alarms:
            case, finding = each.false_alarms[0]
            count = counted(len(each.false_alarms), "case")
            yield f"  FALSE ALARM: the correctly rounded reference fails {count} in {each.dtype}, such as {case}"
            yield from (f"    {line}" for line in describe(finding).splitlines())
        elif not each.passed:
            yield f"  NOTHING JUDGED in {each.dtype}"


def totals(audits: Sequence[Audit]) -> str:
    fates = Counter(fate for each in audits for fate in each.fates.values())
    ops, survivors = len({each.op for each in audits}), sum(len(each.survivors) for each in audits)
    alarms = sum(len(each.false_alarms) for each in audits)
    return (
        f"{counted(ops, 'op')}: {counted(fates['rejected'], 'wrong kernel')} rejected, {fates['equivalent']:,} "
        f"equivalent, {counted(survivors, 'survivor')}, {counted(alarms, 'false alarm')}"
    )
