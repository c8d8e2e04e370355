"""The cases of an op that comes with an example call. Each differs from that call in one respect, or in few.

A kernel may refuse any other shape or layout. In a covering array, one refused level would waste the rest of its row.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, cycle, islice, product, zip_longest
from typing import Any

from optest.cases import call_factors, value_factors
from optest.cases.geometry import resolve
from optest.cases.large import SIZE
from optest.cases.layouts import LAYOUTS, ROW_MAJOR
from optest.cases.model import UPSTREAM, Case, Factors, Whole
from optest.cases.names import case_name
from optest.cases.rows import shows_layout
from optest.cases.space import Space
from optest.cases.special_values import MASKS, UNREAD
from optest.cases.tiling import stretched_along
from optest.cases.traits import takes_masks
from optest.cases.values import TIED

Dims = Mapping[str, int]
Move = tuple[str, ...]  # the dims that change together
Group = Iterable[Case | None]  # the most telling first

# Work is counted in elements, of which one takes about 40 ns in a forward case.
_CHECK_WORK = 400_000_000
_CASE_WORK = 6_000_000, 40_000_000  # the least and the most that a long case may take; between them, thrice the example
_FEWEST = 12  # cases of a check, however slow the reference is
_QUICK = 2  # cases of each group
_LENGTHS = (1, 2, 7, 33, 64, 129, 259, 577, 1024, 1031, 4099, 65539)
_FEWER_LENGTHS = (1, 33, 129, 1031, 4099)
_BLOCK = 64
_ALONE = ("x300", "small", "x8", "offset", "all_zero")
_BESIDE_LONG = ("positive", "negative", "x300", "ascending", "offset")
_SPECIAL = ("nan_body", MASKS[0], "inf_body", "dense", "ladder", MASKS[1], "-inf_row", "nan_tail", "subnormal")
_LAID_OUT_ALONE = ("transposed", "padded", "strided", "expanded")
_MOST_NAMES = 6  # of the inputs, or of the parameters, that get cases of their own


def nearby_cases(space: Space, check: str, takes: Callable[[Case], bool]) -> tuple[list[Case], int]:
    """The cases, and how many more would have taken too long."""
    planner = _Planner(space, check)
    if check == "large":
        return [replace(case, quick=False) for case in islice(planner.large(takes), 1)], 0
    groups = [[case for case in group if case and takes(case)] for group in planner.groups()]
    cases, dropped, spent = list[Case](), 0, Counter[bool]()
    for rank, row in enumerate(zip_longest(*groups)):
        for case in filter(None, row):
            if (work := planner.example.work(case.dims, case.factors.order)) == math.inf:
                continue  # the reference has no backward there
            # The example's own size has an allowance of its own, so that a large example leaves room for the rest.
            is_whole = case.dims == planner.example.given.dims != planner.usual
            is_due = case.factors.listed or (len(cases) < _FEWEST and not is_whole)
            if is_due or spent[is_whole] + work <= _CHECK_WORK:
                cases.append(replace(case, quick=rank < _QUICK))
                spent[is_whole] += int(work)
            else:
                dropped += 1
    return cases, dropped


def whole_cases(space: Space, check: str) -> Iterator[Case]:
    """A model-sized example as it was given, and with other values. Terms of one sign show a narrow accumulator."""
    op = space.op
    if not (op.example and (whole := op.example.whole)) or (check == "gradient" and not op.grad):
        return
    may_have_backward = bool(op.grad) and (op.example.has_backward or whole.is_all)
    calls = {
        "forward": [("", 0)],
        "gradient": [("", 1)],
        "large": [(kind, int(may_have_backward)) for kind in ("normal", "positive", "x8")[: 2 + whole.is_all]],
        # Only a call without gradients is captured in a graph.
        "execution": [("normal", 0), ("normal", 1)][: 1 + may_have_backward] * (not whole.as_written),
    }
    for kind, order in calls.get(check, ()):
        given = Factors(check, dims=whole.given.dims, order=order, values=kind or "normal", listed=whole.given)
        case = resolve(replace(op, requires=None), given, op.attrs)
        assert case
        factors = replace(given, listed=None, strides=None) if kind else replace(given, strides=whole.strides or None)
        name = case_name(op, factors, case.shapes, {}, {})
        name = name if kind else name.replace("-normal", "-listed")
        is_quick = not kind or (check == "execution" and whole.is_all and not order)
        yield Whole(**vars(replace(case, name=name, factors=factors, dims=whole.given.dims, quick=is_quick)))


class _Planner:
    def __init__(self, space: Space, check: str) -> None:
        assert space.op.example
        self.space, self.op, self.example, self.check = space, space.op, space.op.example, check
        self.order = {"gradient": 1, "double_gradient": 2}.get(check, 0)
        self.usual: Dims = space.free.base().dims
        floats = [name for name in space.tensors if space.format_of(name).inexact]
        self.floats = [name for name in floats if not self.op.inputs[name].is_state][:_MOST_NAMES]
        self.state = [name for name in floats if self.op.inputs[name].is_state][:_MOST_NAMES]
        self.most_work = min(max(_CASE_WORK[0], 3 * self.work(self.example.given.dims)), _CASE_WORK[1])

    def work(self, dims: Dims) -> float:
        return self.example.work(dims, self.order)

    def groups(self) -> Iterator[Group]:
        if self.order and not self.op.grad:
            return iter(())
        plans = {"special_values": self.special_values, "zero_size": self.empty, "layout": self.layouts}
        plans["execution"] = self.execution
        return plans[self.check]() if self.check in plans else self.values(self.order)

    def at(self, dims: Dims | None = None, **factors: Any) -> Case | None:
        case = self.space.case(Factors(self.check, dims=self.usual if dims is None else dims, **factors))
        return case if case and shows_layout(self.space, case) else None

    def given(self, order: int) -> Case | None:
        example = self.example
        return self.at(example.given.dims, listed=example.given, strides=example.strides or None, order=order)

    def along(self, move: Move, lengths: Sequence[int], share: float = 1.0) -> list[Dims]:
        """Each length that the reference takes and that is affordable. The other dims are short beside a long one."""
        found: list[Dims] = []
        known: list[tuple[int, float]] = []
        most = max(self.most_work * share, 2 * self.work(self.usual))
        bases = [*self.example.smallest, self.usual]
        for length in lengths:
            is_long = length > max(2 * self.usual[move[0]], _BLOCK)
            if is_long and _predicted(known, length) > 8 * most:
                break
            tries = ({**base, **dict.fromkeys(move, length)} for base in (bases if is_long else bases[-1:]))
            for dims in (each for each in tries if self.work(each) < math.inf):
                if self.work(dims) <= most:
                    found.append(dims)
                    known += [(length, self.work(dims))] * is_long
                    break
                # Lengths of 1 hide many faults, so they are only for where a long dim costs too much without them.
                if len(bases) < 3 or not is_long:
                    return found
                bases, known = bases[1:], []
        return found

    def long(self, move: Move) -> list[Dims]:
        """The longest odd length, and the longest multiple of a block, for a kernel that refuses the first."""
        found = self.along(move, (33, 64, 129, 256, 259, 1024, 1031, 4096, 4099), 1 / 6)
        return [*{dims[move[0]] % 2: dims for dims in found}.values()]

    def together(self) -> Iterator[Dims]:
        names = list(self.usual)
        for lengths in ((35, 67, 37), (_BLOCK, 2 * _BLOCK, 32), (4,), (1,), (5, 3, 7), (131, 259, 137)):
            for divisor in (1, 2, 4, 8):
                pairs = zip(reversed(self.example.moves[: len(set(self.example.given.dims.values()))]), cycle(lengths))
                dims = {name: max(n // divisor, min(n, 2)) for move, n in pairs for name in move}
                if math.prod(set(dims.values())) <= self.most_work and self.work(dims) <= self.most_work / 2:
                    yield {name: dims[name] for name in names}
                    break

    def kinds(self, order: int) -> list[str]:
        factor = (value_factors.gradient_values if order else value_factors.ordinary_values)(self.space)
        first = ("normal", "x8", "small", "x300", "positive", "offset")
        kinds = sorted((each.name for each in factor.levels), key=lambda kind: (*first, kind).index(kind))
        # Among many equal values, a kernel's subgradient cannot be told from a wrong gradient.
        return [kind for kind in kinds if not (order and self.example.selects and kind in TIED) and kind not in MASKS]

    @cached_property
    def masked(self) -> list[str]:
        return self.floats[:1] if self.floats and takes_masks(self.op) else []

    def values(self, order: int) -> Iterator[Group]:
        kinds = self.kinds(order)

        def at(dims: Dims | None = None, **factors: Any) -> Case | None:
            return (
                self.at(dims, order=order, **factors) if factors.get("values", "normal") in (*kinds, *MASKS) else None
            )

        yield [self.given(order)]
        yield (at(self.example.given.dims, values=kind) for kind in ("normal", "x8", "positive")[: 3 - order])
        yield (at(values=kind) for kind in kinds)
        alone = self.floats if len(self.floats) > 1 else []
        yield (at(values=kind, target=name) for kind, name in product(_ALONE[: 5 - 2 * bool(order)], alone))
        yield (at(values=kind, target=name) for kind, name in product(("small", "x8"), self.state) if not order)
        for move in self.example.moves:
            is_part = any(set(move) < set(each) for each in self.example.moves)
            found = self.along(move, _FEWER_LENGTHS if order or is_part else _LENGTHS)
            yield map(at, sorted(found, key=lambda dims: dims[move[0]] != 33))
            # Only terms of one sign make a sum grow, and a tail that is padded with zeros shows beside negative values.
            crossed: Sequence[str] = ("positive", "x8") if order else _BESIDE_LONG
            crossed, longs = crossed[: 2 if is_part else None], self.long(move)
            yield (
                at(dims, values=kind)
                for kind, dims in [*product(crossed[:1], longs), *zip(crossed[1:], cycle(longs[::-1]))]
            )
        yield map(at, islice(self.together(), 6 - 3 * bool(order)))
        others = [name for name, attr in self.op.attrs.items() if len(attr.listed) > 1]
        yield (
            at(values=kind, picks={name: 1}) for kind, name in product(("normal", "small", "x8")[: 3 - order], others)
        )
        histories = call_factors.histories(self.space, order).levels[1:]
        yield (at(history=each.value[0], history_target=each.value[1]) for each in histories[: 4 * _MOST_NAMES])
        if order:
            without = call_factors.without_gradients(self.space).levels[1:]
            yield (at(frozen=each.value[0], unused=each.value[1]) for each in _ends(without, _MOST_NAMES))
            yield (at(values=kind, target=name) for kind, name in product(MASKS, self.masked))

    def special_values(self) -> Iterator[Group]:
        inputs = self.op.inputs
        free = [name for name in self.floats if not (inputs[name].make or inputs[name].range or inputs[name].packed)]
        free = [name for name in free if self.space.format_of(name).kind == "float"]
        for at, name in enumerate(free):
            yield (self.at(values=kind, target=name) for kind in _SPECIAL[: 4 if at else None])
            last = inputs[name].forms[0][-1:]  # type: ignore[index]
            moves = [each for each in self.example.moves if any(axis.names & {*each} for axis in last)]  # type: ignore[union-attr]
            longs = [self.example.given.dims, *chain.from_iterable(self.long(each) for each in moves)]
            yield (self.at(each, values=kind, target=name) for kind, each in product(MASKS[: 1 if at else 2], longs))
        yield (self.at(values=UNREAD, target=name) for name in free if not self.space.elementwise)
        yield [self.at(values="signed_zeros")] * bool(free)

    def empty(self) -> Iterator[Group]:
        for order in range(1 + bool(self.op.grad)):
            yield (self.at({**self.usual, **dict.fromkeys(move, 0)}, order=order) for move in self.example.moves)

    def layouts(self) -> Iterator[Group]:
        names = [name for name, each in self.op.inputs.items() if not each.is_state]
        shown = {each.group: name for name, each in reversed(LAYOUTS.items())}
        reordered = [ROW_MAJOR] * any(self.op.inputs[name].order for name in names)
        yield (self.at(layout=layout) for layout in dict.fromkeys((*reordered, *_LAID_OUT_ALONE, *LAYOUTS)))
        alone = names[:_MOST_NAMES] if len(names) > 1 else []
        yield (self.at(layout=layout, layout_target=name) for layout, name in product(_LAID_OUT_ALONE, alone))
        sizes = [self.example.given.dims, *({**self.usual, **dict.fromkeys(move, 1)} for move in self.example.moves)]
        yield (self.at(dims, layout=layout) for dims, layout in zip(sizes, cycle(_LAID_OUT_ALONE[:2])))
        if self.op.grad:
            upstream = ("expanded_all", "transposed", "strided")
            yield (self.at(layout=layout, layout_target=UPSTREAM, order=1) for layout in upstream)
            yield (self.at(layout=layout, order=1) for layout in (*reordered, *reversed(shown.values())))

    def execution(self) -> Iterator[Group]:
        """At the example's own lengths where that is cheap, as the kernel may refuse any others."""
        given = self.example.given.dims
        dims = given if self.work(given) <= _CASE_WORK[0] else self.usual
        yield [self.at(dims, order=1) if self.op.grad else None]
        yield [self.at(dims), None, *map(self.at, islice(self.together(), 1))]

    def large(self, takes: Callable[[Case], bool]) -> Iterator[Case]:
        """Rows that are repeated, which keeps the reference cheap."""
        size = replace(SIZE, tiles_multiple=_BLOCK)
        factors = Factors("large", dims=self.usual)
        for name in list(self.usual)[:2]:
            if case := stretched_along(self.space, factors, name, size, takes):
                # A reference that loops over its rows in Python has a kernel that may well do so too.
                tile = (self.work(case.small.dims) - self.work(case.one_tile.dims)) / 2
                yield from [case] * (tile * case.stretch.tiles <= 2 * _CHECK_WORK)


def _predicted(known: Sequence[tuple[int, float]], length: int) -> float:
    """The work at a length, from how it has grown so far."""
    if not known:
        return 0.0
    (short, less), (long, more) = (
        next((each for each in reversed(known) if 2 * each[0] <= known[-1][0] + 2), known[-1]),
        known[-1],
    )
    power = math.log(more / less) / math.log(long / short) if long > short else 0.0
    return more * (length / long) ** max(power, 1.0 if more < less else 0.0)


def _ends(items: Sequence[Any], count: int) -> list[Any]:
    return [*items[: count // 2], *items[count // 2 :][-(count // 2) :]]
