"""Factors say what to try, and a case is those worked out for one op."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from optest.cases.layouts import family_of
from optest.cases.special_values import PLACED
from optest.formats.elements import Array, Shape
from optest.ops.leaves import nested, owner
from optest.ops.model import Listed

Axis = int | str  # a position among the swept axes, or the name of a dim
UPSTREAM = "upstream"  # as a layout's target
HUGE = "huge"  # as a kind of values: normal ones, repeated past 2**31 elements

# The histories: what other calls a case makes.
CALLED_TWICE = "called_twice"  # a second one, before the results are read
BACKWARD_TWICE = "backward_twice"  # an earlier backward through the same graph
REFILLED = "refilled"  # an earlier one, with other values in the same memory
GROWN, SHRUNK = "grown", "shrunk"  # an earlier one, in which one axis was shorter or longer
RECONFIGURED = "reconfigured"  # an earlier one, with another value of one attr
RESEEDED = "reseeded"  # of a random op: further ones with the same seed and with the next
REDRAWN = "redrawn"  # of a random op: so many that each element has a distribution of its own
HISTORIES = (CALLED_TWICE, BACKWARD_TWICE, REFILLED, GROWN, SHRUNK, RECONFIGURED, RESEEDED, REDRAWN)


@dataclass(frozen=True)
class Factors:
    check: str = "forward"
    batch: Shape = ()  # the lengths under `any` or `...`
    dims: Mapping[str, int] = field(default_factory=dict)
    picks: Mapping[str, int] = field(default_factory=dict)  # which alternative of each choice
    along: tuple[int | None, ...] = ()  # if not empty, the value for every axis attr
    broadcast: Mapping[str, Shape] = field(default_factory=dict)  # an input's own batch
    values: str = "normal"
    target: str | None = None  # the only input that gets `values`
    others: str = "normal"  # the values of the rest
    layout: str = "contiguous"
    layout_target: str | None = None
    order: int = 0  # of the derivative
    frozen: tuple[str, ...] = ()  # inputs, or members of a list of them
    unused: tuple[str, ...] = ()  # outputs, likewise
    omitted: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()  # the inputs that the kernel gets as Python numbers
    history: str = ""
    history_target: str | None = None  # the input, axis or attr that differs in the earlier call
    listed: Listed | None = None
    strides: Mapping[str, tuple[int, ...]] | None = None  # by leaf, where a replayed call gives them

    @property
    def lengths(self) -> dict[Axis, int]:
        return dict([*enumerate(self.batch), *self.dims.items()])


@dataclass(frozen=True)
class Extent:
    """Stands in for a tensor where only its shape is known."""

    shape: Shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Case:
    name: str
    factors: Factors
    shapes: Mapping[str, Shape]  # by leaf; an input that only has `make` is absent
    dims: Mapping[str, int]
    attrs: Mapping[str, Any]
    dtypes: Mapping[str, str]  # of the inputs that have their own
    changed: tuple[str, ...]  # the attrs that are not at their default
    raises: bool = False
    earlier: "Case | None" = None  # the call to make first
    redrawn: tuple[str, ...] = ()  # in such a call, the inputs that get other values
    quick: bool = True  # whether the quick level has it
    dtypes_in: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # each input's `dtype_in`, if it has one

    @property
    def check(self) -> str:
        return self.factors.check

    @property
    def checks(self) -> tuple[str, ...]:
        """Its own, and `special_values` for a case of another check that has NaN or infinities."""
        mixed = self.factors.values in PLACED and self.check != "special_values"
        return (self.check, "special_values") if mixed else (self.check,)

    @property
    def is_slow(self) -> bool:
        return self.factors.history == REDRAWN or self.factors.values == HUGE or self.check in ("large", "execution")

    @property
    def largest(self) -> int:
        return max((math.prod(shape) for shape in self.shapes.values()), default=1)

    def extents(self) -> dict[str, Any]:
        """The scope of an expression that is evaluated before any array exists."""
        return {**self.dims, **self.attrs, **nested({leaf: Extent(shape) for leaf, shape in self.shapes.items()})}

    def _laid_out(self) -> tuple[str, ...]:
        every = (*dict.fromkeys(map(owner, self.shapes)), *[UPSTREAM] * bool(self.factors.order))
        return (self.factors.layout_target,) if self.factors.layout_target else every

    def facts(self, dtype: str, device: str) -> dict[str, Any]:
        """The scope of a `where`. The op's own names come before the engine's."""
        factors, layout = self.factors, family_of(self.factors.layout)
        return {
            "dtype": dtype,
            "device": device,
            "check": factors.check,
            "values": factors.history or factors.values,
            "layout": layout,
            "contiguous": layout in ("contiguous", "offset"),
            "noncontiguous": self._laid_out() if layout not in ("contiguous", "offset") else (),
            "aligned": layout != "offset",
            "ndim": max(map(len, self.shapes.values()), default=0),
            "size": min((math.prod(shape) for shape in self.shapes.values()), default=1),
            "grad": factors.order,
            "frozen": factors.frozen,
            "unused": factors.unused,
            "omitted": factors.omitted,
            "numbers": factors.numbers,
            **self.extents(),
        }


@dataclass(frozen=True)
class Pooled(Case):
    """Makes no call: it looks for a bias in the errors of a job's ordinary cases together."""


@dataclass(frozen=True)
class Whole(Case):
    """Of a model-sized example, at its own size. It is judged in slices."""


@dataclass(frozen=True)
class Stretch:
    """These inputs and outputs are three tiles along their first axis, and the kernel gets the middle one repeated."""

    tiles: int  # in all
    leaves: frozenset[str]

    def shape(self, leaf: str, small: Shape) -> Shape:
        return (small[0] // 3 * self.tiles, *small[1:]) if leaf in self.leaves else small

    def order(self) -> Array:
        """Which of the three each tile is."""
        return np.repeat(np.arange(3), [1, self.tiles - 2, 1])
