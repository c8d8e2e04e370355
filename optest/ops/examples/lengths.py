"""Which lengths of an example may vary, and which go together: those that the reference lets change only together."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import NamedTuple

from optest.formats.elements import Shape
from optest.ops.examples.probes import Probe

_SHORT = 16  # a probe's length, at most
_MOST_SUBSETS = 300  # of the places that have one length
_MOST_RELATED = 4


class Place(NamedTuple):
    name: str
    axis: int | None  # None for a whole number in the call


@dataclass(frozen=True)
class Length:
    """One dim. Each of its places has the length `factor * dim + more`."""

    given: int
    places: Mapping[Place, tuple[int, int]]

    def at(self, length: int) -> dict[Place, int]:
        return {place: factor * length + more for place, (factor, more) in self.places.items()}


def resized(probe: Probe, lengths: Mapping[Place, int]) -> tuple[dict[str, Shape], dict[str, int]]:
    """The shapes of all the inputs, and the numbers that have changed."""
    shapes = {
        name: tuple(lengths.get(Place(name, axis), length) for axis, length in enumerate(shape))
        for name, shape in probe.shapes.items()
    }
    return shapes, {place.name: length for place, length in lengths.items() if place.axis is None}


class Search:
    def __init__(self, probe: Probe, tensors: Sequence[str], unread: Collection[str]) -> None:
        """`tensors` are those of the call, and `unread` the arguments that make no difference to the reference."""
        self.probe, self.unread = probe, unread
        self.given = {Place(name, axis): each for name in tensors for axis, each in enumerate(probe.shapes[name])}
        self.given |= {Place(name, None): each for name, each in probe.example.scalars.items() if type(each) is int}
        self.shortened: dict[Place, int] = {}  # which makes the later probes cheap

    def lengths(self) -> list[Length]:
        found: list[Length] = []
        for length in sorted({each for each in self.given.values() if each > 1}, reverse=True):
            found += self._joined(list(self._of_one_length(length)))
        found += self._related({place for each in found for place in each.places})
        found += self._of_length_one()
        order = list(self.given)
        return sorted(found, key=lambda each: min(map(order.index, each.places)))

    def _takes(self, lengths: Mapping[Place, int]) -> bool:
        return self.probe.observe(*resized(self.probe, {**self.shortened, **lengths})) is not None

    def _of_one_length(self, length: int) -> Iterator[Length]:
        left = [place for place, each in self.given.items() if each == length]
        for other in dict.fromkeys((_shorter(length), 2 * length)):
            while group := self._least_group(left, length, other):
                yield Length(length, dict.fromkeys(group, (1, 0)))
                left = [place for place in left if place not in group]
                self.shortened |= dict.fromkeys(group, min(length, other))

    def _joined(self, found: Sequence[Length]) -> list[Length]:
        """Equal lengths of the same axis stay equal if no output has both, as the batches of a rope's q and k.

        The reference then never relates them, so it is no evidence that a kernel takes them apart.
        """
        joined: list[tuple[Length, set[str]]] = []
        for each in found:
            moved, axes = self._moved_by(each) if len(found) > 1 else set(), {place.axis for place in each.places}
            alike = (
                at
                for at, (other, its) in enumerate(joined)
                if moved and its and not moved & its and axes == {place.axis for place in other.places}
            )
            if (at := next(alike, None)) is None:
                joined.append((each, moved))
            else:
                other, its = joined[at]
                joined[at] = Length(each.given, {**other.places, **each.places}), its | moved
        return [each for each, _ in joined]

    def _moved_by(self, dim: Length) -> set[str]:
        """The outputs whose shapes follow it."""
        if len(self.probe.given.outputs) < 2:
            return set()
        short = self.shortened[next(iter(dim.places))]
        first, second = (
            self.probe.observe(*resized(self.probe, {**self.shortened, **dim.at(n)})) for n in (short, 2 * short)
        )
        return (
            {name for name, each in first.outputs.items() if each.shape != second.outputs[name].shape}
            if first and second
            else set()
        )

    def _of_length_one(self) -> Iterator[Length]:
        """A batch of one hides every fault in a batch stride, and one head of keys every fault in grouping.

        A 1 that only one tensor has is more likely there to be broadcast, or is what the kernel is made for.
        """
        ones = [place for place, length in self.given.items() if length == 1 and place.axis is not None]
        for axis in dict.fromkeys(place.axis for place in ones):
            alike = [place for place in ones if place.axis == axis]
            ranked = [place for place in alike if len(self.probe.shapes[place.name]) > 1]
            facing = (at for at in self.given if at.axis == axis or self._from_end(at) in map(self._from_end, alike))
            beside = {self.shortened.get(at, self.given[at]) for at in facing}
            # The length of an axis that it faces could pass for the broadcast one.
            lengths = [each for each in (2, 3, 4, 5, 7, 11) if each not in beside][:3]
            for group in (alike, ranked) if len(alike) > 1 or alike[0] == next(iter(self.given)) else ():
                if group and any(self._takes(dict.fromkeys(group, each)) for each in lengths):
                    yield Length(1, dict.fromkeys(group, (1, 0)))
                    break

    def _least_group(self, places: Sequence[Place], length: int, other: int) -> Sequence[Place]:
        """A reference that slices takes a tensor that is too long, so a group must be free to go either way."""
        if all(place.axis is None or place.name in self.unread for place in places):
            return ()
        all_move = self._takes(dict.fromkeys(places, other))
        if any(place.name in self.unread for place in places):  # a kernel may need it to match any of the others
            return places if all_move else ()
        tied = [set(each.axes) & set(places) for each in self.probe.contents.values()]  # by one tensor of indices
        for group in self._subsets(places):
            if any(each & set(group) and not each <= set(group) for each in tied) or not self._takes(
                dict.fromkeys(group, other)
            ):
                continue
            rest = [place for place in places if place not in group]
            opposite = dict.fromkeys(rest, other) if all_move else dict.fromkeys(group, 2 * length)
            if self._takes(opposite):
                return group
        return places if all_move else ()

    def _from_end(self, place: Place) -> int | None:
        return None if place.axis is None else place.axis - len(self.probe.shapes[place.name])

    def _subsets(self, places: Sequence[Place]) -> list[tuple[Place, ...]]:
        """The smallest first. Where there are too many, those that share a position in their tensors are kept."""
        alike = (
            tuple(each for each in places if position(each) == position(place))
            for position in (self._from_end, lambda each: each.axis)
            for place in places
        )
        every = (each for size in range(1, len(places)) for each in combinations(places, size))
        subsets = dict.fromkeys(chain(islice(every, _MOST_SUBSETS), alike))
        proper = (each for each in subsets if len(each) < len(places) and any(at.axis is not None for at in each))
        return sorted(proper, key=len)

    def _related(self, taken: set[Place]) -> Iterator[Length]:
        """Such as a gate and its value in one tensor of twice the width, or offsets that have one more element."""
        for length in sorted({each for each in self.given.values() if each > 1}):
            left = {place: each for place, each in self.given.items() if place not in taken and each >= length}
            others = sorted({each for each in left.values() if each > length and each % length in (0, 1)})[
                :_MOST_RELATED
            ]
            sets = (each for size in range(1, len(others) + 1) for each in combinations(others, size))
            for chosen in sets if length in left.values() else ():
                places = {place: divmod(each, length) for place, each in left.items() if each in (length, *chosen)}
                if self._takes((found := Length(length, places)).at(2 * length)):
                    taken |= places.keys()
                    yield found
                    break


def _shorter(length: int) -> int:
    """With as many of its factors as halving leaves. A short length is doubled instead."""
    if length < 8:
        return 2 * length
    length //= 2
    while length > _SHORT:
        length //= 2
    return length
