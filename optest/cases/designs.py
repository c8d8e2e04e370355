"""The factors that each check crosses, and the interactions that it needs beyond all pairs.

Layouts have designs of their own, so a kernel that takes only contiguous tensors still meets every other pair.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from optest.cases import call_factors, value_factors
from optest.cases.design import Design, Factor, Label, Level
from optest.cases.shape_factors import LONGEST, OUTER, Shapes
from optest.cases.space import Space
from optest.cases.special_values import MASKS, SPREAD
from optest.cases.traits import takes_masks
from optest.formats.elements import FORMATS

# The elements in a usual case and in the largest, by the order of the derivative. Two axes of 577 fit.
ELEMENTS = ((3000, 340_000), (400, 140_000), (60, 2600))
_LEVELS_IN_A_STEP = 4  # weighing so many levels against one factor takes as long as a step of `effort`
_TILED_ELEMENTS = (36_000, 9000, 1200)  # where all the axes are long at once


@dataclass(frozen=True)
class Part:
    """One covering array of a check."""

    title: str
    order: int  # of the derivative
    design: Design


def parts(space: Space, check: str) -> Iterator[Part]:
    op, shapes = space.op, Shapes(space)
    has_gradient = any(FORMATS[each].inexact for name in op.grad for each in op.inputs[name].dtypes or [space.dtype])
    designs: dict[str, list[Callable[[Shapes, int], Design] | None]] = {
        "forward": [_forward],
        "special_values": [_special_values],
        "zero_size": [_zero_size, _zero_size],
        "layout": [_layouts, _layouts],
        "gradient": [None, _gradient],
        "double_gradient": [None, None, _double_gradient],
    }
    for order, design in enumerate(designs.get(check, ())):
        if design and (has_gradient or not order):
            yield Part(
                check + ", with gradients" * (order and check in ("zero_size", "layout")), order, design(shapes, order)
            )
    if check != "zero_size" and (has_gradient or check != "gradient") and (listed := _listed(space, check)):
        yield Part(f"{check}, of the listed shapes", int(check == "gradient"), listed)
    if check == "forward" and (listed := _listed_with_options(space)):
        yield Part(f"{check}, of the listed shapes with each option", 0, listed)


def _design(space: Space, order: int, factors: Iterable[Factor], pairwise: bool = True) -> Design:
    usual, most = (each / space.usual_size for each in ELEMENTS[order])
    design = Design([each for each in factors if each.levels], max(usual, 2), max(most, 8), pairwise)
    levels = sum(len(each.levels) for each in design.factors)
    space.free.effort.spend(levels * levels * len(design.factors) // _LEVELS_IN_A_STEP)  # each may take a row
    return design


def _of_kind(design: Design, *kinds: str) -> list[Factor]:
    return [each for each in design.factors if each.kind in kinds]


def _main(design: Design, shapes: Shapes, *labels: str) -> list[Label]:
    return [label for each in design.factors if each.name == shapes.main for label in each.named(*labels)]


def _common(shapes: Shapes, order: int, values: Factor, *proportions: str) -> list[Factor]:
    space = shapes.space
    return [
        values,
        value_factors.targets(space),
        shapes.proportions(_TILED_ELEMENTS[order], *proportions),
        shapes.axes(),
        *call_factors.alternatives(space),
        call_factors.omissions(space),
    ]


def _require_choices(design: Design) -> None:
    """Every pair of alternatives, however many there are, and inner axes at a high rank."""
    for first, second in combinations(_of_kind(design, "attr"), 2):
        design.require(first.exact, second.exact)
    for axes, ranks in product(_of_kind(design, "axis"), _of_kind(design, "rank")):  # axes that cannot be merged
        design.require(axes.named("middle", "several"), ranks.named("4 or more"))


def _require_long_sums(design: Design, shapes: Shapes, values: Factor) -> None:
    """Only terms of one sign make a sum grow, and each attr or axis may select a kernel that accumulates."""
    one_sign = values.named("one sign")
    if shapes.space.elementwise:
        return
    for lengths in _of_kind(design, "length"):
        if shapes.space.free.are_few or lengths.name == shapes.main:
            design.require(lengths.named("longest"), one_sign)
    for other in _of_kind(design, "attr", "axis", "omitted"):
        design.require(_main(design, shapes, "long"), one_sign, other.broad)
    for omitted in _of_kind(design, "omitted"):  # a kernel for rows of several blocks has branches of its own
        design.require(_main(design, shapes, "4099"), omitted.exact[2:])


def _require_alone(design: Design, values: Factor, kinds: Sequence[str]) -> None:
    for targets in _of_kind(design, "target"):
        design.require(targets.exact[1:], values.named(*kinds))


def _require_wide(design: Design, values: Factor, kinds: Sequence[str], by_attr: bool) -> None:
    """Some kinds of values need thousands of elements to show their whole range."""
    wide = [label for each in _of_kind(design, "proportions") for label in each.named("wide")]
    design.require(wide, values.named(*kinds))
    for other in _of_kind(design, "attr", "target") if by_attr else ():
        design.require(wide, values.named(*kinds), other.exact if other.kind == "target" else other.broad)


def _forward(shapes: Shapes, order: int) -> Design:
    space, values = shapes.space, value_factors.ordinary_values(shapes.space)
    factors = _common(shapes, order, values, "equal", "aligned", "ragged")
    factors += [
        *shapes.lengths(crossed=("short", "block", "long"), long_is_rare=space.elementwise),
        shapes.broadcasts(),
        call_factors.histories(space, 0),
    ]
    design = _design(space, order, [*factors, shapes.ranks(6, crossed=True)])
    _require_choices(design)
    _require_long_sums(design, shapes, values)
    _require_alone(design, values, ("small", "x300", "offset", "all_zero"))
    if not space.elementwise:
        design.require(_main(design, shapes, "longest"), [*values.broad, *values.named("all_zero")])
        for axes in _of_kind(design, "axis"):  # the last axis has a kernel of its own, and equal terms its largest sum
            design.require(_main(design, shapes, "longest"), values.named("all_zero", "one sign"), axes.named("last"))
        for attr in _of_kind(design, "attr"):  # a sum may overflow float16 where the mean that is asked for does not
            design.require(_main(design, shapes, "long"), values.named("large"), attr.broad)
        # A kernel for an inner axis has another launch grid.
        for lengths, axes in product(_of_kind(design, "length"), _of_kind(design, "axis")):
            if lengths.name == OUTER:
                design.require(lengths.named("longest"), axes.named("middle"))
        # The largest elements then share a block. An attr that depends on the shapes, as top-k's k, may be large too.
        ordered, longest = values.named("ascending"), _main(design, shapes, "longest")
        design.require(longest, ordered)
        for attr in call_factors.by_shape(space, design.factors):
            design.require(longest, ordered, attr.broad)
    return design


def _special_values(shapes: Shapes, order: int) -> Design:
    space, values = shapes.space, value_factors.special_values(shapes.space)
    if not values.levels:
        return _design(space, order, [])
    lengths = shapes.lengths(4099 if space.elementwise else LONGEST, long_is_rare=space.elementwise)
    design = _design(space, order, [*_common(shapes, order, values, "wide"), shapes.ranks(4), *map(_by_class, lengths)])
    spread = (*SPREAD, "limits")
    alone = ("nan", "inf", "-inf", "nan_body beside zeros", "signed_zeros", "subnormal", "ladder", "dense")
    for targets in _of_kind(design, "target"):  # the first input has most of these anyway
        design.require(targets.exact[2:], values.named(*alone))
    _require_wide(design, values, spread, by_attr=space.elementwise)
    design.require(_main(design, shapes, "longest"), values.broad)
    for axes in _of_kind(design, "axis"):
        design.require(_main(design, shapes, "long"), values.named("masked prefix", "nan"), axes.broad)
    return design


def _by_class(factor: Factor) -> Factor:
    """For a factor of which any level of a class will do."""
    return Factor(factor.name, factor.kind, [replace(each, spare=True) for each in factor.levels])


def _zero_size(shapes: Shapes, order: int) -> Design:
    space, emptied = shapes.space, shapes.emptied()
    factors = [emptied, shapes.axes(), *call_factors.alternatives(space), call_factors.omissions(space)]
    return _design(space, order, factors if emptied.levels else [], pairwise=not order)


def _layouts(shapes: Shapes, order: int) -> Design:
    space, layouts, targets = shapes.space, call_factors.layouts(), call_factors.laid_out(shapes.space, order)
    if not space.inputs:
        return _design(space, order, [])
    # A layout often has a kernel of its own, with another formula or other comparisons.
    kinds = ("normal", "nan_body", *("offset", "ties", "-inf_prefix") * (not space.elementwise))
    values = value_factors.values(space, ("normal",) if order else kinds)
    # The first two meet every group of layouts. Only they have a broad class, which other rare levels would meet.
    rare = [replace(each, meets=("layout",), broad="") for each in values.levels[2:]]
    values = replace(values, levels=[*(replace(each, groups=(), broad=each.name) for each in values.levels[:2]), *rare])
    lengths = [*map(_by_class, shapes.lengths(4099, long_is_rare=True))]
    factors = [
        _by_class(layouts) if order else layouts,
        targets,
        values,
        _by_class(shapes.ranks(5)),
        shapes.axes(),
        *lengths,
        *call_factors.alternatives(space),
    ]
    factors += [shapes.proportions(_TILED_ELEMENTS[order + 1], "aligned"), call_factors.omissions(space)]
    design = _design(space, order, factors, pairwise=not order)
    groups = layouts.named(*dict.fromkeys(each.groups[0] for each in layouts.levels))
    design.require(layouts.broad[: 2 - order], _main(design, shapes, "4099"))
    if order:
        design.require(groups, targets.named("all", "the upstream gradient"))
        design.require(layouts.named("expanded_all"), targets.named("the upstream gradient"))
        design.require([*layouts.broad[:1], *layouts.named("any padded")], targets.exact)
        design.require(layouts.broad[:2], _main(design, shapes, "block"))
    else:
        usual_axis = [each.broad[:1] for each in _of_kind(design, "axis") if each.broad]
        design.require(layouts.exact, targets.named("all"), *usual_axis)
        design.require(groups, targets.exact)  # a kernel may copy some layouts, and read the rest by another's strides
        design.require(layouts.broad[:2], values.broad, _main(design, shapes, "short", "long"))
    return design


def _gradient(shapes: Shapes, order: int) -> Design:
    space, values = shapes.space, value_factors.gradient_values(shapes.space)
    factors = _common(shapes, order, values, "equal", "aligned", "ragged", *["wide"] * space.elementwise)
    factors += [
        shapes.ranks(5),
        *shapes.lengths(4099 if space.elementwise else LONGEST, ("block",), long_is_rare=True),
        shapes.broadcasts(),
    ]
    factors += [call_factors.without_gradients(space), call_factors.histories(space, order)]
    design = _design(space, order, factors)
    _require_choices(design)
    _require_long_sums(design, shapes, values)
    _require_alone(design, values, ("x300", "zeros"))
    if not space.elementwise:
        design.require(_main(design, shapes, "4099"), values.named("far from 0", "masked prefix", "constant"))
    _require_wide(design, values, SPREAD, by_attr=True)
    return design


def _double_gradient(shapes: Shapes, order: int) -> Design:
    space = shapes.space
    values = value_factors.values(
        space, ("normal", "positive", "x8", "x300", "ties", "zeros", *["dense"] * space.elementwise)
    )
    lengths = [*map(_by_class, shapes.lengths(129))]
    factors = [values, shapes.ranks(3), shapes.axes(), *lengths, *call_factors.alternatives(space)]
    factors += [call_factors.without_gradients(space), call_factors.omissions(space)]
    if space.elementwise:
        factors += [shapes.proportions(_TILED_ELEMENTS[order], "wide"), value_factors.targets(space)]
    broadcasts = shapes.broadcasts()
    factors.append(Factor(broadcasts.name, broadcasts.kind, [each for each in broadcasts.levels if each.meets != ()]))
    design = _design(space, order, factors, pairwise=False)
    design.require(_main(design, shapes, "block", "1"))
    _require_wide(design, values, ("dense",), by_attr=True)
    return design


def _listed_shapes(space: Space) -> Factor:
    shaped = [each for each in space.op.cases if (each.shapes or each.dims) and not (each.literals or each.raises)]
    levels = [Level(f"line {each.place.line}, #{at + 1}", each) for at, each in enumerate(shaped)]
    return Factor("listed", "listed", levels)


def _listed(space: Space, check: str) -> Design | None:
    """The shapes that the spec lists are the ones that its author runs, so each meets the broad classes."""
    listed = _listed_shapes(space)
    kinds = {
        "forward": ("normal", "positive", "x300", "offset"),
        "special_values": ("nan_body", "inf_body", *MASKS, "ladder", "limits"),
        "gradient": MASKS[:1] if not space.elementwise and listed.levels and takes_masks(space.op) else (),
    }
    other = call_factors.layouts() if check == "layout" else value_factors.values(space, kinds.get(check, ()))
    if not listed.levels or not other.levels:
        return None
    design = Design([listed, _by_class(other)], 1, 1, pairwise=False)
    design.require(listed.exact, other.broad if check == "layout" else other.exact)
    return design


def _listed_with_options(space: Space) -> Design | None:
    """A shape may have a kernel of its own, as decoding has, which must get every attr and kind of mask right too."""
    listed = _listed_shapes(space)
    if not listed.levels or not (options := call_factors.options(space)):
        return None
    design = Design([listed, *map(_by_class, options)], 1, 1, pairwise=False)
    for each in options:
        design.require(listed.exact, each.broad)
    return design
