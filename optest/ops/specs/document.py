"""YAML that remembers its lines, and reads scalars as their writer meant them.

YAML 1.1 guesses a scalar's type from its spelling. Here scalars stay text until the
key that holds them says what they should be.
"""

import ast
import re
import reprlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import yaml

from optest.errors import OptestError, Place, unknown
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.specs.syntax import TOO_DEEP, TOO_MANY, compose

_NULLS = {"", "~", "null", "Null", "NULL", "None"}
_BOOLEANS = {"true": True, "false": False}
_BOOLEAN_WORDS = {"yes": True, "on": True, "no": False, "off": False}
_INTEGER = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_FLOAT = re.compile(r"(?ai)[-+]?([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?\.?(inf|infinity|nan)")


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
        found = "a mapping" if self.is_mapping else "a list" if self.is_list else reprlib.repr(self.content)
        found = "nothing" if self.content == "" else found
        missing_space = isinstance(self.content, str) and re.match(r"[A-Za-z_]\w*:\S", self.content)
        return self.error(
            f"expected {what}, found {found}" + ("; put a space after the colon" if missing_space else "")
        )

    def mapping(self, keys: Collection[str] | None = None, what: str = "key") -> dict[str, "Node"]:
        if self.is_null:
            return {}
        if not isinstance(self.content, dict):
            raise self._expected("`key: value` pairs" + (f" with keys among {', '.join(keys)}" if keys else ""))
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
        return [word for item in self.items() for word in item._split(keep_quoted=self.is_list)]

    def _split(self, keep_quoted: bool) -> list["Node"]:
        if not isinstance(self.content, str) or (self.quoted and keep_quoted):
            return [self]
        return [Node(self.place, word) for word in self.content.replace(",", " ").split()]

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
            return self._tuple(word)
        if re.match(r"-?((np|numpy|math|torch|paddle|jax|jnp)\.\w|[\w.]+\()", word):
            raise self.error(f"{word!r} would be text here: put it in quotes, or compute it with `values: '[...]'`")
        number = _number(word)
        if number is None and re.match(r"[-+\u2212\u2013]?\.?\d", word) and not word.isalnum():
            raise self.error(f"{word!r} is not a number: correct it, or put it in quotes if it is text")
        return _BOOLEANS.get(word.lower(), word) if number is None else number

    def _tuple(self, text: str) -> Any:
        def read(node: ast.expr) -> Any:
            if isinstance(node, ast.Tuple):
                return tuple(map(read, node.elts))
            if isinstance(node, ast.Name) or (isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Name)):
                return Node(self.place, ast.unparse(node)).value()
            return ast.literal_eval(node)

        try:
            return read(ast.parse(text, mode="eval").body)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise self._expected("a tuple of plain values") from None


def _number(text: str) -> float | None:
    text = text.strip()
    if len(text) > 100:
        return None
    if _INTEGER.fullmatch(text):
        return int(text)
    if re.fullmatch(r"[-+]?0x[0-9a-f]+", text, re.IGNORECASE):
        return int(text, 16)
    if _FLOAT.fullmatch(text):
        return float(re.sub(r"_|\.(?=[in])", "", text.lower()))
    return None


def read_document(path: Path) -> Node:
    root = compose(path)
    return Node(Place(str(path), 1), "") if root is None else _convert(root, str(path), count(), 0)


def _convert(source: yaml.Node, file: str, seen: Iterator[int], depth: int, key_line: int = 0) -> Node:
    place = Place(file, source.start_mark.line + 1)
    # Counted again, as an alias repeats what it names.
    if next(seen) > limits.FILE_VALUES:
        raise place.error(TOO_MANY)
    if depth > limits.NESTING:
        raise place.error(TOO_DEEP)
    if isinstance(source, yaml.ScalarNode):
        return Node(place, source.value, bool(source.style), key_line)
    if isinstance(source, yaml.SequenceNode):
        _refuse_thousands(source, place)
        pairs = _rejoined([(None, item) for item in source.value], source, place)
        return Node(place, [_convert(item, file, seen, depth + 1) for _, item in pairs], key_line=key_line)
    merged: dict[str, Node] = {}
    entries: dict[str, Node] = {}
    for key, value in _rejoined(source.value, source, place):
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise Place(file, line).error("a key must be a plain name")
        if key.value.startswith("\xa0"):
            raise Place(file, line).error("this line is indented with no-break spaces (U+00A0); retype them")
        name, node = key.value.strip(), _convert(value, file, seen, depth + 1, line)
        if name == "<<":
            for parent in reversed(node.items()):
                merged |= parent.mapping()
        elif name in entries:
            raise Place(file, line).error(f"{name!r} is given twice, first on line {entries[name].key_line}")
        else:
            entries[name] = node
    return Node(place, merged | entries, key_line=key_line)


def _refuse_thousands(source: yaml.SequenceNode, place: Place) -> None:
    for first, second in pairwise(source.value):
        touching = second.start_mark.index == first.end_mark.index + 1
        plain = isinstance(first, yaml.ScalarNode) and isinstance(second, yaml.ScalarNode)
        if touching and plain and re.fullmatch(r"\d{1,3},0\d\d", text := f"{first.value},{second.value}"):
            raise place.error(f"{text} could be one number or two: drop the comma, or put a space after it")


def _rejoined(pairs: list[tuple[Any, Any]], parent: yaml.Node, place: Place) -> list[tuple[Any, Any]]:
    """Inside [] or {}, YAML splits `f(x, y)` at its comma. Put such pieces together again."""
    if not (isinstance(parent, yaml.CollectionNode) and parent.flow_style):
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
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value.count("(") > node.value.count(")")


def read_expression(node: Node, root: Path) -> Expression:
    expression = Expression(node.text(), node.place, root)
    expression.tree  # noqa: B018 - a syntax error belongs to loading
    return expression
