"""Cutting a model-sized example into slices, each of which the reference can take in float64."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from optest.cases.splitting import Split
from optest.formats.elements import Array, Shape

Slice = Mapping[Split, range]  # the rows along each axis that is cut
_MOST_AXES = 3
_LEAST_GAIN = 0.9  # a cut that leaves more of the memory than this is not worth making


@dataclass(frozen=True)
class Slicing:
    lengths: Mapping[Split, int]
    steps: Mapping[Split, int]  # the rows of a slice
    footprint: float  # of one slice

    def slices(self) -> list[Slice]:
        cut = [split for split, step in self.steps.items() if step < self.lengths[split]]
        return [dict(zip(cut, each, strict=True)) for each in product(*map(self._ranges, cut))]

    def _ranges(self, split: Split) -> Iterator[range]:
        length, step = self.lengths[split], self.steps[split]
        return (range(start, min(start + step, length)) for start in range(0, length, step))


def window(part: Slice, lengths: Mapping[Split, int], leaf: str, shape: Shape) -> tuple[slice, ...]:
    """Where a slice lies in one tensor of the whole call."""
    found = [slice(0, length) for length in shape]
    for split, rows in part.items():
        if (at := split.positions.get(leaf)) is not None:
            width = shape[at] // lengths[split]
            found[at] = slice(rows.start * width, rows.stop * width)
    return tuple(found)


def within(array: Array, place: tuple[slice, ...]) -> Array:
    """A view, also of an array that has no axes."""
    return array[place] if place else array


def slicing_of(lengths: Mapping[Split, int], measure: Callable[[Slice], float], room: float) -> Slicing:
    """`measure` gives a slice's footprint. As rows are independent, that is linear in each of its lengths."""
    splits = _usable(lengths)
    corners = {
        counts: measure({split: range(count) for split, count in zip(splits, counts, strict=True)})
        for counts in product((1, 2), repeat=len(splits))
    }

    def footprint(steps: Mapping[Split, int]) -> float:
        def weight(counts: Sequence[int]) -> float:
            return math.prod((2 - steps[at], steps[at] - 1)[n - 1] for at, n in zip(splits, counts, strict=True))

        return sum(size * weight(counts) for counts, size in corners.items())

    steps = {split: lengths[split] for split in splits}
    while splits and (size := footprint(steps)) > room:
        best = min(({**steps, split: -(-steps[split] // 2)} for split in splits), key=footprint)
        if footprint(best) > _LEAST_GAIN * size:
            break
        steps = best
    return Slicing(lengths, steps, footprint(steps))


def _usable(lengths: Mapping[Split, int]) -> list[Split]:
    """Those that only put rows side by side. Failing those, the longest one along which results add up."""
    longest_first = sorted((split for split, length in lengths.items() if length > 1), key=lambda each: -lengths[each])
    return [each for each in longest_first if not (each.summed or each.averaged)][:_MOST_AXES] or longest_first[:1]
