"""Problems with a spec, a flag or the environment. None of them is a verdict on a kernel."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class OptestError(Exception):
    """A wrong spec, reference, flag or environment: exit status 2."""


class UnavailableError(OptestError):
    """This machine lacks a framework or a device."""


@dataclass(frozen=True)
class Place:
    """A line of a file, or a command-line flag where `line` is 0."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{shortened(self.file)}:{self.line}" if self.line else shortened(self.file)

    def error(self, cause: str) -> OptestError:
        return OptestError(f"{self}: {cause}")


def shortened(path: str | Path) -> str:
    """`path` from the current folder, if it lies below it."""
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else str(path)


def unknown(what: str, word: str, choices: Iterable[str]) -> str:
    """The complaint about `word`, with the nearest choice or else all of them."""
    by_lowercase = {choice.lower(): choice for choice in choices}
    if near := difflib.get_close_matches(word.lower(), by_lowercase, n=1):
        return f"unknown {what} {word!r}; did you mean {by_lowercase[near[0]]!r}?"
    if 0 < len(by_lowercase) <= 20:
        return f"unknown {what} {word!r}; choose from {', '.join(by_lowercase.values())}"
    return f"unknown {what} {word!r}"


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip()}".removesuffix(": ")
