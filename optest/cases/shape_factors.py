"""The factors that decide a case's shapes: ranks, lengths, proportions, axes and broadcasting."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, permutations, product
from typing import Any

from optest.cases.axes import fixed_rank
from optest.cases.design import Factor, Level, Row
from optest.cases.model import Axis, Factors
from optest.cases.space import Space, size_of
from optest.cases.traits import contracted_axis
from optest.formats.elements import Shape
from optest.ops import limits
from optest.ops.leaves import owner

INNER, OUTER = "inner axis", "outer axis"  # of those under `any` or `...`: the one that the op runs along, and another
LONGEST, _LONGEST_ALIGNED = 65539, 65536 + 256
_MIDDLE = (2, 3, 1, 2, 2, 2)  # the lengths of the rest
# Just past each block size that kernels use, and on a few of them. 577 is more than 8 tiles of 64.
_CLASSES = {"short": (8, 9, 16), "block": (33, 64, 67, 128, 129, 257), "long": (577, 1024, 1031, 2051, 4096, 4099)}
_LESSER = {8, 9, 64, 129, 577, 4099, LONGEST}  # enough for an axis that is not the main one
# The lengths of all the axes at once, the main one first. The first that fits is taken, divided if need be.
_PROPORTIONS: Mapping[str, Sequence[Shape]] = {
    "equal": [(4,)],
    "aligned": [(64, 128, 32)],
    "ragged": [(131, 259, 137), (131, 259, 67)],
    "wide": [(37, 67, 3, 2, 2, 2, 2)],
}
_LENGTH, _NO_LENGTH = frozenset({"length"}), frozenset({"length", "rank"})

# An axis attr's value at each rank, its group, and the least rank at which it differs from those above it.
_AXES: Mapping[str, tuple[Callable[[int], Any], str, int]] = {
    "last": (lambda rank: -1, "last", 0),
    "first": (lambda rank: 0, "first", 0),
    "last, from the front": (lambda rank: rank - 1, "last", 2),
    "first, from the end": (lambda rank: -rank, "first", 2),
    "second": (lambda rank: 1, "middle", 3),
    "last but one": (lambda rank: -2, "middle", 3),
    "third": (lambda rank: 2, "middle", 4),
}
_SEVERAL_AXES: Mapping[str, tuple[Callable[[int], Any], str, int]] = {
    "None": (lambda rank: None, "None", 0),
    "a tuple of one": (lambda rank: (0,), "several", 1),
    "last two": (lambda rank: (-1, -2), "several", 2),
    "every": (lambda rank: tuple(range(rank)), "several", 2),
    "both ends": (lambda rank: (0, -1), "several", 3),
    "out of order": (lambda rank: (2, 0), "several", 3),
    "second and third": (lambda rank: (1, 2), "several", 3),
}
# An operand's own batch, and the least number of axes in the whole batch.
_BROADCASTS: Mapping[str, tuple[Callable[[Shape], Shape], int]] = {
    "scalar": (lambda batch: (), 1),
    "row": (lambda batch: batch[1:], 2),
    "column": (lambda batch: (*batch[:-1], 1), 2),
    "ones": (lambda batch: (1,) * len(batch), 1),
    "odd axes": (lambda batch: tuple(n if at % 2 else 1 for at, n in enumerate(batch)), 2),
    "even axes": (lambda batch: tuple(1 if at % 2 else n for at, n in enumerate(batch)), 3),
}


def at_least(what: str, count: int) -> frozenset[str]:
    """What a level needs that is only for so many axes."""
    return frozenset({f"{what} {count}"} if count else ())


def _fewer_than(what: str, count: int) -> frozenset[str]:
    return frozenset(f"{what} {each}" for each in range(count + 1, limits.RANK))


@dataclass(frozen=True)
class Shapes:
    space: Space

    @cached_property
    def _fixed(self) -> int | None:
        return fixed_rank(self.space.op)

    @cached_property
    def main(self) -> str:
        """The factor of the axis that the op loops over."""
        op, free = self.space.op, self.space.free
        summed = [each for each in free.axes if op.accumulates and each in op.accumulates.names]
        if not op.accumulates and (contracted := contracted_axis(op)):
            summed = [contracted]
        axis = next(iter(summed or free.main_axes[::-1] or free.axes[::-1]), "")
        return INNER if isinstance(axis, int) else axis

    @cached_property
    def _roles(self) -> list[str]:
        return [] if self._fixed is None else [INNER, OUTER] if self.main == INNER else [OUTER]

    @cached_property
    def _axis_attr(self) -> str | None:
        attrs = self.space.op.attrs
        return next((name for name, each in attrs.items() if each.is_axis and name in self.space.named_attrs), None)

    def _rank_of(self, name: str | None, batch_rank: int) -> int:
        """Of an input, or the highest among them, when so many axes are under `...`."""
        space = self.space
        shapes = space.usual.shapes if space.usual else {}

        def rank(leaf: str) -> int:
            form = space.op.inputs[owner(leaf)].forms[0]
            grows = ... in form if isinstance(form, tuple) else self._fixed is not None
            return len(shapes[leaf]) + grows * (batch_rank - space.free.batch_rank)

        return max((rank(leaf) for leaf in shapes if name in (None, owner(leaf))), default=2)

    @property
    def _axis_input(self) -> str | None:
        return self._axis_attr and self.space.op.attrs[self._axis_attr].of

    def ranks(self, most: int, crossed: bool = False) -> Factor:
        """With `crossed`, each also meets the broad classes of each axis's length."""
        usual, others = self.space.free.batch_rank, ("values", "layout", *["length"] * crossed)

        def level(batch_rank: int) -> Level:
            rank = self._rank_of(None, batch_rank)
            denies = _fewer_than("batch", batch_rank) | _fewer_than("axis", self._rank_of(self._axis_input, batch_rank))
            if self._fixed is not None:
                denies |= _fewer_than("rank", rank)
            return Level(
                str(rank),
                batch_rank,
                groups=("4 or more",) * (rank > 3),
                broad="batched" * (batch_rank > usual and not self.space.elementwise),
                meets=("attr", "axis", *others * (rank > 0 and not self.space.elementwise)),
                cost=math.prod(_MIDDLE[: max(batch_rank - len(self._roles), 0)]),
                masking=not rank,
                needs=frozenset({"rank"} if batch_rank < usual else ()),
                denies=denies,
            )

        ranks = () if self._fixed is None else range(max(most - self._fixed, 1) + 1)
        return Factor("rank", "rank", [level(each) for each in dict.fromkeys((usual, *ranks))])

    def lengths(
        self, longest: int = LONGEST, crossed: Collection[str] = (), long_is_rare: bool = False
    ) -> list[Factor]:
        """The `crossed` classes of a lesser axis meet the broad classes of every other axis."""
        names = [*self._roles, *(each for each in self.space.free.axes if isinstance(each, str))]

        few = self.space.free.are_few and not self.space.elementwise

        def meets(name: str, length: int, size: str) -> tuple[str, ...] | None:
            if size == "longest":
                return ()
            if name != self.main:
                others = ("length",) if few and size in crossed else ()
                return None if length < 3 else ("values", "layout", *others, *["attr"] * (size != "long"))
            if length < 3:
                return ("attr", "axis", *("values", "layout") * (not self.space.elementwise)) if length == 1 else ()
            return ("values", "attr", "axis", "layout") if size == ("long" if long_is_rare else "short") else None

        return [Factor(name, "length", list(self._lengths(name, longest, meets))) for name in names]

    def _lengths(
        self, name: str, longest: int, meets: Callable[[str, int, str], tuple[str, ...] | None]
    ) -> Iterator[Level]:
        free, is_main = self.space.free, name == self.main
        axis: Axis = {INNER: free.batch_rank - 1, OUTER: 0}.get(name, name)
        base = free.base()
        usual = base.dims[axis] if isinstance(axis, str) else base.batch[axis] if base.batch else 3
        needs = _LENGTH | at_least("batch", self._roles.index(name) + 1 if name in self._roles else 0)
        wanted = [usual, 1, 2, *(each for lengths in _CLASSES.values() for each in lengths), LONGEST]
        spares = [4, 6, 34, 578]
        seen = set()
        for asked in (*wanted, *spares):
            if asked > max(longest, usual) or (length := free.nearest(axis, asked)) in seen:
                continue
            seen.add(length)
            size = "longest" if length > 2**14 else "long" if length > 512 else "block" if length > 16 else "short"
            # An axis that the usual case lacks adds to its size. The work may grow as a square, as attention's does.
            cost = length / (usual if isinstance(axis, str) or base.batch else 1)
            level = Level(
                str(length),
                length,
                groups=(size, *["ragged" if length % 8 else "multiple of 8"] * is_main) if length > 2 else (),
                broad=size if 2 < length <= 2**14 and (is_main or size != "short") else "",
                meets=meets(name, length, size),
                cost=cost * (max(length / 32, 1) if axis in free.caps else 1),
                masking=is_main and length == 1 != usual,
                needs=needs | frozenset(["long"] * (length > 16 and is_main)),
                spare=asked in spares
                or (self.space.elementwise and not is_main and length > 1024)
                or (not is_main and 2 < asked == length != usual and asked not in _LESSER),
            )
            if length == LONGEST:  # for a kernel that takes only round lengths
                aligned = replace(level, name=str(_LONGEST_ALIGNED), value=_LONGEST_ALIGNED, groups=(size,))
                level = replace(level, stand_in=aligned if free.nearest(axis, _LONGEST_ALIGNED) > length else None)
            yield level

    def proportions(self, elements: int, *names: str) -> Factor:
        """Lengths for all the axes at once. No tensor gets more than about so many elements."""
        free, levels = self.space.free, [Level("independent")]
        most_work = elements * (160 if len(free.axes) <= 3 else 16)  # a matrix product's reference is fast
        for name in names if free.axes else ():
            order = dict.fromkeys((*(axis for axis in free.axes if axis == self.main), *reversed(free.axes)))
            for shrink, wanted in product((1, 2, 4, 8, 16, 32), _PROPORTIONS[name]):
                lengths = {axis: max(2, n // shrink) for axis, n in zip(order, cycle(wanted))}
                case = self.space.case(free.sized(free.base(), lengths))
                if case and size_of(case) <= elements and math.prod(lengths.values()) <= most_work:
                    cost = size_of(case) / self.space.usual_size
                    meets = ("attr", "axis", "layout") * (name != "wide")
                    levels.append(Level(name, lengths, meets=meets, cost=cost, denies=_NO_LENGTH))
                    break
        return Factor("proportions", "proportions", levels)

    def axes(self) -> Factor:
        """The value of the op's axis attrs."""
        if self._axis_attr is None:
            return Factor("axis attr", "axis", [])
        attr = self.space.op.attrs[self._axis_attr]
        table = {**_AXES, **(_SEVERAL_AXES if attr.kind == "axes_of" else {})}
        if attr.flatten and "axis_none" in self.space.accepts:
            table["None"] = _SEVERAL_AXES["None"]
        usual = {-1: "last", 0: "first", None: "None"}.get(attr.listed[0], "default")
        table.setdefault(usual, (lambda rank: attr.listed[0], "default", 0))
        levels = []
        for name in dict.fromkeys((usual, *table)):
            at, group, rank = table[name]
            meets = ("values", "length", "layout") if group in ("middle", "several") else None
            levels.append(Level(name, at, (group,), "" if meets else group, meets, needs=at_least("axis", rank)))
        return Factor("axis attr", "axis", levels)

    def broadcasts(self) -> Factor:
        space = self.space
        names = [name for name in space.inputs if space.op.inputs[name].broadcast]
        # The patterns of the operands that have one.
        chosen = {f"{name} as {pattern}": {name: pattern} for name in names for pattern in _BROADCASTS}
        chosen |= {f"{a} as column, {b} as row": {a: "column", b: "row"} for a, b in permutations(names[:4], 2)}
        for name in names if len(names) > 2 else ():
            chosen[f"all but {name} as row"] = {other: "row" for other in names if other != name}
        levels = [Level("none", {})]
        for name, patterns in chosen.items():
            rank = max(_BROADCASTS[each][1] for each in patterns.values())
            common = len(patterns) == 1 and {*patterns.values()} <= {"scalar", "row", "column"}
            meets = ("length", "rank") * common
            levels.append(Level(name, patterns, meets=meets, needs=at_least("batch", rank)))
        for name in names[1:] if "python_scalars" in space.accepts else ():
            levels.append(Level(f"{name} as a Python number", {name: "number"}, meets=("values", "length", "attr")))
        return Factor("broadcast", "broadcast", levels if names else [])

    def emptied(self) -> Factor:
        """Each level sets all the lengths."""
        free, fixed = self.space.free, self._fixed
        base = free.base()
        alone = {f"axis {axis}" if isinstance(axis, int) else axis: free.sized(base, {axis: 0}) for axis in free.axes}
        common = alone | {"every axis": free.sized(base, dict.fromkeys(free.axes, 0))}
        rare: dict[str, Factors] = {}
        if fixed is not None:
            batches: list[Shape] = [(0,), *[(0, 3, 2), (2, 0, 3), (2, 3, 0)] * (fixed < 2)]
            rare |= {f"a batch of {list(batch)}": replace(base, batch=batch) for batch in batches}
            rare |= {f"{name} in a batch": replace(each, batch=(2,)) for name, each in alone.items() if not base.batch}
        for name in (name for name in self.space.inputs if self.space.op.inputs[name].broadcast):
            for batch, own in (((0, 3), (1, 3)), ((3, 0), (3, 1)), ((0, 3), (3,)), ((2, 0), ())):
                rare[f"{name} as {list(own)} in {list(batch)}"] = replace(base, batch=batch, broadcast={name: own})
        levels = [
            Level(
                name,
                each,
                broad=name * (name in alone),
                meets=("axis",) if name in rare else None,
                denies=_fewer_than("axis", self._rank_of(self._axis_input, len(each.batch))),
            )
            for name, each in (common | rare).items()
            if 0 in (*each.batch, *each.dims.values())
        ]
        return Factor("empty", "empty", levels)

    def applied(self, row: Row) -> Factors:
        """The shapes and the axis of a row. It need not have every factor."""
        free = self.space.free
        factors = row["empty"].value if "empty" in row else free.base()
        if "proportions" in row and row["proportions"].value:
            factors = free.sized(factors, row["proportions"].value)
        batch_rank = row["rank"].value if "rank" in row else len(factors.batch)
        along = (row["axis attr"].value(self._rank_of(self._axis_input, batch_rank)),) if "axis attr" in row else ()
        batch = self._batch(row, factors.batch, batch_rank, along)
        patterns: Mapping[str, str] = row["broadcast"].value if "broadcast" in row else {}
        own = {name: () if each == "number" else _BROADCASTS[each][0](batch) for name, each in patterns.items()}
        return replace(
            factors,
            batch=batch,
            dims={name: row[name].value if name in row else length for name, length in factors.dims.items()},
            along=along,
            broadcast={**factors.broadcast, **own},
            numbers=tuple(name for name, each in patterns.items() if each == "number"),
        )

    def _batch(self, row: Row, usual: Shape, rank: int, along: Sequence[Any]) -> Shape:
        if rank == len(usual) and INNER not in row and OUTER not in row:
            return usual
        given = {INNER: usual[-1] if usual else 5, OUTER: usual[0] if usual else 3}
        lengths = [row[role].value if role in row else given[role] for role in self._roles][:rank]
        if self._roles == [OUTER] or rank < 2:
            return (*lengths, *_MIDDLE)[:rank]
        inner, outer = lengths
        axis = along[0][0] if along and isinstance(along[0], tuple) else along[0] if along else None
        at = axis % rank if axis is not None and not self._fixed else rank - 1
        others = [outer, *_MIDDLE[: rank - 2]][:: 1 if at else -1]
        return (*others[:at], inner, *others[at:])
