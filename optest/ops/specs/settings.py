"""The `[tool.optest]` table of a suite's `pyproject.toml`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optest.errors import Place, unknown
from optest.files import read_text
from optest.formats.elements import FORMATS, format_named
from optest.ops.imports import LIBRARY
from optest.ops.model import DEVICES
from optest.ops.specs.discovery import optest_table, settings_file
from optest.ops.specs.kernels import backend_names


@dataclass(frozen=True)
class Settings:
    backends: tuple[str, ...] = ()
    device: str | None = None
    seed: int = 0
    timeout: float = 60.0
    ceilings: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by dtype and direction


def read_settings(root: Path) -> Settings:
    """The settings for the suite at `root`. The built-in library has those of the project that uses it."""
    path = settings_file(Path.cwd() if root == LIBRARY else root.absolute())
    if path is None:
        return Settings()
    table, text = optest_table(path), read_text(path)
    if not isinstance(table, dict):
        raise Place(str(path)).error("[tool.optest] must be a table")
    for key, value in table.items():
        if cause := complaint(key, value):
            found = re.search(rf"\boptest\b.*?\b{re.escape(key)}\b\W*[=\]]", text, re.DOTALL)
            raise Place(str(path), text.count("\n", 0, found.end()) + 1 if found else 0).error(cause)
    given = table.get("ceilings", {}).items()
    ceilings = {fmt.name: _by_direction(value) for name, value in given if (fmt := format_named(name))}
    return Settings(**{**table, "backends": tuple(table.get("backends", ())), "ceilings": ceilings})


def _by_direction(ceiling: Any) -> dict[str, Any]:
    return ceiling if isinstance(ceiling, dict) else {"forward": ceiling}


def _ceilings_complaint(table: Any) -> str | None:
    if not isinstance(table, dict):
        return "ceilings is a table by dtype, such as {float16 = 1e-3}"
    for name, ceiling in table.items():
        if not (fmt := format_named(name)):
            return unknown("dtype", name, FORMATS)
        if sum(format_named(other) == fmt for other in table) > 1:
            return f"{fmt.name} has two ceilings"
        for direction, most in _by_direction(ceiling).items():
            if direction not in ("forward", "backward"):
                return unknown("direction", direction, ("forward", "backward"))
            if type(most) not in (int, float) or not 0 <= most < math.inf:
                return f"a ceiling is a relative error, such as 1e-3, not {most!r}"
    return None


def complaint(key: str, value: Any) -> str | None:
    """What is wrong with this setting, if anything is."""
    match key:
        case "backends":
            if not isinstance(value, list):
                return 'backends is a list, such as ["torch"]'
            wrong = [name for name in value if name not in backend_names()]
            return unknown("backend", str(wrong[0]), backend_names()) if wrong else None
        case "device":
            return None if value in DEVICES else unknown("device", str(value), DEVICES)
        case "ceilings":
            return _ceilings_complaint(value)
        case "seed":
            return None if type(value) is int else f"seed is a whole number, not {value!r}"
        case "timeout":
            valid = type(value) in (int, float) and 0 < value < math.inf
            return None if valid else f"timeout is a number of seconds, not {value!r}"
    return unknown("setting", key, Settings.__dataclass_fields__)
