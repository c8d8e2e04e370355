"""A recipe says what to try; a case is a recipe worked out for one spec."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optest.calls import nested
from optest.specs.model import Listed, Shape

Axis = int | str  # a position among the swept axes, or the name of a dim
CALLED_TWICE = "called_twice"  # as a kind of values: normal ones, and a second call before the results are read
RESEEDED = "reseeded"  # likewise, for a random op: further calls with the same seed and with another
REDRAWN = "redrawn"  # likewise, for a random op: so many calls that each element has a distribution of its own
UPSTREAM = "upstream"  # as a layout's target


@dataclass(frozen=True)
class Recipe:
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
    opt_in: str | None = None
    listed: Listed | None = None
    strides: Mapping[str, tuple[int, ...]] | None = None  # by leaf, where a replayed call gives them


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
    recipe: Recipe
    shapes: Mapping[str, Shape]  # by leaf; an input that only has `make` is absent
    dims: Mapping[str, int]
    attrs: Mapping[str, Any]
    dtypes: Mapping[str, str]  # of the inputs that have their own
    changed: tuple[str, ...]  # the attrs that are not at their default
    raises: bool = False

    @property
    def check(self) -> str:
        return self.recipe.check

    @property
    def is_slow(self) -> bool:
        return self.recipe.values == REDRAWN

    @property
    def largest(self) -> int:
        return max((math.prod(shape) for shape in self.shapes.values()), default=1)

    def extents(self) -> dict[str, Any]:
        """The scope of an expression that is evaluated before any array exists."""
        return {**self.dims, **self.attrs, **nested({leaf: Extent(shape) for leaf, shape in self.shapes.items()})}

    def facts(self, dtype: str, device: str) -> dict[str, Any]:
        """The scope of a `where`. The spec's own names come before the engine's."""
        recipe = self.recipe
        return {
            "dtype": dtype,
            "device": device,
            "check": recipe.check,
            "values": recipe.values,
            "layout": recipe.layout,
            "contiguous": recipe.layout in ("contiguous", "offset"),
            "aligned": recipe.layout != "offset",
            "ndim": max(map(len, self.shapes.values()), default=0),
            "size": min((math.prod(shape) for shape in self.shapes.values()), default=1),
            "grad": recipe.order,
            "frozen": recipe.frozen,
            "unused": recipe.unused,
            "omitted": recipe.omitted,
            **self.extents(),
        }
