"""The axes that an op leaves free, and the lengths that each may have."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from optest.cases.effort import Effort, steps_of
from optest.cases.geometry import choices, resolve
from optest.cases.model import Axis, Case, Factors
from optest.ops.expressions import Expression
from optest.ops.model import Op

_FEW_AXES = (3, 5, 4, 7)
_MANY_AXES = (2, 3, 2, 4, 3, 2)


@dataclass(frozen=True)
class FreeAxes:
    op: Op
    named_attrs: Collection[str]
    batch_rank: int
    caps: Mapping[Axis, int]  # the longest that an axis can afford to be

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        return (*range(self.batch_rank), *(name for name, dim in self.op.dims.items() if not dim.lengths))

    @property
    def are_few(self) -> bool:
        """Whether there are few enough axes for each to get the costly cases."""
        return len(self.axes) <= len(_FEW_AXES)

    @cached_property
    def tensors(self) -> tuple[str, ...]:
        """The inputs whose values the engine sweeps, those of the case's dtype first."""
        swept = {name: each for name, each in self.op.inputs.items() if each.is_swept}
        return tuple(sorted(swept, key=lambda name: bool(swept[name].dtypes)))

    @cached_property
    def is_square(self) -> bool:
        """Whether the first swept input is a square matrix, or a batch of them."""
        form = self.op.inputs[self.tensors[0]].forms[0] if self.tensors else ()
        last = [getattr(axis, "text", None) for axis in form[-2:]] if isinstance(form, tuple) else []
        return len(last) == 2 and last[0] == last[1]

    @cached_property
    def singles(self) -> tuple[Mapping[str, int], ...]:
        """The default picks, then those with one choice off its default. Each choice's first alternatives lead."""
        counts = choices(self.op, self.named_attrs)
        picks = range(1, max(counts.values(), default=0))
        return ({}, *({name: pick} for pick in picks for name, count in counts.items() if pick < count))

    @cached_property
    def effort(self) -> Effort:
        return Effort(self.op)

    def case(self, factors: Factors) -> Case | None:
        """`resolve`, within the limit on planning."""
        self.effort.spend(steps_of(self.op, factors))
        return resolve(self.op, factors, self.named_attrs)

    def base(self, check: str = "forward") -> Factors:
        small = itertools.cycle(_FEW_AXES if self.are_few else _MANY_AXES)
        factors = Factors(check, (1,) * self.batch_rank)
        usual: dict[Axis, int] = {name: dim.usual for name, dim in self.op.dims.items() if dim.usual is not None}
        return self.sized(factors, {**dict(zip(self.axes, small, strict=False)), **usual})

    def sized(self, factors: Factors, lengths: Mapping[Axis, int]) -> Factors:
        """With these lengths, or the nearest that the spec allows."""
        batch = tuple(self.nearest(at, lengths[at]) if at in lengths else n for at, n in enumerate(factors.batch))
        dims = {axis: self.nearest(axis, length) for axis, length in lengths.items() if isinstance(axis, str)}
        return replace(factors, batch=batch, dims={**factors.dims, **dims})

    def nearest(self, axis: Axis, length: int) -> int:
        length = min(length, self.caps.get(axis, length))
        return length if isinstance(axis, int) else self.op.dims[axis].nearest(length)

    @cached_property
    def main_axes(self) -> list[Axis]:
        """The free axes of the first swept input, in its own order; failing that, of the whole spec."""
        found: list[Axis] = []
        if not self.tensors:
            return found
        form, *rest = (self.op.inputs[name].forms[0] for name in self.tensors)
        others = {getattr(axis, "text", "") for each in rest if isinstance(each, tuple) for axis in each}
        for axis in form if isinstance(form, tuple) else (form,):
            if isinstance(axis, Expression):
                # In one expression for a whole shape, a filter's dims come before the image's.
                names = (name for name in self.axes if name in axis.names and name not in found)
                found += sorted(names, key=lambda name: name not in others) if axis is form else names
            else:
                found += range(self.batch_rank)
        return found or [*self.axes]


def fixed_rank(op: Op) -> int | None:
    """How many axes the first input with `any` or `...` has beside those. None if no input has them."""
    forms = (form for input_ in op.inputs.values() for form in input_.forms)
    return next((len(form) - 1 for form in forms if isinstance(form, tuple) and ... in form), None)


def usual_batch_rank(op: Op) -> int:
    """Most cases are matrices."""
    return 0 if (fixed := fixed_rank(op)) is None else max(0, 2 - fixed)
