"""Writing a file so that it is either whole or untouched."""

import os
import uuid
from pathlib import Path

from optest.errors import OptestError


def write_atomically(path: Path, text: str) -> None:
    try:
        if path.exists() and not path.is_file():
            path.write_text(text, encoding="utf-8")  # a pipe or a device must not be replaced
            return
        target = path.resolve()
        scratch = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            scratch.write_text(text, encoding="utf-8", errors="backslashreplace")
            os.replace(scratch, target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise OptestError(f"cannot write {path}: {error.strerror}") from None


def require_writable(path: Path) -> None:
    """Refuse now what would otherwise fail after the whole run."""
    if path.is_dir():
        raise OptestError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise OptestError(f"cannot write {path}: there is no folder {path.parent}")
    # A plain file is replaced, which takes the right to write in its folder.
    if not os.access(path if path.exists() and not path.is_file() else path.resolve().parent, os.W_OK):
        raise OptestError(f"cannot write {path}: permission denied")
