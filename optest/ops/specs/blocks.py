"""Reading the `format` of an input or an output, which then stands for a tensor for each of its parts."""

import ast
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from optest.errors import unknown
from optest.formats.blocks import BLOCK_FORMATS, BlockFormat
from optest.formats.elements import format_named
from optest.ops.expressions import GIVEN, Expression
from optest.ops.model import Input, Op, Output
from optest.ops.packing import Packed, returning_parts, unjudged, with_values
from optest.ops.specs.document import Node, read_expression
from optest.ops.specs.structured import read_call

Operand = TypeVar("Operand", Input, Output)
_OPTIONS = tuple(each.name for each in fields(BlockFormat))
_FIXED = ("axis", "zeros", "global_scale")  # they decide which tensors there are


def _read_format(node: Node, root: Path) -> tuple[Expression, list[BlockFormat]]:
    """With each format that it chooses among, as far as that is the same in every case."""
    choice = read_expression(node, root).tree.body
    if not isinstance(choice, ast.IfExp):
        return _read_one_format(node, root)
    (first, firsts), (second, seconds) = (
        _read_format(Node(node.place, ast.unparse(each)), root) for each in (choice.body, choice.orelse)
    )
    if firsts[0].parts != seconds[0].parts:
        raise node.error("the formats to choose among must have the same parts")
    text = f"({first.text} if {ast.unparse(choice.test)} else {second.text})"
    return Expression(text, node.place, root, node.text(), {**first.given, **second.given}), firsts + seconds


def _read_one_format(node: Node, root: Path) -> tuple[Expression, list[BlockFormat]]:
    name, call = read_call(node, root, "format", BLOCK_FORMATS)
    if call.args:
        raise node.error(f"name each option, as in {name}(block=(1, 64))")
    fixed: dict[str, Any] = {}
    for key, value in ((str(each.arg), each.value) for each in call.keywords):
        if key not in _OPTIONS:
            raise node.error(unknown("option", key, _OPTIONS))
        names = {each.id for each in ast.walk(value) if isinstance(each, ast.Name)} - GIVEN.keys()
        if not names:
            fixed[key] = Expression(ast.unparse(value), node.place, root).evaluate({})
        elif key in _FIXED:
            raise node.error(f"`{key}` must be the same in every case")
        elif key in ("element", "scale", "word") and format_named(ast.unparse(value)):
            raise node.error(f"write a dtype in quotes, as in {key}={ast.unparse(value)!r}")
        elif key in ("block", "partial"):
            fixed["partial"] = True  # each case then tells which lengths fit
    try:
        fmt = BLOCK_FORMATS[name](**fixed)
    except (TypeError, ValueError) as error:
        raise node.error(str(error)) from None
    text = ast.unparse(ast.Call(ast.Name(f"_{name}"), [], call.keywords))
    return Expression(text, node.place, root, node.text(), {f"_{name}": BLOCK_FORMATS[name]}), [fmt]


def input_parts(name: str, input_: Input, node: Node, root: Path) -> dict[str, Input]:
    expression, formats = _read_format(node, root)
    fmt, multiples = formats[0], [*map(math.gcd, *(each.multiples() for each in formats))]
    form = input_.forms[0]
    if len(input_.forms) > 1 or not isinstance(form, tuple) or len(form) < 2 or ... in form[-2:]:
        raise node.error("an input with a `format` has one shape that ends in two lengths, such as [M, K]")
    axes = [each for each in form[-2:] if isinstance(each, Expression)]
    lengths = replace(expression, text=f"({axes[0].canonical}, {axes[1].canonical})", written="")
    parts = {}
    for part in fmt.parts:
        last = (
            replace(expression, text=f"{expression.text}.lengths_of({part!r}, {lengths.text})[{at}]") for at in (0, 1)
        )
        parts[f"{name}_{part}"] = Input(
            input_.place,
            forms=(() if part == "global_scale" else (*form[:-2], *last),),
            dtypes=(dtype,) if (dtype := fmt.dtype_of(part)) else (),
            needs=replace(expression, text=f"{expression.text}.fits({lengths.text})") if part == "codes" else None,
            multiples=dict(zip((each.text for each in axes), multiples, strict=True)),
            packed=Packed(name, part, expression, lengths),
        )
    return parts


def output_parts(name: str, output: Output, node: Node, root: Path) -> dict[str, Output]:
    """Each part of one that is `in_place` is written into the same part of that input."""
    expression, (fmt, *_) = _read_format(node, root)
    return {
        f"{name}_{part}": Output(
            fmt.dtype_of(part),
            grad=False,
            in_place=output.in_place and f"{output.in_place}_{part}",
            state=output.state,
            packed=Packed(name, part, expression, ignore=output.ignore),
        )
        for part in fmt.parts
    }


def merged(
    inherited: Mapping[str, Operand], nodes: Iterable[tuple[str, Node, dict[str, Operand]]]
) -> dict[str, Operand]:
    """`nodes` has each name that a spec declares, and the tensors that it stands for. They replace a parent's."""
    own: dict[str, Operand] = {}
    declared = set()
    for name, node, parts in nodes:
        if clash := next((each for each in parts if each in own), None):
            raise node.key_error(f"{clash!r} is the name of both a tensor and a part of one that has a `format`")
        own |= parts
        declared.add(name)
    replaced = {name for name, each in inherited.items() if (each.packed.whole if each.packed else name) in declared}
    return {name: each for name, each in {**inherited, **own}.items() if name in own or name not in replaced}


def with_formats(op: Op) -> Op:
    """With expressions of the parts, for those of whole tensors. It may be done again, for a spec that extends it."""
    parts = {name: each.packed for name, each in op.inputs.items() if each.packed}
    formats = {
        each.packed.whole if each.packed else name: each.packed.format if each.packed else None
        for name, each in op.outputs.items()
    }
    if not (parts or any(formats.values()) or op.reference.written):
        return op

    def rewritten(owner: Any, *keys: str) -> Any:
        return replace(owner, **{key: with_values(each, parts) for key in keys if (each := getattr(owner, key))})

    outputs = {name: rewritten(each, "ignore", "invariant", "cdf") for name, each in op.outputs.items()}
    op = rewritten(replace(op, outputs=outputs, unpacked=None), "reference", "reference_grad", "branch", "accumulates")
    if not any(formats.values()):
        return op
    if op.grad:
        raise op.reference.place.error("an op with an output that has a `format` cannot have `grad`")
    exact, packed = (returning_parts(op.reference, [*formats.values()], each) for each in (False, True))
    return replace(op, reference=packed, unpacked=replace(op, reference=exact, outputs=dict(_unpacked(outputs, parts))))


def _unpacked(outputs: Mapping[str, Output], inputs: Mapping[str, Packed]) -> Iterator[tuple[str, Output]]:
    for name, output in outputs.items():
        if packed := output.packed:
            fmt, ignore = packed.format, packed.ignore and with_values(packed.ignore, inputs)
            mask, whole = ignore or replace(fmt, text="False"), packed.whole
            text = f"_unjudged({mask.canonical}, {whole}_codes, {whole}_scales, {fmt.text}, {packed.part!r})"
            given = {**mask.given, **fmt.given, "_unjudged": unjudged}
            ignore = replace(mask, text=text, written=mask.written or mask.text, given=given)
            output = replace(output, ignore=ignore, packed=replace(packed, is_unpacked=True))
        yield name, output
