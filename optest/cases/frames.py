"""The axes that a spec leaves free, and recipes of a wanted size along them."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from optest.cases.effort import Effort, steps_of
from optest.cases.geometry import choices, resolve
from optest.cases.model import Axis, Case, Recipe
from optest.specs.expressions import Expression
from optest.specs.model import Spec

_FEW_AXES = (3, 5, 4, 7)
_MOST_SINGLES = 8
_MOST_PAIRS = 200
_MANY_AXES = (2, 3, 2, 4, 3, 2)


@dataclass(frozen=True)
class Frame:
    spec: Spec
    named_attrs: Collection[str]
    batch_rank: int
    caps: Mapping[Axis, int]  # the longest that an axis can afford to be

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        return (*range(self.batch_rank), *(name for name, dim in self.spec.dims.items() if not dim.lengths))

    @property
    def few_axes(self) -> tuple[Axis, ...]:
        """The axes, if there are few enough for each to get the costly cases."""
        return self.axes if len(self.axes) <= len(_FEW_AXES) else ()

    @cached_property
    def tensors(self) -> tuple[str, ...]:
        """The inputs whose values the engine sweeps, those of the case's dtype first."""
        swept = {name: each for name, each in self.spec.inputs.items() if each.forms and not each.index_into}
        return tuple(sorted(swept, key=lambda name: bool(swept[name].dtypes)))

    @cached_property
    def is_square(self) -> bool:
        """Whether the first swept input is a square matrix, or a batch of them."""
        form = self.spec.inputs[self.tensors[0]].forms[0] if self.tensors else ()
        last = [getattr(axis, "text", None) for axis in form[-2:]] if isinstance(form, tuple) else []
        return len(last) == 2 and last[0] == last[1]

    @cached_property
    def alongs(self) -> tuple[tuple[int | None, ...], ...]:
        """The ways that an op can run over a matrix: along rows, down columns, over everything."""
        kinds = {attr.kind for name, attr in self.spec.attrs.items() if attr.is_axis and name in self.named_attrs}
        return ((-1,), (0,), (None,))[: 2 + ("axes_of" in kinds)] if kinds else ((),)

    @cached_property
    def combinations(self) -> tuple[Mapping[str, int], ...]:
        """Picks that cover every pair of alternatives, the defaults first."""
        return tuple(_pairwise(choices(self.spec, self.named_attrs)))

    @cached_property
    def bare_pairs(self) -> tuple[Mapping[str, int], ...]:
        """Picks with just two choices off their defaults.

        `combinations` has each pair beside other picks, which may hide its effect or break the spec's `requires`.
        """
        pairs = _pairs(choices(self.spec, self.named_attrs))
        return tuple(map(dict, itertools.islice(pairs, _MOST_PAIRS)))

    @cached_property
    def singles(self) -> tuple[Mapping[str, int], ...]:
        """Picks with one attr off its default. Of many, those of each attr's first few alternatives."""
        counts = {name: n for name, n in choices(self.spec, self.named_attrs).items() if name in self.spec.attrs}
        found = [{name: pick} for pick in range(1, 8) for name, count in counts.items() if pick < count]
        return tuple(found[:_MOST_SINGLES])

    @cached_property
    def effort(self) -> Effort:
        return Effort(self.spec)

    def case(self, recipe: Recipe) -> Case | None:
        """`resolve`, within the limit on planning."""
        self.effort.spend(steps_of(self.spec, recipe))
        return resolve(self.spec, recipe, self.named_attrs)

    def base(self, check: str = "forward") -> Recipe:
        small = itertools.cycle(_FEW_AXES if len(self.axes) <= len(_FEW_AXES) else _MANY_AXES)
        recipe = Recipe(check, (1,) * self.batch_rank, along=self.alongs[0])
        return self.sized(recipe, dict(zip(self.axes, small, strict=False)))

    def sized(self, recipe: Recipe, lengths: Mapping[Axis, int]) -> Recipe:
        """With these lengths, or the nearest that the spec allows."""
        batch = tuple(self.nearest(at, lengths[at]) if at in lengths else n for at, n in enumerate(recipe.batch))
        dims = {axis: self.nearest(axis, length) for axis, length in lengths.items() if isinstance(axis, str)}
        return replace(recipe, batch=batch, dims={**recipe.dims, **dims})

    def nearest(self, axis: Axis, length: int) -> int:
        length = min(length, self.caps.get(axis, length))
        if isinstance(axis, int):
            return length
        dim = self.spec.dims[axis]
        return max(dim.least, length if dim.most is None else min(length, dim.most))

    def fitted(self, recipe: Recipe, lengths: Mapping[Axis, int], elements: int) -> Iterator[Recipe]:
        """The recipe with these lengths, its other axes shortened until each input has at most `elements`."""
        recipe = self.sized(recipe, lengths)
        others = [axis for axis in (*range(len(recipe.batch)), *self.axes[self.batch_rank :]) if axis not in lengths]
        costly = any(length > 300 and axis in self.caps for axis, length in lengths.items())
        for shortened in [1] if costly else [None, 2, 1]:
            if shortened:
                recipe = self.sized(recipe, dict.fromkeys(others, shortened))
            case = self.case(recipe)
            if case and case.largest <= elements * (2 if shortened == 1 else 1):
                yield recipe
                return

    def matrix(self, recipe: Recipe, rows: int, columns: int, elements: int = 40_000) -> Iterator[Recipe]:
        """The recipe with about this many rows and columns in the main input."""
        if not self.main_axes:
            yield recipe
            return
        *outer, inner = self.main_axes
        while rows >= 1 and columns >= 1:
            lengths = {outer[-1]: rows, inner: columns} if outer else {inner: columns * (rows if rows > 9 else 1)}
            for fitted in self.fitted(recipe, lengths, elements):
                yield fitted
                return
            rows, columns = (rows // 2, columns) if rows > 1 else (1, columns // 2)

    @cached_property
    def main_axes(self) -> list[Axis]:
        """The free axes of the first swept input, in its own order; failing that, of the whole spec."""
        found: list[Axis] = []
        if not self.tensors:
            return found
        form = self.spec.inputs[self.tensors[0]].forms[0]
        for axis in form if isinstance(form, tuple) else (form,):
            if isinstance(axis, Expression):
                found += [name for name in self.axes if name in axis.names and name not in found]
            else:
                found += range(self.batch_rank)
        return found or [*self.axes]


def fixed_rank(spec: Spec) -> int | None:
    """How many axes the first input with `any` or `...` has beside those. None if no input has them."""
    forms = (form for input_ in spec.inputs.values() for form in input_.forms)
    return next((len(form) - 1 for form in forms if isinstance(form, tuple) and ... in form), None)


def _pairs(counts: Mapping[str, int]) -> Iterator[tuple[tuple[str, int], tuple[str, int]]]:
    """Each way for two choices to be off their defaults."""
    picks = [(name, pick) for name, count in counts.items() for pick in range(1, count)]
    return ((first, second) for first, second in itertools.combinations(picks, 2) if first[0] != second[0])


def _pairwise(counts: Mapping[str, int]) -> Iterator[dict[str, int]]:
    names = list(counts)
    if math.prod(counts.values()) <= 16:
        for picks in itertools.product(*map(range, counts.values())):
            yield dict(zip(names, picks, strict=True))
        return
    # Each alternative alone comes first, so that one which needs the others' defaults is not lost.
    singles = [{**dict.fromkeys(names, 0), name: pick} for name in names for pick in range(counts[name])]
    yield from {tuple(single.values()): single for single in singles}.values()
    uncovered = dict.fromkeys(_pairs(counts))
    while uncovered:
        chosen = dict(next(iter(uncovered)))
        for name in names:
            if name not in chosen:
                gains = [
                    sum(
                        ((name, pick), each) in uncovered or (each, (name, pick)) in uncovered
                        for each in chosen.items()
                    )
                    for pick in range(counts[name])
                ]
                chosen[name] = gains.index(max(gains))
        for pair in itertools.combinations([(name, chosen[name]) for name in names], 2):
            uncovered.pop(pair, None)
        yield chosen
