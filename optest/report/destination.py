"""The file that a run writes its results to: what it may replace, and the mark that a run leaves until it has."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from optest.errors import OptestError
from optest.files import is_stream, opened, require_writable, write_atomically

_RESULTS = re.compile(rb'\W*"version": \d+,\s*"environment": \{')  # also of a file that was cut short
_JOURNAL = re.compile(rb'\{"version": \d+, "fingerprint": |\Z')
_MARK = "A later run of optest began, and has not replaced the results with this SHA-256: "
_SOURCES = re.compile(r"\.(py|ya?ml|toml|lock|c|cc|cpp|cxx|cu|cuh|h|hh|hpp)$")


def journal_of(results: Path) -> Path:
    return results.with_name(f"{results.name}.partial")


def scratch_of(results: Path) -> Path:
    return results.with_name(f".{results.name}.partial")


def mark_of(results: Path) -> Path:
    return Path(f"{os.path.realpath(results)}.outdated")


def require_results_path(results: Path) -> None:
    """Refuse a path at which, or beside which, a run would replace anything but an earlier run's output."""
    try:
        require_writable(results)
        if is_stream(results):
            return
        checks: dict[Path, Callable[[bytes], object]] = {
            results: lambda start: _is_results(results, start),
            **dict.fromkeys((journal_of(results), scratch_of(results)), _JOURNAL.match),
            mark_of(results): lambda start: start.startswith(_MARK.encode()),
        }
        for path, is_ours in checks.items():
            if path.exists() and not (path.is_file() and is_ours(_start(path))):
                raise OptestError(f"cannot write {path}: it is not a file of optest's results; choose another name")
    except OSError as error:
        raise OptestError(f"cannot write {error.filename or results}: {error.strerror}") from None


def _start(path: Path) -> bytes:
    with opened(path) as file:
        return file.read(200)


def _is_results(path: Path, start: bytes) -> bool:
    if not start:  # as mktemp leaves it
        return not _SOURCES.search(path.resolve().name)
    if _RESULTS.match(start):
        return True
    with suppress(ValueError, RecursionError):  # another tool may have sorted the keys
        found = json.loads(path.read_bytes()) if b"{" in start[:20] else None
        return isinstance(found, dict) and {"version", "environment", "planned", "results"} <= found.keys()
    return False


def claim(results: Path) -> None:
    """Before anything else in a run, so that however it ends, the gate cannot take earlier results for its own."""
    require_results_path(results)
    if not is_stream(results) and results.exists() and results.stat().st_size:
        write_atomically(mark_of(results), _mark(results))


def claim_early(words: Sequence[str], flag: str) -> None:
    """From a command line that is not yet parsed, as parsing it or the slow imports that follow may end the run."""
    if {"-h", "--help", "--collect-only", "--collectonly", "--co"}.isdisjoint(words):
        given = [word.partition("=")[2] for word in words if word.startswith(f"{flag}=")]
        given += [value for word, value in pairwise(words) if word == flag]
        for name in filter(None, given):
            with suppress(OptestError):  # `claim` will say it
                claim(Path(name))


def release(results: Path) -> None:
    """Once the results are written."""
    if not is_stream(results):
        mark_of(results).unlink(missing_ok=True)


def is_outdated(results: Path) -> bool:
    """A mark says nothing of other results that were copied here since."""
    with suppress(OSError):
        return mark_of(results).read_bytes().strip() == _mark(results).strip().encode()
    return False


def _mark(results: Path) -> str:
    with results.open("rb") as file:
        return f"{_MARK}{hashlib.file_digest(file, 'sha256').hexdigest()}\n"
