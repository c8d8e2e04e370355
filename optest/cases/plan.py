"""Which cases one kernel gets in one dtype, and what is left untried."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from optest.cases import layouts
from optest.cases.arrays import input_format, input_layout, require_size
from optest.cases.effort import Effort, steps_of
from optest.cases.frames import Frame, fixed_rank
from optest.cases.geometry import is_typed, resolve
from optest.cases.model import REDRAWN, RESEEDED, UPSTREAM, Case, Recipe
from optest.cases.special_values import PLACED
from optest.cases.sweeps import recipes
from optest.cases.traits import costly_axes, is_elementwise
from optest.cases.values import INTEGER_KINDS
from optest.errors import Place
from optest.formats import FORMATS
from optest.specs import limits
from optest.specs.expressions import Expression
from optest.specs.model import Kernel, Spec

Sweep = tuple[Spec, frozenset[str], int]  # the arguments of `sweep`
SWEPT: dict[Sweep, tuple[Case, ...]] = {}
_FEWEST_RECIPES = 200  # of any sweep


@dataclass(frozen=True)
class Plan:
    cases: tuple[Case, ...]
    untried: Counter[tuple[str, str, str]]  # how many cases were left out, by check, rule and detail


def plan(spec: Spec, kernel: Kernel, dtype: str, device: str, wheres: Sequence[Expression] = ()) -> Plan:
    _, named, first = usual_sweep(spec, kernel)
    unnamed = tuple(name for name, each in spec.inputs.items() if each.optional and name not in kernel.names)
    wheres = [*filter(None, [kernel.where]), *wheres]

    def admitted(batch_rank: int) -> Plan:
        cases, untried = [], Counter[tuple[str, str, str]]()
        for whole in sweep(spec, named, batch_rank):
            if (case := _without(whole, unnamed)) and _suits(spec, case, dtype):
                if rule := _left_out(case, kernel, wheres, dtype, device):
                    untried[case.check, *rule] += 1
                else:
                    cases.append(case)
        return Plan(tuple(cases), untried)

    # Most cases are matrices. A kernel that takes none gets its cases in a rank that it does take.
    chosen = admitted(first)
    if wheres and not _takes_base(spec, named, first, wheres, dtype, device):
        fitting = (rank for rank in _batch_ranks(spec)[1:] if _takes_base(spec, named, rank, wheres, dtype, device))
        if (rank := next(fitting, None)) is not None:
            chosen = max(chosen, admitted(rank), key=lambda each: len(each.cases))
    return chosen


def usual_sweep(spec: Spec, kernel: Kernel) -> Sweep:
    return spec, frozenset(spec.attrs.keys() & kernel.names), _batch_ranks(spec)[0]


def _without(case: Case, unnamed: tuple[str, ...]) -> Case | None:
    """The case for a kernel that never takes these optional inputs, unless another case is then the same."""
    recipe = case.recipe
    if not unnamed:
        return case
    if recipe.target in unnamed or recipe.layout_target in unnamed or {*recipe.omitted, *recipe.frozen} & {*unnamed}:
        return None
    return replace(case, recipe=replace(recipe, omitted=(*recipe.omitted, *unnamed)))


def _batch_ranks(spec: Spec) -> list[int]:
    if (fixed := fixed_rank(spec)) is None:
        return [0]
    return list(dict.fromkeys(max(0, rank - fixed) for rank in (2, 1, 3, 4, 5)))


def _takes_base(
    spec: Spec, named: frozenset[str], batch_rank: int, wheres: Sequence[Expression], dtype: str, device: str
) -> bool:
    case = resolve(spec, Frame(spec, named, batch_rank, {}).base(), named)
    return case is not None and all(where.holds(case.facts(dtype, device)) for where in wheres)


def sweep(spec: Spec, named_attrs: frozenset[str], batch_rank: int) -> tuple[Case, ...]:
    """Every case of the spec, for any dtype."""
    if (key := (spec, named_attrs, batch_rank)) not in SWEPT:
        SWEPT[key] = _distinct_cases(*key)
    return SWEPT[key]


def _distinct_cases(spec: Spec, named_attrs: frozenset[str], batch_rank: int) -> tuple[Case, ...]:
    Effort(spec).require(_FEWEST_RECIPES * steps_of(spec, Recipe("forward", ())))  # before any array is drawn
    elementwise = is_elementwise(spec)
    frame = Frame(spec, named_attrs, batch_rank, {} if elementwise else costly_axes(spec, batch_rank))
    # Recipes are cheap and cases are not, so the limits are met before any case is worked out.
    wanted = list(islice(recipes(frame, elementwise), limits.PLANNED_CASES + 1))
    if len(wanted) > limits.PLANNED_CASES:
        cause = f"the spec is over the limit of {limits.PLANNED_CASES:,} cases a dtype"
        raise Place(str(spec.path), 1).error(f"{cause}; list fewer alternatives or inputs")
    frame.effort.spend(sum(steps_of(spec, recipe) for recipe in wanted))
    cases: dict[str, Case] = {}
    for recipe in wanted:
        case = resolve(spec, recipe, named_attrs)
        if case and _has_effect(spec, case):
            require_size(spec, case)
            name = next(each for each in _names(case.name) if each not in cases or _same(cases[each], case))
            cases.setdefault(name, replace(case, name=name))
    return tuple(cases.values())


def _names(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in range(2, limits.PLANNED_CASES))


def _same(first: Case, second: Case) -> bool:
    def literals(case: Case) -> object:
        return case.recipe.listed.place if case.recipe.listed and case.recipe.listed.literals else None

    identities = [(case.shapes, case.dims, case.raises, literals(case)) for case in (first, second)]
    return identities[0] == identities[1]


def _has_effect(spec: Spec, case: Case) -> bool:
    recipe = case.recipe
    if case.raises and recipe.order:
        return False
    if recipe.layout == "contiguous" or recipe.layout_target == UPSTREAM:
        return True
    made = [name for name, input_ in spec.inputs.items() if not input_.forms]
    if any(input_layout(spec, case, name) in ("strided", "offset") for name in made):
        return True
    return any(layouts.changes(shape, input_layout(spec, case, leaf)) for leaf, shape in case.shapes.items())


def differentiated(spec: Spec, case: Case, dtype: str) -> list[str]:
    """The inputs whose gradients this case asks for."""
    recipe = case.recipe
    wanted = (name for name in spec.grad if recipe.order and name not in (*recipe.frozen, *recipe.omitted))
    return [name for name in wanted if input_format(case, name, dtype).inexact]


def _suits(spec: Spec, case: Case, dtype: str) -> bool:
    """Whether the dtype can hold this case's values, and has its gradients."""
    recipe, requires = case.recipe, spec.requires
    if requires and is_typed(requires, case) and not requires.holds({**case.extents(), "dtype": dtype}):
        return False
    declared = (case.attrs.get(str(spec.outputs[name].dtype)) for name in spec.differentiable)
    if recipe.order and not (
        differentiated(spec, case, dtype) and any(not each or FORMATS[each].inexact for each in declared)
    ):
        return False
    if recipe.listed or recipe.values in ("normal", "negative_index", RESEEDED, REDRAWN):
        return not (recipe.listed and recipe.listed.literals) or _holds_literals(recipe, case, dtype)
    valued = [name for name, each in spec.inputs.items() if each.forms and recipe.target in (None, name)]
    kinds = {input_format(case, name, dtype).kind for name in valued if not spec.inputs[name].index_into}
    if "complex" in kinds and recipe.values in ("ladder", "scattered"):
        return "full_range" in spec.tolerance.for_output(dtype, next(iter(spec.outputs))).keeps
    if "complex" in kinds and recipe.values in (*PLACED, "pairs", "subnormal", "extreme"):
        return False  # C, NumPy and the frameworks each have their own complex infinities
    if recipe.values == "limits":
        return "int" in kinds and recipe.check == "special_values"
    return bool(kinds & {"float", "complex"}) or recipe.values in INTEGER_KINDS


def _holds_literals(recipe: Recipe, case: Case, dtype: str) -> bool:
    literals = recipe.listed.literals if recipe.listed else {}
    formats = {name: input_format(case, name, dtype) for name in literals}
    return all(formats[name].inexact or (formats[name].round(each) == each).all() for name, each in literals.items())


def _left_out(
    case: Case, kernel: Kernel, wheres: Sequence[Expression], dtype: str, device: str
) -> tuple[str, str] | None:
    recipe = case.recipe
    if recipe.order > kernel.derivatives:
        return "derivative", "double_backward" if kernel.derivatives else "backward"
    if recipe.opt_in and recipe.opt_in not in kernel.accepts:
        return "opt_in", recipe.opt_in
    facts = case.facts(dtype, device) if wheres else {}
    return next((("where", where.text) for where in wheres if not where.holds(facts)), None)
