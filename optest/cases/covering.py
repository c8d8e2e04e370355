"""Constrained covering arrays, built greedily a row at a time as AETG does (Cohen et al., 1997).

Nothing here knows what a factor means. The array depends on the design alone, and not on a run's seed.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, combinations, islice, product
from operator import or_
from typing import Generic, TypeVar

from optest.cases.design import Design, Factor, Interaction, Level, Row

T = TypeVar("T")
_RANDOM_TRIES = 8
_FIRST_ROW_TRIES = 1500
_ANCHORS = 3  # earlier rows that a rejected one is rebuilt from
_DEFAULT_SHARE = 0.5  # of the choices that gain nothing, so that the usual call stays the most common one
_HEADROOM = 3  # how much costlier than it has to be a costly row may get


@dataclass(frozen=True)
class Covering(Generic[T]):
    rows: Sequence[tuple[Row, T]]
    ruled_out: Sequence[Interaction]  # no row that has one of these was valid


def cover(design: Design, realize: Callable[[Row], T | None], given: Iterable[tuple[Row, T]] = ()) -> Covering[T]:
    """`given` and further rows, which meet every interaction that they can. `realize` gives None for an invalid row."""
    builder = _Builder(design, realize)
    for row, made in given:
        builder.add(row, made)
    builder.given = len(builder.rows)
    return builder.complete()


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask & -mask)
        mask ^= bit


class _Builder(Generic[T]):
    """A label is a bit, and a level or an interaction is a mask of them."""

    def __init__(self, design: Design, realize: Callable[[Row], T | None]) -> None:
        self.design, self._realize = design, realize
        self._realized: dict[tuple[tuple[str, Level], ...], T | None] = {}
        self.rng = random.Random(0)
        self.rows: list[tuple[Row, T]] = []
        self.met: list[set[int]] = []  # the interactions of each row
        self.given = 0  # how many rows it started from
        self.seen = self.impossible = 0  # labels
        self.banned: set[Level] = set()
        levels = [
            (f.name, each) for f in design.factors for level in f.levels for each in (level, level.stand_in) if each
        ]
        labels = dict.fromkeys((name, label) for name, each in levels for label in each.labels)
        bit = {label: 1 << at for at, label in enumerate(labels)}
        self.masks = {each: sum(bit[name, label] for label in each.labels) for name, each in levels}
        self.open = {sum(map(bit.__getitem__, each)): each for each in design.interactions}
        self.in_triples = sum({one for mask in self.open if mask.bit_count() == 3 for one in _bits(mask)})
        # For the rest of an open interaction, the labels that would complete it.
        self.missing: dict[int, int] = defaultdict(int)
        for mask in self.open:
            for one in _bits(mask):
                self.missing[mask ^ one] |= one
        self.partners = dict(self.missing)  # the same, whether open or not

    def realize(self, row: Row) -> T | None:
        """A repair asks for many rows twice."""
        if (levels := tuple(row.items())) not in self._realized:
            self._realized[levels] = self._realize(row)
        return self._realized[levels]

    def complete(self) -> Covering[T]:
        if self.rows or any(self.try_row(row, 0) for row in islice(self.near_the_defaults(), _FIRST_ROW_TRIES)):
            for mask in list(self.open):
                if mask in self.open and not mask & self.impossible and not self.meet(mask):
                    self.ban_impossible(mask)
        return Covering(self.needed_rows(), list(self.open.values()))

    def near_the_defaults(self) -> Iterator[Row]:
        """Where to look for a first valid row: the defaults, then with one level changed, two, and at random."""
        factors = self.design.factors
        defaults = {each.name: each.levels[0] for each in factors}
        changes = [{each.name: level} for each in factors for level in each.levels[1:]]
        changes.sort(key=lambda each: any(level.masking for level in each.values()))
        yield from (self.put_in(defaults, each) for each in ({}, *changes))
        pairs = [first | second for first, second in combinations(changes, 2) if first.keys() != second.keys()]
        pairs = [each for each in pairs if all(level.fits(each.values()) for level in each.values())]
        for pair in sorted(pairs, key=self.cost_of):
            yield from (self.put_in(defaults, pair), self.greedy_row({}, blindly=True))

    def ban_impossible(self, mask: int) -> None:
        """A label that no valid row has would spoil every row that it is put in."""
        for one in _bits(mask & ~self.seen):
            if one == mask or not self.meet(one):
                self.impossible |= one
                self.banned |= {level for level, labels in self.masks.items() if labels & one}

    def needed_rows(self) -> list[tuple[Row, T]]:
        """Later rows may have met all that an earlier one did. The first, of the defaults, always stays."""
        counts, kept = Counter(mask for met in self.met for mask in met), []
        for at, met in enumerate(self.met):
            if at < max(self.given, 1) or any(counts[mask] == 1 for mask in met):
                kept.append(self.rows[at])
            else:
                counts.subtract(met)
        return kept

    def meet(self, wanted: int) -> bool:
        fitting = ((f.name, [each for each in f.levels if self.masks[each] & wanted]) for f in self.design.factors)
        choices = {
            name: [each for each in levels if each.stand_in or each not in self.banned]
            for name, levels in fitting
            if levels
        }
        if not all(choices.values()):
            return False
        best = self.greedy_row(choices)
        repaired = (self.moved_toward(valid, best, choices) for valid in self.valid_rows(choices, best))
        return any(self.try_row(row, wanted) for row in chain([best], repaired))

    def try_row(self, row: Row, wanted: int) -> bool:
        is_whole = self.design.factors[0].name in row and not wanted & ~self.mask_of(row)
        if not is_whole or (made := self.realize(row)) is None:
            return False
        self.add(row, made, wanted)
        return True

    def add(self, row: Row, made: T, wanted: int = 0) -> None:
        whole = self.mask_of(row)
        within = {rest | one for rest in self.subsets(whole) for one in _bits(self.partners.get(rest, 0) & whole)}
        met = {*self.counted(within, row), *within & {wanted}}
        self.rows.append((row, made))
        self.met.append(met)
        self.seen |= whole
        for mask in met & self.open.keys():
            del self.open[mask]
            for one in _bits(mask):
                self.missing[mask ^ one] &= ~one

    def counted(self, masks: Iterable[int], row: Row) -> Iterable[int]:
        """Those that have a label of each masking level of the row."""
        for level in row.values():
            masks = filter(self.masks[level].__and__, masks) if level.masking else masks
        return masks

    def mask_of(self, row: Row) -> int:
        return sum(self.masks[each] for each in row.values())

    def subsets(self, mask: int) -> list[int]:
        """The sets of these labels that one more could make an interaction."""
        return [0, *_bits(mask), *map(sum, combinations(_bits(mask & self.in_triples), 2))]

    def greedy_row(self, choices: Mapping[str, Sequence[Level]], blindly: bool = False) -> Row:
        """With one of the `choices` for those factors, and for the others whatever meets the most."""
        design, row = self.design, dict[str, Level]()
        others = sorted((each for each in design.factors if each.name not in choices), key=self.precedence)
        options = {**choices, **{each.name: self.free_levels(each) for each in others}}
        least = {name: min((each.cost for each in levels), default=1.0) for name, levels in options.items()}
        cost = math.prod(least.values())
        limit = max(design.usual_cost, min(_HEADROOM * cost, design.most_cost / _HEADROOM))
        needs = denies = frozenset[str]()
        for name, levels in options.items():
            cost /= least[name]
            if fitting := [each for each in levels if needs.isdisjoint(each.denies) and denies.isdisjoint(each.needs)]:
                affordable = [each for each in fitting if cost * each.cost <= limit]
                row[name] = self.best_level(affordable or [min(fitting, key=lambda each: each.cost)], row, blindly)
                cost, needs, denies = cost * row[name].cost, needs | row[name].needs, denies | row[name].denies
        return row

    def precedence(self, factor: Factor) -> float:
        """The factors with many levels decide how many rows there are, so they choose first."""
        return -len(factor.levels) * (1 + self.rng.random())

    def free_levels(self, factor: Factor) -> list[Level]:
        """A masking level is only there when it is asked for."""
        possible = [each for each in factor.levels if each not in self.banned]
        return [each for each in possible if not each.masking] or possible[:1]

    def best_level(self, levels: Sequence[Level], row: Row, blindly: bool) -> Level:
        if len(levels) > 1 and not blindly:
            rests = self.counted(self.subsets(self.mask_of(row)), row)
            masks = [self.masks[level] for level in levels]
            own = reduce(or_, masks)
            wanted = [labels for rest in rests if (labels := self.missing.get(rest, 0) & own)]
            gains = [sum(map(int.bit_count, map(mask.__and__, wanted))) for mask in masks]
            if most := max(gains):
                levels = [level for level, gain in zip(levels, gains, strict=True) if gain == most]
            elif self.rng.random() < _DEFAULT_SHARE:
                return levels[0]
        return levels[int(self.rng.random() * len(levels))]  # of its methods, only `random` is the same in every Python

    def valid_rows(self, choices: Mapping[str, Sequence[Level]], best: Row) -> Iterator[Row]:
        """Rows that have the wanted labels: the defaults or an earlier row with those put in, or a random one."""
        defaults = {each.name: each.levels[0] for each in self.design.factors}
        earlier = [row for row, _ in self.rows if not any(each.masking for each in row.values())]
        anchors = [*earlier[:: len(earlier) // _ANCHORS + 1], defaults]
        starts = [(row, tuple(best[name] for name in choices if name in best)) for row in anchors]
        starts += [(anchors[0], levels) for levels in islice(product(*choices.values()), _RANDOM_TRIES)]
        starts += [(row, tuple(each.stand_in or each for each in levels)) for row, levels in starts[: len(anchors)]]
        built = (
            self.put_in(row, dict(zip(choices, levels, strict=True)))
            for row, levels in starts
            if len(levels) == len(choices) and all(each.fits(levels) for each in levels)
        )
        rows = chain(built, (self.greedy_row(choices, blindly=True) for _ in range(_RANDOM_TRIES)))
        return (row for row in rows if self.cost_of(row) <= self.design.most_cost and self.realize(row) is not None)

    def put_in(self, anchor: Row, wanted: Row) -> Row:
        """If that is too costly, the other factors of the same kinds make room, as a long axis shortens the rest."""
        row = {name: each for name, each in anchor.items() if each.fits(wanted.values())} | dict(wanted)
        kinds = {each.kind for each in self.design.factors if each.name in wanted}
        for factor in (each for each in self.design.factors if each.kind in kinds and each.name not in wanted):
            if factor.name in row and self.cost_of(row) > self.design.most_cost:
                row[factor.name] = min(self.free_levels(factor), key=lambda each: each.cost)
        return row

    @staticmethod
    def cost_of(row: Row) -> float:
        return math.prod(each.cost for each in row.values())

    def moved_toward(self, row: Row, best: Row, fixed: Mapping[str, object]) -> Row:
        """A valid row with as many levels of the invalid `best` as it can take, the cheap ones first."""
        limit = max(self.cost_of(row), self.cost_of(best))
        for name, level in sorted(best.items(), key=lambda each: each[1].cost):
            others = {other: each for other, each in row.items() if other != name}
            is_free = name not in fixed and row.get(name) is not level and level.fits(others.values())
            moved = {**others, name: level}
            if is_free and self.cost_of(moved) <= limit and self.realize(moved) is not None:
                row = moved
        return row
