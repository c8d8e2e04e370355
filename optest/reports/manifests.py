"""The files that a run judged, each with a digest and a name that can be found again in another checkout."""

import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy
import scipy

from optest.engine.sources import TEXT_SUFFIXES, included_files, installed_package, is_optests, is_system
from optest.isolation.loaded_files import Loaded, LoadLog, unheard
from optest.reports.digests import ABSENT, Digest, digest, is_of_release, of_file, of_package

# A file's name is its path from the root, or else one of these and its path from a folder on sys.path.
_PACKAGE, _MODULE = "package:", "module:"
_EDITED = "edited during the run"
# optest itself imports these, at times that depend on how it is run.
_PLUMBING = {"_pytest", "cloudpickle", "execnet", "jinja2", "packaging", "pluggy", "pygments", "rich", "xdist", "yaml"}
_CACHE_VARIABLES = ("XDG_CACHE_HOME", "TORCH_EXTENSIONS_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")
_VOLATILE = ("/proc", "/sys", "/dev", "/etc", "/run", "~/.cache", "~/.triton", "~/.nv")

File = Sequence[str]  # the two parts of a digest, and for a file outside the root its path
News = dict[str, File | None]  # None for a file that has turned out to be an output


@dataclass(frozen=True)
class Manifest:
    root: str  # the suite's folder, or where the library was run
    folder: str  # where the run was started
    machine: str
    files: Mapping[str, File] = field(default_factory=dict)


@cache
def this_machine() -> str:
    # Hosted CI runners are copies of one image, and may differ in nothing but their boot.
    marks = ["/etc/machine-id", *["/proc/sys/kernel/random/boot_id"] * bool(os.environ.get("CI"))]
    return digest([platform.node(), *(of_file(Path(each)).portable for each in marks)])


def joined(earlier: File | None, later: File) -> File:
    """Two processes that loaded different contents leave a digest that no file has."""
    return later if earlier is None or not differ(earlier, later, same_machine=True) else [_EDITED, *later[1:]]


def differ(first: File, second: File, same_machine: bool) -> bool:
    if not same_machine:
        return bool(first[0] and second[0]) and first[0] != second[0]
    return first[0] != second[0] or (bool(first[1] and second[1]) and first[1] != second[1])


def label(name: str) -> str:
    return name.replace(_PACKAGE, "the installed package ").removeprefix(_MODULE)


class Inventory:
    """Takes each file's digest as soon as some process of the run has loaded it."""

    def __init__(self, root: Path, named: Iterable[Path] = ()) -> None:
        """`named` are the files that are known before any kernel is loaded."""
        self.root, self.log = root.resolve(), LoadLog()
        caches = (*_VOLATILE, *filter(None, map(os.environ.get, _CACHE_VARIABLES)))
        self._caches = [home for each in caches if not self.root.is_relative_to(home := _real(each))]
        self._search = sorted(set(map(_real, sys.path)) - {Path.cwd(), *self.root.parents}, reverse=True)
        # A compiled file counts from when it is loaded, as the run may first build it again.
        found = {path: each for path in named if (each := of_file(path)).portable}
        self._pending: News = {self._name(path): self._file(path, each) for path, each in found.items()}
        self._seen, self._code = set(found), set(found)
        for file in map(str, (numpy.__file__, scipy.__file__)):  # references use them, and they are already imported
            self._take(Loaded("read", file, os.stat(file).st_ctime_ns, by_engine=True))

    def manifest(self) -> Manifest:
        return Manifest(str(self.root), str(Path.cwd()), this_machine())

    def news(self) -> News:
        """Since this was last asked."""
        with unheard():
            for each in self.log.news():
                self._take(each)
        news, self._pending = self._pending, {}
        return news

    def _take(self, loaded: Loaded) -> None:
        path = Path(loaded.path)
        if package := installed_package(path):
            is_code = not package.name.endswith((".dist-info", ".egg-info", "__pycache__"))
            wanted = is_code and package.name not in (*_PLUMBING, "optest") and loaded.changed_at
            if wanted and package not in self._seen and not (loaded.by_engine and loaded.use == "mapped"):
                self._seen.add(package)
                self._pending[_PACKAGE + package.name] = [*of_package(package), str(package)]
        elif loaded.use == "written":
            # Code that was loaded still counts. Anything else is the run's own cache, log or product.
            if path in self._seen and path not in self._code and path.suffix not in TEXT_SUFFIXES:
                self._pending[self._name(path)] = None
            self._seen.add(path)
        elif path not in self._seen and self._is_input(path, loaded):
            self._seen.add(path)
            found = of_file(path)
            with suppress(OSError):
                found = found if path.stat().st_ctime_ns == loaded.changed_at else Digest(_EDITED)
            if found != ABSENT or loaded.use == "sought":
                self._pending[self._name(path)] = self._file(path, found)
            # A compiler that the kernel started for itself has listed no headers.
            for header in included_files(path, [self.root]) if loaded.use == "read" else ():
                self._take(loaded._replace(path=str(header), changed_at=header.stat().st_ctime_ns))

    def _is_input(self, path: Path, loaded: Loaded) -> bool:
        if is_optests(path) or any(map(path.is_relative_to, self._caches)):
            return False
        if any(part.startswith("torchinductor_") or part.endswith((".dist-info", ".egg-info")) for part in path.parts):
            return False
        if is_system(path) and not is_system(self.root):
            return not loaded.by_engine and loaded.changed_at > 0 and not path.is_relative_to(Path(os.__file__).parent)
        is_temporary = loaded.changed_at >= self.log.begun and path.is_relative_to(tempfile.gettempdir())
        return path.is_relative_to(self.root) or not is_temporary

    def _name(self, path: Path) -> str:
        if is_system(path) and not path.is_relative_to(self.root):
            return str(path)
        home = None if path.is_relative_to(self.root) else next(filter(path.is_relative_to, self._search), None)
        return _MODULE + str(path.relative_to(home)) if home else os.path.relpath(path, self.root)

    def _file(self, path: Path, found: Digest) -> File:
        return [*found, "" if path.is_relative_to(self.root) or is_system(path) else str(path)]

    def close(self) -> None:
        self.log.close()


