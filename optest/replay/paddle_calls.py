"""A line of PaddleAPITest as a call of a spec. Each argument is mapped, or the line is skipped."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from optest.backends.paddle_lines import Constant, Invocation, Slot
from optest.calls import owner
from optest.errors import Place, described
from optest.replay.allowance import allowance
from optest.replay.cases import plain
from optest.replay.model import Call, Operand, Skip, Unmapped
from optest.replay.paddle_catalogue import Catalogue, Entry, Template, particulars
from optest.replay.paddle_drafts import Draft
from optest.replay.paddle_operands import attr_value, operands_of
from optest.replay.paddle_syntax import Line, Tensor, api_of, dtype_named, parse, tensors_in
from optest.replay.tally import NO_SPEC
from optest.specs.expressions import Expression
from optest.specs.imports import LIBRARY
from optest.specs.marked import with_marks
from optest.specs.model import Kernel, Spec
from optest.specs.suites import Suite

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
    built_in = entry.templates[0].spec.reference.root == LIBRARY  # amendments speak in those specs' terms
    amendments = particulars().AMENDMENTS.get(entry.templates[0].api, ()) if built_in else ()
    try:
        with allowance():
            for amend in amendments:
                amend(draft)
            template = next((each for each in entry.templates if each.spec.op == draft.op), entry.templates[0])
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
    spec = template.spec
    named = dict(_named(template, entry.signature, draft)) | draft.given
    if "dtype" in named and "dtype" not in spec.attrs:
        draft.dtype = dtype_named(named.pop("dtype") or draft.dtype or _DEFAULT_DTYPE)
    leaves = _leaves(spec, named)
    attrs = {name: attr_value(spec, name, named[name], leaves, draft) for name in spec.attrs if name in named}
    operands = operands_of(spec, leaves, draft)
    slots = {each: leaf for leaf, each in leaves.items() if isinstance(each, Tensor)}
    if len(slots) < len(leaves) and not (line.api.endswith("__") and any(tensors_in(line.arguments[:1]))):
        draft.refusable = "a number stands for a tensor"
    written = _written(draft, slots) if entry.in_place and not spec.written else None
    if written and spec.inputs[owner(written)].broadcast and _outgrown(operands[written], operands.values()):
        draft.invalid = "the result does not fit the tensor that it is written into"
    arguments, keywords = _sent(line.arguments, slots), {key: _sent(each, slots) for key, each in line.keywords.items()}
    own = template.kernel or Kernel("paddle", "paddle", spec.reference)
    kernel = replace(
        own,
        forward=_forward(spec),
        backward=None,
        function=Invocation(line.api, arguments, keywords, written, None if draft.invalid else draft.finish),
    )
    differentiable = draft.gradients and not written and not own.backward
    return Call(
        line=number,
        spec=spec,
        operands=operands,
        attrs=attrs,
        wrt=tuple(leaf for leaf in slots.values() if differentiable and owner(leaf) in spec.grad),
        dims=draft.dims,
        dtype=draft.dtype,
        kernel=kernel,
        returning=_returning(spec, draft.outputs, tuple(draft.output_dtypes.items()), draft.accumulates),
        name=line.api,
        vetted=False,
        invalid=draft.invalid,
        doubt=draft.doubt,
        refusable=draft.refusable,
    )


def _named(template: Template, signature: Signature, draft: Draft) -> Iterator[tuple[str, Any]]:
    """The value of each of the spec's names that the template passes."""
    spec, nodes = template.spec, signature.bind_partial(*template.arguments, **template.keywords).arguments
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
                yield from _inverted(spec, key, each, given)
            elif not _is_idle(key, parameter, given):
                raise _no_place(spec, key, given)


def _is_idle(name: str, parameter: Parameter | None, value: Any) -> bool:
    if name == "name":
        return isinstance(value, str | None)
    return parameter is not None and plain(value) == plain(parameter.default)


