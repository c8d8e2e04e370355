"""Reading JSON so that each complaint names its field."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from optest.errors import OptestError, Place, unknown


@dataclass(frozen=True)
class Field:
    value: Any
    place: Place
    path: str = ""

    def error(self, cause: str) -> OptestError:
        return self.place.error(f"`{self.path}`: {cause}" if self.path else cause)

    def _of_kind(self, is_right: bool, due: str) -> Any:
        if not is_right:
            raise self.error(f"expected {due}, found {json.dumps(self.value)[:40]}")
        return self.value

    def _member(self, key: str) -> "Field":
        return Field(self.value.get(key), self.place, f"{self.path}.{key}".lstrip("."))

    def items(self) -> dict[str, "Field"]:
        return {key: self._member(key) for key in self._of_kind(isinstance(self.value, dict), "an object")}

    def __getitem__(self, key: str) -> "Field":
        if key not in self.items():
            raise self.place.error(f"`{self._member(key).path}` is missing")
        return self._member(key)

    def get(self, key: str) -> "Field | None":
        """None if it is absent or null."""
        found = self.items().get(key)
        return None if found is None or found.value is None else found

    def members(self) -> list["Field"]:
        values = self._of_kind(isinstance(self.value, list), "a list")
        return [Field(each, self.place, f"{self.path}[{at}]") for at, each in enumerate(values)]

    def text(self) -> str:
        return self._of_kind(isinstance(self.value, str), "a string")

    def flag(self) -> bool:
        return self._of_kind(isinstance(self.value, bool), "true or false")

    def length(self) -> int:
        return self._of_kind(type(self.value) is int and 0 <= self.value < 2**63, "a whole number of 0 or more")

    def size(self) -> float:
        return self._of_kind(type(self.value) in (int, float) and 0 <= self.value < math.inf, "a number of 0 or more")

    def scalar(self) -> int | float | bool:
        return self._of_kind(isinstance(self.value, int | float), "a number, true or false")

    def choice(self, what: str, choices: Collection[str]) -> str:
        if self.text() not in choices:
            raise self.error(unknown(what, self.value, choices))
        return self.value


def parsed(text: str, file: str, line: int = 0) -> Field:
    """`line` is for a file that has a document on each."""
    try:
        return Field(json.loads(text), Place(file, line))
    except json.JSONDecodeError as error:
        raise Place(file, line or error.lineno).error(f"this is not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise Place(file, line).error("this JSON is nested too deeply, or has too long a number") from None
