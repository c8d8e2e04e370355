"""The JSON Schema of a spec, for editors, made of the tables of keys that the loader reads."""

import json

from optest.formats.elements import FORMATS
from optest.ops.specs.keys import DTYPE, NOTHING, TOLERANCE, Schema, any_case, choice, declare, either, unless_split
from optest.ops.specs.loader import KEYS, REQUIRED
from optest.ops.specs.tolerances import SETTINGS
from optest.ops.tolerances import ACCURACIES
from optest.seals import digest

SCHEMA_FILE = "optest.schema.json"  # in the folder of specs


def schema() -> Schema:
    return {"$comment": _comment(rules := _rules()), **rules}


def is_own_schema(text: str) -> bool:
    """Whether `text` is a schema as some release wrote it, or says nothing."""
    try:
        rules = json.loads(text)
    except (ValueError, RecursionError):
        return False
    if not isinstance(rules, dict) or not rules:
        return rules == {}
    comment = rules.pop("$comment", None)
    return comment in (_comment(rules), "Written by `optest generate`. An edit here will be lost.")


def _comment(rules: Schema) -> str:
    return f"`optest generate` replaces this file only while it is unedited: {digest(json.dumps(rules))}"


def _rules() -> Schema:
    sole_output = {"$ref": "#/definitions/tolerance_of_sole_output"}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "optest spec",
        "type": "object",
        "properties": KEYS,
        "additionalProperties": False,
        "allOf": [
            {"if": {"required": ["extends"]}, "else": {"required": list(REQUIRED)}},
            # Elsewhere a misspelt setting could be an output's name.
            {
                "if": either({"required": ["extends"]}, {"required": ["outputs"]}),
                "else": {"properties": {"tolerance": sole_output}},
            },
        ],
        "definitions": {
            "dtype": _dtype(),
            "tolerance": _tolerance(),
            "tolerance_of_sole_output": {
                **unless_split({"propertyNames": either({"enum": [*SETTINGS, "grad", "out"]}, DTYPE)}),
                "additionalProperties": sole_output,
            },
        },
    }


def schema_text() -> str:
    return json.dumps(schema(), indent=1) + "\n"


def _dtype() -> Schema:
    spellings = any_case(spelling for fmt in FORMATS.values() for spelling in (fmt.name, *fmt.aliases))
    return either({"enum": list(FORMATS)}, {"type": "string", "pattern": rf"^(.*\.)?{spellings}$"})


def _tolerance() -> Schema:
    scopes = {
        "grad": declare("Settings for the gradients alone.", TOLERANCE),
        **{name: declare(f"Settings for {name} alone.", TOLERANCE) for name, fmt in FORMATS.items() if fmt.inexact},
    }
    settings = {
        "type": "object",
        "properties": {**SETTINGS, **scopes},
        "additionalProperties": TOLERANCE,
        "dependencies": {"rtol": ["reason"], "atol": ["reason"]},
    }
    return either(settings, choice(ACCURACIES), NOTHING)
