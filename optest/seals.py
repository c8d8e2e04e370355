"""A digest in an output, by which optest knows later that nobody has edited it."""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from optest.errors import OptestError, shortened
from optest.files import is_stream, require_writable

_SEAL = re.compile(r"(?m)^(?:#|<!--) optest replaces this file only while it is unedited: (\w+)(?: -->)?$\n?")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def sealed(text: str, comment: str) -> str:
    """`text` with a last line that holds its digest. `comment` is `# {}` or `<!-- {} -->`."""
    text = re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"
    return text + comment.format(f"optest replaces this file only while it is unedited: {digest(text)}") + "\n"


def is_unedited(text: str, has_form: Callable[[str], bool]) -> bool:
    """Without a seal, only its form can tell an output from somebody's work."""
    if not (seals := list(_SEAL.finditer(text))):
        return has_form(text)
    return seals[-1].end() == len(text) and seals[-1][1] == digest(text[: seals[-1].start()])


def existing_text(path: Path) -> str:
    """With plain newlines, whatever git has made of them."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise OptestError(f"cannot read {shortened(path)}: {error.strerror}") from None


def require_replaceable(path: Path, kind: str, is_own: Callable[[str], bool]) -> None:
    """An output may take the place of an empty file, or of a text that `is_own` knows for an unedited `kind`."""
    require_writable(path)
    if os.path.exists(path) and not is_stream(path) and (text := existing_text(path)).strip() and not is_own(text):
        cause = f"it is not {kind} as optest wrote it; remove it, or choose another name"
        raise OptestError(f"will not replace {shortened(path)}: {cause}")
