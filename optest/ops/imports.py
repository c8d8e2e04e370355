"""Finding the modules that a spec's expressions name."""

import gc
import hashlib
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from optest.collector import without_collection
from optest.errors import unknown

_PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED_LIBRARY = _PACKAGE / "library"
LIBRARY = INSTALLED_LIBRARY if (INSTALLED_LIBRARY / "specs").is_dir() else _PACKAGE.parent
_OWNERS: dict[str, Path] = {}  # the suite that each module was imported from


@contextmanager
def kept_for_good() -> Iterator[None]:
    """Around large imports, whose objects each collection would walk, then and later, to find no garbage."""
    with without_collection():
        try:
            yield
        finally:
            gc.freeze()


def import_leading(name: str, root: Path) -> ModuleType:
    """The module `name`, from the suite at `root` first."""
    if root != LIBRARY and sys.path[:1] != [str(root)]:
        sys.path[:] = [str(root), *(entry for entry in sys.path if entry != str(root))]
    private = name == "reference" or (root == LIBRARY and name == "bindings")
    if not private:
        return _import_shared(name, root)
    if not (root / name).is_dir() and not (root / f"{name}.py").is_file():
        raise ModuleNotFoundError(f"there is no {name}/ folder in {root}")
    # Every suite has a `reference`, so each is imported below a package of its own.
    package = f"_optest_suite_{hashlib.sha256(bytes(root)).hexdigest()[:12]}"
    if package not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(root)]
    return importlib.import_module(f"{package}.{name}")


def _import_shared(name: str, root: Path) -> ModuleType:
    """Python keeps one module of each name, so a second suite must not be handed the first one's."""
    if (root / f"{name}.py").is_file() or (root / name / "__init__.py").is_file():
        owner = _OWNERS[name] if name in sys.modules and name in _OWNERS else root
        if owner != root:
            raise ImportError(f"the suite in {owner} has a module of this name too; run the two apart")
        _OWNERS[name] = root
    return importlib.import_module(name)


def follow(module: ModuleType, path: tuple[str, ...]) -> Any:
    """What the dotted `path` names, given its first module. Submodules are imported on the way."""
    found: Any = module
    for depth, name in enumerate(path[1:], 1):
        if not hasattr(found, name) and hasattr(found, "__path__"):
            submodule = f"{found.__name__}.{name}"
            try:
                importlib.import_module(submodule)
            except ModuleNotFoundError as error:
                if error.name != submodule:
                    raise
        if not hasattr(found, name):
            files = [file.stem for folder in getattr(found, "__path__", ()) for file in Path(folder).glob("*.py")]
            public = [choice for choice in (*dir(found), *files) if not choice.startswith("_")]
            raise AttributeError(f"in {'.'.join(path[:depth])}: {unknown('name', name, public)}")
        found = getattr(found, name)
    return found
