"""Where the user's imports looked. A module that appears there later would be imported, and change what runs."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Literal

from optest.backends.isolation.callers import is_called_by_user

# What a folder may hold under a module's name, from Python's last choice to its first.
NOTHING, NAMESPACE, SOURCE, EXTENSION, PACKAGE = FORMS = ("nothing", "namespace", "source", "extension", "package")

# "searched" for an import that was found, there or further on, and "provided" for a missed one that now works.
Search = Literal["searched", "missed", "provided"]


def module_at(stem: str) -> tuple[str, str]:
    """The form and the path of the module that has this path without a suffix."""
    endings = {
        PACKAGE: [f"/__init__{suffix}" for suffix in (*EXTENSION_SUFFIXES, ".py")],
        EXTENSION: EXTENSION_SUFFIXES,
        SOURCE: [".py", ".pyc"],
    }
    found = ((form, stem + each) for form, own in endings.items() for each in own if os.path.isfile(stem + each))
    return next(found, (NAMESPACE if os.path.isdir(stem) else NOTHING, stem))


class ImportWatcher:
    """A finder that finds nothing. The `import` audit event would miss `import_module` and `find_spec`."""

    def __init__(self, is_on: Callable[[], bool], tell: Callable[[Search, str, str], None]) -> None:
        """`tell` gets a module's path without a suffix, and the form that is there."""
        self._is_on, self._tell = is_on, tell
        self._missed: dict[str, list[str]] = {}
        self._asking: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        if self._is_on() and name not in self._asking and is_called_by_user():
            with suppress(Exception):  # any fault is for the import itself to raise
                self._watch(name, path)

    def _watch(self, name: str, path: Sequence[str] | None) -> None:
        forms: dict[str, str] = {}
        for folder in sys.path if path is None else path:
            stem = os.path.abspath(os.path.join(folder, name.rpartition(".")[2]))
            forms[stem] = module_at(stem)[0]
            if forms[stem] not in (NOTHING, NAMESPACE):
                break
        if set(forms.values()) <= {NOTHING} and not self._is_found_otherwise(name, path):
            self._missed[name] = list(forms)
            for stem in forms:
                self._tell("missed", stem, NOTHING)
            return
        for stem in self._missed.pop(name, ()):  # the kernel has built it, or added its folder to the path
            self._tell("provided", stem, NOTHING)
        for stem, form in forms.items():
            self._tell("searched", stem, NOTHING if form == NAMESPACE else form)

    def _is_found_otherwise(self, name: str, path: Sequence[str] | None) -> bool:
        """As a built-in module is, or an editable install."""
        self._asking.add(name)
        try:
            return any(each.find_spec(name, path) for each in sys.meta_path if hasattr(each, "find_spec"))
        finally:
            self._asking.discard(name)
