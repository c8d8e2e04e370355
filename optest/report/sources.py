"""The files that a run's kernels and references are made from, as far as their text shows.

Nothing is imported. What only a run can show is in the log of `optest.backends.isolation.loaded_files`.
"""

import importlib.util
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from optest.ops.imports import LIBRARY
from optest.ops.model import Op
from optest.ops.specs.folders import yaml_files
from optest.run.selection import Selection

_C_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".def")
TEXT_SUFFIXES = (".py", ".ptx", *_C_SUFFIXES)
_SUFFIXES = (*TEXT_SUFFIXES, ".so", ".dylib", ".cubin")
_INCLUDE = re.compile(r"""(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n\0]+)""")
_FILE = re.compile(rf"(?<![\w./+-])[\w./+-]+(?:{'|'.join(map(re.escape, _SUFFIXES))})\b")
_LEADING = re.compile(r"(?<![\w.])([^\W\d]\w*)[.:/]\w")
_IMPORTS = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_NO_KERNELS = {*sys.stdlib_module_names, "optest", "pytest", "reference"}
_PACKAGE = Path(__file__).resolve().parents[1]
_OPTESTS = (_PACKAGE, *(LIBRARY / name for name in ("specs", "reference", "bindings", "known_issues")))
_PYTHONS = (sys.prefix, sys.base_prefix)
_PREFIXES = dict.fromkeys(("/usr", "/usr/local", *_PYTHONS, *map(os.path.realpath, _PYTHONS)))
_SYSTEM = re.compile(
    rf"(?P<prefix>{'|'.join(map(re.escape, _PREFIXES))})"
    r"/(bin|include|lib(32|64|exec)?|share|cuda[\d.-]*|[\w-]+-linux-gnu)/|/(bin|lib(32|64)?)/"
)


def optest_files() -> set[Path]:
    """Its code and its built-in library."""
    return {path for folder in _OPTESTS for path in folder.rglob("*") if path.suffix in (".py", ".yaml")}


def is_optests(path: Path) -> bool:
    return any(map(path.is_relative_to, _OPTESTS))


def is_system(path: Path, roots: Iterable[Path] = ()) -> bool:
    """Part of the machine's compilers, libraries or Python. In a suite's root, only a whole environment can be."""
    if not (match := _SYSTEM.match(str(path))) or installed_package(path):
        return False
    prefix = Path(match["prefix"] or match[0])
    return all(root in prefix.parents for root in roots if path.is_relative_to(root))


def spec_files(ops: Sequence[Op]) -> set[Path]:
    """The specs, with their suites' known issues and references."""
    files = {op.path for op in ops} | {Path(op.reference.place.file) for op in ops}
    for root in {op.root for op in ops} | {op.reference.root for op in ops}:
        files |= {*yaml_files(root / "known_issues"), *root.glob("reference.py"), *_below(root / "reference")}
    return files


def kernel_files(ops: Sequence[Op], selection: Selection) -> set[Path]:
    """The modules and sources that the specs or `--kernel` name, and all that those import or name in turn."""
    kernels = [(op.root, kernel) for op in ops for kernel in op.kernels]
    includes = [root / flag.removeprefix("-I") for root, kernel in kernels for flag in kernel.flags]
    roots = [*(op.root for op in ops), *(kernel.forward.root for _, kernel in kernels), Path.cwd()]
    folders = list(dict.fromkeys([*roots, *filter(Path.is_dir, includes)]))
    texts = [str(selection.kernel or ""), *map(_text, {op.path for op in ops})]
    names = {name for text in texts for name in _LEADING.findall(text)}
    pending = [path for _, kernel in kernels for path in kernel.sources]
    pending += [path for text in texts for path in _named(text, folders)]
    pending += [*(path for name in names for path in _module(name, folders)), *spec_files(ops)]
    found, suites = set[Path](), {op.root.resolve() for op in ops}
    while pending:
        if (path := pending.pop().resolve()) in found:
            continue
        found.add(path)
        if path.suffix in TEXT_SUFFIXES and not installed_package(path):
            text, near = _text(path), [path.parent, *folders]
            imported = set(_imported(text)) - names if path.suffix == ".py" else set()
            names |= imported
            reached = [*_named(text, near), *(each for name in imported for each in _module(name, near))]
            reached += included_files(path, folders)
            pending += [each for each in reached if not is_system(each.resolve(), suites)]
    own = {path for path in found if not installed_package(path)}
    return own - {path.resolve() for path in spec_files(ops)}


def loaded_modules(project: Path) -> set[Path]:
    """The project's own that this process has imported."""
    names = (vars(module).get("__file__") for module in list(sys.modules.values()) if isinstance(module, ModuleType))
    paths = (Path(name).resolve() for name in names if isinstance(name, str) and os.path.isabs(name))
    inside = (path for path in paths if path.is_relative_to(project.resolve()) and not installed_package(path))
    return {path for path in inside if not (is_optests(path) or is_system(path, [project]))}


def included_files(source: Path, folders: Sequence[Path]) -> list[Path]:
    """What a C source includes from beside itself or from these folders, whatever its suffix."""
    names = set(_INCLUDE.findall(_text(source))) if source.suffix in _C_SUFFIXES else ()
    paths = (folder / name for name in names for folder in (source.parent, *folders))
    return [Path(os.path.abspath(path)) for path in paths if os.path.isfile(path)]


def installed_package(path: Path) -> Path | None:
    """The folder or file directly in site-packages that this is part of."""
    at = next((at for at, part in enumerate(path.parts[:-1]) if part in ("site-packages", "dist-packages")), None)
    return None if at is None else Path(*path.parts[: at + 2])


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""


def _imported(text: str) -> Iterator[str]:
    for package, modules in _IMPORTS.findall(text):
        yield from [package] if package else re.findall(r"(?:^|,)\s*(\w+)", modules)


def _named(text: str, folders: Sequence[Path]) -> Iterator[Path]:
    """As in an #include, or in a call that builds or loads a file."""
    for name in set(_FILE.findall(text)):
        with suppress(OSError):
            yield from [folder / name for folder in folders if (folder / name).is_file()]


def _module(name: str, folders: Sequence[Path]) -> Iterable[Path]:
    """All of a package, unless it is an installed one."""
    if name in _NO_KERNELS:
        return ()
    spec = PathFinder.find_spec(name, [*map(str, folders), *sys.path])
    with suppress(ImportError, ValueError):
        spec = spec or importlib.util.find_spec(name)  # an editable install has a finder of its own
    if spec is None:
        return ()
    first = [Path(spec.origin)] if spec.has_location and spec.origin else []
    own = [Path(each) for each in spec.submodule_search_locations or () if not installed_package(Path(each))]
    return [*first, *(path for folder in own for path in _below(folder))]


def _below(folder: Path) -> Iterator[Path]:
    found = (path for path in folder.rglob("*") if path.suffix in _SUFFIXES)
    return (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
