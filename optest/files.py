"""Writing a file so that it is either whole or untouched."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from optest.errors import OptestError


def write_atomically(path: Path, text: str) -> None:
    write_pieces(path, [text])


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    """As `write_atomically`, for a text that is too long to hold."""
    scratch = path if _is_stream(path) else path.resolve().with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(pieces)
        if scratch != path:
            scratch.replace(path.resolve())
    except OSError as error:
        raise OptestError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if scratch != path:
            scratch.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """Refuse now what would otherwise fail after the whole run."""
    if path.is_dir():
        raise OptestError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise OptestError(f"cannot write {path}: there is no folder {path.parent}")
    # A plain file is replaced, which takes the right to write in its folder.
    if not os.access(path if _is_stream(path) else path.resolve().parent, os.W_OK):
        raise OptestError(f"cannot write {path}: permission denied")


def _is_stream(path: Path) -> bool:
    """What must not be replaced: a pipe, a device, or the log that /dev/stdout leads to."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))
