"""Working factors out: the shape of every input and the value of every attr."""

import math
import operator
import reprlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations, islice
from numbers import Integral
from typing import Any

from optest.cases.model import GROWN, RECONFIGURED, REFILLED, SHRUNK, Axis, Case, Extent, Factors
from optest.cases.names import case_name, hidden_dims
from optest.errors import Place
from optest.formats.elements import Shape
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.leaves import nested
from optest.ops.model import Attr, Form, Op, has_rank


class _Impossible(Exception):
    """These factors give no valid call."""


def choices(op: Op, named_attrs: Collection[str]) -> dict[str, int]:
    """How many alternatives each choice has. Where that depends on the shapes, how many to try."""
    counts = {name: len(dim.lengths) for name, dim in op.dims.items()}
    for name, attr in op.attrs.items():
        if name in named_attrs and not attr.is_axis:
            counts[name] = len(attr.listed) or 6
    for name, input_ in op.inputs.items():
        counts |= {f"{name}.shape": len(input_.forms), f"{name}.dtype": len(input_.dtypes)}
        counts[f"{name}.count"] = len(input_.counts)
    counts = {name: count for name, count in counts.items() if count > 1}
    if (pairs := sum(a * b for a, b in combinations(counts.values(), 2))) > limits.PAIRS:
        cause = f"the alternatives make {pairs:,} pairs to cover; the limit is {limits.PAIRS:,}, so list fewer"
        raise Place(str(op.path), 1).error(cause)
    return counts


def resolve(op: Op, factors: Factors, named_attrs: Collection[str]) -> Case | None:
    """The case, or None if the spec rules it out. An attr outside `named_attrs` stays at its default."""
    is_as_written = not any(factors.picks.values())  # its author answers for no other option
    own = factors.listed if factors.listed and not factors.listed.inherited and is_as_written else None
    try:
        case = _Resolver(op, factors, named_attrs).case()
    except _Impossible:
        if own and not own.attrs.keys() - set(named_attrs):
            raise own.place.error("this case gives an input no valid shape, axis or index") from None
        return None
    # One that names the dtype waits for the plan.
    if op.requires and not is_typed(op.requires, case) and not op.requires.holds(case.extents()):
        if factors.listed and case.raises:
            return case
        if own:
            raise own.place.error(f"this case breaks `requires: {op.requires.text}`")
        return None
    return _with_earlier(op, case, named_attrs) if factors.history in (REFILLED, GROWN, SHRUNK, RECONFIGURED) else case


def _with_earlier(op: Op, case: Case, named_attrs: Collection[str]) -> Case | None:
    """The earlier call has the case's name, which seeds its values. So the inputs that need not differ are the same."""
    history, target = case.factors.history, case.factors.history_target
    plain = replace(case.factors, history="", history_target=None)
    if history == REFILLED:
        return replace(case, earlier=replace(case, factors=plain, redrawn=(target,) if target else tuple(op.inputs)))
    for factors in _changed(op, case, plain, str(target), history):
        earlier = resolve(op, factors, named_attrs)
        if (
            earlier
            and not earlier.raises
            and repr((earlier.shapes, earlier.dims, earlier.attrs)) != repr((case.shapes, case.dims, case.attrs))
        ):
            return replace(case, earlier=replace(earlier, name=case.name))
    return None


