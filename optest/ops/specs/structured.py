"""Reading an input's `holds`, which stands for a `make` and a condition on the shapes."""

import ast
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from optest.errors import unknown
from optest.formats.elements import FORMATS
from optest.ops.expressions import Expression
from optest.ops.model import Input
from optest.ops.specs.document import Node, read_expression
from optest.ops.structures import STRUCTURES


def read_call(node: Node, root: Path, what: str, choices: Mapping[str, Any]) -> tuple[str, ast.Call]:
    """A name, or a call of one."""
    body = read_expression(node, root).tree.body
    call = body if isinstance(body, ast.Call) else ast.Call(body, [], [])
    if (name := ast.unparse(call.func).lower()) not in choices:
        raise node.error(unknown(what, ast.unparse(call.func), choices))
    if any(isinstance(each, ast.Starred) for each in call.args) or not all(each.arg for each in call.keywords):
        raise node.error(f"spell out the arguments of {name}, without * or **")
    return name, call


def with_structure(input_: Input, name: str, node: Node, root: Path) -> Input:
    word, call = read_call(node, root, "structure", STRUCTURES)
    structure = STRUCTURES[word]
    signature = inspect.signature(structure.make)
    own = [each.replace(annotation=each.empty) for each in list(signature.parameters.values())[2:]]
    try:
        given = inspect.Signature(own).bind(*call.args, **{str(each.arg): each.value for each in call.keywords})
    except TypeError as error:
        raise node.error(f"{error}; write {word}{inspect.Signature(own)}") from None

    def called(function: Callable[..., Any], first: str) -> Expression:
        taken = inspect.signature(function).parameters
        arguments = (f"{key}={ast.unparse(value)}" for key, value in given.arguments.items() if key in taken)
        # The spec may well have an input that is named like the structure.
        return Expression(
            f"_{word}({', '.join((first, *arguments))})", node.place, root, node.text(), {f"_{word}": function}
        )

    dtypes = input_.dtypes or (() if structure.keeps_values else ("int32",))
    needs = called(structure.fits, f"{name}.shape")
    if not structure.keeps_values and (
        tops := [FORMATS[each].limits[1] for each in dtypes if not FORMATS[each].inexact]
    ):
        # Its first argument bounds its values, which must not wrap.
        needs = replace(needs, text=f"{needs.text} and ({ast.unparse(given.args[0])}) <= {min(tops)}")
    return replace(
        input_,
        dtypes=dtypes,
        make=called(structure.make, f"rng, {name}"),
        needs=needs,
        structure=structure,
    )
