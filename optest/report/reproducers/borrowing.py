"""What an expression needs from outside: imports, and copies of the functions that only optest can import."""

import ast
import builtins
import importlib.util
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from optest.ops.expressions import GIVEN, Expression, free_names
from optest.ops.imports import LIBRARY
from optest.report.reproducers.dialects import Unscriptable


@dataclass
class Borrowed:
    taken: set[str]  # the names that the script has other uses for
    imports: set[str] = field(default_factory=set)
    folders: set[Path] = field(default_factory=set)  # that the imports need on the path
    definitions: list[str] = field(default_factory=list)
    _names: dict[tuple[Path, str], str] = field(default_factory=dict)

    def source(self, expression: Expression, bound: Collection[str]) -> str:
        """The expression as the script can write it. `bound` are the names that the script gives a value."""
        tree, root = ast.parse(expression.canonical, mode="eval"), expression.root
        renamed = {}
        for path in sorted(expression.paths - {path[:-1] for path in expression.paths}):
            if path[0] in bound or path[0] in GIVEN or (hasattr(builtins, path[0]) and not _module(root, path[:1])):
                continue
            if path[0] != "reference" and (root, path[0]) != (LIBRARY, "bindings"):
                self.import_path(path, root)
            else:
                depth = _depth(root, path)
                renamed[".".join(path[: depth + 1])] = self._copy(_module(root, path[:depth]) or root, path[depth])
        return ast.unparse(_Renamer(renamed).visit(tree))

    def import_path(self, path: tuple[str, ...], root: Path) -> None:
        """Import the deepest module on the way to what `path` names."""
        home = root if root != LIBRARY and _module(root, path[:1]) else _home(path[0])
        depth = _depth(home, path) if home else 1
        self.imports.add(f"import {'.'.join(path[:depth])}")
        if home and not home.is_relative_to(sys.base_prefix + "/lib") and not home.name.endswith("-packages"):
            self.folders.add(home)

    def _copy(self, file: Path, name: str) -> str:
        """Copy a module's definition, after all that it uses. Returns its name in the script."""
        if (file, name) in self._names:
            return self._names[file, name]
        text, statements = _parsed(file)
        if name not in statements:
            raise Unscriptable(f"{name} cannot be copied out of {file.name}")
        statement = statements[name]
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return self._import(statement, file, name)
        own = name
        while own in self.taken:
            own += "_"
        self.taken.add(own)
        self._names[file, name] = own
        renamed = {used: self._copy(file, used) for used in sorted(free_names(statement) & statements.keys())}
        renamed = {old: new for old, new in renamed.items() if old != new}
        start = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        source = "\n".join(text.split("\n")[start - 1 : statement.end_lineno])
        if renamed or own != name:
            copy = ast.parse(source).body[0]
            if isinstance(copy, ast.FunctionDef | ast.ClassDef):
                copy.name = own  # and not a parameter of the same name
            else:
                renamed[name] = own
            source = ast.unparse(_Renamer(renamed).visit(copy))
        self.definitions.append(source)
        return own

    def _import(self, statement: ast.Import | ast.ImportFrom, file: Path, name: str) -> str:
        aliases = [each for each in statement.names if _bound(each) == name]
        if isinstance(statement, ast.Import):
            self.imports.add(ast.unparse(ast.Import(aliases)))
        elif not statement.level:
            self.imports.add(ast.unparse(ast.ImportFrom(statement.module, aliases, 0)))
        elif statement.module and (other := _module(file.parents[statement.level - 1], statement.module.split("."))):
            return self._copy(other, aliases[0].name)
        else:
            raise Unscriptable(f"{file.name} imports the whole of {name}, which cannot be copied")
        return name


def _module(folder: Path, parts: Collection[str]) -> Path | None:
    stem = folder.joinpath(*parts)
    found = (stem / "__init__.py", stem.with_name(f"{stem.name}.py"), stem, *stem.parent.glob(f"{stem.name}.*so"))
    return next((each for each in found if each.exists()), None) if parts else None


def _depth(folder: Path, path: tuple[str, ...]) -> int:
    """How many of the names lead to a module."""
    return next((depth for depth in range(len(path) - 1, 1, -1) if _module(folder, path[:depth])), 1)


def _home(module: str) -> Path | None:
    """The folder that a top-level module is imported from. Nothing is imported to find it."""
    try:
        found = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return None
    place = found and next(iter(found.submodule_search_locations or ()), found.origin if found.has_location else None)
    return Path(place).resolve().parent if place else None


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


@cache
def _parsed(file: Path) -> tuple[str, dict[str, ast.stmt]]:
    """A module's text, and the statement that binds each of its names."""
    text = importlib.util.decode_source(file.read_bytes()) if file.suffix == ".py" else ""
    return text, {name: statement for statement in ast.parse(text).body for name in _binds(statement)}


def _binds(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        yield from map(_bound, statement.names)
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        yield from (node.id for node in names if isinstance(node.ctx, ast.Store))


class _Renamer(ast.NodeTransformer):
    """Replaces plain and dotted names."""

    def __init__(self, names: dict[str, str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Name | ast.Attribute) and (new := self._names.get(ast.unparse(node))):
            return ast.Name(new, node.ctx)
        return self.generic_visit(node)
