"""A board as Markdown: the results for a pull request, and the supported dtypes for API docs."""

import re
from collections.abc import Iterator, Mapping

from optest.report.findings import counted
from optest.report.html.board import OUTCOMES, Board, Key, columns_of
from optest.report.html.rows import ZERO_SIZE, Cell
from optest.report.markup import escaped, markdown_table

Cells = Mapping[Key, Mapping[str, Cell]]

# GitHub refuses a comment of over 65,536 characters.
_MOST_ROWS, _MOST_CAUSES, _LONGEST_MESSAGE = 60, 20, 1000
_SUPPORT = {
    "passed": "yes",
    "known": "known issues",
    "unsupported": "no",
    "failed": "fails",
    "partial": "untested",
    "skipped": "untested",
}


def markdown(board: Board) -> str:
    cells = board.cells()
    return "\n".join([*_results(board, cells), *_support(board, cells)])


def _caveats(board: Board) -> Iterator[str]:
    return (f"> {escaped(each)}\n" for each in board.caveats())


def _named(board: Board, target: str) -> str:
    return f"{target} {board.version(target)}".strip()


def _op(key: Key) -> str:
    return f"{key.op} ({key.own_kernel})" if key.own_kernel else key.op


def _results(board: Board, cells: Cells) -> Iterator[str]:
    yield from ("## Test results", "", f"**{board.verdict()[1]}.**", "", *_caveats(board))
    totals = (
        [_named(board, target), *(f"{counts[each]:,}" for each in OUTCOMES)]
        for target, counts in sorted(board.totals.items())
    )
    yield from (*markdown_table(["Backend", *OUTCOMES], totals), "")
    # Where not all rows fit, those that need attention come first.
    urgent = sorted(cells, key=lambda key: not any(cell.state in ("failed", "partial") for cell in cells[key].values()))
    shown = {key: cells[key] for key in urgent[:_MOST_ROWS]}
    columns = columns_of(shown)
    rows = (
        [_op(key), key.target, *(row[name].label if name in row else "" for name in columns)]
        for key, row in shown.items()
    )
    yield from (*markdown_table(["Op", "Backend", *columns], rows), "")
    if rest := len(cells) - len(shown):
        yield f"And {counted(rest, 'more row')}.\n"
    yield "A figure is the worst forward error in ulp among the cases that passed."
    yield "\\* has known issues, which the figure leaves out. n/a: known to be unsupported.\n"
    yield from _failures(board, cells)


def _failures(board: Board, cells: Cells) -> Iterator[str]:
    groups = [(key, group) for key in cells for group in board.rows[key].evidence.causes.values()]
    if groups:
        yield "### Failures\n"
    for key, group in groups[:_MOST_CAUSES]:
        first = group.examples[0]
        dtypes = ", ".join(dict.fromkeys(dtype for dtype, _ in group.counts))
        yield escaped(f"In {_op(key)} on {key.target}, {counted(group.counts.total(), 'case')} ({dtypes}), such as:")
        patterns = (f"pattern: {each}" for each in group.patterns)
        yield _fenced("\n".join([first.message[:_LONGEST_MESSAGE], *patterns, f"rerun: {first.rerun}"]))
    if len(groups) > _MOST_CAUSES:
        yield f"And {counted(len(groups) - _MOST_CAUSES, 'more cause')}.\n"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"\n{fence}\n{text}\n{fence}\n"


def _support(board: Board, cells: Cells) -> Iterator[str]:
    yield from ("## Supported dtypes", "", *_caveats(board))
    for target in sorted({key.target for key in cells}):
        own = {key: cells[key] for key in sorted(cells) if key.target == target}
        columns = columns_of(own)
        rows = (
            [_op(key), *(_SUPPORT[row[name].state] if name in row else "" for name in columns)]
            for key, row in own.items()
        )
        yield from (f"### {escaped(_named(board, target))}", "", *markdown_table(["Op", *columns], rows), "")
    yield f"The {ZERO_SIZE} column is for empty tensors, in all supported dtypes. A blank cell was not tried.\n"
