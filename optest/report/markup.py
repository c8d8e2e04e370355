"""Tables, and users' text made safe for Markdown and for GitHub's workflow commands."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from optest.errors import OptestError

# ECMA-48's control strings, control sequences and escapes; then any other control, and the bidirectional overrides.
_CONTROLS = re.compile(
    r"(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|\x1b[ -/]*[0-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
_MOST_SUMMARY_BYTES = 2**20 - 1024  # GitHub drops a step's summary that is over 1 MiB
_CUT = b"\nThe rest does not fit here. It is in the log.\n"


def harmless(text: str) -> str:
    """With nothing that a terminal would obey, and no line that GitHub would take for a workflow command."""
    text = _CONTROLS.sub("", re.sub(r"\r\n?|[\x85\u2028\u2029]", "\n", text))
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text).replace("##[", "## [")


def columns(rows: Sequence[Sequence[str]], left: int = 1) -> Iterator[str]:
    """The first `left` columns are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if at < left else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(cells).rstrip()


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub("", " ".join(text.split())).split())


def escaped(text: str) -> str:
    """An underscore inside a word means nothing to Markdown, and op names are full of them."""
    return re.sub(r"[\\`*\[\]<>|~&$@#!]|(?<![^\W_])_|_(?![^\W_])", lambda found: f"\\{found[0]}", one_line(text))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"| {' | '.join(map(escaped, header))} |"
    yield "|---" * len(header) + "|"
    yield from (f"| {' | '.join(map(escaped, row))} |" for row in rows)


def annotation(level: str, file: str, line: int, message: str) -> str:
    def quoted(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", harmless(text))

    return f"::{level} file={quoted(file, ':,')},line={line},title=optest::{quoted(message, '')}"


def add_to_job_summary(lines: Iterable[str]) -> None:
    """As many whole lines as there is room for, beside what the step has already written."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        content = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
        try:
            with open(path, "ab") as summary:
                room = _MOST_SUMMARY_BYTES - os.fstat(summary.fileno()).st_size
                if len(content) > room:
                    kept = content[: max(room - len(_CUT), 0)]
                    content = kept[: kept.rfind(b"\n") + 1] + _CUT if room >= len(_CUT) else b""
                summary.write(content)
        except OSError as error:
            raise OptestError(f"cannot write the job summary {path}: {error.strerror}") from None


def show(lines: Iterable[str]) -> None:
    _print(harmless("\n".join(lines)))


def show_annotations(lines: Iterable[str]) -> None:
    """Those that `annotation` made, which are the only workflow commands that optest prints."""
    _print("\n".join(lines))


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
