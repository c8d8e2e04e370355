"""Which cases one kernel gets in one dtype, and what is left untried."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product

from optest.cases.alone import alone_cases
from optest.cases.arrays import differentiated, input_format, require_size
from optest.cases.call_factors import histories
from optest.cases.covering import Covering, cover
from optest.cases.design import Row
from optest.cases.designs import ELEMENTS, Part, parts
from optest.cases.effort import Effort, steps_of
from optest.cases.execution import execution_cases
from optest.cases.jobs import holds
from optest.cases.large import large_cases, listed_large_cases
from optest.cases.layouts import FAMILIES, LAYOUTS
from optest.cases.model import REDRAWN, RESEEDED, Case, Factors
from optest.cases.nearby import nearby_cases, whole_cases
from optest.cases.quick import quick_rows
from optest.cases.rows import case_of, shows_layout
from optest.cases.shape_factors import Shapes
from optest.cases.space import Space, size_of, space_of
from optest.errors import Place
from optest.formats.elements import FORMATS
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.model import CHECKS, Kernel, Op

_FEWEST_CASES = 200  # of any op
_ORDERS = {"forward": 0, "gradient": 1, "double_gradient": 2}


@dataclass(frozen=True)
class Plan:
    cases: tuple[Case, ...]
    untried: Counter[tuple[str, str, str]]  # cases left out by (check, rule, detail); 0 where they were never planned


@dataclass(frozen=True)
class Scope:
    """All that the cases of one check depend on. The dtype and the device are empty unless a condition names them."""

    space: Space
    check: str
    conditions: tuple[Expression, ...]
    dtype: str
    device: str

    def takes(self, case: Case) -> bool:
        return self.refusal(case) is None

    def refusal(self, case: Case) -> Expression | None:
        # `requires` is for valid calls only.
        due = (each for each in self.conditions if not (each is self.space.op.requires and case.raises))
        return next((each for each in due if not holds(each, case, self.dtype, self.device)), None)


PLANNED: dict[Scope, Plan] = {}


def plan(
    op: Op, kernel: Kernel, dtype: str, device: str, wheres: Sequence[Expression] = (), checks: Sequence[str] = CHECKS
) -> Plan:
    cases, untried = [], Counter[tuple[str, str, str]]()
    for check in checks:
        found = planned(scope_of(op, kernel, dtype, device, wheres, check))
        untried.update(found.untried)
        for case in (each for each in found.cases if _suits(op, each, dtype)):
            if case.factors.order <= kernel.derivatives:
                cases.append(case)
            else:
                untried[check, "derivative", "double_backward" if kernel.derivatives else "backward"] += 1
    if "forward" in checks and not op.example:
        untried.update({("forward", "opt_in", each): 0 for each in _declined(op, kernel)})
    return Plan(tuple(cases), untried)


def scope_of(op: Op, kernel: Kernel, dtype: str, device: str, wheres: Sequence[Expression], check: str) -> Scope:
    typed = op.requires if op.requires and "dtype" in op.requires.names - op.attrs.keys() else None
    conditions = tuple(filter(None, (typed, kernel.where, *wheres)))
    names = {name for each in conditions for name in each.names}
    names |= {"device"} if check == "large" and op.large else set()
    return Scope(
        space_of(op, kernel, dtype), check, conditions, dtype * ("dtype" in names), device * ("device" in names)
    )


def planned(scope: Scope) -> Plan:
    if scope not in PLANNED:
        PLANNED[scope] = _planned(replace(scope, space=replace(scope.space)))  # a copy has spent no effort yet
    return PLANNED[scope]


def _planned(scope: Scope) -> Plan:
    op, untried = scope.space.op, Counter[tuple[str, str, str]]()
    Effort(op).require(_FEWEST_CASES * steps_of(op, Factors()))  # before any array is drawn

    def is_taken(case: Case) -> bool:
        if (refusal := scope.refusal(case)) and refusal is not op.requires:
            untried[scope.check, "where", refusal.text] += 1
        return refusal is None

    if op.example:
        if scope.check == "double_gradient" and scope.space.derivatives < 2:
            return Plan((), Counter({(scope.check, "second", ""): 0} if op.grad else {}))
        whole = [*filter(is_taken, whole_cases(scope.space, scope.check))]
        if op.example.whole and (op.example.whole.is_all or scope.check == "large"):
            return Plan(tuple(whole), Counter({(scope.check, "whole", ""): 0} if op.example.whole.is_all else {}))
        nearby, dropped = nearby_cases(scope.space, scope.check, is_taken)
        untried.update({(scope.check, "work", ""): dropped} if dropped else {})
        untried.update({("large", "no_rows", ""): 0} if scope.check == "large" and not nearby else {})
        return Plan((*whole, *_distinct(nearby)), untried)  # one that cannot fit is then refused at once
    if scope.check == "large":
        large = large_cases(scope.space, scope.takes)
        for outside in large_cases(scope.space, lambda case: True) if scope.conditions and not large else ():
            is_taken(outside)
        listed = [*filter(is_taken, listed_large_cases(scope.space))] if scope.device == "cuda" else []
        for case in listed:
            require_size(op, case, limits.LISTED_ELEMENTS)
        untried.update({("large", "no_large", ""): 0} if not (large or untried) else {})
        untried.update({("large", "no_gpu", ""): 0} if op.large and scope.device != "cuda" else {})
        return Plan((*large, *listed), untried)
    if scope.check == "execution":
        return Plan(_distinct(execution_cases(scope.space, scope.takes)), untried)
    cases: list[Case] = []
    for part, covering in coverings(scope, is_taken):
        quick = quick_rows(part.design, covering.rows)
        cases += (replace(case, quick=at in quick) for at, (_, case) in enumerate(covering.rows))
    cases += filter(is_taken, _outside_the_arrays(scope.space, scope.check))
    if len(cases) > limits.PLANNED_CASES:
        cause = f"the spec is over the limit of {limits.PLANNED_CASES:,} cases a check"
        raise Place(str(op.path), 1).error(f"{cause}; list fewer alternatives or inputs")
    for case in cases:
        require_size(op, case, limits.LISTED_ELEMENTS if case.factors.listed else limits.CASE_ELEMENTS)
    return Plan(_distinct(cases), untried)


def coverings(scope: Scope, is_taken: Callable[[Case], bool]) -> Iterator[tuple[Part, Covering[Case]]]:
    """A kernel with limits keeps the rows that it takes, and gets others for the interactions that it would lose."""
    for part in parts(scope.space, scope.check):
        if not part.design.factors:
            continue
        realize = partial(case_of, Shapes(scope.space), scope.check, part.order)

        def within_limits(row: Row, realize: Callable[[Row], Case | None] = realize) -> Case | None:
            return case if (case := realize(row)) and scope.takes(case) else None

        whole = cover(part.design, realize)
        kept = [(row, case) for row, case in whole.rows if is_taken(case)]
        yield part, whole if len(kept) == len(whole.rows) else cover(part.design, within_limits, kept)


def _outside_the_arrays(space: Space, check: str) -> Iterator[Case]:
    """The listed cases as they are written, what is too large for an array, and a random op's other calls."""
    op, base = space.op, space.free.base(check)
    orders = (0, 1) if check == "zero_size" else (_ORDERS[check],) if check in _ORDERS else ()
    for listed in op.zero_size if check == "zero_size" else op.cases:
        for order in (each for each in orders if (each < 2 or listed.literals) and (op.grad or not each)):
            case = space.case(replace(base, order=order, values=listed.values, listed=listed))
            if case and not (case.raises and order):
                yield replace(case, quick=case.raises)
    if check == "forward" or (check == "gradient" and op.grad):
        singles = (space.case(replace(base, order=_ORDERS[check], picks=picks)) for picks in space.free.singles)
        large = (case for case in singles if case and size_of(case) > ELEMENTS[_ORDERS[check]][1] and not case.raises)
        yield from (replace(case, quick=False) for case in large)
        yield from alone_cases(space, replace(base, order=_ORDERS[check]))
    if check == "layout":
        yield from _listed_in_each_family(space, base)
        yield from _one_row_in_each_layout(space, base)
    if check in ("forward", "gradient") and any(each.ignore for each in op.outputs.values()):
        yield from _histories_of_the_usual_call(space, replace(base, order=_ORDERS[check]))
    if check == "forward" and op.is_random and space.free.axes:
        yield from _short_but_for_one_axis(space, replace(base, history=RESEEDED), 0, 1031, 270_000)
        yield from _short_but_for_one_axis(space, replace(base, history=REDRAWN), -1, 13, 128)


