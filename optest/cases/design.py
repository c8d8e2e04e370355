"""Factors, their levels, and the interactions among them that a covering array has to meet."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product
from typing import Any

Label = tuple[str, str]  # a factor, and one of its levels or a class of them
Interaction = tuple[Label, ...]


@dataclass(frozen=True, eq=False)
class Level:
    name: str
    value: Any = None
    groups: tuple[str, ...] = ()  # what it counts as in a pair, if not as itself
    broad: str = ""  # what it counts as in a triple, and beside a level that has `meets`
    meets: tuple[str, ...] | None = None  # a costly or rare level is paired only with these kinds of factor
    cost: float = 1.0  # what it multiplies the size of a case by
    masking: bool = False  # it hides most faults, as a sum of one term does, so its row counts only for its own pairs
    needs: frozenset[str] = frozenset()
    denies: frozenset[str] = frozenset()  # no other level of the row may need these
    spare: bool = False  # it need not be tried itself, as long as its groups are
    stand_in: "Level | None" = None  # for a group that has no other level, in case the spec rules this one out

    @property
    def paired_as(self) -> tuple[str, ...]:
        return self.groups or (self.name,)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.name, *self.groups, self.broad))))

    def fits(self, others: Iterable["Level"]) -> bool:
        return not (self.needs or self.denies) or not any(
            self.needs & each.denies or self.denies & each.needs for each in others
        )


Row = Mapping[str, Level]  # by factor; without those that have no fitting level, as a scalar has no length


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    kind: str
    levels: Sequence[Level]  # the default first

    def named(self, *labels: str) -> list[Label]:
        """Those of these labels that it has."""
        return [(self.name, label) for label in labels if any(label in each.labels for each in self.levels)]

    @property
    def exact(self) -> list[Label]:
        return [(self.name, each.name) for each in self.levels if not each.spare]

    @property
    def broad(self) -> list[Label]:
        return list(dict.fromkeys((self.name, each.broad) for each in self.levels if each.broad))

    @cached_property
    def least_cost(self) -> float:
        return min((each.cost for each in self.levels if not each.masking), default=1.0)


@dataclass
class Design:
    """Costs are multiples of the cost of the row of defaults."""

    factors: Sequence[Factor]  # every row has a level of the first
    usual_cost: float  # no row costs more unless an interaction needs it to
    most_cost: float
    pairwise: bool = True
    further: list[Interaction] = field(default_factory=list)

    def require(self, *labels: Sequence[Label]) -> None:
        """Each way to take one label from each of these."""
        self.further += product(*labels)

    @cached_property
    def interactions(self) -> list[Interaction]:
        """The possible ones. The costly ones come first and single levels last, so that those can ride along."""
        wanted = [(label,) for factor in self.factors for label in factor.exact]
        pairs = combinations(sorted(self.factors, key=lambda each: -len(each.levels)), 2) if self.pairwise else ()
        every = dict.fromkeys((*wanted, *self.further, *(each for pair in pairs for each in _pairs(*pair))))
        costs = {each: cost for each in every if (cost := self._least_cost(each)) <= self.most_cost}
        return sorted(costs, key=lambda each: (-max(costs[each], self.usual_cost), len(each) == 1))

    @cached_property
    def _levels(self) -> dict[Label, list[tuple[float, Level]]]:
        """The levels that have each label, the cheapest first, with what they cost beyond their factor's cheapest."""
        found: dict[Label, list[tuple[float, Level]]] = {}
        for factor in self.factors:
            for level in sorted(factor.levels, key=lambda each: each.cost):
                for label in level.labels:
                    found.setdefault((factor.name, label), []).append((level.cost / factor.least_cost, level))
        return found

    @cached_property
    def _cheapest_row(self) -> float:
        return math.prod(each.least_cost for each in self.factors)

    def _least_cost(self, interaction: Interaction) -> float:
        for chosen in product(*map(self._levels.__getitem__, interaction)):
            if all(first.fits([second]) for (_, first), (_, second) in combinations(chosen, 2)):
                return self._cheapest_row * math.prod(cost for cost, _ in chosen)
        return math.inf


def _pairs(first: Factor, second: Factor) -> Iterator[Interaction]:
    def labels(factor: Factor, levels: Iterable[Level]) -> list[Label]:
        return list(dict.fromkeys((factor.name, label) for each in levels for label in each.paired_as))

    yield from product(*(labels(f, (each for each in f.levels if each.meets is None)) for f in (first, second)))
    for rare, other in ((first, second), (second, first)):
        common = dict.fromkeys((other.name, each.broad) for each in other.levels if each.broad)
        yield from product(labels(rare, (each for each in rare.levels if other.kind in (each.meets or ()))), common)
