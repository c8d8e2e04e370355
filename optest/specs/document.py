"""YAML that remembers its lines, and reads scalars as their writer meant them.

YAML 1.1 guesses a scalar's type from its spelling. Here scalars stay text until the
key that holds them says what they should be.
"""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from optest.errors import OptestError, Place, unknown
from optest.specs import limits

_NULLS = {"", "~", "null", "Null", "NULL", "None"}
_BOOLEANS = {"true": True, "false": False}
_BOOLEAN_WORDS = {"yes": True, "on": True, "no": False, "off": False}
_INTEGER = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_FLOAT = re.compile(r"[-+]?([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?\.?(inf|infinity|nan)", re.IGNORECASE)


@dataclass(frozen=True)
class Node:
    place: Place
    content: "str | list[Node] | dict[str, Node]"
    quoted: bool = False
    key_line: int = 0  # of the key that holds this node

    def error(self, cause: str) -> OptestError:
        return self.place.error(cause)

    def key_error(self, cause: str) -> OptestError:
        return Place(self.place.file, self.key_line or self.place.line).error(cause)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.content, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.content, list)

    @property
    def is_null(self) -> bool:
        return isinstance(self.content, str) and not self.quoted and self.content in _NULLS

    def _expected(self, what: str) -> OptestError:
        found = "a mapping" if self.is_mapping else "a list" if self.is_list else repr(self.content or "nothing")
        missing_space = isinstance(self.content, str) and re.match(r"\w+:\S", self.content)
        return self.error(
            f"expected {what}, found {found}" + ("; put a space after the colon" if missing_space else "")
        )

    def mapping(self, keys: Collection[str] | None = None, what: str = "key") -> dict[str, "Node"]:
        if self.is_null:
            return {}
        if not isinstance(self.content, dict):
            raise self._expected("`key: value` pairs")
        for key, node in self.content.items():
            if keys is not None and key not in keys:
                raise node.key_error(
                    f"put a space after the colon in {key!r}" if ":" in key else unknown(what, key, keys)
                )
        return self.content

    def items(self) -> list["Node"]:
        """The list's items. A lone item may be written without brackets."""
        if isinstance(self.content, list):
            return self.content
        return [] if self.is_null else [self]

    def words(self) -> list["Node"]:
        """A list of names, which may also be written `a, b` without brackets."""
        if isinstance(self.content, str) and not self.is_null:
            return [Node(self.place, word.strip()) for word in self.content.split(",") if word.strip()]
        return self.items()

    def text(self) -> str:
        if not isinstance(self.content, str) or not self.content.strip():
            raise self._expected("text")
        return self.content.strip()

    def choice(self, choices: Collection[str], what: str) -> str:
        if (word := self.text().lower()) not in choices:
            raise self.error(unknown(what, self.text(), choices))
        return word

    def flag(self) -> bool:
        word = self.content.strip().lower() if isinstance(self.content, str) else ""
        if word not in _BOOLEANS | _BOOLEAN_WORDS:
            raise self._expected("true or false")
        return (_BOOLEANS | _BOOLEAN_WORDS)[word]

    def number(self) -> float:
        number = _number(self.content) if isinstance(self.content, str) else None
        if number is None:
            raise self._expected("a number")
        return number

    def integer(self, least: int = 0) -> int:
        number = self.number()
        if not (least <= number < 2**63 and number == int(number)):
            raise self._expected(f"a whole number of {least} or more")
        return int(number)

    def value(self) -> Any:
        """The Python value of an attr: None, a bool, a number, a string, a tuple or a list."""
        if isinstance(self.content, list):
            return [item.value() for item in self.content]
        if not isinstance(self.content, str):
            raise self._expected("a value or a list")
        word = self.content
        if self.quoted:
            return word
        if self.is_null:
            return None
        if word.lower() in _BOOLEAN_WORDS:
            raise self.error(f"{word!r} could be a boolean or a word: write true or false, or put it in quotes")
        if word.startswith("("):
            try:
                return ast.literal_eval(word)
            except (ValueError, SyntaxError, TypeError):
                raise self._expected("a tuple of plain values") from None
        number = _number(word)
        if number is None and re.match(r"[-+\u2212\u2013]?\.?\d", word) and not word.isalnum():
            raise self.error(f"{word!r} is not a number: correct it, or put it in quotes if it is text")
        return _BOOLEANS.get(word.lower(), word) if number is None else number


