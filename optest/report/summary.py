"""What a person reads after a run: the table, the failures by cause, and what was left untried."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

from optest.errors import shortened
from optest.formats.elements import FORMATS
from optest.ops.imports import LIBRARY
from optest.ops.model import Op
from optest.ops.tolerances import KEPT, PROPERTIES
from optest.report.cells import LEGEND, cell_of
from optest.report.findings import counted, some
from optest.report.markup import columns
from optest.report.records import STATUSES, Record, is_failure

_SCREEN = 20  # rows of the table
_UNTRIED = {
    "derivative": "`{}: none`",
    "opt_in": "the kernel has no `accepts: [{}]` in a spec",
    "where": "outside `{}`",
    "attr": "the kernel does not name {}, so it stayed at its default",
    "input": "the kernel does not name {}, so it was always omitted",
    "dtype": "the kernel does not claim {}",
    "device": "the kernel {}",
    "backend": "the {0} kernel: choose it with --backend {0}",
    "pytest_backend": "the {0} kernel: choose it with --optest-backend {0}",
    "no_kernel": "no {} kernel",
    "second": "second derivatives: ask for them with checks=['double_gradient']",
    "work": "cases that the reference is too slow for: give a smaller example",
    "stream": "other streams and CUDA graphs, as the kernel's call does not name `stream`",
    "whole": "other shapes, layouts and special values, as the kernel takes no call that is smaller than the example",
    "no_gpu": "the calls that the spec lists under `large`, as they need a GPU",
    "no_large": "a large tensor, as the spec or the cost of its reference allows none",
    "no_rows": "a large tensor, as the op has no independent rows that are cheap to repeat",
}


def _grouped(records: Iterable[Record], key: Callable[[Record], Hashable]) -> list[list[Record]]:
    groups = defaultdict(list)
    for each in records:
        groups[key(each)].append(each)
    return list(groups.values())


def table(records: Sequence[Record], reproducing: bool = False, in_python: bool = False) -> Iterator[str]:
    """Op by dtype, with the worst forward error among the cases that passed."""
    present = {each["dtype"] for each in records}
    dtypes = [name for name in FORMATS if name in present]
    several = len({(each["kernel"], each["device"]) for each in records}) > 1
    rows = [["worst ulp", *dtypes]]
    for group in _grouped(records, lambda each: (each["op"], each["kernel"], each["device"])):
        cells = {same[0]["dtype"]: cell_of(same).text for same in _grouped(group, lambda each: each["dtype"])}
        name = f"{group[0]['op']} ({group[0]['kernel']})" if several else group[0]["op"]
        rows.append([name, *(cells.get(dtype, "") for dtype in dtypes)])
    yield from columns(rows)
    if any("known_issues" in each for each in records):
        yield from LEGEND
    if not reproducing and any(map(is_failure, records)):
        option = "reproduce=DIR" if in_python else "optest run ... --reproduce DIR"
        yield f"`{option}` shrinks each failure to a script that shows it without optest"


def accuracy(records: Iterable[Record]) -> Iterator[str]:
    """For a kernel that was held to `native`, and had some cases judged by `strict` too."""
    tried = [each for each in records if "meets_strict" in each]
    for group in _grouped(tried, lambda each: each["dtype"]):
        missed = {each["check"] for each in group if not each["meets_strict"]}
        met = "also meets `strict`" if not missed else f"does not meet `strict` ({', '.join(sorted(missed))})"
        yield f"In {group[0]['dtype']} it was held to `native`, and {met}, on {counted(len(group), 'plain case')}"


def model_sized(records: Iterable[Record]) -> Iterator[str]:
    """How much of the largest such case of each op was judged, and by what means."""
    groups = _grouped((each for each in records if "coverage" in each), _target)
    for each in (max(group, key=lambda each: each["judged"] + each["left_out"]) for group in groups):
        counts = f"{each['judged']:,} of {counted(each['judged'] + each['left_out'], 'element')}"
        yield f"{each['op']} {each['case']}: judged {counts}, {each['coverage']}"


def properties(records: Iterable[Record]) -> Iterator[str]:
    """For one kernel, each property. For many, those that lack one."""
    tried = (each for each in records if each["check"] == "execution")
    groups = _grouped(tried, lambda each: (*_target(each), each["device"]))
    lines = []
    for name in PROPERTIES:
        seen = [[each for each in group if name in each.get("properties", ())] for group in groups]
        lacking = [each for group in seen for each in group if each["properties"][name] != KEPT]
        if len(groups) > 1 and any(seen):
            count = sum(bool(group) for group in seen)
            kept = count - len({(*_target(each), each["device"]) for each in lacking})
            others = f"; not {some(each['op'] for each in lacking)}" * bool(lacking)
            lines.append(f"{name}: {kept:,} of {counted(count, 'kernel')}{others}")
        else:
            dtypes = some(each["dtype"] for each in lacking)
            lines.append(f"{name}: {f'no ({dtypes})' if lacking else 'yes' if any(seen) else 'not measured'}")
    if groups:
        yield from ("", "Properties:", *(f"  {line}" for line in lines))


def _target(found: Record) -> tuple[str, ...]:
    return found["op"], found["backend"], found["kernel"]


def untried(
    counts: Mapping[tuple[str, str, str], int], records: Iterable[Record], further: Iterable[str] = ()
) -> Iterator[str]:
    if reasons := [*untried_reasons(counts, records), *further]:
        yield from ("", "Left untried:", *(f"  {each}" for each in reasons))


def untried_reasons(counts: Mapping[tuple[str, str, str], int], records: Iterable[Record]) -> Iterator[str]:
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for (op, rule, detail), count in counts.items():
        reasons[_UNTRIED[rule].format(detail)][op] += count
    for each in records:
        if each["status"] == "skipped" and "limits" not in each:
            reasons[f"skipped, as {each['message']}"][each["op"]] += 1
    for reason, ops in reasons.items():
        yield f"{reason} ({some(ops)}{': ' + counted(ops.total(), 'case') if ops.total() else ''})"


def stale_issues(records: Sequence[Record]) -> Iterator[str]:
    """Sound only where every case of each op has run."""
    named, excusing = {}, set()
    for each in records:
        target = each["backend"], each["device"], each["op"]
        excusing |= {(name, *target) for name in each.get("known_issues", ())}
        for name, file in zip(each.get("named_by", ()), each.get("named_in", ()), strict=False):
            named[name, *target] = f"  {name} for {each['op']}, in known_issues/{file}"
    if stale := sorted({line for key, line in named.items() if key not in excusing}):
        yield from ("", "Known issues that no longer fail:", *stale)


def whose_kernels(specs: Iterable[Op], records: Iterable[Record]) -> Iterator[str]:
    """A line for each suite that had a kernel judged, and for a kernel that was given in place of the spec's."""
    by_op = {op.name: op for op in specs}
    groups = defaultdict(list)
    for op_name, kernel, device in dict.fromkeys((each["op"], each["kernel"], each["device"]) for each in records):
        if (op := by_op.get(op_name)) and op.example:
            yield f"Judged your kernel {kernel} by the reference {op_name}, on {device}"
        elif op:
            groups[op.root, any(each.name == kernel for each in op.kernels)].append((op_name, kernel, device))
    for (root, is_own), judged in groups.items():
        ops, kernels, devices = (some(column, 4) for column in zip(*judged, strict=True))
        folder = "this folder" if shortened(root) == "." else shortened(root)
        suite = "the built-in library" if root == LIBRARY else f"the suite in {folder}"
        what = f"kernel{'s' * (len({each[1] for each in judged}) > 1)} {kernels}"
        whose = f"the {what} of {suite}" if is_own else f"your {what} by the spec of {suite}"
        yield f"Judged {whose}, on {devices}" + f": {ops}" * (len(groups) > 1)


def failed_cases(records: Iterable[Record], ops: int) -> Iterator[str]:
    """Once more, as the failures have scrolled far away by the end of a long table, and a CI log may keep only that."""
    if ops > _SCREEN and (failed := [*filter(is_failure, records)]):
        cases = (" ".join(each[key] for key in ("op", "dtype", "check", "case")) for each in failed)
        yield f"Failed, as shown at the top: {some(cases, 4)}"


def totals(records: Sequence[Record], planned: int) -> str:
    counts = Counter(each["status"] for each in records)
    parts = [f"{counts[status]:,} {status}" for status in STATUSES if counts[status]]
    parts += [f"{planned - len(records):,} not run"] * (planned > len(records))
    return f"{counted(planned, 'case')}: {', '.join(parts)}"
