"""A board as Markdown: the results for a pull request, and the supported dtypes for API docs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from optest.formats.elements import FORMATS
from optest.report.cells import LEGEND, Cell
from optest.report.findings import counted
from optest.report.harms import times
from optest.report.html.board import OUTCOMES, Board, Key, columns_of
from optest.report.html.evidence import Group
from optest.report.html.rows import ZERO_SIZE
from optest.report.markup import escaped, markdown_table
from optest.report.ranking import ORDER

Cells = Mapping[Key, Mapping[str, Cell]]

# GitHub refuses a comment of over 65,536 characters.
_MOST_ROWS, _MOST_CAUSES, _MOST_LINES, _LONGEST_MESSAGE = 60, 20, 20, 1000
_SUPPORT = {"passed": "yes", "unsupported": "no", "failed": "fails", "partial": "untested", "skipped": "untested"}


def markdown(board: Board) -> str:
    cells = board.cells()
    return "\n".join([*_results(board, cells), *_support(board, cells)])


def _caveats(board: Board) -> Iterator[str]:
    return (f"> {escaped(each)}\n" for each in board.caveats())


def _named(board: Board, target: str) -> str:
    return f"{target} {board.version(target)}".strip()


def _op(key: Key) -> str:
    return f"{key.op} ({key.own_kernel})" if key.own_kernel else key.op


def _backend(board: Board, key: Key) -> str:
    return f"{key.target} {board.rows[key].flags}".strip()


def _rest(count: int, noun: str) -> list[str]:
    return [f"And {counted(count, f'more {noun}')}.\n"] if count > 0 else []


def _results(board: Board, cells: Cells) -> Iterator[str]:
    yield from ("## Test results", "", f"**{board.verdict()[1]}.**", "", *_caveats(board))
    causes = [(f"In {_op(key)} on {_backend(board, key)}", group) for key, group in board.causes()]
    yield from _failures([(where, group) for where, group in causes if group.severity != "limit"])
    limits = [_limit(where, group) for where, group in causes if group.severity == "limit"]
    yield from _list("Limits", limits, "limit")
    met = [f"In {_op(key)} on {_backend(board, key)}, the kernel {line}." for key, line in board.accuracies().items()]
    yield from _list("Accuracy", met, "kernel")
    yield from _cases(board, cells)
    if table := _properties(board, cells, _MOST_ROWS):
        yield from ("### Properties", "", *table)
    runs = ([each.name, f"{each.planned:,}", str(each.seed), each.shown_flags or "none"] for each in board.sources)
    yield from ("### Runs", "", *markdown_table(["Results", "Cases", "Seed", "Flags"], list(runs)[:_MOST_ROWS]), "")
    yield from _rest(len(board.sources) - _MOST_ROWS, "run")


def _described(where: str, group: Group) -> str:
    extent = group.extent
    dtypes = ", ".join(name for name in FORMATS if any(dtype == name for dtype, _ in group.extents))
    worst = f", by up to {times(extent.excess)}x" if extent.excess else ""
    cases = f"{counted(extent.count, 'case')} ({dtypes}){worst}"
    return f"{where}, {group.title.rstrip('.')}: {cases}. The most ordinary input: {extent.input.phrase}."


def _failures(causes: Sequence[tuple[str, Group]]) -> Iterator[str]:
    for severity in ORDER:
        if own := [(where, group) for where, group in causes[:_MOST_CAUSES] if group.severity == severity]:
            yield f"### {severity.capitalize()}\n"
        for where, group in own:
            worst = group.examples[0]
            yield escaped(f"{_described(where, group)} The worst case is {worst.case}:")
            patterns = (f"pattern: {each}" for each in group.patterns)
            yield _fenced("\n".join([worst.message[:_LONGEST_MESSAGE], *patterns, f"rerun: {worst.rerun}"]))
    yield from _rest(len(causes) - _MOST_CAUSES, "cause")


def _limit(where: str, group: Group) -> str:
    return f"{_described(where, group)} It {'fails' if group.fails else 'does not fail'} the run."


def _list(heading: str, lines: Sequence[str], noun: str) -> Iterator[str]:
    if lines:
        yield from (f"### {heading}", "", *(f"- {escaped(each)}" for each in lines[:_MOST_LINES]), "")
        yield from _rest(len(lines) - _MOST_LINES, noun)


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"\n{fence}\n{text}\n{fence}\n"


def _cases(board: Board, cells: Cells) -> Iterator[str]:
    totals = (
        [_named(board, target), *(f"{counts[each]:,}" for each in OUTCOMES)]
        for target, counts in sorted(board.totals.items())
    )
    yield from ("### Cases", "", *markdown_table(["Backend", *OUTCOMES], totals), "")
    # Where not all rows fit, those that need attention come first.
    urgent = sorted(cells, key=lambda key: not any(cell.state in ("failed", "partial") for cell in cells[key].values()))
    shown = {key: cells[key] for key in urgent[:_MOST_ROWS]}
    columns = columns_of(shown)
    rows = (
        [_op(key), _backend(board, key), *(row[name].text if name in row else "" for name in columns)]
        for key, row in shown.items()
    )
    yield from (*markdown_table(["Op", "Backend", *columns], rows), "", *_rest(len(cells) - len(shown), "row"))
    yield from (*map(escaped, LEGEND), "")


def _properties(board: Board, keys: Iterable[Key], most: int | None = None) -> list[str]:
    """The dtypes of a kernel that agree share a row, and rows with something broken come first."""
    dtypes = defaultdict(list)
    for key in keys:
        own = board.rows[key].properties
        for dtype in filter(own.__contains__, FORMATS):
            dtypes[key, tuple(sorted(own[dtype].items()))].append(dtype)
    names = sorted({name for _, verdicts in dtypes for name, _ in verdicts})
    rows = [
        [_op(key), key.target, ", ".join(dtypes[key, verdicts]), *(dict(verdicts).get(name, "") for name in names)]
        for key, verdicts in sorted(dtypes, key=lambda each: all(verdict == "kept" for _, verdict in each[1]))
    ]
    table = markdown_table(["Op", "Backend", "Dtypes", *names], rows[:most])
    return [*table, "", *_rest(len(rows) - len(rows[:most]), "row")] if rows else []


def _supported(cell: Cell) -> str:
    if cell.state == "known":
        return f"known issues: {cell.label.removesuffix('*')} ({cell.note})"
    if cell.state == "limited":
        return "no" if cell.label == "-" else "with limits"
    return f"untested ({cell.note})" if cell.state == "partial" and cell.note else _SUPPORT[cell.state]


def _support(board: Board, cells: Cells) -> Iterator[str]:
    yield from ("## Supported dtypes", "", *_caveats(board))
    for target in sorted({key.target for key in cells}):
        own = {key: cells[key] for key in sorted(cells) if key.target == target}
        columns = columns_of(own)
        rows = (
            [_op(key), *(_supported(row[name]) if name in row else "" for name in columns)] for key, row in own.items()
        )
        yield from (f"### {escaped(_named(board, target))}", "", *markdown_table(["Op", *columns], rows), "")
        yield from _properties(board, own)
    yield (
        f"The {ZERO_SIZE} column is for empty tensors, in all supported dtypes. A known issue's 12x is 12 times the "
        "error that is allowed. A blank cell was not tried.\n"
    )
