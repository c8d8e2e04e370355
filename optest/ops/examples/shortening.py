"""Cutting a model-sized example down to a small one, from which its op is read and most of its cases are made."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Protocol

import torch

from optest.ops.examples.lengths import Place

_LARGE, _LONG = 2**22, 4096  # elements, and a length whose square is large too
_SMALL = 2**20
_MOST_STATE = 2**25  # past this, parameters are cut too, and the kernel then gets only the whole example
_SHORT, _FEW, _BLOCK = 256, 8, 64
_MOST_RELATED = 2


@dataclass(frozen=True)
class Values:
    tensors: Mapping[str, torch.Tensor]
    scalars: Mapping[str, Any]

    @property
    def size(self) -> int:
        return sum(each.numel() for each in self.tensors.values())

    def lengths(self, names: Collection[str]) -> dict[Place, int]:
        axes = {Place(name, at): n for name in names for at, n in enumerate(self.tensors[name].shape)}
        return axes | {Place(name, None): each for name, each in self.scalars.items() if type(each) is int}


class Measure(Protocol):
    def __call__(self, values: Values, is_taken: bool = False) -> int:
        """The size of a call, or 0 if the reference does not take it. `is_taken` says that it is known to."""


def shortened(given: Values, arguments: Collection[str], takes: Measure) -> Values:
    """The example itself if it is small, or if the reference takes no shorter one."""
    longest = max((length for each in given.tensors.values() for length in each.shape), default=0)
    most = _SMALL if longest >= _LONG else _LARGE
    if given.size <= most and takes(given, is_taken=True) <= most:
        return given
    state = sum(each.numel() for name, each in given.tensors.items() if name not in arguments)
    values = _cut(given, list(given.tensors), _SHORT, takes) if state > _MOST_STATE else given
    return _cut(_cut(values, arguments, _SHORT, takes), arguments, _FEW, takes)


def _cut(values: Values, names: Collection[str], most: int, takes: Measure) -> Values:
    """Long lengths go first, which makes each later call cheap. Of short ones, such as heads, only those needed."""
    lengths = {length for place, length in values.lengths(names).items() if place.axis is not None and length > most}
    for length in sorted(lengths, reverse=most == _SHORT):
        if most == _FEW and values.size <= _SMALL and takes(values, is_taken=True) <= _SMALL:
            break
        changes = _changes(values, names, length, most)
        values = next(filter(takes, (each for change in changes for each in _changed(values, change))), values)
    return values


def _changes(values: Values, names: Collection[str], length: int, most: int) -> Iterator[dict[Place, int]]:
    every = values.lengths(names)
    if most == _FEW:  # a last axis is what a kernel is built for
        every = {at: n for at, n in every.items() if at.axis is None or at.axis < values.tensors[at.name].ndim - 1}
    own, ratio = [place for place, each in every.items() if each == length], 2 ** ((length - 1) // most).bit_length()
    short = -(-length // ratio)
    short += -short % _BLOCK if length % _BLOCK == 0 and most >= _BLOCK else 0
    while short in every.values() and short > most // 2:  # two axes must not seem to be one
        short -= _BLOCK if short % _BLOCK == 0 else 1
    if not own:
        return
    # Offsets have one more element than the rows that they part.
    yield from [dict.fromkeys(own, short), {at: short + n - length for at, n in every.items() if n - length in (0, 1)}]
    related = sorted({each for each in every.values() if each > 1 and not (each % length and length % each)} - {length})
    for others in (each for count in range(1, _MOST_RELATED + 1) for each in combinations(related[::-1], count)):
        common = min(ratio, *(each & -each for each in (length, *others)))
        yield from [{at: n // common for at, n in every.items() if n in (length, *others)}] * (common > 1)
    for axis in dict.fromkeys(place.axis for place in own if place.axis is not None):
        yield {place: short for place in own if place.axis == axis}


def _changed(values: Values, lengths: Mapping[Place, int]) -> Iterator[Values]:
    """Its integers may be offsets that end at the old length, have nothing to do with that, or be indices below it."""
    before = values.lengths(values.tensors)
    old, new = max((before[place], length) for place, length in lengths.items())
    scalars = {name: lengths.get(Place(name, None), each) for name, each in values.scalars.items()}
    tensors = {name: _thinned(name, each, lengths) for name, each in values.tensors.items()}
    counts = {name: each for name, each in tensors.items() if each.dtype in (torch.int32, torch.int64) and each.numel()}
    offsets = {name: (each.long() * new // old).to(each.dtype) for name, each in counts.items() if each.max() == old}
    indices = {
        name: torch.where(each < 0, each, each % new) for name, each in counts.items() if new <= each.max() < old
    }
    for changed in [offsets] * bool(offsets) + [{}] + [indices] * bool(indices):
        own = (tensors | changed).items()
        yield Values({name: each.requires_grad_(values.tensors[name].requires_grad) for name, each in own}, scalars)


def _thinned(name: str, tensor: torch.Tensor, lengths: Mapping[Place, int]) -> torch.Tensor:
    """Evenly, as its start may be all padding."""
    pairs = ((old, lengths.get(Place(name, at), old)) for at, old in enumerate(tensor.shape))
    steps = ((max((old - 1) // max(new - 1, 1), 1), new) for old, new in pairs)
    return tensor.detach()[tuple(slice(0, step * new, step) for step, new in steps)]
