"""`precision.lock`: JSON with one entry to a line, sorted."""

import fcntl
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from optest.errors import OptestError, Place
from optest.files import write_atomically
from optest.gate.entries import STATUSES, UNJUDGED, Entry, Key
from optest.ops.tolerances import STANDINGS
from optest.report.runs import KNOWN_ISSUES, SCOPE, TARGET, TOLERANCE
from optest.report.stored import Optional, Values, count, number, one_of, parse_json, read_json, require, rows, text

Lock = Mapping[Key, Entry]

_WHAT = "lock file"


def _hash(value: Any) -> bool:
    return text(value) and bool(re.fullmatch("[0-9a-f]{6}", value))


_ENTRY = TARGET | {
    "status": one_of(STATUSES),
    **dict.fromkeys(("cases", "values"), count),
    **dict.fromkeys(
        ("forward", "backward"), Optional({"worst": number, "typical": number, "strided": Optional(number)})
    ),
    "tolerance": TOLERANCE,
    "scope": Optional(SCOPE),
    "known_issues": Optional(KNOWN_ISSUES),
    "unjudged": Optional(
        {"all": _hash, "seed": lambda value: type(value) is int, **dict.fromkeys(UNJUDGED, Optional([_hash]))}
    ),
    "properties": Optional(Values(one_of(STANDINGS))),
    "hardware": Optional(text),
    "substitute": Optional(one_of([True, False])),
    "reason": Optional(text),
}


@contextmanager
def held(path: Path) -> Iterator[None]:
    """One update at a time. The folder is what is locked, as an update replaces the file."""
    with ExitStack() as stack:
        try:
            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        except OSError as error:
            raise OptestError(f"cannot write {path}: {error.strerror}") from None
        yield


def read_lock(path: Path) -> Lock:
    document = read_json(path, _WHAT)
    if others := sorted(document.keys() - {"version", "entries"}):  # which an update would lose
        raise Place(str(path)).error(f"this is no {_WHAT}: it has `{others[0]}`")
    return _entries(document, str(path))


def read_lock_at(ref: str, path: Path) -> Lock | None:
    """The lock as it was in a commit, or None if that commit has none."""

    def git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", *arguments], cwd=path.parent, capture_output=True)
        except OSError as error:
            raise OptestError(f"--base needs git, which cannot be run in {path.parent}: {error.strerror}") from None

    found = git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if found.returncode:
        cause = found.stderr.decode(errors="replace").strip() or "in a shallow clone, fetch it first"
        raise OptestError(f"--base: there is no commit {ref!r} ({cause})")
    commit = found.stdout.decode().strip()
    if not git("ls-tree", commit, "--", path.name).stdout:
        return None
    name = f"{ref}:{path.name}"
    return _entries(parse_json(git("cat-file", "blob", f"{commit}:./{path.name}").stdout, name, _WHAT), name)


def _entries(document: Any, name: str) -> Lock:
    require(document, {"entries": [_ENTRY]}, Place(name), _WHAT)
    lock: dict[Key, Entry] = {}
    for row in document["entries"]:
        if Key.of(row) in lock:
            raise Place(name).error(f"the {_WHAT} has two entries for {' '.join(Key.of(row))}; remove one")
        lock[Key.of(row)] = Entry(**{each.name: row[each.name] for each in fields(Entry) if each.name in row})
    return lock


def write_lock(path: Path, lock: Lock) -> None:
    def row(key: Key) -> dict[str, Any]:
        entry = asdict(lock[key])
        optional = "forward", "backward", "known_issues", "properties", "hardware", "substitute"
        unset = [name for name in optional if not entry[name]]
        return key._asdict() | {name: value for name, value in entry.items() if name not in unset and value is not None}

    write_atomically(path, f'{{"version": 1, "entries": {rows(map(row, sorted(lock)))}}}\n')
