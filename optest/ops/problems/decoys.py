"""Other values for the memory of a call's inputs. A solution that remembers too little of them goes stale."""

import random
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

import torch
from torch import Tensor

from optest.ops.tracing.pieces import BITS, pieces_of
from optest.ops.tracing.tensors import is_inexact

_STRETCH = 0.36, 0.49  # of a tensor: past its first third, and short of its middle
_BY_CHANCE = 16  # fewer integers may be sorted by accident
_CANDIDATES, _MOST_SWAPS, _MOST_COPIED = 8, 64, 2**26
# A swap may change how these are rounded, so one is sought that does not. The likeliest keys come first.
_DIGESTS: tuple[Callable[[Tensor], Tensor], ...] = (
    torch.sum,
    torch.norm,
    lambda each: each.float().sum(),
    lambda each: each.abs().sum(),
    lambda each: each.square().sum(),
)


def scramble(target: Tensor, values: Tensor) -> None:
    """Of floats. In pieces, as there may be no room for another copy."""
    for own, given in pieces_of(target, values) if target.is_contiguous() else [(target, values)]:
        own.copy_(given.float().roll(1) / 2)


def reversed_integers(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The same sequences in the opposite order, so that they still fit each other. What is sorted stays so."""
    lengths = {length for each in tensors.values() for length in each.shape}
    rows = [len(each) for each in tensors.values() if each.ndim]
    tensors = {name: each for name, each in tensors.items() if _has_whole_rows(each)}
    ordered = {name for name, each in tensors.items() if _is_sorted(each)}
    counts = {len(each) for name, each in tensors.items() if name not in ordered}
    counts |= {len(tensors[name]) - 1 for name in ordered if tensors[name][0] == 0}
    offsets = {name for name in ordered if tensors[name][0] == 0 and int(tensors[name][-1]) in rows}
    ordered -= {name for name in ordered - offsets if len(tensors[name]) in counts and len(tensors[name]) < _BY_CHANCE}
    for each in (tensors[name] for name in ordered if tensors[name][0] != tensors[name][-1]):
        if each[0] < 0 or (2 < len(each) < _BY_CHANCE and int(each.sum()) in lengths):  # a marker, or perhaps sizes
            return {}
    has_pair = rows.count(2) > 1 or any(len(tensors[name]) == 3 for name in ordered)  # of sequences

    def reverse(name: str, each: Tensor) -> Tensor:
        is_edges = each.ndim == len(each) == 2 and not has_pair  # its two rows may index different tensors
        return each[-1] - each.flip(0) + each[0] if name in ordered else _flipped(each, int(is_edges))

    return {name: reverse(name, each) for name, each in tensors.items()}


def _has_whole_rows(tensor: Tensor) -> bool:
    return bool(tensor.ndim and tensor.numel()) and not is_inexact(tensor)


def may_be_shuffled(integers: Mapping[str, Tensor]) -> bool:
    """Several tensors of them may depend on each other."""
    return len(integers) == 1 and not any(map(_is_sorted, integers.values()))


def _is_sorted(tensor: Tensor) -> bool:
    is_signed = tensor.dtype in (torch.int16, torch.int32, torch.int64)
    return is_signed and tensor.ndim == 1 and bool((tensor.diff() >= 0).all())


def _flipped(tensor: Tensor, axis: int = 0) -> Tensor:
    return tensor.view(BITS[tensor.itemsize]).flip(axis).view(tensor.dtype)


def _stretch(length: int) -> slice:
    return slice(*(int(length * each) for each in _STRETCH))


def in_one_stretch(target: Tensor, values: Tensor) -> None:
    """A key that has only its ends or its middle cannot tell this from `values`."""
    target.copy_(values)
    if not target.is_floating_point():
        rows = _stretch(len(values))
        target[rows] = _flipped(values[rows])
    elif target.is_contiguous():
        scramble(*(each.view(-1)[_stretch(each.numel())] for each in (target, values)))


def in_two_places(target: Tensor, values: Tensor) -> None:
    """Swapped within the stretch. Nearly any sample misses them, and the extremes, sums and norms keep their bits."""
    target.copy_(values)
    if not target.is_floating_point():
        if rows := range(len(values))[_stretch(len(values))]:
            _swap(target, rows[0], rows[-1])
    elif target.is_contiguous() and target.numel():
        flat, best = target.view(-1), (-1, (0, 0))
        digests = _DIGESTS[: 0 if target.itemsize == 1 else 2 if target.numel() > _MOST_COPIED else None]
        due = [digest(target) for digest in digests]
        for pair in islice(_pairs(flat), _MOST_SWAPS):
            _swap(flat, *pair)
            kept = next((at for at, digest in enumerate(digests) if digest(target) != due[at]), len(digests))
            _swap(flat, *pair)
            if (best := max(best, (kept, pair)))[0] == len(digests):
                break
        _swap(flat, *best[1])


def _pairs(flat: Tensor) -> Iterator[tuple[int, int]]:
    """A low value and a high one. They are far apart, and at odd places, which no even stride meets."""
    places, chance = range(len(flat))[_stretch(len(flat))], random.Random(0)
    odd = places[1 - places.start % 2 :: 2]
    while quarter := (len(odd) + 2) // 4:
        low, high = (chance.choices(each, k=chance.randint(1, _CANDIDATES)) for each in (odd[:quarter], odd[-quarter:]))
        yield min(low, key=lambda at: flat[at].item()), max(high, key=lambda at: flat[at].item())


def _swap(tensor: Tensor, first: int, second: int) -> None:
    kept = tensor[first].clone()
    tensor[first], tensor[second] = tensor[second].clone(), kept


NEAR_MISSES: tuple[Callable[[Tensor, Tensor], None], ...] = in_one_stretch, in_two_places  # ever nearer