def _listed_in_each_family(space: Space, base: Factors) -> Iterator[Case]:
    """A family of layouts may have its own formula, which only the values that a spec lists for a shape may show."""
    for listed, layout in product(space.op.cases, FAMILIES[1:]):
        if listed.shapes and listed.values != "normal" and not (listed.literals or listed.raises):
            case = space.case(replace(base, values=listed.values, layout=layout, listed=listed))
            if case and not case.raises and shows_layout(space, case):
                yield replace(case, quick=False)


def _one_row_in_each_layout(space: Space, base: Factors) -> Iterator[Case]:
    """Decoding has kernels of its own, and each axis of a cache is sliced or permuted by someone."""
    dims, usual = space.op.dims, space.usual and space.usual.shapes
    calls = [
        replace(base, picks={name: dim.lengths.index(1)}) if dim.lengths else space.free.sized(base, {name: 1})
        for name, dim in dims.items()
        if len(dims) > 2 and dim.admits(1)
    ]
    for factors, layout in product(calls, (name for name, each in LAYOUTS.items() if each.least_rank > 2)):
        case = space.case(replace(factors, layout=layout))
        if case and case.shapes != usual and not case.raises and shows_layout(space, case):
            yield replace(case, quick=False)


def _histories_of_the_usual_call(space: Space, base: Factors) -> Iterator[Case]:
    """An array has each history once, perhaps in a call whose result is all ignored."""
    levels = histories(space, base.order).levels[1:] if space.op.grad or not base.order else ()
    cases = (space.case(replace(base, history=each.value[0], history_target=each.value[1])) for each in levels)
    return (replace(case, quick=False) for case in cases if case and not case.raises)


