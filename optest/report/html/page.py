"""A board as one HTML page. Each row's details are a JSON element of their own, which is parsed when it is opened."""

from collections import Counter
from pathlib import Path
from typing import Any

import jinja2

from optest.formats.elements import FORMATS
from optest.ops.model import CHECKS
from optest.report.findings import counted
from optest.report.html.board import OUTCOMES, Board, Key, columns_of
from optest.report.html.evidence import Group, Scope
from optest.report.html.rows import Cell, Row

_MOST_REASONS = 50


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
    cells, outcomes = board.cells(), board.outcomes
    totals = {**{name: outcomes[name] for name in OUTCOMES}, "partial": board.missing}
    return templates.get_template("page.html.jinja").render(
        board=board,
        totals={state: count for state, count in totals.items() if count},
        ops=len({key.op for key in cells}),
        targets=sorted({key.target for key in cells}),
        unplaced=board.unplaced.most_common(_MOST_REASONS),
        index={
            "columns": columns_of(cells),
            "outcomes": OUTCOMES,
            "rows": [_entry(key, row, board.rows[key]) for key, row in cells.items()],
        },
        details=(_details(board.rows[key]) for key in cells),
    )


def _entry(key: Key, cells: dict[str, Cell], row: Row) -> dict[str, Any]:
    """What the board needs to draw a row and to search for it."""
    causes = (f"{group.summary} {group.examples[0].message[:300]}" for group in row.evidence.causes.values())
    return {
        "op": key.op,
        "kernel": key.own_kernel,
        "target": key.target,
        "cells": {name: [cell.state, cell.label] for name, cell in cells.items()},
        "words": " ".join([*row.evidence.issues, *causes]),
    }


def _details(row: Row) -> dict[str, Any]:
    evidence = row.evidence
    tallies = sorted(row.tallies.items(), key=lambda each: _order(each[0]))
    return {
        "tallies": [{"dtype": dtype, "check": check, "outcomes": each.outcomes} for (dtype, check), each in tallies],
        "causes": [_group(each) for each in evidence.causes.values()],
        "issues": [{"name": name, **_group(each)} for name, each in evidence.issues.items()],
        "skips": [{"summary": reason, "counts": _counts(counts)} for reason, counts in evidence.skips.items()],
    }


def _order(scope: Scope) -> tuple[int, int]:
    dtype, check = scope
    return list(FORMATS).index(dtype), CHECKS.index(check) if check in CHECKS else len(CHECKS)


def _group(group: Group) -> dict[str, Any]:
    examples = [{name: value for name, value in vars(each).items() if value is not None} for each in group.examples]
    return {"summary": group.summary, "patterns": group.patterns, "counts": _counts(group.counts), "examples": examples}


def _counts(counts: Counter[Scope]) -> list[dict[str, Any]]:
    return [{"dtype": dtype, "check": check, "count": count} for (dtype, check), count in counts.items()]
