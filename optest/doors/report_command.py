"""`optest report`."""

import sys
from argparse import Namespace
from os.path import realpath

from optest.errors import OptestError
from optest.files import require_writable, write_atomically
from optest.pages.page import page
from optest.pages.reading import read_board
from optest.pages.tables import markdown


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
    board = read_board(list(results.values()))
    for path, render in wanted:
        write_atomically(path, render(board))
    # The report itself may be going to /dev/stdout.
    print(f"{board.verdict()[1]}. Wrote {' and '.join(str(path) for path, _ in wanted)}.", file=sys.stderr)
    return 0
