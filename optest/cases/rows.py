"""From a row of a covering array to a case."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from optest.cases import layouts
from optest.cases.arrays import input_layout, make_inputs
from optest.cases.call_factors import CHOICE
from optest.cases.design import Row
from optest.cases.designs import ELEMENTS
from optest.cases.model import UPSTREAM, Case, Factors
from optest.cases.shape_factors import Shapes
from optest.cases.space import Space, size_of
from optest.cases.value_factors import usual_target
from optest.errors import OptestError
from optest.formats.elements import Shape
from optest.ops.leaves import owner


def case_of(shapes: Shapes, check: str, order: int, row: Row) -> Case | None:
    """None if the op rules it out, or if one of its levels would have no effect."""
    space = shapes.space
    if (factors := _factors(shapes, row, check, order)) is None:
        return None
    if order:
        factors = replace(factors, frozen=(*factors.frozen, *(set(factors.numbers) - set(factors.frozen))))
        if not {*space.op.grad} - {*factors.frozen, *factors.omitted, *space.unnamed}:
            return None
    case = space.case(factors)
    if case is None or (case.raises and (order or factors.history or check not in ("forward", "zero_size"))):
        return None
    if not factors.listed and size_of(case) > max(ELEMENTS[order][1], 8 * space.usual_size):
        return None
    return case if shows_layout(space, case) else None


def _factors(shapes: Shapes, row: Row, check: str, order: int) -> Factors | None:
    def value(factor: str, default: Any = None) -> Any:
        return row[factor].value if factor in row else default

    values, others = value("values", ("normal", "normal"))
    history, history_target = value("history", ("", None))
    frozen, unused = value("no gradient", ((), ()))
    factors = replace(
        shapes.applied(row),
        check=check,
        order=order,
        picks={name.removeprefix(CHOICE): each.value for name, each in row.items() if name.startswith(CHOICE)},
        values=values,
        target=value("values of") or usual_target(shapes.space, values),
        others=others,
        layout=value("layout", "contiguous"),
        layout_target=value("layout of"),
        history=history,
        history_target=history_target,
        omitted=value("omitted", ()),
        frozen=frozen,
        unused=unused,
        listed=value("listed"),
    )
    if history:  # a name has one place for both
        factors = replace(factors, values="normal", target=None)
    absent = {factors.target, factors.layout_target, history_target, *frozen} & {*factors.omitted}
    return None if absent else factors


def shows_layout(space: Space, case: Case) -> bool:
    op, factors = space.op, case.factors
    if factors.layout in ("contiguous", layouts.ROW_MAJOR) or factors.layout_target == UPSTREAM:
        return True

    def any_changes(shapes: Mapping[str, Shape]) -> bool:
        present = {leaf: shape for leaf, shape in shapes.items() if owner(leaf) not in factors.omitted}
        return any(layouts.changes(shape, input_layout(op, case, leaf)) for leaf, shape in present.items())

    made = (name for name, each in op.inputs.items() if not (each.forms or name in factors.omitted))
    if (shows := any_changes(case.shapes)) or all(input_layout(op, case, name) == "contiguous" for name in made):
        return shows
    try:  # an input without a `shape` has the one that its `make` gives
        arrays = make_inputs(op, case, space.dtype, 0, space.elementwise)
    except OptestError:
        return True  # running the case reports it
    return any_changes({leaf: each.shape for leaf, each in arrays.items()})
