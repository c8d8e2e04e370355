"""Making a run's manifest from the log of what its processes load."""

import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy
import scipy

from optest.backends.isolation.build_tools import is_build_input, scripts_of, sources_below
from optest.backends.isolation.loaded_files import Loaded, LoadLog, unheard
from optest.report.digests import ABSENT, Digest, of_file, of_package
from optest.report.manifests import (
    BUILT_IN,
    EDITED,
    MISSED,
    MODULE,
    PACKAGE,
    SEARCHED,
    File,
    Manifest,
    News,
    real,
    this_machine,
)
from optest.report.repository import is_modified, is_repository, is_tracked
from optest.report.sources import TEXT_SUFFIXES, included_files, installed_package, is_optests, is_system

# optest itself imports these, at times that depend on how it is run.
_PLUMBING = {"_pytest", "cloudpickle", "execnet", "jinja2", "packaging", "pluggy", "pygments", "rich", "xdist", "yaml"}
_CACHE_VARIABLES = ("XDG_CACHE_HOME", "TORCH_EXTENSIONS_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")
_VOLATILE = ("/proc", "/sys", "/dev", "/etc", "/run", "~/.cache", "~/.triton", "~/.nv")


class Inventory:
    """Takes each file's digest as soon as some process of the run has loaded it."""

    def __init__(self, root: Path, named: Iterable[Path] = ()) -> None:
        """`named` are the files that are known before any kernel is loaded."""
        self.root, self.log, self._named = root.resolve(), LoadLog(), set(named)
        caches = (*_VOLATILE, *filter(None, map(os.environ.get, _CACHE_VARIABLES)))
        homes = {home for each in caches for home in (real(each), Path(os.path.expanduser(each)))}
        self._caches = [home for home in homes if not self.root.is_relative_to(home)]
        self._search = sorted(set(map(real, sys.path)) - {Path.cwd(), *self.root.parents}, reverse=True)
        # A compiled file counts from when it is loaded, as the run may first build it again.
        found = {path: each for path in self._named if (each := of_file(path)).portable}
        self._pending: News = {self._name(path): self._file(path, each) for path, each in found.items()}
        self._seen, self._code = set(found), set(found)
        self._read: set[Path] = set()
        self._builds: dict[Path, int] = {}  # when a build tool was first started in each folder
        for file in map(str, (numpy.__file__, scipy.__file__)):  # references use them, and they are already imported
            self._take(Loaded("read", file, os.stat(file).st_ctime_ns, by_engine=True))

    def manifest(self) -> Manifest:
        named = sorted(map(self._name, self._named))
        return Manifest(str(self.root), str(Path.cwd()), this_machine(), named=named)

    def news(self) -> News:
        """Since this was last asked."""
        with unheard():
            logged = self.log.news()
            for each in logged:
                self._take(each)
            if any(each.use in ("built", "mapped") for each in logged):  # a new library may be a build's end
                for folder, begun in self._builds.items():
                    self._take_build(folder, begun)
        news, self._pending = self._pending, {}
        return news

    def _take(self, loaded: Loaded) -> None:
        path = Path(loaded.path)
        if loaded.use in ("searched", "missed", "provided"):
            self._take_search(path, loaded)
        elif package := installed_package(path):
            is_code = not package.name.endswith((".dist-info", ".egg-info", "__pycache__"))
            wanted = is_code and package.name not in (*_PLUMBING, "optest") and loaded.changed_at
            if wanted and package not in self._seen and not (loaded.by_engine and loaded.use == "mapped"):
                self._seen.add(package)
                self._pending[PACKAGE + package.name] = [*of_package(package), str(package)]
        elif loaded.use == "built":
            if self._is_project(path):
                self._builds.setdefault(path, loaded.changed_at)
        elif loaded.use == "written":
            self._take_written(path)
        elif path not in self._read and self._is_input(path, loaded.changed_at, loaded.by_engine):
            self._take_read(path, loaded)

    def _take_written(self, path: Path) -> None:
        """Python, and other code that was read first, still counts. The rest is the run's cache, log or product."""
        is_code = path in self._code or path.suffix in TEXT_SUFFIXES
        is_setting = path in self._code and path.suffix in (".yaml", ".yml", ".toml")  # read before the log began
        counts = path.suffix == ".py" or is_setting or (is_code and path in self._read)
        is_source = is_build_input(path) and any(map(path.is_relative_to, (self.root, *self._builds)))
        if not counts and (path in self._read or path in self._code or is_source):
            self._pending[self._name(path)] = None
        self._seen.add(path)

    def _take_read(self, path: Path, loaded: Loaded) -> None:
        self._read.add(path)
        if path not in self._seen:
            self._seen.add(path)
            found = of_file(path, self._is_system(path))
            with suppress(OSError):
                found = found if path.stat().st_ctime_ns == loaded.changed_at else Digest(EDITED)
            if found != ABSENT or loaded.use == "sought":
                self._pending[self._name(path)] = self._file(path, found)
        # A compiler that the kernel started for itself has listed no headers.
        for header in included_files(path, [self.root]) if loaded.use == "read" else ():
            self._take(loaded._replace(path=str(header), changed_at=_changed_at(header)))

    def _take_search(self, stem: Path, loaded: Loaded) -> None:
        package = installed_package(stem)
        # An installed package's own digest covers what lies in it.
        is_covered = package and (package != stem or loaded.use == "searched")
        if not (is_covered or self._is_system(stem) or self._is_apart(stem)):
            name = (SEARCHED if loaded.use == "searched" else MISSED) + os.path.relpath(stem, self.root)
            self._pending[name] = None if loaded.use == "provided" else self._file(stem, Digest(loaded.form))

    def _take_build(self, folder: Path, begun: int) -> None:
        files, is_whole = sources_below(folder)
        # A file that is left out of the manifest would later seem to be new.
        if is_whole and all(self._is_input(each, _changed_at(each), by_engine=False) for each in files):
            self._pending[BUILT_IN + os.path.relpath(folder, self.root)] = self._file(folder, Digest("sources"))
        for path in (each for file in files for each in (file, *scripts_of(file)) if each not in self._read):
            changed_at = _changed_at(path)
            # Only git can tell what the tool has generated from what the user has edited meanwhile.
            if changed_at >= begun and is_repository(folder):
                if not is_tracked(path, folder):
                    self._take_written(path)
                elif is_modified(path, folder):
                    self._seen.add(path)
                    self._pending[self._name(path)] = self._file(path, Digest(EDITED))
            self._take(Loaded("read", str(path), changed_at, by_engine=False))

    def _is_project(self, folder: Path) -> bool:
        """Whether the files in a folder can be taken to belong together, and to outlive the run."""
        if folder.is_relative_to(self.root):
            return not self._is_system(folder / "any")
        temporary = real(tempfile.gettempdir())
        is_shared = any(each.is_relative_to(folder) for each in (temporary, real("~")))
        return not (is_shared or self._is_apart(folder) or self._is_system(folder / "any"))

    def _is_apart(self, path: Path) -> bool:
        """optest's own, or in a cache."""
        if is_optests(path) or any(map(path.is_relative_to, self._caches)):
            return True
        return any(
            each.startswith("torchinductor_") or each.endswith((".dist-info", ".egg-info")) for each in path.parts
        )

    def _is_system(self, path: Path) -> bool:
        return path not in self._named and is_system(path, [self.root])

    def _is_input(self, path: Path, changed_at: int, by_engine: bool) -> bool:
        if self._is_apart(path) or path.is_relative_to(Path(os.__file__).parent):
            return False
        if self._is_system(path):
            return not by_engine and changed_at > 0
        is_temporary = changed_at >= self.log.begun and path.is_relative_to(tempfile.gettempdir())
        return path.is_relative_to(self.root) or not is_temporary

    def _name(self, path: Path) -> str:
        if self._is_system(path):
            return str(path)
        home = None if path.is_relative_to(self.root) else next(filter(path.is_relative_to, self._search), None)
        return MODULE + str(path.relative_to(home)) if home else os.path.relpath(path, self.root)

    def _file(self, path: Path, found: Digest) -> File:
        return [*found, "" if path.is_relative_to(self.root) or self._is_system(path) else str(path)]

    def close(self) -> None:
        self.log.close()


def _changed_at(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_ctime_ns
    return 0
