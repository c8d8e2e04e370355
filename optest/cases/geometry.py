"""Working a recipe out: the shape of every input and the value of every attr."""

import math
import operator
import re
import reprlib
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, islice
from numbers import Integral
from typing import Any

from optest.calls import nested
from optest.cases.model import Case, Extent, Recipe
from optest.errors import Place
from optest.specs import limits
from optest.specs.expressions import Expression
from optest.specs.listed import has_rank
from optest.specs.model import Attr, Form, Shape, Spec


class _Impossible(Exception):
    """This recipe gives no valid call."""


def choices(spec: Spec, named_attrs: Collection[str]) -> dict[str, int]:
    """How many alternatives each choice has. Where that depends on the shapes, how many to try."""
    counts = {name: len(dim.lengths) for name, dim in spec.dims.items()}
    for name, attr in spec.attrs.items():
        if name in named_attrs and not attr.is_axis:
            counts[name] = len(attr.listed) or 6
    for name, input_ in spec.inputs.items():
        counts |= {f"{name}.shape": len(input_.forms), f"{name}.dtype": len(input_.dtypes)}
        counts[f"{name}.count"] = len(input_.counts)
    counts = {name: count for name, count in counts.items() if count > 1}
    if (pairs := sum(a * b for a, b in combinations(counts.values(), 2))) > limits.PAIRS:
        cause = f"the alternatives make {pairs:,} pairs to cover; the limit is {limits.PAIRS:,}, so list fewer"
        raise Place(str(spec.path), 1).error(cause)
    return counts


def axis_alternatives(attr: Attr, rank: int) -> list[Any]:
    single: list[Any] = list(range(-rank, rank)) if rank else [-1, 0]
    if attr.kind == "axis_of":
        return single
    several = [(0,)] * (rank > 0) + [(0, -1), (-1, -2), tuple(range(rank))] * (rank > 1) + [(2, 0), (1, 2)] * (rank > 2)
    return list(dict.fromkeys([None, *single, *several]))


def resolve(spec: Spec, recipe: Recipe, named_attrs: Collection[str]) -> Case | None:
    """The case, or None if the spec rules it out. An attr outside `named_attrs` stays at its default."""
    own = recipe.listed if recipe.listed and not recipe.listed.inherited else None
    try:
        case = _Resolver(spec, recipe, named_attrs).case()
    except _Impossible:
        if own and not own.attrs.keys() - set(named_attrs):
            raise own.place.error("this case gives an input no valid shape, axis or index") from None
        return None
    # One that names the dtype waits for the plan.
    if spec.requires and not is_typed(spec.requires, case) and not spec.requires.holds(case.extents()):
        if recipe.listed and case.raises:
            return case
        if own:
            raise own.place.error(f"this case breaks `requires: {spec.requires.text}`")
        return None
    return case


def is_typed(condition: Expression, case: Case) -> bool:
    return "dtype" in condition.names and "dtype" not in case.attrs


