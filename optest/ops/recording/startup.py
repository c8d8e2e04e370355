"""The `sitecustomize` of a recorded program: it starts the recorder if and when the program imports torch."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

PACKAGE = "_optest_recording"  # this package, as a link beside the copy of this file


def _start(folder: str) -> None:
    try:
        sys.modules[PACKAGE] = ModuleType(PACKAGE)
        sys.modules[PACKAGE].__path__ = [os.path.join(folder, PACKAGE)]
        importlib.import_module(f"{PACKAGE}.watching").watch(folder)
    except Exception as error:
        print(f"optest: process {os.getpid()} is not recorded: {type(error).__name__}: {error}", file=sys.stderr)


class AfterImport:
    """Waits for the program to import a module. Any sooner would come before the settings that it makes for torch."""

    def __init__(self, module: str, action: Callable[[], None]) -> None:
        self.module, self.action = module, action

    @classmethod
    def run(cls, module: str, action: Callable[[], None]) -> None:
        if module in sys.modules:
            action()
        else:
            sys.meta_path.insert(0, cls(module, action))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name != self.module:
            return None
        finders = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        specs = (finder.find_spec(name, path, target) for finder in finders)
        spec: Any = next(filter(None, specs), None)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            execute = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                del spec.loader.exec_module
                execute(module)
                self.action()

            vars(spec.loader)["exec_module"] = exec_module
        return spec


def _install() -> None:
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    AfterImport.run("torch", lambda: _start(folder))
    # The program may have a sitecustomize of its own, which this one hides.
    own = importlib.machinery.PathFinder.find_spec(__name__)
    if own and own.loader:
        sys.modules[__name__] = importlib.util.module_from_spec(own)
        own.loader.exec_module(sys.modules[__name__])


if __name__ == "sitecustomize":
    _install()
