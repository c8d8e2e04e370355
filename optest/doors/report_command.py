"""`optest report`."""

import gc
import sys
from argparse import Namespace
from collections.abc import Sequence
from os.path import realpath
from pathlib import Path

from optest.errors import OptestError
from optest.files import require_writable, write_atomically
from optest.pages.board import Board
from optest.pages.page import page
from optest.pages.tables import markdown
from optest.reports.runs import read_run


def report(arguments: Namespace) -> int:
    wanted = [(path, render) for path, render in ((arguments.html, page), (arguments.markdown, markdown)) if path]
    if not wanted:
        raise OptestError("say what to write: --html FILE, --markdown FILE, or both")
    results = {realpath(path): path for path in arguments.results}
    if len({realpath(path) for path, _ in wanted}) < len(wanted):
        raise OptestError("--html and --markdown name the same file")
    for path, _ in wanted:
        # `--html *.json` takes the first results file for the page.
        if realpath(path) in results or path.suffix == ".json":
            raise OptestError(f"cannot write {path}: a report must not take the place of results")
        require_writable(path)
    board = _read_board(list(results.values()))
    for path, render in wanted:
        write_atomically(path, render(board))
    # The report itself may be going to /dev/stdout.
    print(f"{board.verdict()[1]}. Wrote {' and '.join(str(path) for path, _ in wanted)}.", file=sys.stderr)
    return 0


def _read_board(paths: Sequence[Path]) -> Board:
    board = Board()
    gc.disable()  # it would walk a million records again and again, and they hold no cycle
    try:
        for path in paths:
            board.add(read_run(path), path)
    finally:
        gc.enable()
    return board
