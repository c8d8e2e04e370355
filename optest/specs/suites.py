"""A suite: a folder with `specs/`, and beside it `reference/` and `known_issues/`."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from optest.errors import OptestError, Place, shortened, unknown
from optest.specs.discovery import project_root
from optest.specs.document import Node
from optest.specs.folders import yaml_files
from optest.specs.imports import LIBRARY
from optest.specs.loader import load_spec
from optest.specs.model import Spec


@dataclass(frozen=True)
class Suite:
    folder: Path  # holds the specs

    @property
    def root(self) -> Path:
        return self.folder.parent

    @cached_property
    def paths(self) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for path in yaml_files(self.folder):
            if paths.setdefault(path.stem, path) != path:
                raise Place(str(path), 1).error(f"the op {path.stem} is also defined in {shortened(paths[path.stem])}")
        return paths

    @cached_property
    def _loaded(self) -> dict[str, Spec]:
        return {}

    def load(self, op: str) -> Spec:
        if op not in self._loaded:
            path = self.paths[op]
            family = "/".join(path.parent.relative_to(self.folder).parts)
            self._loaded[op] = load_spec(path, self.root, family, self._parent)
        return self._loaded[op]

    def _parent(self, node: Node) -> Spec:
        if self == library():
            raise node.error("a built-in spec cannot extend another")
        if (spec := library().find(node.text())) is None:
            raise node.error(unknown("built-in op", node.text(), library().paths))
        return spec

    def specs(self) -> list[Spec]:
        specs = [self.load(op) for op in self.paths]
        owners = {spec.op: spec.op for spec in specs}
        for spec in specs:
            for alias in spec.aliases:
                if owners.setdefault(alias, spec.op) != spec.op:
                    raise Place(str(spec.path), 1).error(f"the alias {alias!r} already names {owners[alias]}")
        return specs

    def find(self, name: str) -> Spec | None:
        if name in self.paths:
            return self.load(name)
        # The library's aliases are known not to clash, so only the specs that mention this one are loaded.
        mentions = (op for op, path in self.paths.items() if name in path.read_text(encoding="utf-8"))
        specs = map(self.load, mentions) if self == library() else self.specs()
        return next((spec for spec in specs if name in spec.aliases), None)

    def resolve(self, name: str) -> Spec:
        """The op with this name or alias, from the built-in library if this suite lacks it."""
        if spec := self.find(name) or library().find(name):
            return spec
        names = [each for suite in (self, library()) for spec in suite.specs() for each in (spec.op, *spec.aliases)]
        raise OptestError(unknown("op", name, names) + " (`optest list` shows them)")


@cache
def library() -> Suite:
    return Suite(LIBRARY / "specs")


def open_suite(folder: Path | None) -> Suite:
    """The suite whose specs are in `folder`; by default the nearest project's, or else the built-in library."""
    if folder is None:
        folder = (project_root(Path.cwd()) or Path.cwd()) / "specs"
        if not os.path.islink(folder) and not os.path.isdir(folder):
            return library()
    if not os.path.isdir(folder):  # unlike Path.is_dir, it never raises
        raise OptestError(f"there is no folder {shortened(folder)}")
    if os.path.isdir(folder / "specs"):
        folder /= "specs"
    folder = folder.parent.resolve() / folder.name if folder.name not in ("", "..") else folder.resolve()
    return library() if folder == library().folder else Suite(folder)
