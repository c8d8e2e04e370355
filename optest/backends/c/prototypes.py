"""The prototypes of a library's functions, from its debug information."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

_ENTRY = re.compile(r" <(\d+)><([0-9a-f]+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
_ATTRIBUTE = re.compile(r" +<[0-9a-f]+> +DW_AT_(\w+) *: (.*)")
_TRANSPARENT = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
Kind = Literal["int", "uint", "float", "pointer", "other"]
_ENCODINGS: dict[str, Kind] = {"2": "uint", "4": "float", "5": "int", "6": "int", "7": "uint", "8": "uint"}


@dataclass(frozen=True)
class CType:
    kind: Kind
    size: int = 0
    target: "CType | None" = None  # of a pointer

    @property
    def name(self) -> str:
        """For a number, the name of its dtype."""
        if self.target:
            return "a pointer" + ("" if self.target.kind in ("other", "pointer") else f" to {self.target.name}")
        return "a type that optest cannot pass" if self.kind == "other" else f"{self.kind}{8 * self.size}"


@dataclass(frozen=True)
class Prototype:
    parameters: tuple[tuple[str, CType], ...]
    returns_status: bool  # an int or an enum, such as cudaError_t


@dataclass
class _Entry:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["_Entry"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "").rpartition(" ")[2]

    def number(self, attribute: str) -> str:
        return self.attributes.get(attribute, "0").split()[0]


def read_prototypes(library: Path) -> dict[str, Prototype]:
    """Of the functions with C linkage. Empty if the library has no debug information, or readelf is missing."""
    command = ["readelf", "--debug-dump=info", "--dwarf-depth=4", str(library)]
    try:
        dump = subprocess.run(command, capture_output=True, env={**os.environ, "LC_ALL": "C"}).stdout
    except OSError:
        return {}
    entries = dict(_entries(dump.decode(errors="replace")))
    functions = [
        entry
        for entry in entries.values()
        if entry.tag == "subprogram" and "external" in entry.attributes and "linkage_name" not in entry.attributes
    ]
    # Definitions come last, and so replace declarations.
    functions.sort(key=lambda entry: "declaration" not in entry.attributes)
    return {entry.name: prototype for entry in functions if (prototype := _prototype(entry, entries))}


def _entries(dump: str) -> Iterator[tuple[int, _Entry]]:
    open_entries: list[_Entry] = []
    for line in dump.splitlines():
        if found := _ENTRY.match(line):
            entry = _Entry(found[3])
            del open_entries[int(found[1]) :]
            if open_entries:
                open_entries[-1].children.append(entry)
            open_entries.append(entry)
            yield int(found[2], 16), entry
        elif open_entries and (found := _ATTRIBUTE.match(line)):
            open_entries[-1].attributes[found[1]] = found[2].strip()


def _prototype(function: _Entry, entries: Mapping[int, _Entry]) -> Prototype | None:
    parameters = [child for child in function.children if child.tag == "formal_parameter"]
    # Minimal debug information lists no parameters, and a variadic function not all of them.
    if not parameters or any(child.tag == "unspecified_parameters" for child in function.children):
        return None
    result = _type_of(function, entries)
    return Prototype(
        tuple((each.name, _described(_type_of(each, entries), entries)) for each in parameters),
        result is not None and (result.tag == "enumeration_type" or _described(result, entries) == CType("int", 4)),
    )


def _type_of(entry: _Entry, entries: Mapping[int, _Entry]) -> _Entry | None:
    reference = re.search(r"<0x([0-9a-f]+)>", entry.attributes.get("type", ""))
    found = entries.get(int(reference[1], 16)) if reference else None
    return _type_of(found, entries) if found and found.tag in _TRANSPARENT else found


def _described(entry: _Entry | None, entries: Mapping[int, _Entry]) -> CType:
    if entry is None:
        return CType("other")
    if entry.tag == "pointer_type":
        return CType("pointer", 8, _described(_type_of(entry, entries), entries))
    size = int(entry.number("byte_size"), 0)
    if entry.tag == "enumeration_type":
        return CType("int", size)
    if entry.tag == "base_type" and entry.number("encoding") in _ENCODINGS:
        return CType(_ENCODINGS[entry.number("encoding")], size)
    return CType("other")
