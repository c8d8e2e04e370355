"""From a row of a covering array to a case."""

from dataclasses import replace
from typing import Any

from optest.cases import layouts
from optest.cases.arrays import input_layout
from optest.cases.call_factors import CHOICE
from optest.cases.design import Row
from optest.cases.designs import ELEMENTS
from optest.cases.model import UPSTREAM, Case, Factors
from optest.cases.shape_factors import Shapes
from optest.cases.space import Space, size_of
from optest.cases.value_factors import usual_target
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
    made = [name for name in space.inputs if not op.inputs[name].forms]
    if any(layouts.changes((2,), input_layout(op, case, name)) for name in made):
        return True
    present = {leaf: shape for leaf, shape in case.shapes.items() if owner(leaf) not in factors.omitted}
    return any(layouts.changes(shape, input_layout(op, case, leaf)) for leaf, shape in present.items())