class _Resolver:
    def __init__(self, spec: Spec, recipe: Recipe, named_attrs: Collection[str]) -> None:
        self.spec, self.recipe, self.named_attrs = spec, recipe, named_attrs
        self.given_shapes = recipe.listed.shapes if recipe.listed else {}
        self.given_attrs = recipe.listed.attrs if recipe.listed else {}
        self.batch = recipe.batch
        self.dims = {name: self.picked(name, dim.lengths) for name, dim in spec.dims.items() if dim.lengths}
        self.dims |= recipe.dims
        for name, shape in self.given_shapes.items():
            self.adopt(name, shape)
        self.dims |= recipe.listed.dims if recipe.listed else {}
        self.scope: dict[str, Any] = dict(self.dims)
        self.members: dict[str, dict[str, Shape]] = {}  # the shapes of each input's leaves
        self.changed: list[str] = []
        self.pending: list[str] = []

    def picked(self, choice: str, alternatives: Any) -> Any:
        return alternatives[self.recipe.picks.get(choice, 0) % len(alternatives)]

    def adopt(self, name: str, shape: Shape) -> None:
        """Let a shape that the spec spells out set the dims that it implies."""
        form = next((each for each in self.spec.inputs[name].forms if has_rank(each, len(shape))), None)
        if not isinstance(form, tuple):
            return
        if ... in form:
            start, stop = form.index(...), len(shape) - (len(form) - 1 - form.index(...))
            self.batch, shape = shape[start:stop], (*shape[:start], 0, *shape[stop:])
        for axis, length in zip(form, shape, strict=False):
            if isinstance(axis, Expression) and axis.text in self.spec.dims:
                self.dims[axis.text] = length

    def case(self) -> Case:
        spec, recipe = self.spec, self.recipe
        for name in (*spec.inputs, *spec.attrs):
            self.settle(name)
        shapes = {leaf: shape for name in spec.inputs for leaf, shape in self.leaves(name)}
        for name, input_ in spec.inputs.items():
            if input_.index_into and not self.bound(input_.index_into) and math.prod(shapes.get(name, ())):
                raise _Impossible
        attrs = {name: self.scope[name] for name in spec.attrs}
        dtypes = {name: self.picked(f"{name}.dtype", each.dtypes) for name, each in spec.inputs.items() if each.dtypes}
        changed = tuple(name for name in spec.attrs if name in self.changed)
        raises = bool(recipe.listed and recipe.listed.raises) or bool(spec.raises and spec.raises.holds(self.scope))
        name = case_name(
            spec, recipe, shapes or {"": tuple(self.dims.values())}, {name: attrs[name] for name in changed}, dtypes
        )
        return Case(name, recipe, shapes, self.dims, attrs, dtypes, changed, raises)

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
        for name in expression.names - self.scope.keys():
            if name in self.pending:
                raise expression.place.error(f"{name} depends on itself")
            self.settle(name)
        return expression.evaluate({**self.scope, **extra})

    def settle(self, name: str) -> None:
        if name in self.scope:
            return
        self.pending.append(name)
        if name in self.spec.attrs:
            self.scope[name] = self.attr(name, self.spec.attrs[name])
        elif name in self.spec.inputs and (self.spec.inputs[name].forms or name in self.given_shapes):
            shapes = self.members[name] = self.input(name)
            self.scope |= nested({leaf: Extent(shape) for leaf, shape in shapes.items()})
        self.pending.pop()

    def input(self, name: str) -> dict[str, Shape]:
        input_ = self.spec.inputs[name]
        if name in self.given_shapes:
            return {f"{name}[0]" if input_.counts else name: self.given_shapes[name]}
        form = self.picked(f"{name}.shape", input_.forms)
        if not input_.counts:
            return {name: self.shape(name, form)}
        return {f"{name}[{i}]": self.shape(name, form, i=i) for i in range(self.picked(f"{name}.count", input_.counts))}

    def shape(self, name: str, form: Form, **extra: int) -> Shape:
        batch = self.recipe.broadcast.get(name, self.batch)
        if isinstance(form, Expression):
            lengths = self.value(form, **extra)
        else:
            lengths = [each for axis in form for each in (batch if axis is ... else [self.value(axis, **extra)])]
        try:
            shape = tuple(map(operator.index, islice(lengths, limits.RANK + 1)))
        except TypeError:
            hint = " (// divides without a fraction)" * isinstance(lengths, list | tuple)
            cause = f"the shape of {name} must be a list of whole numbers, not {reprlib.repr(lengths)}{hint}"
            raise self.spec.inputs[name].place.error(cause) from None
        if len(shape) > limits.RANK:
            raise self.spec.inputs[name].place.error(f"a shape is limited to {limits.RANK} axes")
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
            value = self.recipe.along[0] if self.recipe.along else default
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
        form = self.picked(f"{name}.shape", self.spec.inputs[name].forms)
        if name in self.given_shapes or isinstance(form, Expression):
            self.settle(name)
            return next((len(shape) for _, shape in self.leaves(name)), limits.RANK)
        return len(form) + (len(self.recipe.broadcast.get(name, self.batch)) - 1) * (... in form)


def case_name(
    spec: Spec, recipe: Recipe, shapes: Mapping[str, Shape], attrs: Mapping[str, Any], dtypes: Mapping[str, str]
) -> str:
    sizes = ["x".join(map(str, shape)) or "scalar" for shape in shapes.values()]
    literal = recipe.listed and recipe.listed.literals
    words = [
        "_".join(sizes if len(set(sizes)) > 1 else sizes[:1]),
        "listed" if literal else recipe.values + f".{recipe.target}" * bool(recipe.target),
        recipe.others * (recipe.others != "normal"),
        *(f"{name}={_spelled(value)}" for name, value in attrs.items()),
        *(f"{name}={dtype}" for name, dtype in dtypes.items() if dtype != spec.inputs[name].dtypes[0]),
        *(f"no_{name}" for name in recipe.omitted),
        (recipe.layout + f".{recipe.layout_target}" * bool(recipe.layout_target)) * (recipe.layout != "contiguous"),
        ("", "grad", "grad2")[recipe.order],
        *(f"frozen_{_member(name)}" for name in recipe.frozen),
        *(f"unused_{_member(name)}" for name in recipe.unused),
    ]
    return "-".join(word for word in words if word)


def _member(leaf: str) -> str:
    return leaf.replace("[", ".").removesuffix("]")


def _spelled(value: Any) -> str:
    """Safe to paste into a shell."""
    text = ",".join(map(_spelled, value)) if isinstance(value, list | tuple) else str(value)
    return re.sub(r"[^A-Za-z0-9_.,+-]", "_", text)[:40]
