"""The lines of a file of calls, without holding more than one."""

from collections.abc import Iterator
from pathlib import Path

from optest.errors import Place

LINE_CHARACTERS = 2**16


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank or comments. One over the limit is cut just past it."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, text in enumerate(iter(lambda: file.readline(LINE_CHARACTERS + 1), ""), 1):
                rest = text
                while rest and not rest.endswith("\n"):
                    rest = file.readline(LINE_CHARACTERS)
                whole = len(text.removesuffix("\n")) <= LINE_CHARACTERS
                if (text := text.strip() if whole else text) and not text.startswith("#"):
                    yield number, text
    except OSError as error:
        raise Place(str(path)).error(f"cannot read the calls: {error.strerror}") from None