def _changed(op: Op, case: Case, plain: Factors, name: str, history: str) -> Iterator[Factors]:
    """With another value of one attr or another length of one axis, the likeliest to be valid first."""
    if name in op.attrs:
        given = plain.listed and replace(plain.listed, attrs={n: v for n, v in plain.listed.attrs.items() if n != name})
        others = (
            {"along": (at,)} if op.attrs[name].is_axis else {"picks": {**plain.picks, name: at}} for at in (0, -1)
        )
        yield from (replace(plain, listed=given, **each) for each in others)
        return
    if name not in op.dims and not (name.isdigit() and int(name) < len(plain.batch)):
        return
    now = case.dims[name] if name in op.dims else plain.batch[int(name)]
    lengths = (now // 2, now - 1, now - 2) if history == GROWN else (2 * now, now + 1)
    for length in (op.dims[name].lengths if name in op.dims else ()) or filter(lambda each: each > 0, lengths):
        if name not in op.dims:
            yield with_length(plain, int(name), length)
        elif op.dims[name].admits(length):
            yield with_length(plain, name, length)


def is_typed(condition: Expression, case: Case) -> bool:
    return "dtype" in condition.names and "dtype" not in case.attrs


class _Resolver:
    def __init__(self, op: Op, factors: Factors, named_attrs: Collection[str]) -> None:
        self.op, self.factors, self.named_attrs = op, factors, named_attrs
        self.given_shapes = factors.listed.shapes if factors.listed else {}
        self.given_attrs = factors.listed.attrs if factors.listed else {}
        self.batch = factors.batch
        self.dims = {name: self.picked(name, dim.lengths) for name, dim in op.dims.items() if dim.lengths}
        self.dims |= factors.dims
        for name, shape in self.given_shapes.items():
            self.adopt(name, shape)
        self.dims |= factors.listed.dims if factors.listed else {}
        self.scope: dict[str, Any] = dict(self.dims)
        self.members: dict[str, dict[str, Shape]] = {}  # the shapes of each input's leaves
        self.changed: list[str] = []
        self.pending: list[str] = []

    def picked(self, choice: str, alternatives: Any) -> Any:
        return alternatives[self.factors.picks.get(choice, 0) % len(alternatives)]

    def adopt(self, name: str, shape: Shape) -> None:
        """Let a shape that the spec spells out set the dims that it implies."""
        form = next((each for each in self.op.inputs[name].forms if has_rank(each, len(shape))), None)
        if not isinstance(form, tuple):
            return
        if ... in form:
            start, stop = form.index(...), len(shape) - (len(form) - 1 - form.index(...))
            self.batch, shape = shape[start:stop], (*shape[:start], 0, *shape[stop:])
        for axis, length in zip(form, shape, strict=False):
            if isinstance(axis, Expression) and axis.text in self.op.dims:
                self.dims[axis.text] = length

    def case(self) -> Case:
        op, factors = self.op, self.factors
        for name in (*op.inputs, *op.attrs):
            self.settle(name)
        shapes = {leaf: shape for name in op.inputs for leaf, shape in self.leaves(name)}
        for name, input_ in op.inputs.items():
            if input_.index_into and not self.bound(input_.index_into) and math.prod(shapes.get(name, ())):
                raise _Impossible
            if input_.needs and not self.value(input_.needs):
                raise _Impossible
        attrs = {name: self.scope[name] for name in op.attrs}
        dtypes = {name: self.picked(f"{name}.dtype", each.dtypes) for name, each in op.inputs.items() if each.dtypes}
        changed = tuple(name for name in op.attrs if name in self.changed)
        raises = bool(factors.listed and factors.listed.raises) or bool(op.raises and op.raises.holds(self.scope))
        hidden = (name for name in hidden_dims(op) if (self.dims[name],) != op.dims[name].lengths[:1])
        spelled = {name: self.scope[name] for name in (*changed, *hidden)}
        name = case_name(op, factors, shapes or {"": tuple(self.dims.values())}, spelled, dtypes)
        # The attrs and dims in the name decide those of a block-scaled input.
        chosen = {name: each.packed.dtype_in(self.scope) for name, each in op.inputs.items() if each.packed}
        dtypes = {name: each for name, each in (dtypes | chosen).items() if each}
        mapped = {name: each.dtype_in for name, each in op.inputs.items() if each.dtype_in}
        return Case(name, factors, shapes, self.dims, attrs, dtypes, changed, raises, dtypes_in=mapped)

    def bound(self, index_into: Expression) -> int:
        bound = self.value(index_into)
        if not isinstance(bound, Integral):
            raise index_into.place.error(f"`index_into` must give a length, not {reprlib.repr(bound)}")
        if bound < 0:
            raise _Impossible
        return int(bound)

    def leaves(self, name: str) -> Iterator[tuple[str, Shape]]:
        return iter(self.members.get(name, {}).items())

    def value(self, expression: Expression, **extra: int) -> Any:
        if expression.text in self.dims and not extra:  # as most lengths are
            return self.scope[expression.text]
        for name in expression.names - self.scope.keys():
            if name in self.pending:
                raise expression.place.error(f"{name} depends on itself")
            self.settle(name)
        return expression.evaluate({**self.scope, **extra})

    def settle(self, name: str) -> None:
        if name in self.scope:
            return
        self.pending.append(name)
        if name in self.op.attrs:
            self.scope[name] = self.attr(name, self.op.attrs[name])
        elif name in self.op.inputs and (self.op.inputs[name].forms or name in self.given_shapes):
            shapes = self.members[name] = self.input(name)
            self.scope |= nested({leaf: Extent(shape) for leaf, shape in shapes.items()})
        self.pending.pop()

    def input(self, name: str) -> dict[str, Shape]:
        input_ = self.op.inputs[name]
        if name in self.given_shapes:
            return {f"{name}[0]" if input_.counts else name: self.given_shapes[name]}
        form = self.picked(f"{name}.shape", input_.forms)
        if not input_.counts:
            return {name: self.shape(name, form)}
        return {f"{name}[{i}]": self.shape(name, form, i=i) for i in range(self.picked(f"{name}.count", input_.counts))}

    def shape(self, name: str, form: Form, **extra: int) -> Shape:
        batch = self.factors.broadcast.get(name, self.batch)
        if isinstance(form, Expression):
            lengths = self.value(form, **extra)
        else:
            lengths = [each for axis in form for each in (batch if axis is ... else [self.value(axis, **extra)])]
        try:
            shape = tuple(map(operator.index, islice(lengths, limits.RANK + 1)))
        except TypeError:
            hint = " (// divides without a fraction)" * isinstance(lengths, list | tuple)
            cause = f"the shape of {name} must be a list of whole numbers, not {reprlib.repr(lengths)}{hint}"
            raise self.op.inputs[name].place.error(cause) from None
        if len(shape) > limits.RANK:
            raise self.op.inputs[name].place.error(f"a shape is limited to {limits.RANK} axes")
        if min(shape, default=0) < 0:
            raise _Impossible
        return shape

    def attr(self, name: str, attr: Attr) -> Any:
        alternatives = attr.listed
        if attr.values:
            alternatives = self.value(attr.values)
            if not isinstance(alternatives, list | tuple | range):
                raise attr.values.place.error(
                    f"`values` must give a list of alternatives, not {reprlib.repr(alternatives)}"
                )
            if not (alternatives := alternatives[: limits.ALTERNATIVES]):
                raise _Impossible
        default = alternatives[0]
        if name in self.given_attrs:
            value = self.given_attrs[name]
        elif name not in self.named_attrs:
            value = default
        elif attr.is_axis:
            value = self.factors.along[0] if self.factors.along else default
        else:
            value = self.picked(name, alternatives)
        if repr(value) != repr(default):
            if name not in self.named_attrs:
                raise _Impossible
            self.changed.append(name)
        if attr.is_axis:
            self.require_axis(attr, value)
        return value

    def require_axis(self, attr: Attr, value: Any) -> None:
        if value is None and (attr.flatten or attr.kind == "axes_of"):
            return
        axes = value if isinstance(value, tuple) and attr.kind == "axes_of" else (value,)
        rank = max(self.rank(attr.of), 1)
        if not all(isinstance(axis, int) and -rank <= axis < rank for axis in axes):
            raise _Impossible
        if len({axis % rank for axis in axes}) < len(axes):
            raise _Impossible

    def rank(self, name: str) -> int:
        """Known before the lengths, which may themselves depend on an axis."""
        form = self.picked(f"{name}.shape", self.op.inputs[name].forms)
        if name in self.given_shapes or isinstance(form, Expression):
            self.settle(name)
            return next((len(shape) for _, shape in self.leaves(name)), limits.RANK)
        return len(form) + (len(self.factors.broadcast.get(name, self.batch)) - 1) * (... in form)


def with_length(factors: Factors, axis: Axis, length: int) -> Factors:
    if isinstance(axis, str):
        return replace(factors, dims={**factors.dims, axis: length})

    def changed(batch: Shape) -> Shape:
        at = axis - len(factors.batch) + len(batch)
        if at < 0:
            return batch
        is_broadcast = batch[at] != factors.batch[axis]
        return (*batch[:at], min(batch[at], length) if is_broadcast else length, *batch[at + 1 :])

    own = {name: changed(batch) for name, batch in factors.broadcast.items()}
    return replace(factors, batch=changed(factors.batch), broadcast=own)
