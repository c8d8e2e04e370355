"""The JSON files that optest writes and reads back: a row to a line, and checked before any use."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optest.errors import Place
from optest.files import opened

# A shape is a test of one value, a dict of shapes by key, a list of one shape, or one of the two classes below.


@dataclass(frozen=True)
class Optional:
    shape: Any


@dataclass(frozen=True)
class Values:
    shape: Any


def text(value: Any) -> bool:
    return isinstance(value, str)


def count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def number(value: Any) -> bool:
    return count(value) or (type(value) is float and 0 <= value < math.inf)


def scalar(value: Any) -> bool:
    return isinstance(value, str | int) or (type(value) is float and math.isfinite(value))


def one_of(choices: Collection[Any]) -> Any:
    return lambda value: isinstance(value, str | bool) and value in choices


def rows(items: Iterable[Any]) -> str:
    return "[\n" + ",\n".join(json.dumps(each, allow_nan=False) for each in items) + "\n]"


def read_json(path: Path, what: str) -> Any:
    try:
        with opened(path) as file:
            content = file.read()
        return parse_json(content, str(path), what)
    except OSError as error:
        raise Place(str(path)).error(f"cannot read the {what}: {error.strerror}") from None


def parse_json(content: bytes, name: str, what: str) -> Any:
    try:
        found = json.loads(content)
    except json.JSONDecodeError as error:
        if conflict := re.search(r"^(<{7}|={7}|>{7})", error.doc, re.MULTILINE):
            line = error.doc.count("\n", 0, conflict.start()) + 1
            raise Place(name, line).error(f"the {what} has an unresolved merge conflict") from None
        cause = error.msg if error.doc.strip() else "it is empty"
        raise Place(name, error.lineno).error(f"the {what} is damaged: {cause}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Place(name, line).error(f"the {what} is not UTF-8 text ({error.reason}); save it as UTF-8") from None
    except (ValueError, RecursionError):
        raise Place(name).error(f"the {what} is damaged: it is not JSON text") from None
    if not isinstance(found, dict) or "version" not in found:
        raise Place(name, 1).error(f"this is no {what}: it has no `version`")
    require(found, {"version": lambda value: count(value) and value > 0}, Place(name, 1), what)
    if found["version"] > 1:
        cause = f"the {what} has version {found['version']}, which is newer than this optest reads; upgrade optest"
        raise Place(name, 1).error(cause)
    return found


def require(value: Any, shape: Any, place: Place, what: str) -> None:
    if fault := next(_faults(value, shape), None):
        *keys, cause = fault
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
        raise place.error(f"the {what} is damaged: `{path}` {cause}")


def _faults(value: Any, shape: Any) -> Iterator[tuple[Any, ...]]:
    """The keys that lead to each wrong value, and what is wrong with it."""
    parts: Iterable[tuple[Any, Any, Any]] = ()
    if isinstance(shape, dict) and isinstance(value, dict):
        yield from ((key, "is missing") for key in shape if key not in value and not isinstance(shape[key], Optional))
        parts = (
            (key, value[key], each.shape if isinstance(each, Optional) else each)
            for key, each in shape.items()
            if key in value
        )
    elif isinstance(shape, list) and isinstance(value, list):
        parts = ((at, each, shape[0]) for at, each in enumerate(value))
    elif isinstance(shape, Values) and isinstance(value, dict):
        parts = ((key, each, shape.shape) for key, each in value.items())
    elif not (callable(shape) and shape(value)):
        yield (f"cannot be {json.dumps(value)[:40]}",)
    for key, part, expected in parts:
        if not (callable(expected) and expected(part)):
            yield from ((key, *fault) for fault in _faults(part, expected))
