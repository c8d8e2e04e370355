"""`optest report`."""

import re
import sys
from argparse import Namespace
from os.path import realpath

from optest.errors import OptestError
from optest.files import is_stream, write_atomically
from optest.report.html.page import page
from optest.report.html.reading import read_board
from optest.report.html.tables import markdown
from optest.seals import is_unedited, require_replaceable, sealed

_FENCED = re.compile(r"(?ms)^(`{3,})$.*?^\1$")
_MARKDOWN_LINE = re.compile(
    r"|\|.*\||> .*|\*\*.*\.\*\*|## (Test results|Supported dtypes)|### \S+-(cpu|cuda).*"
    r"|### (Failures|Wrong|Failed|Imprecise|Limits|Accuracy|Cases|Properties|Runs)|- In .*|A figure is the worst .*"
    r"|And [\d,]+ more \w+\.|\\\* (has known issues|marks the worst).*|In .*:|The .* was not tried\."
)


def report(arguments: Namespace) -> int:
    wanted = [(path, render) for path, render in ((arguments.html, page), (arguments.markdown, markdown)) if path]
    if not wanted:
        raise OptestError("say what to write: --html FILE, --markdown FILE, or both")
    results = {realpath(path): path for path in arguments.results}
    if len({realpath(path) for path, _ in wanted}) < len(wanted):
        raise OptestError("--html and --markdown name the same file")
    for path, render in wanted:
        # `--html *.json` takes the first results file for the page.
        if realpath(path) in results or path.suffix == ".json":
            raise OptestError(f"cannot write {path}: a report must not take the place of results")
        require_replaceable(path, "such a report", _is_own_page if render is page else _is_own_markdown)
    board = read_board(list(results.values()))
    for path, render in wanted:
        text = render(board)
        write_atomically(path, text if is_stream(path) else sealed(text, "<!-- {} -->"))
    # The report itself may be going to /dev/stdout.
    print(f"{board.verdict()[1]}. Wrote {' and '.join(str(path) for path, _ in wanted)}.", file=sys.stderr)
    return 0


def _is_own_page(text: str) -> bool:
    is_page = text.lstrip().startswith("<!doctype html>") and "\n<title>optest: " in text
    return is_page and is_unedited(text, lambda page: page.rstrip().endswith("</script>\n</body>\n</html>"))


def _is_own_markdown(text: str) -> bool:
    return text.startswith("## Test results\n") and is_unedited(text, _has_only_report_lines)


def _has_only_report_lines(text: str) -> bool:
    lines = _FENCED.sub("", text).splitlines()
    return text.endswith("was not tried.\n") and all(map(_MARKDOWN_LINE.fullmatch, lines))
