"""The factors that decide how a kernel is called: attrs, layouts, omitted and frozen inputs, and earlier calls."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations

from optest.cases.design import Factor, Level
from optest.cases.geometry import choices
from optest.cases.layouts import LAYOUTS
from optest.cases.model import BACKWARD_TWICE, CALLED_TWICE, GROWN, RECONFIGURED, REFILLED, SHRUNK, UPSTREAM
from optest.cases.shape_factors import at_least
from optest.cases.space import Space, size_of
from optest.cases.traits import first_members
from optest.ops.expressions import Expression
from optest.ops.leaves import owner

CHOICE = "choice of "
# Each alternative meets each of every other attr. The later ones meet fewer lengths and values.
_COMMON_ALTERNATIVES = 3
_BROAD_ALTERNATIVES = 6


def alternatives(space: Space) -> list[Factor]:
    """One for each attr, each dim with listed lengths, and each input with several shapes, dtypes or counts."""
    op = space.op

    def level(name: str, pick: int) -> Level:
        listed = op.attrs[name].listed if name in op.attrs else op.dims[name].lengths if name in op.dims else ()
        label = f"#{pick + 1}" + (f" ({listed[pick]!r:.40})" if listed else "")
        case = space.case(replace(space.free.base(), picks={name: pick})) if pick else None
        cost = max(size_of(case) / space.usual_size, 1.0) if case else 1.0
        group = label if pick < _BROAD_ALTERNATIVES else "a later one"
        meets = None if pick < _COMMON_ALTERNATIVES else ("values", "length", "axis")
        if name.endswith(".shape") and pick:  # another form may lack a dim, as a vector lacks a matrix's rows
            return Level(label, pick, (group,), group, ("values", "length", "attr", "layout"), cost, masking=True)
        return Level(label, pick, (group,), group, meets, cost)

    counts = {name: n for name, n in choices(op, space.named_attrs).items() if name.split(".")[0] not in space.unnamed}
    return [Factor(CHOICE + name, "attr", [level(name, at) for at in range(n)]) for name, n in counts.items()]


def options(space: Space) -> list[Factor]:
    """The attrs and dims that no shape or other attr depends on, so that they cannot contradict a listed case."""
    op = space.op
    forms = (form if isinstance(form, tuple) else (form,) for each in op.inputs.values() for form in each.forms)
    expressions = [*chain.from_iterable(forms), *(attr.values for attr in op.attrs.values())]
    read = {name for each in expressions if isinstance(each, Expression) for name in each.names}
    free = {CHOICE + name for name in (*op.attrs, *op.dims) if name not in read}
    return [each for each in alternatives(space) if each.name in free]


def by_shape(space: Space, factors: Iterable[Factor]) -> list[Factor]:
    """Those of the attrs whose alternatives depend on the shapes."""
    names = {CHOICE + name for name, attr in space.op.attrs.items() if attr.values}
    return [each for each in factors if each.name in names]


def layouts() -> Factor:
    """A class is named apart from its first layout, or any other of the class would pass for that one."""
    levels = [
        Level(name, name, (f"any {each.group}",), f"any {each.broad}", needs=at_least("rank", each.least_rank))
        for name, each in LAYOUTS.items()
    ]
    return Factor("layout", "layout", levels)


def laid_out(space: Space, order: int) -> Factor:
    """The tensors that get the layout."""
    inputs = space.inputs if len(space.inputs) > 1 else ()
    levels = [Level("all"), *(Level(name, name, meets=("layout",)) for name in inputs)]
    return Factor("layout of", "target", levels + [Level("the upstream gradient", UPSTREAM)] * order)


def omissions(space: Space) -> Factor:
    every = space.omittable
    some = [Level(", ".join(each), each, meets=("length", "attr"), masking=True) for each in _proper_subsets(every)]
    levels = [
        Level("none", ()),
        Level("all", every, (), "all", ("values", "length", "attr", "layout", "empty"), masking=True),
        *some,
    ]
    return Factor("omitted", "omitted", levels if every else [])


def without_gradients(space: Space) -> Factor:
    """The inputs whose gradients are not asked for, and the outputs that get none."""
    op = space.op
    wanted = [name for name in op.grad if name in space.inputs]
    frozen = [*_proper_subsets(wanted), *((f"{n}[{at}]",) for n in wanted if op.inputs[n].counts for at in (0, 1))]
    unused = [*_proper_subsets(op.differentiable)]
    unused += [(leaf,) for leaf in first_members(op) if owner(leaf) in op.differentiable]
    levels = [Level(f"{', '.join(each)} frozen", (each, ()), meets=(), masking=True) for each in frozen]
    levels += [Level(f"{', '.join(each)} unused", ((), each), meets=(), masking=True) for each in unused]
    return Factor("no gradient", "frozen", [Level("none", ((), ())), *levels] if levels else [])


def histories(space: Space, order: int) -> Factor:
    """The kernel's other calls. A cache that is keyed on too little, or a result kept in a global, then shows."""
    op, free = space.op, space.free
    kinds: list[tuple[str, str | None]] = [(CALLED_TWICE, None), *[(REFILLED, None)] * bool(space.inputs)]
    if order:
        kinds.append((BACKWARD_TWICE, None))
    else:
        kinds += [(REFILLED, name) for name in space.inputs if len(space.inputs) > 1]
        resizable = [*map(str, free.axes), *(name for name, dim in op.dims.items() if len(dim.lengths) > 1)]
        kinds += [*((GROWN, axis) for axis in resizable), *((SHRUNK, str(axis)) for axis in free.main_axes[-1:])]
        kinds += [(RECONFIGURED, name) for name in op.attrs if name in space.named_attrs]
    levels = [Level(".".join(filter(None, each)), each, meets=(), masking=True) for each in kinds]
    return Factor("history", "history", [Level("none", ("", None)), *levels])


def _proper_subsets(names: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """All of them for up to four names; beyond that, one name and all but one."""
    names = tuple(names)
    sizes = range(1, len(names)) if len(names) <= 4 else (1, len(names) - 1)
    return (subset for size in sizes for subset in combinations(names, size))
