"""Reading an op's shapes backwards: the dims that give a call's shapes."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

import numpy as np

from optest.cases.model import Extent
from optest.formats.elements import Shape
from optest.ops.expressions import Expression
from optest.ops.leaves import nested, owner
from optest.ops.model import Form, Op, has_rank

_MOST_COMBINATIONS = 32


@dataclass(frozen=True)
class Fit:
    dims: Mapping[str, int]
    batch: Shape = ()
    wrong_rank: tuple[str, ...] = ()  # leaves, as are the next
    wrong_length: tuple[str, ...] = ()  # or the spec has no shape at all for these attrs
    batches: Mapping[str, Shape] = field(default_factory=dict)  # each leaf's own lengths under `...`

    @property
    def misfits(self) -> tuple[str, ...]:
        return self.wrong_rank + self.wrong_length


@dataclass(frozen=True)
class _Equation:
    """An expression gives this length, or has it at this position of a whole shape."""

    leaf: str
    expression: Expression
    length: int
    position: int | None = None


def fit(op: Op, shapes: Mapping[str, Shape], attrs: Mapping[str, Any], given: Mapping[str, int]) -> Fit:
    """The best fit. A dim that no shape shows has its first length."""
    return _best(op, shapes, shapes, attrs, given)


def contradicts(op: Op, found: Fit, shapes: Mapping[str, Shape], attrs: Mapping[str, Any]) -> bool:
    """Whether an input has a shape that the spec allows, but not beside the others'."""
    listed = (leaf for leaf in found.wrong_length if leaf in op.inputs)
    plain = (leaf for leaf in listed if all(isinstance(form, tuple) for form in op.inputs[leaf].forms))
    return any(not _best(op, {leaf: shapes[leaf]}, shapes, attrs, {}).misfits for leaf in plain)


def usual_shape(op: Op, name: str, found: Fit, scope: Mapping[str, Any]) -> Shape:
    """The shape that a planned case would give an input that the call leaves out."""
    form = next(iter(op.inputs[name].forms), ())
    if isinstance(form, Expression):
        return _as_shape(_value(form, scope)) or ()
    lengths = [each for axis in form for each in (found.batch if axis is ... else [_value(axis, scope)])]
    return _as_shape(lengths) or ()


def _best(
    op: Op,
    fitted: Mapping[str, Shape],
    shapes: Mapping[str, Shape],
    attrs: Mapping[str, Any],
    given: Mapping[str, int],
) -> Fit:
    scope = {**dict.fromkeys(op.inputs), **attrs, **nested({leaf: Extent(each) for leaf, each in shapes.items()})}
    forms = {leaf: op.inputs[owner(leaf)].forms for leaf in fitted}
    ranked: dict[str, list[Form | None]] = {
        leaf: [form for form in each if has_rank(form, len(shapes[leaf]))] or [None]
        for leaf, each in forms.items()
        if each
    }
    fits = []
    for chosen in islice(product(*ranked.values()), _MOST_COMBINATIONS):
        fits.append(_Solver(op, shapes, scope, given).solve(dict(zip(ranked, chosen, strict=True))))
        if not fits[-1].misfits:
            break
    return min(fits, key=lambda each: (len(each.wrong_rank), len(each.wrong_length)))


def _value(expression: Expression, scope: Mapping[str, Any]) -> Any:
    """None if it has none: a call's attrs and shapes can be anything."""
    try:
        return expression.run(scope)
    except Exception:
        return None


def _as_shape(lengths: Any) -> Shape | None:
    try:
        return tuple(map(operator.index, lengths))
    except TypeError:
        return None


