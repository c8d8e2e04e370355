"""The files that a run's kernels and references are made from, found without importing any of them."""

import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from optest.engine.jobs import Selection
from optest.specs.model import Spec
from optest.specs.suites import yaml_files

TEXT_SUFFIXES = (".py", ".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hpp", ".cuh", ".inc", ".inl", ".ptx")
_SUFFIXES = (*TEXT_SUFFIXES, ".so", ".dylib", ".cubin")
_FILE = re.compile(rf"(?<![\w./+-])[\w./+-]+(?:{'|'.join(map(re.escape, _SUFFIXES))})\b")
_LEADING = re.compile(r"(?<![\w.])([^\W\d]\w*)[.:/]\w")
_IMPORTS = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
_NO_KERNELS = {*sys.stdlib_module_names, "optest", "pytest", "reference"}


def spec_files(specs: Sequence[Spec]) -> set[Path]:
    """The specs, with their suites' known issues and references."""
    files = {spec.path for spec in specs} | {Path(spec.reference.place.file) for spec in specs}
    for root in {spec.root for spec in specs} | {spec.reference.root for spec in specs}:
        files |= {*yaml_files(root / "known_issues"), *root.glob("reference.py"), *_below(root / "reference")}
    return files


def kernel_files(specs: Sequence[Spec], selection: Selection) -> set[Path]:
    """The modules and sources that the specs or `--kernel` name, and all that those import or name in turn."""
    kernels = [(spec.root, kernel) for spec in specs for kernel in spec.kernels]
    includes = [root / flag.removeprefix("-I") for root, kernel in kernels for flag in kernel.flags]
    roots = [*(spec.root for spec in specs), *(kernel.forward.root for _, kernel in kernels), Path.cwd()]
    folders = list(dict.fromkeys([*roots, *filter(Path.is_dir, includes)]))
    texts = [str(selection.kernel or ""), *map(_text, {spec.path for spec in specs})]
    names = {name for text in texts for name in _LEADING.findall(text)}
    pending = [path for _, kernel in kernels for path in kernel.sources]
    pending += [path for text in texts for path in _named(text, folders)]
    pending += [*(path for name in names for path in _module(name, folders)), *spec_files(specs)]
    found: set[Path] = set()
    while pending:
        if (path := pending.pop().resolve()) in found:
            continue
        found.add(path)
        if path.suffix in TEXT_SUFFIXES and not is_installed(path):
            text, near = _text(path), [path.parent, *folders]
            imported = set(_imported(text)) - names if path.suffix == ".py" else set()
            names |= imported
            pending += [*_named(text, near), *(each for name in imported for each in _module(name, near))]
    return found - {path.resolve() for path in spec_files(specs)}


def is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(path.parts))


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
    """All of a package, unless it is an installed one: installing it again rewrites its first file too."""
    if name in _NO_KERNELS:
        return ()
    spec = PathFinder.find_spec(name, [*map(str, folders), *sys.path])
    with suppress(ImportError, ValueError):
        spec = spec or importlib.util.find_spec(name)  # an editable install has a finder of its own
    if spec is None:
        return ()
    first = [Path(spec.origin)] if spec.has_location and spec.origin else []
    own = [Path(each) for each in spec.submodule_search_locations or () if not is_installed(Path(each))]
    return [*first, *(path for folder in own for path in _below(folder))]


def _below(folder: Path) -> Iterator[Path]:
    found = (path for path in folder.rglob("*") if path.suffix in _SUFFIXES)
    return (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