def _number(text: str) -> float | None:
    text = text.strip()
    if len(text) > 100:
        return None
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(re.sub(r"_|\.(?=[in])", "", text.lower()))
    return None


def read_document(path: Path) -> Node:
    file = str(path)
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise Place(file, 1).error(f"the file is over the limit of {limits.FILE_BYTES // 1024} KiB")
        data = path.read_bytes()
        root = yaml.compose(data, yaml.BaseLoader)
    except OSError as error:
        raise Place(file).error(f"cannot read it: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file, error) from None
    except yaml.reader.ReaderError as error:
        line = data[: error.position].count(b"\n") + 1
        raise Place(file, line).error(f"this is not UTF-8 text ({error.reason}); save the file as UTF-8") from None
    except RecursionError:
        raise Place(file, 1).error(f"nesting is over the limit of {limits.NESTING} levels") from None
    return Node(Place(file, 1), "") if root is None else _convert(root, file, count(), 0)


def _syntax_error(file: str, error: yaml.MarkedYAMLError) -> OptestError:
    context, problem = error.context or "", error.problem or ""
    unclosed = "flow" in context or "quoted" in context or "simple key" in context
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    if "'\\t'" in problem:
        cause = "YAML does not allow a tab here; use spaces"
    elif "flow" in context:
        cause = f"{problem}: close the bracket, or quote an expression that has [] or {{}} in it"
    else:
        cause = f"{context}, {problem}".strip(", ")
    return Place(file, mark.line + 1 if mark else 1).error(f"not valid YAML: {cause}")


def _convert(source: yaml.Node, file: str, seen: Iterator[int], depth: int, key_line: int = 0) -> Node:
    place = Place(file, source.start_mark.line + 1)
    if next(seen) > limits.FILE_VALUES:
        raise place.error(f"the file is over the limit of {limits.FILE_VALUES:,} values")
    if depth > limits.NESTING:
        raise place.error(f"nesting is over the limit of {limits.NESTING} levels")
    if isinstance(source, yaml.ScalarNode):
        return Node(place, source.value, source.style is not None, key_line)
    if isinstance(source, yaml.SequenceNode):
        pairs = _rejoined([(None, item) for item in source.value], source, place)
        return Node(place, [_convert(item, file, seen, depth + 1) for _, item in pairs], key_line=key_line)
    merged: dict[str, Node] = {}
    entries: dict[str, Node] = {}
    for key, value in _rejoined(source.value, source, place):
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise Place(file, line).error("a key must be a plain name")
        name, node = key.value.strip(), _convert(value, file, seen, depth + 1, line)
        if name == "<<":
            for parent in reversed(node.items()):
                merged |= parent.mapping()
        elif name in entries:
            raise Place(file, line).error(f"{name!r} is given twice, first on line {entries[name].key_line}")
        else:
            entries[name] = node
    return Node(place, merged | entries, key_line=key_line)


def _rejoined(pairs: list[tuple[Any, Any]], parent: yaml.CollectionNode, place: Place) -> list[tuple[Any, Any]]:
    """Inside [] or {}, YAML splits `f(x, y)` at its comma. Put such pieces together again."""
    if not parent.flow_style:
        return pairs
    whole: list[tuple[Any, Any]] = []
    for key, value in pairs:
        if not whole or not _is_open(whole[-1][1]):
            whole.append((key, value))
            continue
        piece, head = key or value, whole[-1][1]
        if not isinstance(piece, yaml.ScalarNode) or (key and value.value):
            raise place.error(f"cannot tell where {head.value!r} ends: put the expression in quotes")
        text = repr(piece.value) if piece.style else piece.value
        whole[-1] = (whole[-1][0], yaml.ScalarNode(head.tag, f"{head.value}, {text}", head.start_mark))
    return whole


def _is_open(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value.count("(") > node.value.count(")")
