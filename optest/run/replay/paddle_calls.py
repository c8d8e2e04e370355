"""A line of PaddleAPITest as a call of a spec. Each argument is mapped, or the line is skipped."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from optest.backends.paddle.lines import Constant, Invocation, Slot
from optest.errors import Place, described
from optest.ops.expressions import Expression
from optest.ops.imports import LIBRARY
from optest.ops.leaves import owner
from optest.ops.marked import with_marks
from optest.ops.model import Kernel, Op
from optest.ops.specs.suites import Suite
from optest.run.replay.allowance import allowance
from optest.run.replay.cases import plain
from optest.run.replay.model import NO_SPEC, Call, Operand, Skip, Unmapped
from optest.run.replay.paddle_catalogue import Catalogue, Entry, Template, particulars
from optest.run.replay.paddle_drafts import Draft
from optest.run.replay.paddle_operands import attr_value, operands_of
from optest.run.replay.paddle_syntax import Line, PaddleTensor, api_of, dtype_named, parse, tensors_in

_DEFAULT_DTYPE = "float32"


class PaddleReader:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._suite)

    def read(self, number: int, text: str) -> Call | Unmapped:
        try:
            line = parse(text)
            if entry := self._catalogue.entry(line.api):
                return _mapped(number, line, entry)
            if self._catalogue.lacks(line.api):
                raise Skip(f"the installed Paddle has no {line.api}")
            raise Skip(f"there is {NO_SPEC} for this API")
        except Skip as skip:
            return Unmapped(number, api_of(text), str(skip))


def _mapped(number: int, line: Line, entry: Entry) -> Call:
    draft = Draft(_bound(line, entry))
    built_in = entry.templates[0].op.reference.root == LIBRARY  # amendments speak in those specs' terms
    amendments = particulars().AMENDMENTS.get(entry.templates[0].api, ()) if built_in else ()
    try:
        with allowance():
            for amend in amendments:
                amend(draft)
            template = next((each for each in entry.templates if each.op.name == draft.op), entry.templates[0])
            return _call(number, line, entry, template, draft)
    except Skip:
        raise
    except Exception as error:  # a line can have any value in any place
        raise Skip(f"cannot be mapped: an argument is not of the usual form ({described(error):.120})") from None


def _bound(line: Line, entry: Entry) -> dict[str, Any]:
    """Every argument by its name. A method calls its first what it likes."""
    try:
        bound = entry.own_signature.bind(*line.arguments, **line.keywords)
    except TypeError as error:
        raise Skip(f"cannot be mapped: the arguments do not fit Paddle's signature ({error})") from None
    bound.apply_defaults()
    (_, first), *rest = bound.arguments.items() or [("", None)]
    usual = entry.signature.parameters
    defaults = {name: each.default for name, each in usual.items() if each.default is not each.empty}
    # What only this form has can be left out while it is at its default.
    own = {name: each for name, each in rest if name in usual or each != entry.own_signature.parameters[name].default}
    return defaults | {next(iter(usual), ""): first} | own


def _call(number: int, line: Line, entry: Entry, template: Template, draft: Draft) -> Call:
    op = template.op
    named = dict(_named(template, entry.signature, draft)) | draft.given
    if "dtype" in named and "dtype" not in op.attrs:
        draft.dtype = dtype_named(named.pop("dtype") or draft.dtype or _DEFAULT_DTYPE)
    leaves = _leaves(op, named)
    attrs = {name: attr_value(op, name, named[name], leaves, draft) for name in op.attrs if name in named}
    operands = operands_of(op, leaves, draft)
    slots = {each: leaf for leaf, each in leaves.items() if isinstance(each, PaddleTensor)}
    if len(slots) < len(leaves) and not (line.api.endswith("__") and any(tensors_in(line.arguments[:1]))):
        draft.refusable = "a number stands for a tensor"
    written = _written(draft, slots) if entry.in_place and not op.written else None
    if written and op.inputs[owner(written)].broadcast and _outgrown(operands[written], operands.values()):
        draft.invalid = "the result does not fit the tensor that it is written into"
    arguments, keywords = _sent(line.arguments, slots), {key: _sent(each, slots) for key, each in line.keywords.items()}
    own = template.kernel or Kernel("paddle", "paddle", op.reference)
    kernel = replace(
        own,
        forward=_forward(op),
        backward=None,
        function=Invocation(line.api, arguments, keywords, written, None if draft.invalid else draft.finish),
    )
    differentiable = draft.gradients and not written and not own.backward
    return Call(
        line=number,
        op=op,
        operands=operands,
        attrs=attrs,
        wrt=tuple(leaf for leaf in slots.values() if differentiable and owner(leaf) in op.grad),
        dims=draft.dims,
        dtype=draft.dtype,
        kernel=kernel,
        returning=_returning(op, draft.outputs, tuple(draft.output_dtypes.items()), draft.accumulates),
        name=line.api,
        vetted=False,
        invalid=draft.invalid,
        caveat=draft.caveat,
        refusable=draft.refusable,
    )


def _named(template: Template, signature: Signature, draft: Draft) -> Iterator[tuple[str, Any]]:
    """The value of each of the spec's names that the template passes."""
    op, nodes = template.op, signature.bind_partial(*template.arguments, **template.keywords).arguments
    for name, value in draft.arguments.items():
        node, parameter = nodes.get(name), signature.parameters.get(name)
        if parameter and parameter.kind is Parameter.VAR_KEYWORD:
            pairs = [(key, (node or {}).get(key), each) for key, each in value.items()]
        elif parameter and parameter.kind is Parameter.VAR_POSITIONAL and node:
            pairs = [(name, node[0].value, list(value))]
        else:
            pairs = [(name, node, value)]
        for key, each, given in pairs:
            if isinstance(each, ast.Name):
                yield each.id, given
            elif each is not None:
                yield from _inverted(op, key, each, given)
            elif not _is_idle(key, parameter, given):
                raise _no_place(op, key, given)


