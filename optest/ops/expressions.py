"""The Python expressions in a spec: which names they use, and their values."""

import ast
import builtins
import math
import re
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from optest.errors import OptestError, Place, described, unknown
from optest.formats.elements import FORMATS
from optest.ops.deadlines import Overdue
from optest.ops.imports import follow, import_leading
from optest.ops.truncation import any_tied_cdf, any_tied_probs


def length(tensor: Any, axis: int | tuple[int, ...] | None = None) -> int:
    """How many elements lie along an axis, several axes, or all of them."""
    if axis is None or not tensor.shape:
        return math.prod(tensor.shape)
    return math.prod(tensor.shape[each] for each in ([axis] if isinstance(axis, int) else axis))


GIVEN: dict[str, Any] = {"np": np, "length": length, "inf": math.inf, "nan": math.nan, "true": True, "false": False}
GIVEN |= {"any_tied_cdf": any_tied_cdf, "any_tied_probs": any_tied_probs}


@dataclass(frozen=True, eq=False)
class Expression:
    text: str
    place: Place
    root: Path  # the suite whose modules it imports
    written: str = ""  # what the spec says, if `text` adds to it
    given: Mapping[str, Any] = field(default_factory=dict)  # further names, for one that no spec has spelled

    @cached_property
    def tree(self) -> ast.Expression:
        try:
            tree = ast.parse(f"({self.text}\n)", mode="eval")
            compile(tree, "<spec>", "eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is too deeply nested")
            if re.fullmatch(r"[\w.]+:\w+(\(.*)?", self.text):
                cause = "in a spec, write a call, such as module.function(x)"
            raise self.place.error(f"{self.text[:200]!r} is not a Python expression: {cause}") from None
        return tree

    @cached_property
    def canonical(self) -> str:
        """Its text, whatever the spacing and quotes."""
        return ast.unparse(self.tree)

    @cached_property
    def names(self) -> frozenset[str]:
        return free_names(self.tree)

    @cached_property
    def paths(self) -> frozenset[tuple[str, ...]]:
        """Its dotted names, such as ("torch", "nn", "functional")."""
        found = (_dotted(node) for node in ast.walk(self.tree) if isinstance(node, ast.Attribute))
        return frozenset(path for path in found if path and path[0] in self.names)

    @cached_property
    def called(self) -> frozenset[str]:
        """The undotted names that it calls."""
        calls = (node.func for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return frozenset(function.id for function in calls if isinstance(function, ast.Name)) & self.names

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names that can only be values from the spec."""
        return self.names - {path[0] for path in self.paths} - self.called - GIVEN.keys()

    @cached_property
    def comparisons(self) -> frozenset[tuple[str, str]]:
        """Each name with the texts that it is tested against by `==`, `!=` or `in [...]`."""
        found = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Compare) and len(node.ops) == 1:
                left, right = node.left, node.comparators[0]
                if isinstance(node.ops[0], ast.Eq | ast.NotEq):
                    pairs = [(left, right), (right, left)]
                else:
                    pairs = [(left, member) for member in getattr(right, "elts", ())]
                for name, text in pairs:
                    if isinstance(name, ast.Name) and isinstance(text, ast.Constant) and isinstance(text.value, str):
                        found.add((name.id, text.value))
        return frozenset(found)

    def require_names(self, known: Collection[str], functions: bool = False) -> "Expression":
        """Refuse a name that means nothing here. With `functions`, a backend supplies the called ones."""
        for name in sorted(self.variables if functions else self.variables | self.called):
            if name not in known and name not in (*GIVEN, *self.given) and not hasattr(builtins, name):
                hint = " (name a function with its module)" if name in self.called else ""
                hint = f" (a dtype is text: {name!r})" if name in FORMATS else hint
                raise self.place.error(unknown("name", name, known) + hint)
        return self

    def namespace(self, scope: Collection[str]) -> dict[str, Any]:
        """The given names, and a module for each leading name that `scope` lacks."""
        return _namespace(self, self.names.intersection(scope))

    def run(self, scope: Mapping[str, Any]) -> Any:
        """Its value. Whatever it raises is raised."""
        return eval(_code(self), {**self.namespace(scope), **scope})

    def evaluate(self, scope: Mapping[str, Any]) -> Any:
        """Its value. Whatever it raises is the spec's fault."""
        with np.errstate(all="ignore"):
            return self.partial(scope)({})

    def holds(self, scope: Mapping[str, Any]) -> bool:
        """The value of a condition."""
        value = self.evaluate(scope)
        if not isinstance(value, int | float | str | list | tuple | np.bool_ | np.number | None):
            raise self.place.error(f"{self.text} gave {type(value).__name__}, where true or false was expected")
        return bool(value)

    def partial(self, fixed: Mapping[str, Any], varying: Collection[str] = ()) -> Callable[[Mapping[str, Any]], Any]:
        """`evaluate`, for many calls that differ only in the names `varying`. NumPy's warnings are the caller's."""
        code, scope = _code(self), {**self.namespace({*fixed, *varying}), **fixed}

        def value(rest: Mapping[str, Any]) -> Any:
            try:
                return eval(code, {**scope, **rest})
            except OptestError:
                raise
            except Overdue as error:
                cause = f"{self.written or self.text} gave no result in time{self._origin(error)}"
                raise Overdue(f"{self.place}: {cause}") from None
            except (Exception, SystemExit) as error:
                cause = f"{self.written or self.text} raised {described(error)}{self._origin(error)}"
                hint = "; here an input has only its .shape, .ndim and .size" * ("'Extent'" in str(error))
                raise self.place.error(cause + hint) from error

        return value

    def _origin(self, error: BaseException) -> str:
        if isinstance(error, SyntaxError):
            return f" (at {Place(error.filename or '', error.lineno or 0)})"
        frames = traceback.extract_tb(error.__traceback__)
        inside = [frame for frame in frames if Path(frame.filename).is_relative_to(self.root)]
        own = [frame for frame in inside if not {"site-packages", "optest"} & set(self._parts(frame.filename))]
        return f" (at {Place(own[-1].filename, own[-1].lineno or 0)})" if own else ""

    def _parts(self, filename: str) -> tuple[str, ...]:
        return Path(filename).relative_to(self.root).parts


def free_names(tree: ast.AST) -> frozenset[str]:
    """The names that it reads and does not bind itself."""
    nodes = list(ast.walk(tree))
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name)) - bound


def _dotted(node: ast.expr) -> tuple[str, ...]:
    if isinstance(node, ast.Name):
        return (node.id,)
    if isinstance(node, ast.Attribute) and (head := _dotted(node.value)):
        return (*head, node.attr)
    return ()


@cache
def _code(expression: Expression) -> CodeType:
    return compile(expression.tree, "<spec>", "eval")


@cache
def _namespace(expression: Expression, bound: frozenset[str]) -> dict[str, Any]:
    namespace = {**GIVEN, **expression.given}
    for path in sorted(expression.paths, key=lambda path: (-len(path), path)):
        if path[0] in bound or (hasattr(builtins, path[0]) and not (expression.root / f"{path[0]}.py").exists()):
            continue
        try:
            if path[0] not in namespace:
                namespace[path[0]] = import_leading(path[0], expression.root)
            follow(namespace[path[0]], path)
        except OptestError:
            raise
        except (Exception, SystemExit) as error:
            cause = f"cannot load {'.'.join(path)}: {described(error)}{expression._origin(error)}"
            raise expression.place.error(cause) from error
    return namespace
