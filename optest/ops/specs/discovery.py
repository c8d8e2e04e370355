"""Searching upward for a project's suite and its settings.

pytest runs this in every project where optest is installed, so it imports no NumPy.
"""

import os
import re
import stat
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from optest.errors import OptestError, Place
from optest.files import read_text
from optest.ops import limits
from optest.ops.specs.folders import walk_yaml

_SPEC_KEY = re.compile(rb"""\b(inputs|dtypes|reference|kernels|extends)["']?[ \t]*:""")
_EXTENDS = re.compile(rb"""(?m)^(\xef\xbb\xbf|\xff\xfe)?extends[ \t]*:[ \t"']*\w+[ \t"'\r]*(#|$)""")


def project_root(start: Path) -> Path | None:
    """The nearest folder, from `start` upward, that has `[tool.optest]` or optest's specs in `specs/`."""
    return next((each for each in _upward(start) if is_configured(each) or _has_specs(each)), None)


def settings_file(start: Path) -> Path | None:
    """The nearest `pyproject.toml` with `[tool.optest]`, from `start` upward."""
    return next((each / "pyproject.toml" for each in _upward(start) if is_configured(each)), None)


def configured_device(start: Path) -> str | None:
    """For choosing the number of workers, before the settings can be checked."""
    with suppress(OptestError):
        table = optest_table(path) if (path := settings_file(start)) else None
        return table.get("device") if isinstance(table, dict) else None
    return None


def is_configured(folder: Path) -> bool:
    """Whether the folder has `[tool.optest]`, in any of TOML's spellings, or a broken file that may hold it."""
    path = folder / "pyproject.toml"
    try:
        return optest_table(path) is not None
    except OptestError:  # to be reported where it is ours, and ignored where it is not
        return b"optest" in _leading_bytes(path) or _has_specs(folder)


def optest_table(path: Path) -> Any:
    """What `tool.optest` is in this file, or None."""
    tools = _document(path).get("tool")
    return tools.get("optest") if isinstance(tools, dict) else None


def _document(path: Path) -> dict[str, Any]:
    if not os.path.lexists(path) or os.path.isdir(path):
        return {}
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Place(str(path), int(line[1]) if line else len(text.splitlines())).error(
            f"cannot read it: {error}"
        ) from None


def _upward(start: Path) -> Iterator[Path]:
    yield start
    for folder in start.parents:
        # optest's checkout holds the library, which is not the suite of the examples and tests below it.
        if _is_shared(folder) or _is_checkout(folder):
            return
        yield folder


def _is_shared(folder: Path) -> bool:
    """Specs are code, and anybody may have left some in a folder such as /tmp."""
    return os.path.isdir(folder) and bool(folder.stat().st_mode & stat.S_ISVTX)


def _is_checkout(folder: Path) -> bool:
    return os.path.isfile(folder / "optest/ops/specs/suites.py") and os.path.isfile(folder / "pyproject.toml")


def _has_specs(folder: Path) -> bool:
    """Other tools keep a `specs/` too. The files are not parsed, as a broken spec still marks a suite."""
    for path in walk_yaml(folder / "specs", lambda error: None):
        data = _leading_bytes(path)
        keys = set(_SPEC_KEY.findall(data))
        if _EXTENDS.search(data) or (len(keys) > 1 and keys & {b"dtypes", b"kernels"}):
            return True
    return False


def _leading_bytes(path: Path) -> bytes:
    """Without zero bytes, so that words are found in UTF-16 too."""
    try:
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES).replace(b"\0", b"")
    except OSError:
        return b""