def _is_idle(name: str, parameter: Parameter | None, value: Any) -> bool:
    if name == "name":
        return isinstance(value, str | None)
    return parameter is not None and plain(value) == plain(parameter.default)


def _inverted(op: Op, name: str, node: ast.expr, value: Any) -> Iterator[tuple[str, Any]]:
    """The alternative of an attr for which the template's expression gives `value`."""
    expression = _expression(ast.unparse(node), op)
    attrs = expression.names & op.attrs.keys()
    if len(attrs) > 1 or expression.names & {*op.inputs, *op.dims, "paddle"}:
        raise _no_place(op, name, value)
    for scope in [{attr: each} for attr in attrs for each in op.attrs[attr].listed] or [{}]:
        if plain(expression.evaluate(scope)) == plain(value):
            yield from scope.items()
            return
    raise _no_place(op, name, value)


def _no_place(op: Op, name: str, value: Any) -> Skip:
    shown = "a tensor" if any(tensors_in(value)) else f"{value!r:.60}"
    return Skip(f"cannot be mapped: {op.name} has nothing like {name}={shown}")


@cache
def _expression(text: str, op: Op) -> Expression:
    return Expression(text, Place(str(op.path), op.lines.get("kernels", 1)), op.root)


def _forward(op: Op) -> Expression:
    return _expression(f"kernel({', '.join(f'{name}={name}' for name in op.inputs)})", op)


def _leaves(op: Op, named: Mapping[str, Any]) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    for name, input_ in op.inputs.items():
        value = named.get(name)
        if input_.counts and value is not None:
            members = value if isinstance(value, list | tuple) else [value]
            leaves |= {f"{name}[{at}]": each for at, each in enumerate(members)}
        elif value is not None:
            leaves[name] = value
    return leaves


def _written(draft: Draft, slots: Mapping[PaddleTensor, str]) -> str:
    target = draft.arguments.get("x", next(iter(draft.arguments.values())))
    if not isinstance(target, PaddleTensor) or target not in slots or target.restore:
        raise Skip("cannot be mapped: the tensor that it writes into is not one of the spec's inputs")
    if target.strides:
        raise Skip("cannot be mapped: it would write into a copy of a strided tensor")
    return slots[target]


def _outgrown(target: Operand, operands: Iterable[Operand]) -> bool:
    shapes = [each.shape for each in operands]
    lengths = (pair for shape in shapes for pair in zip(target.shape[::-1], shape[::-1], strict=False))
    return max(map(len, shapes)) > len(target.shape) or any(other not in (own, 1) for own, other in lengths)


def _sent(value: Any, slots: Mapping[PaddleTensor, str]) -> Any:
    """An argument as Paddle's process gets it."""
    if isinstance(value, list | tuple):
        return type(value)(_sent(each, slots) for each in value)
    if isinstance(value, slice):
        return slice(*_sent((value.start, value.stop, value.step), slots))
    if not isinstance(value, PaddleTensor):
        return value
    if value in slots:
        return Slot(slots[value], value.restore)
    if value.values is None:
        raise Skip(f"cannot be mapped: the spec has no place for a tensor of shape {list(value.shape)}")
    return Constant(value.dtype, np.array(value.values))


@cache
def _returning(op: Op, names: tuple[str, ...], dtypes: tuple[tuple[str, str], ...], accumulates: str) -> Op:
    """The spec with only the outputs that the API returns, in the dtypes that it documents."""
    if accumulates:
        op = replace(op, accumulates=_expression(accumulates, op))
    if dtypes:
        op = replace(op, outputs={**op.outputs, **{name: replace(op.outputs[name], dtype=to) for name, to in dtypes}})
    if not names or names == tuple(op.outputs):
        return op
    positions = ", ".join(str(list(op.outputs).index(name)) for name in names)
    reference = replace(op.reference, text=f"operator.itemgetter({positions})({with_marks(op.reference).text})")
    return replace(op, outputs={name: op.outputs[name] for name in names}, reference=reference, branch=None)
