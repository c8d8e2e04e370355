"""Writing by index.

Where several values are assigned to one element, any of them may stay. These functions keep the last, or, given
`kept`, the one that it picks out.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array, Mark, unmarked
from .indexing import gather, gather_nd, take_along_axis

Kept = Callable[[Array, Array], Array] | None  # from places and values to a mask of those that stay

_COMBINE = {"add": np.add, "mean": np.add, "mul": np.multiply, "amax": np.maximum, "amin": np.minimum}


def positions(x: Array) -> Array:
    return np.arange(x.size).reshape(x.shape)


def reduced(x: Array, places: Array, values: Array, reduce: str, include_self: bool = True) -> Array:
    """`x` with `values` combined into these row-major places. NaN spreads, and a mean of integers rounds down."""
    result, values, places = x.flatten(), np.broadcast_to(values, places.shape).ravel(), places.ravel()
    if not include_self:
        result[places] = values if reduce in ("amax", "amin") else _COMBINE[reduce].identity
    _COMBINE[reduce].at(result, places, values)
    if reduce == "mean":
        counts = np.maximum(np.bincount(places, minlength=x.size) + include_self, 1)
        result = result // counts if x.dtype.kind == "i" else result / counts
    return result.reshape(x.shape)


def assigned(x: Array, places: Array, values: Array, kept: Kept) -> Array:
    result, values, places = x.flatten(), np.broadcast_to(values, places.shape).ravel(), places.ravel()
    result[places] = values
    if kept is not None:
        stays = kept(places, values)
        places, values = places[stays], values[stays]
        # Equal values hide which of them stayed. As a maximum they may share its gradient in any way.
        result[places] = values
        np.maximum.at(result, places, values)
    return result.reshape(x.shape)


def _same(x: Array, y: Array) -> Array:
    return (x == y) | ((x != x) & (y != y))


def as_chosen(out: Array, op: Callable[..., Array], *arguments: Any, step: Mark = unmarked) -> Array:
    """The result of `op`, if it keeps the values that a kernel kept in `out`."""
    return op(*arguments, kept=lambda places, values: _same(step(values), out.ravel()[places]))


def settled(out: Array, op: Callable[..., Array], *arguments: Any) -> Array:
    """`out`, with the last value that `op` assigns to an element in the place of any other that it assigns there."""
    return np.where(_same(out, as_chosen(out, op, *arguments)), op(*arguments), out)


def index_add(x: Array, index: Array, source: Array, axis: int = 0) -> Array:
    return reduced(x, positions(x).take(index, axis), source, "add")


def scatter_nd_add(x: Array, index: Array, updates: Array) -> Array:
    return reduced(x, gather_nd(positions(x), index), updates, "add")


def scatter_nd(index: Array, updates: Array, shape: tuple[int, ...]) -> Array:
    return scatter_nd_add(np.zeros_like(updates, shape=shape), index, updates)


def scatter(x: Array, index: Array, updates: Array, overwrite: bool = True, kept: Kept = None) -> Array:
    """Without `overwrite`, a row that is named becomes the sum of its updates alone."""
    places = gather(positions(x), index)
    return assigned(x, places, updates, kept) if overwrite else reduced(x, places, updates, "add", False)


def index_put(x: Array, indices: list[Array], value: Array, accumulate: bool = False, kept: Kept = None) -> Array:
    places = positions(x)[tuple(indices)]
    return reduced(x, places, value, "add") if accumulate else assigned(x, places, value, kept)


def put_along_axis(
    x: Array,
    indices: Array,
    values: Array,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
    kept: Kept = None,
) -> Array:
    places = take_along_axis(positions(x), indices, axis, broadcast)
    if reduce == "assign":
        return assigned(x, places, values, kept)
    return reduced(x, places, values, reduce, include_self)