def _real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def checkout_of(manifest: Manifest, candidates: Sequence[Path]) -> Path:
    """The folder that stands for the run's root here: the first that has any of its files."""
    own = [name for name, file in manifest.files.items() if not (file[2] or os.path.isabs(name) or file[0] == "absent")]
    own = [name for name in own if name.endswith((".yaml", ".yml"))] or own
    as_then = Path.cwd() / os.path.relpath(manifest.root, manifest.folder)
    unmoved = [each for each in candidates[:1] if _real(str(each)) == Path(manifest.root)]
    folders = [_real(str(each)) for each in (*unmoved, as_then, *candidates, manifest.root)]
    return next((each for each in folders if any(os.path.isfile(each / name) for name in own)), Path.cwd())


@dataclass(frozen=True)
class Comparison:
    changed: Sequence[str]
    unchecked: Sequence[str]  # what was built or installed where the run was made, and is not the same here


def compare(manifest: Manifest, root: Path) -> Comparison:
    """The run's files against those that are here now."""
    same_machine = manifest.machine == this_machine()
    unmoved = same_machine and root == Path(manifest.root)
    changed, unchecked = list[str](), list[str]()
    for name, file in manifest.files.items():
        then, path = Digest(*file[:2]), next(filter(os.path.exists, _places(name, file, manifest, root)), None)
        now = ABSENT if path is None else (of_package if name.startswith(_PACKAGE) else of_file)(path)
        if now == then or (then.portable == now.portable != "" and not then.local):
            continue
        if then.portable == _EDITED:
            counts = True
        elif now == ABSENT:
            # A fresh checkout lacks what was built, generated or installed.
            counts = unmoved or (bool(then.portable) and not file[2] and not _is_ignored(name, root))
        elif is_of_release(then):
            counts = same_machine and str(path) == file[2]
        else:
            counts = differ(then, now, same_machine)
        (changed if counts else unchecked).append(label(name))
    return Comparison(changed, unchecked)


def _places(name: str, file: File, manifest: Manifest, root: Path) -> Iterator[Path]:
    if name.startswith((_PACKAGE, _MODULE)):
        relative = name.partition(":")[2]
        # A module of the same name in the suite would be imported in its place.
        yield from [root / relative] * relative.endswith(".py")
        yield from (Path(folder, relative) for folder in filter(None, sys.path))
    else:
        yield Path(os.path.normpath(root / name))
    if file[2]:  # it may have moved with the checkout, or stayed
        yield from (Path(os.path.normpath(root / os.path.relpath(file[2], manifest.root))), Path(file[2]))


def _is_ignored(name: str, root: Path) -> bool:
    with suppress(OSError, ValueError):
        return not subprocess.run(["git", "check-ignore", "-q", "--", name], cwd=root, capture_output=True).returncode
    return False
