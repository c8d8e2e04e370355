"""The `[tool.optest]` table of a suite's `pyproject.toml`."""

import math
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optest.errors import Place, unknown
from optest.specs.kernels import backend_names
from optest.specs.model import DEVICES


@dataclass(frozen=True)
class Settings:
    backends: tuple[str, ...] = ()
    device: str | None = None
    seed: int = 0
    timeout: float = 60.0


def read_settings(root: Path) -> Settings:
    path = root / "pyproject.toml"
    if not path.is_file():
        return Settings()
    try:
        text = path.read_text(encoding="utf-8-sig")
        tools = tomllib.loads(text).get("tool", {})
    except (OSError, ValueError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Place(str(path), int(line[1]) if line else 0).error(f"cannot read it: {error}") from None
    table = tools.get("optest", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise Place(str(path)).error("[tool.optest] must be a table")
    for key, value in table.items():
        if cause := complaint(key, value):
            found = re.search(rf"tool\.optest.*?\b{re.escape(key)}\b\W*=", text, re.DOTALL)
            raise Place(str(path), text.count("\n", 0, found.end()) + 1 if found else 0).error(cause)
    return Settings(**{**table, "backends": tuple(table.get("backends", ()))})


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
        case "seed":
            return None if type(value) is int else f"seed is a whole number, not {value!r}"
        case "timeout":
            valid = type(value) in (int, float) and 0 < value < math.inf
            return None if valid else f"timeout is a number of seconds, not {value!r}"
    return unknown("setting", key, Settings.__dataclass_fields__)
