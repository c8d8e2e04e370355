"""Handing a reference the marks that its signature asks for."""

import ast
import copy
import inspect
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import cast

from optest.ops.expressions import Expression

MARKS = ("stored", "inexact", "step")
MARKS_NAME = "_optest_marks"  # holds them in the reference's scope
UNMARKED = SimpleNamespace(**dict.fromkeys(MARKS, lambda values, scale=None: values))


@cache
def with_marks(expression: Expression) -> Expression:
    """If the expression is a call, the same call with each mark that the function names and was not given."""
    call = _reference_call(expression.tree.body)
    if not isinstance(call, ast.Call):
        return expression
    callee = replace(expression, text=ast.unparse(call.func))
    if not callee.text.startswith("reference.") or not callee.text.replace(".", "").isidentifier():
        return expression
    try:
        signature = inspect.signature(callee.evaluate({}))
        given = signature.bind_partial(*call.args, **{each.arg or "": None for each in call.keywords}).arguments
    except (TypeError, ValueError):
        return expression
    whole = copy.deepcopy(expression.tree.body)
    marked = cast(ast.Call, _reference_call(whole))
    for name, parameter in signature.parameters.items():
        # `step=1` is somebody's stride. A parameter with no default counts, as `empty` is callable.
        if name in MARKS and name not in given and callable(parameter.default):
            marked.keywords.append(ast.keyword(name, ast.Name(f"{MARKS_NAME}.{name}")))
    if len(marked.keywords) == len(call.keywords):
        return expression
    return replace(expression, text=ast.unparse(whole), written=expression.written or expression.text)


def _reference_call(body: ast.expr) -> ast.expr:
    """Inside the call that splits block-scaled outputs into their parts, if there is one."""
    return body.args[0] if isinstance(body, ast.Call) and ast.unparse(body.func) == "_parts" else body


def marks_of(expression: Expression) -> tuple[str, ...]:
    return tuple(path[1] for path in with_marks(expression).paths if path[0] == MARKS_NAME)