class _Solver:
    def __init__(self, op: Op, shapes: Mapping[str, Shape], scope: Mapping[str, Any], given: Mapping[str, int]):
        self.op, self.shapes, self.scope = op, shapes, scope
        self.dims = {name: dim.lengths[0] if dim.lengths else max(dim.least, 1) for name, dim in op.dims.items()}
        self.dims |= given
        self.free = self.dims.keys() - given.keys()
        self.batches: dict[str, Shape] = {}

    def solve(self, forms: Mapping[str, Form | None]) -> Fit:
        listed = {leaf: form for leaf, form in forms.items() if isinstance(form, tuple)}
        equations = [each for leaf, form in listed.items() for each in self.axis_equations(leaf, form)]
        self.settle([each for each in equations if each.expression.text in self.dims])
        wrong_rank, unknown = [], []
        for leaf, form in forms.items():
            if isinstance(form, Expression) and self.reach_rank(leaf, form):
                equations += [_Equation(leaf, form, length, at) for at, length in enumerate(self.shapes[leaf])]
            elif isinstance(form, Expression) and self.value(leaf, form) is None:
                unknown.append(leaf)
            elif leaf not in listed:
                wrong_rank.append(leaf)
        self.settle(equations)
        wrong = [each.leaf for each in equations if self.length(each) != each.length]
        batch, strays = self.shared_batch()
        return Fit(self.dims, batch, tuple(wrong_rank), tuple(dict.fromkeys(wrong + strays + unknown)), self.batches)

    def axis_equations(self, leaf: str, form: tuple[Any, ...]) -> Iterator[_Equation]:
        shape = self.shapes[leaf]
        if ... in form:
            start, stop = form.index(...), len(shape) - (len(form) - 1 - form.index(...))
            self.batches[leaf], shape = shape[start:stop], (*shape[:start], 0, *shape[stop:])
        return (_Equation(leaf, axis, length) for axis, length in zip(form, shape, strict=True) if axis is not ...)

    def value(self, leaf: str, expression: Expression, **changed: int) -> Any:
        member = {"i": int(leaf[len(owner(leaf)) + 1 : -1])} if leaf != owner(leaf) else {}
        return _value(expression, {**self.dims, **changed, **self.scope, **member})

    def length(self, equation: _Equation, **changed: int) -> int | None:
        value = self.value(equation.leaf, equation.expression, **changed)
        shape = _as_shape([value] if equation.position is None else value) or ()
        return next(iter(shape[equation.position or 0 :]), None)

    def reach_rank(self, leaf: str, form: Expression) -> bool:
        """Some dims choose a rank."""
        names = [name for name in self.dims if name in self.free & form.names]
        for changed in ({}, *({name: each} for name in names for each in self.op.dims[name].lengths)):
            shape = _as_shape(self.value(leaf, form, **changed))
            if shape is not None and len(shape) == len(self.shapes[leaf]):
                self.dims |= changed
                self.free -= changed.keys()
                return True
        return False

    def settle(self, equations: list[_Equation]) -> None:
        """Those with one unknown go first."""
        pending = equations
        for patient in (True, True, False):
            waiting = []
            for equation in pending:
                names = self.unknowns(equation)
                if patient and len(names) > 1:
                    waiting.append(equation)
                elif found := next(self.solutions(equation, names), None):
                    self.dims |= found
                    self.free -= found.keys()
            pending = waiting

    def unknowns(self, equation: _Equation) -> list[str]:
        """The free dims that move it; first those that may have any length."""
        names = sorted(self.free & equation.expression.names, key=lambda name: (bool(self.op.dims[name].lengths), name))
        return [name for name in names if len({self.length(equation, **{name: each}) for each in (0, 1, 2)}) > 1]

    def solutions(self, equation: _Equation, names: list[str]) -> Iterator[dict[str, int]]:
        for name in names:
            first, second = (self.length(equation, **{name: each}) for each in (1, 2))
            linear = [1 + (equation.length - first) // (second - first)] if first and second and first != second else []
            dim = self.op.dims[name]
            guesses = (equation.length, *linear, 0, *dim.lengths)
            # In `L or S`, a length that S has too means that L is 0, if the spec lists that and not the length.
            for guess in sorted(guesses, key=lambda each: not dim.admits(each)):
                if guess >= 0 and self.length(equation, **{name: guess}) == equation.length:
                    yield {name: guess}

    def shared_batch(self) -> tuple[Shape, list[str]]:
        """The lengths under `...`, and the leaves that disagree with them."""
        fixed = [each for leaf, each in self.batches.items() if not self.op.inputs[owner(leaf)].broadcast]
        batch, strays = fixed[0] if fixed else (), []
        for leaf, own in self.batches.items():
            try:
                joint = np.broadcast_shapes(batch, own) if self.op.inputs[owner(leaf)].broadcast else own
            except ValueError:
                joint = None
            if joint is None or (fixed and joint != batch):
                strays.append(leaf)
            else:
                batch = joint
        return batch, strays