def _short_but_for_one_axis(space: Space, factors: Factors, at: int, length: int, elements: int) -> list[Case]:
    free = space.free
    others = (factors, *(free.sized(factors, dict.fromkeys(free.axes, each)) for each in (2, 1)))
    cases = (space.case(free.sized(each, {free.axes[at]: length})) for each in others)
    return [case for case in cases if case and case.largest <= elements][:1]


def _distinct(cases: Iterable[Case]) -> tuple[Case, ...]:
    """Each call once. Different ones that are spelled alike get a number."""

    def identity(case: Case) -> object:
        listed = case.factors.listed
        return case.shapes, case.dims, case.raises, listed.place if listed and listed.literals else None

    found: dict[str, Case] = {}
    for case in cases:
        names = chain([case.name], (f"{case.name}-{number}" for number in range(2, limits.PLANNED_CASES)))
        name = next(each for each in names if each not in found or identity(found[each]) == identity(case))
        earlier = case.earlier and replace(case.earlier, name=name)
        found[name] = replace(
            case, name=name, earlier=earlier, quick=case.quick or (name in found and found[name].quick)
        )
    return tuple(found.values())


def _suits(op: Op, case: Case, dtype: str) -> bool:
    """Whether the dtype has this case's gradients, and can hold the elements that it lists."""
    narrow = [each for each in op.dtypes if FORMATS[each].computed_in]
    if case.check == "large" and case.factors.listed and narrow and dtype not in narrow:
        return False  # models run in 16 bits or fewer
    if case.factors.order:
        declared = (case.attrs.get(str(op.outputs[name].dtype)) for name in op.differentiable)
        if not (differentiated(op, case, dtype) and any(not each or FORMATS[each].inexact for each in declared)):
            return False
    literals = case.factors.listed.literals if case.factors.listed else {}
    formats = {name: input_format(case, name, dtype) for name in literals}
    return all(formats[name].inexact or (formats[name].round(each) == each).all() for name, each in literals.items())


def _declined(op: Op, kernel: Kernel) -> Iterator[str]:
    """The opt-ins that the op has cases for, and that the kernel does not accept."""
    inputs, named = op.inputs.items(), kernel.names
    offered = {
        "omitted_inputs": any(each.optional and name in named - {*kernel.takes_none} for name, each in inputs),
        "negative_indices": any(each.index_into for _, each in inputs),
        "axis_none": any(attr.flatten and name in named for name, attr in op.attrs.items()),
        "python_scalars": any(each.broadcast and name in named for name, each in list(inputs)[1:]),
    }
    return (name for name, applies in offered.items() if applies and name not in kernel.accepts)
