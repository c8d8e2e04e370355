"""Folding a result whose rows are repeated into two of a tile's size, which between them show any wrong element."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from optest.formats.elements import Array, Format, Shape

CHUNK = 2**22  # elements that are wide at a time


@dataclass(frozen=True)
class Folded:
    first: Array  # copy of each element, in the carrier
    farthest: Array  # the copy that is farthest from that one
    places: tuple[Array, Array]  # of each of those in the flat whole


@np.errstate(all="ignore")
def folded(whole: Array, fmt: Format, sources: Mapping[int, Array]) -> Folded:
    """For each axis that is repeated, `sources` has the tile's index of each of the whole's."""
    if not whole.ndim:
        return Folded(whole, whole, (np.zeros((), int),) * 2)
    indices = [sources.get(at, np.arange(length)) for at, length in enumerate(whole.shape)]
    firsts = np.ix_(*map(_first_places, indices))
    first, places = whole[firsts], np.ravel_multi_index(firsts, whole.shape)
    farthest, far_places, gaps = first.copy(), places.copy(), np.zeros(first.size)
    row = math.prod(whole.shape[1:])
    for start in range(0, len(whole), step := max(CHUNK // max(row, 1), 1)):
        part, due = np.ascontiguousarray(whole[start : start + step]), first.take(indices[0][start : start + step], 0)
        for at in sources.keys() - {0}:
            due = due.take(indices[at], at)
        if not (changed := np.flatnonzero(differing(part, due))).size:
            continue
        homes = _homes(start * row + changed, whole.shape, indices, first.shape)
        got, usual = (fmt.decode(each.ravel()[changed]) * 1.0 for each in (part, due))
        apart = np.where(
            np.isnan(got) & np.isnan(usual), 0.0, np.nan_to_num(np.abs(got - usual), nan=np.inf, posinf=np.inf)
        )
        np.maximum.at(gaps, homes, apart)
        top = apart == gaps[homes]
        farthest.flat[homes[top]], far_places.flat[homes[top]] = (
            part.ravel()[changed[top]],
            start * row + changed[top],
        )
    return Folded(first, farthest, (places, far_places))


def _first_places(indices: Array) -> Array:
    places = np.full(indices.max(initial=-1) + 1, len(indices))
    np.minimum.at(places, indices, np.arange(len(indices)))
    return places


def differing(first: Array, second: Array) -> Array:
    """The elements with other bits."""
    bits = f"u{first.itemsize}" if first.itemsize <= 8 else f"V{first.itemsize}"
    return np.asarray(first.view(bits) != second.view(bits))


def _homes(places: Array, shape: Shape, indices: list[Array], tile: Shape) -> Array:
    within = (each[at] for each, at in zip(indices, np.unravel_index(places, shape), strict=True))
    return np.asarray(np.ravel_multi_index(tuple(within), tile))
