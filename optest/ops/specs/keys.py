"""The words in which each reader declares its keys: JSON Schema, which `schema.py` puts together.

Each admits every spelling that the loader takes, as an editor's YAML would read it. There `inf` is text,
`floor: 0` is a number and `none` may be `null`.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

Schema = dict[str, Any]

ANYTHING: Schema = {}
NOTHING: Schema = {"type": "null"}
TEXT: Schema = {"type": ["string", "number", "boolean"]}
EXPRESSION: Schema = {"type": ["string", "number", "boolean", "null"]}
NUMBER: Schema = {"type": ["number", "string"], "pattern": r"^[-+]?([0-9.]|[Ii][Nn][Ff]|[Nn][Aa][Nn])"}
DTYPE: Schema = {"$ref": "#/definitions/dtype"}
TOLERANCE: Schema = {"$ref": "#/definitions/tolerance"}


def declare(meaning: str, *forms: Schema) -> Schema:
    # Beside a `$ref`, a description would be ignored.
    bare = len(forms) == 1 and "$ref" not in forms[0]
    return {"description": meaning, **(forms[0] if bare else either(*forms))}


def either(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}


def any_case(words: Iterable[str]) -> str:
    """A pattern for any of these words. JSON Schema's patterns have no flag for letter case."""
    either_case = (re.sub("[a-z]", lambda letter: f"[{letter[0].upper()}{letter[0]}]", word) for word in words)
    return f"({'|'.join(either_case)})"


def choice(words: Iterable[str]) -> Schema:
    """The enum is what an editor offers."""
    return either({"enum": (listed := list(words))}, {"type": "string", "pattern": f"^{any_case(listed)}$"})


def list_of(form: Schema) -> Schema:
    return {"type": "array", "items": form}


def one_or_more(form: Schema) -> Schema:
    return either(form, list_of(form))


def word_list(form: Schema) -> Schema:
    """A list that may also be written `a, b`."""
    return either(form, list_of(form), {"type": ["string", "null"], "pattern": "[, ]"})


def each_named(form: Schema) -> Schema:
    """A mapping whose keys are the writer's own."""
    return {"type": ["object", "null"], "additionalProperties": form}


def unless_split(rule: Schema) -> Schema:
    """The rule for a mapping's keys, unless YAML has made keys of a call's arguments, as in `{make: f(x, y)}`."""
    return {"if": {"propertyNames": {"pattern": r"^[^)]*$"}}, "then": rule}


def mapping(keys: Mapping[str, Schema], *required: str) -> Schema:
    """A mapping with no other keys."""
    closed = unless_split({"properties": dict.fromkeys(keys, ANYTHING), "additionalProperties": False})
    return {"type": "object", "properties": dict(keys), "required": list(required), **closed}


FLAG = either(
    {"type": "boolean"}, {"type": "string", "pattern": f"^{any_case(('true', 'false', 'yes', 'no', 'on', 'off'))}$"}
)
