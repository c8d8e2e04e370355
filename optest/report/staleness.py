"""A run's manifest against the files that are here now."""

import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from optest.backends.isolation.build_tools import sources_below
from optest.backends.isolation.import_search import FORMS, NAMESPACE, NOTHING, module_at
from optest.report.digests import ABSENT, Digest, is_of_release, is_stamp, of_file, of_package
from optest.report.manifests import (
    BUILT_IN,
    EDITED,
    MISSED,
    MODULE,
    PACKAGE,
    SEARCHED,
    File,
    Manifest,
    differ,
    label,
    real,
    this_machine,
)
from optest.report.repository import is_ignored, is_tracked
from optest.report.sources import installed_package

Difference = tuple[str, bool]  # what differs, and whether that makes the results stale


def checkout_of(manifest: Manifest, candidates: Sequence[Path]) -> Path:
    """The folder that stands for the run's root here: the first that has any of its files."""
    own = [name for name, file in manifest.files.items() if not (file[2] or os.path.isabs(name) or file[0] == "absent")]
    own = [name for name in own if name.endswith((".yaml", ".yml"))] or own
    as_then = Path.cwd() / os.path.relpath(manifest.root, manifest.folder)
    unmoved = [each for each in candidates[:1] if real(str(each)) == Path(manifest.root)]
    folders = [real(str(each)) for each in (*unmoved, as_then, *candidates, manifest.root)]
    return next((each for each in folders if any(os.path.isfile(each / name) for name in own)), Path.cwd())


@dataclass(frozen=True)
class Comparison:
    changed: Sequence[str]
    unchecked: Sequence[str]  # what was built or installed where the run was made, and is not the same here


def compare(manifest: Manifest, root: Path) -> Comparison:
    found = list(_Checkout(manifest, root, manifest.machine == this_machine()).differences())
    return Comparison([name for name, counts in found if counts], [name for name, counts in found if not counts])


@dataclass(frozen=True)
class _Checkout:
    manifest: Manifest
    root: Path
    same_machine: bool

    def differences(self) -> Iterator[Difference]:
        for name, file in self.manifest.files.items():
            if name.startswith((SEARCHED, MISSED)):
                yield from self._new_module(name, file)
            elif name.startswith(BUILT_IN):
                yield from self._new_sources(name, file)
            else:
                yield from self._changed_file(name, file)

    def _changed_file(self, name: str, file: File) -> Iterator[Difference]:
        then, path = Digest(*file[:2]), next(filter(os.path.exists, self._places(name, file)), None)
        now = ABSENT
        if path:
            now = of_package(path) if name.startswith(PACKAGE) else of_file(path, system=os.path.isabs(name))
        if now == then or (then.portable == now.portable != "" and not then.local):
            return
        if then.portable == EDITED:
            counts = True
        elif path is None or now == ABSENT:
            # A fresh or cleaned checkout lacks what was built, generated or installed.
            is_due = (self.same_machine and self._is_unmoved) or (bool(then.portable) and not file[2])
            counts = is_due and not is_ignored(self._moved(name, file), self.root)
        elif is_of_release(then):
            counts = self.same_machine and str(path) == file[2]
        else:
            # Two checkouts give a file different times.
            is_own = not (os.path.isabs(name) or name.startswith(PACKAGE) or (is_stamp(then) and is_stamp(now)))
            counts = differ(then, now, self.same_machine or (is_own and self._is_own_build(path)))
        yield label(name), counts

    @property
    def _is_unmoved(self) -> bool:
        return self.root == Path(self.manifest.root)

    def _is_own_build(self, path: Path) -> bool:
        """Whether a compiled file must match on any machine. Each start of a container looks like a new one."""
        if not path.is_relative_to(self.root) or installed_package(path):
            return False
        return (
            self._is_unmoved or os.path.relpath(path, self.root) in self.manifest.named or is_tracked(path, self.root)
        )

    def _new_module(self, name: str, file: File) -> Iterator[Difference]:
        """One that Python would now import, where it then found another or none."""
        was_missed = name.startswith(MISSED)
        least = FORMS.index(file[0]) if file[0] in FORMS else 0
        least = least if was_missed else max(least, FORMS.index(NAMESPACE))  # which hides nothing
        for stem in dict.fromkeys([self._moved(name, file), *[Path(file[2])] * bool(file[2])]):
            form, found = module_at(str(stem))
            if FORMS.index(form) > least or file[0] == EDITED:
                is_source = found.endswith(".py") and not file[2] and not installed_package(stem)
                counts = self.same_machine or is_source or self._is_own_build(Path(found))
                yield os.path.relpath(found, self.root) if not file[2] else found, counts
            elif was_missed and form == NOTHING and _is_installed_elsewhere(stem):
                yield label(PACKAGE + stem.name), self.same_machine

    def _new_sources(self, name: str, file: File) -> Iterator[Difference]:
        """A build file may take every source of a folder."""
        folder = next(filter(os.path.isdir, [self._moved(name, file), *[Path(file[2])] * bool(file[2])]), None)
        places = {place for each, own in self.manifest.files.items() for place in self._places(each, own)}
        places |= {place for each in self.manifest.outputs for place in self._places(each, ("", "", ""))}
        for path in sources_below(folder)[0] if folder else ():
            if path not in places:
                is_own = self.same_machine or is_tracked(path, self.root)
                yield os.path.relpath(path, self.root), is_own and not is_ignored(path, self.root)

    def _moved(self, name: str, file: File) -> Path:
        """Where it is if it has moved with the checkout."""
        relative = os.path.relpath(file[2], self.manifest.root) if file[2] else name
        if not file[2] and name.startswith((SEARCHED, MISSED, BUILT_IN)):
            relative = name.partition(":")[2]
        return Path(os.path.normpath(self.root / relative))

    def _places(self, name: str, file: File) -> Iterator[Path]:
        if name.startswith((PACKAGE, MODULE)):
            relative = name.partition(":")[2]
            # A module of the same name in the suite would be imported in its place.
            yield from [self.root / relative] * relative.endswith(".py")
            yield from (Path(folder, relative) for folder in filter(None, sys.path))
        yield self._moved(name, file)
        if file[2]:
            yield Path(file[2])


def _is_installed_elsewhere(stem: Path) -> bool:
    """An editable install puts only a pointer in site-packages. It can be followed if that is this Python's."""
    if installed_package(stem) and str(stem.parent) in sys.path:
        with suppress(ImportError, ValueError):
            return bool((spec := importlib.util.find_spec(stem.name)) and spec.has_location)
    return False