def _inverted(spec: Spec, name: str, node: ast.expr, value: Any) -> Iterator[tuple[str, Any]]:
    """The alternative of an attr for which the template's expression gives `value`."""
    expression = _expression(ast.unparse(node), spec)
    attrs = expression.names & spec.attrs.keys()
    if len(attrs) > 1 or expression.names & {*spec.inputs, *spec.dims, "paddle"}:
        raise _no_place(spec, name, value)
    for scope in [{attr: each} for attr in attrs for each in spec.attrs[attr].listed] or [{}]:
        if plain(expression.evaluate(scope)) == plain(value):
            yield from scope.items()
            return
    raise _no_place(spec, name, value)


def _no_place(spec: Spec, name: str, value: Any) -> Skip:
    shown = "a tensor" if any(tensors_in(value)) else f"{value!r:.60}"
    return Skip(f"cannot be mapped: {spec.op} has nothing like {name}={shown}")


@cache
def _expression(text: str, spec: Spec) -> Expression:
    return Expression(text, Place(str(spec.path), spec.lines.get("kernels", 1)), spec.root)


def _forward(spec: Spec) -> Expression:
    return _expression(f"kernel({', '.join(f'{name}={name}' for name in spec.inputs)})", spec)


def _leaves(spec: Spec, named: Mapping[str, Any]) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    for name, input_ in spec.inputs.items():
        value = named.get(name)
        if input_.counts and value is not None:
            members = value if isinstance(value, list | tuple) else [value]
            leaves |= {f"{name}[{at}]": each for at, each in enumerate(members)}
        elif value is not None:
            leaves[name] = value
    return leaves


def _written(draft: Draft, slots: Mapping[Tensor, str]) -> str:
    target = draft.arguments.get("x", next(iter(draft.arguments.values())))
    if not isinstance(target, Tensor) or target not in slots or target.restore:
        raise Skip("cannot be mapped: the tensor that it writes into is not one of the spec's inputs")
    if target.strides:
        raise Skip("cannot be mapped: it would write into a copy of a strided tensor")
    return slots[target]


def _outgrown(target: Operand, operands: Iterable[Operand]) -> bool:
    shapes = [each.shape for each in operands]
    lengths = (pair for shape in shapes for pair in zip(target.shape[::-1], shape[::-1], strict=False))
    return max(map(len, shapes)) > len(target.shape) or any(other not in (own, 1) for own, other in lengths)


def _sent(value: Any, slots: Mapping[Tensor, str]) -> Any:
    """An argument as Paddle's process gets it."""
    if isinstance(value, list | tuple):
        return type(value)(_sent(each, slots) for each in value)
    if isinstance(value, slice):
        return slice(*_sent((value.start, value.stop, value.step), slots))
    if not isinstance(value, Tensor):
        return value
    if value in slots:
        return Slot(slots[value], value.restore)
    if value.values is None:
        raise Skip(f"cannot be mapped: the spec has no place for a tensor of shape {list(value.shape)}")
    return Constant(value.dtype, np.array(value.values))


@cache
def _returning(spec: Spec, names: tuple[str, ...], dtypes: tuple[tuple[str, str], ...], accumulates: str) -> Spec:
    """The spec with only the outputs that the API returns, in the dtypes that it documents."""
    if accumulates:
        spec = replace(spec, accumulates=_expression(accumulates, spec))
    if dtypes:
        spec = replace(
            spec, outputs={**spec.outputs, **{name: replace(spec.outputs[name], dtype=to) for name, to in dtypes}}
        )
    if not names or names == tuple(spec.outputs):
        return spec
    positions = ", ".join(str(list(spec.outputs).index(name)) for name in names)
    reference = replace(spec.reference, text=f"operator.itemgetter({positions})({with_marks(spec.reference).text})")
    return replace(spec, outputs={name: spec.outputs[name] for name in names}, reference=reference, branch=None)
