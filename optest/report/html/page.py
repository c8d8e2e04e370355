"""A board as one HTML page. Each row's details are a JSON element of their own, which is parsed when it is opened."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jinja2

from optest.formats.elements import FORMATS
from optest.ops.model import CHECKS
from optest.report.accuracies import accuracy_line
from optest.report.cells import CaseCounts, Cell
from optest.report.findings import counted
from optest.report.harms import times
from optest.report.html.board import OUTCOMES, Board, Key, columns_of
from optest.report.html.evidence import FAR, Extent, Group, Scope
from optest.report.html.rows import Row, column_of

_MOST_REASONS = 50
_SEARCHED = 300  # characters of a message


class _Texts(dict[str, int]):
    """All that search looks at, numbered, so that the page holds each text once."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


def page(board: Board) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters["counted"] = counted
    cells, outcomes, texts = board.cells(), board.outcomes, _Texts()
    totals = {**{name: outcomes[name] for name in OUTCOMES}, "partial": board.missing}
    rows = [_entry(key, row, board.rows[key], texts) for key, row in cells.items()]
    numbers = {key: at for at, key in enumerate(cells)}
    return templates.get_template("page.html.jinja").render(
        board=board,
        totals={state: count for state, count in totals.items() if count},
        ops=len({key.op for key in cells}),
        targets=sorted({key.target for key in cells}),
        unplaced=board.unplaced.most_common(_MOST_REASONS),
        index={
            "columns": columns_of(cells),
            "outcomes": OUTCOMES,
            "far": FAR,
            "rows": rows,
            "causes": [_lead(numbers[key], group, texts) for key, group in board.causes()],
            "accuracies": [{"row": numbers[key], "line": line} for key, line in board.accuracies().items()],
            "runs": [{"name": each.name, "flags": each.shown_flags} for each in board.sources],
            "texts": list(texts),
        },
        details=(_details(board.rows[key], texts) for key in cells),
    )


def _entry(key: Key, cells: Mapping[str, Cell], row: Row, texts: _Texts) -> dict[str, Any]:
    """What the board needs to draw a row, to filter it and to search for it."""
    found = defaultdict(set)
    for text, scopes in _searched(row):
        for scope in scopes:
            found[column_of(scope)].add(texts[text])
    columns = row.columns()
    entries = {
        name: [cell.state, cell.label, cell.note, _statuses(columns[name]), sorted(found[name])]
        for name, cell in cells.items()
    }
    return {"op": key.op, "kernel": key.own_kernel, "target": key.target, "flags": row.flags, "cells": entries}


def _statuses(tallies: Iterable[CaseCounts]) -> dict[str, int]:
    """How many cases each choice of the status filter would find, apart from those that passed."""
    counts = sum((each.outcomes for each in tallies), Counter[str]())
    return {outcome: count for outcome, count in counts.items() if outcome != "passed"}


def _searched(row: Row) -> Iterator[tuple[str, Iterable[Scope]]]:
    evidence = row.evidence
    yield from ((_text(each), each.extents) for each in (*evidence.causes.values(), *evidence.issues.values()))
    yield from ((reason[:_SEARCHED], counts) for reason, counts in evidence.skips.items())
    for dtype, properties in row.properties.items():
        yield from ((f"{name} {verdict}", [(dtype, "")]) for name, verdict in properties.items())


def _text(group: Group) -> str:
    if not group.severity:
        return f"{group.title} {group.explanation}"
    parts = (group.severity, group.name, group.title, group.examples[0].message[:_SEARCHED], *group.patterns)
    return " ".join(parts)


def _lead(row: int, group: Group, texts: _Texts) -> dict[str, Any]:
    """Enough to filter the list of causes. A line that is shown takes the rest from its row's details."""
    columns = sorted(set(map(column_of, group.extents)))
    return {"row": row, "name": group.name, "columns": columns, **_filtered_by(group, texts)}


def _filtered_by(group: Group, texts: _Texts) -> dict[str, Any]:
    return {"severity": group.severity, "fails": group.fails, "text": texts[_text(group)]}


def _details(row: Row, texts: _Texts) -> dict[str, Any]:
    evidence = row.evidence
    tallies = sorted(row.tallies.items(), key=lambda each: _order(each[0]))
    groups = [*evidence.causes.values(), *evidence.issues.values()]
    # The groups of one cell may stand in another order than those of the whole row.
    orders = sorted({group.order_of(each) for group in groups for each in group.extents.values()})
    places = {order: at for at, order in enumerate(orders)}
    return {
        "tallies": [{"dtype": dtype, "check": check, "outcomes": each.outcomes} for (dtype, check), each in tallies],
        "groups": [_group(each, places, texts) for each in sorted(groups, key=lambda each: each.order)],
        "skips": [
            {"reason": reason, "text": texts[reason[:_SEARCHED]], "parts": _counts(counts)}
            for reason, counts in evidence.skips.items()
        ],
        "properties": [
            {"dtype": dtype, "verdicts": [*row.properties[dtype].items()]}
            for dtype in FORMATS
            if dtype in row.properties
        ],
        "accuracy": {
            "": accuracy_line(row.accuracies),
            **{dtype: accuracy_line({dtype: each}) for dtype, each in row.accuracies.items()},
        },
        "runs": [each.number for each in row.sources],
    }


def _order(scope: Scope) -> tuple[int, int]:
    dtype, check = scope
    return list(FORMATS).index(dtype), CHECKS.index(check) if check in CHECKS else len(CHECKS)


def _group(group: Group, places: Mapping[tuple[float, ...], int], texts: _Texts) -> dict[str, Any]:
    examples = [{name: value for name, value in vars(each).items() if value is not None} for each in group.examples]
    parts = [
        {"dtype": dtype, "check": check, "place": places[group.order_of(each)], **_extent(each)}
        for (dtype, check), each in sorted(group.extents.items(), key=lambda each: _order(each[0]))
    ]
    words = {"name": group.name, "title": group.title, "explanation": group.explanation, "patterns": group.patterns}
    return {**words, **_filtered_by(group, texts), "parts": parts, "examples": examples}


def _extent(extent: Extent) -> dict[str, Any]:
    measured = {"excess": extent.excess, "times": times(extent.excess), "far": extent.far} if extent.excess else {}
    return {"count": extent.count, "rarity": extent.input.rank, "input": extent.input.phrase, **measured}


def _counts(counts: Counter[Scope]) -> list[dict[str, Any]]:
    return [{"dtype": dtype, "check": check, "count": count} for (dtype, check), count in counts.items()]
