"""A suite: a folder with `specs/`, and beside it `reference/` and `known_issues/`."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from optest.errors import OptestError, Place, shortened, unknown
from optest.ops.imports import LIBRARY
from optest.ops.model import Op
from optest.ops.specs.discovery import project_root
from optest.ops.specs.document import Node
from optest.ops.specs.folders import yaml_files
from optest.ops.specs.loader import load_spec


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
    def _loaded(self) -> dict[str, Op]:
        return {}

    def load(self, op_name: str) -> Op:
        if op_name not in self._loaded:
            path = self.paths[op_name]
            family = "/".join(path.parent.relative_to(self.folder).parts)
            self._loaded[op_name] = load_spec(path, self.root, family, self._parent)
        return self._loaded[op_name]

    def _parent(self, node: Node) -> Op:
        if self == library():
            raise node.error("a built-in spec cannot extend another")
        if (op := library().find(node.text())) is None:
            raise node.error(unknown("built-in op", node.text(), library().paths))
        return op

    def specs(self) -> list[Op]:
        specs = [self.load(op_name) for op_name in self.paths]
        owners = {op.name: op.name for op in specs}
        for op in specs:
            for alias in op.aliases:
                if owners.setdefault(alias, op.name) != op.name:
                    raise Place(str(op.path), 1).error(f"the alias {alias!r} already names {owners[alias]}")
        return specs

    def find(self, name: str) -> Op | None:
        if name in self.paths:
            return self.load(name)
        # The library's aliases are known not to clash, so only the specs that mention this one are loaded.
        mentions = (op_name for op_name, path in self.paths.items() if name in path.read_text(encoding="utf-8"))
        specs = map(self.load, mentions) if self == library() else self.specs()
        return next((op for op in specs if name in op.aliases), None)

    def resolve(self, name: str) -> Op:
        """The op with this name or alias, from the built-in library if this suite lacks it."""
        if op := self.find(name) or library().find(name):
            return op
        names = [each for suite in (self, library()) for op in suite.specs() for each in (op.name, *op.aliases)]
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
