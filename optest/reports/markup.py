"""Tables, and users' text made safe for Markdown and for GitHub's workflow commands."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from optest.errors import OptestError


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
    return " ".join(text.split())


def escaped(text: str) -> str:
    """An underscore inside a word means nothing to Markdown, and op names are full of them."""
    return re.sub(r"[\\`*\[\]<>|~&$@#!]|(?<![^\W_])_|_(?![^\W_])", lambda found: f"\\{found[0]}", one_line(text))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"| {' | '.join(map(escaped, header))} |"
    yield "|---" * len(header) + "|"
    yield from (f"| {' | '.join(map(escaped, row))} |" for row in rows)


def annotation(level: str, file: str, line: int, message: str) -> str:
    def quoted(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)

    return f"::{level} file={quoted(file, ':,')},line={line},title=optest::{quoted(message, '')}"


def add_to_job_summary(lines: Iterable[str]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8", errors="backslashreplace") as summary:
                summary.writelines(f"{line}\n" for line in lines)
        except OSError as error:
            raise OptestError(f"cannot write the job summary {path}: {error.strerror}") from None


def show(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)
