"""The axes of a definition, and their lengths in one workload."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from optest.ops.problems.fields import Field

_OPERATORS: Mapping[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: float(base) ** power,  # which overflows, where a whole number would only grow
}


def lengths_of(axes: Field, given: Field, inputs: Collection[str]) -> dict[str, int]:
    """`given` is a workload's `axes`. SOL-ExecBench also passes the values of some `inputs` there."""
    found: dict[str, int] = {}
    formulas: dict[str, Field] = {}
    for name, axis in axes.items().items():
        match axis["type"].choice("type of axis", ("const", "var", "expr")):
            case "const":
                found[name] = axis["value"].length()
            case "var":
                found[name] = given[name].length()
            case _:
                formulas[name] = axis["expression"]
    for name, each in given.items().items():
        if name in inputs:
            found.setdefault(name, each.length())
        elif name not in axes.value:
            raise each.error("the definition has no such axis")

    def length(name: str, within: Field) -> int:
        if name not in found:
            if name not in formulas:
                raise within.error(f"{name!r} is no axis, or is defined by itself")
            formula = formulas.pop(name)
            found[name] = _evaluated(formula, lambda other: length(other, formula))
        return found[name]

    return {name: length(name, axes) for name in (*axes.value, *given.value)}


def varying_axes(axes: Field) -> set[str]:
    """Those that a workload gives, and those that are worked out from one of them."""
    found = {name for name, axis in axes.items().items() if axis["type"].value == "var"}
    formulas = {name: axis["expression"].text() for name, axis in axes.items().items() if axis["type"].value == "expr"}
    for _ in formulas:
        found |= {name for name, text in formulas.items() if found & {*re.findall(r"\w+", text)}}
    return found


def _evaluated(formula: Field, length: Callable[[str], int]) -> int:
    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return number
            case ast.Name(name):
                return length(name)
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise formula.error("only axes, numbers and + - * / // % ** may be used")

    try:
        result = value(ast.parse(formula.text().strip(), mode="eval").body)
        if result == int(result) and 0 <= result < 2**63:
            return int(result)
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise formula.error(f"it cannot be evaluated ({error})") from None
    raise formula.error(f"it gives {result}, which is no length")
