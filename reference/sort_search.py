import math

import numpy as np
from numpy.random import Generator

from .arrays import Array, along, with_length


def chosen(x: Array, indices: Array, axis: int) -> Array:
    """The elements that `indices` name, which may have dropped the axis."""
    if (indices < 0).any():
        raise IndexError("an index is negative")
    x = np.atleast_1d(x)
    kept = indices if indices.ndim == x.ndim else np.expand_dims(indices, axis)
    return np.take_along_axis(x, kept, axis).reshape(indices.shape)


def argsort(x: Array, axis: int = -1, descending: bool = False, stable: bool = False) -> Array:
    """NaN is the largest. If stable, ties keep their order in either direction; if not, any order is right."""

    def order(values: Array, axis: int) -> Array:
        if not descending:
            return np.argsort(values, axis, stable=stable)
        return values.shape[axis] - 1 - np.flip(np.argsort(np.flip(values, axis), axis, stable=stable), axis)

    return along(order, x, axis)


def sort(x: Array, axis: int = -1, descending: bool = False, stable: bool = False) -> tuple[Array, Array]:
    indices = argsort(x, axis, descending, stable)
    return chosen(x, indices, axis), indices


def promised_order(x: Array, indices: Array, axis: int, stable: bool) -> Array:
    """What is unique about a sort's indices."""
    return indices if stable else chosen_once(x, indices, axis)


def chosen_once(x: Array, indices: Array, axis: int) -> Array:
    if indices.ndim and not np.diff(np.sort(indices, axis), axis=axis).all():
        raise IndexError("an index is repeated")
    return chosen(x, indices, axis)


def topk(x: Array, k: int, axis: int = -1, largest: bool = True) -> tuple[Array, Array]:
    """NaN is the largest. Among ties, any distinct indices are right."""
    indices = argsort(x, axis, descending=largest).take(np.arange(k), axis)
    return chosen(x, indices, axis), indices


def ranked(values: Array, by: Array, axis: int, already: bool) -> Array:
    """`values` in the order of `by`, unless they are promised to be so already."""
    return values if already else np.take_along_axis(values, np.argsort(by, axis), axis)


def choices_of_k(length: int) -> list[int]:
    """Kernels change algorithm with k, and with its share of the length."""
    return list(dict.fromkeys(min(k, length) for k in (3, 1, length, (length + 1) // 2, 65, 0)))


def kthvalue(x: Array, k: int, axis: int = -1, keepdim: bool = False) -> tuple[Array, Array]:
    """The k-th smallest, counted from 1. NaN is the largest. Among ties, any index is right."""
    indices = np.argpartition(x, k - 1, axis).take([k - 1] if keepdim else k - 1, axis)
    return chosen(x, indices, axis), indices


def mode(x: Array, axis: int = -1, keepdim: bool = False) -> tuple[Array, Array]:
    """Any of the most frequent values is right, and any index of it. Each NaN is a value of its own."""
    order = np.argsort(np.moveaxis(np.atleast_1d(x), axis, -1))
    rows = np.take_along_axis(np.moveaxis(np.atleast_1d(x), axis, -1), order, -1)
    positions = np.arange(rows.shape[-1])
    run_starts = np.maximum.accumulate((rows != np.roll(rows, 1, -1)) * positions, -1)
    indices = np.take_along_axis(order, (positions - run_starts).argmax(-1, keepdims=True), -1)[..., 0]
    indices = np.expand_dims(indices, axis) if keepdim and x.ndim else indices
    return chosen(x, indices, axis), indices


def frequency(x: Array, value: Array, axis: int) -> Array:
    """How often each slice holds its `value`."""
    x = np.atleast_1d(x)
    value = value.reshape(with_length(x, axis, 1))
    return (x == value).sum(axis) + (np.isnan(x) & np.isnan(value)).any(axis)


def points_at(x: Array, indices: Array, value: Array, axis: int) -> Array:
    found = chosen(x, indices, axis)
    return (found == value) | (np.isnan(found) & np.isnan(value))


def with_repeats(rng: Generator, x: Array, axis: int) -> Array:
    """Each slice redrawn from a few of its own elements, so that the most frequent wins narrowly."""
    if not x.size or not x.ndim:
        return x
    length = x.shape[axis]
    pool = rng.choice(length, math.ceil(math.sqrt(length)), replace=False)
    return np.where(np.isfinite(x) & (rng.random(x.shape) < 0.8), chosen(x, rng.choice(pool, x.shape), axis), x)


def nonzero(x: Array, as_tuple: bool = False) -> Array | list[Array]:
    """In row-major order. NaN is not zero."""
    return list(np.nonzero(x)) if as_tuple else np.argwhere(x)


def with_zeros(rng: Generator, x: Array) -> Array:
    return np.where(np.isfinite(x), x * (rng.random(x.shape) < rng.choice([1.0, 0.7, 0.5, 0.3, 0.05])), x)


def searchsorted(sequence: Array, x: Array, right: bool = False) -> Array:
    """How many of the sequence lie below each value, or with `right`, not above it. NaN goes last."""
    if sequence.ndim == 1:
        return np.searchsorted(sequence, x, "right" if right else "left")
    length, count = sequence.shape[-1], np.zeros(x.shape, np.int64)
    for bit in reversed(range(length.bit_length())):
        tried = np.minimum(count + (1 << bit), length)
        last = np.take_along_axis(sequence, tried - 1, -1)
        count = np.where(last > x if right else last >= x, count, tried)
    return count


def without_nan(sequence: Array) -> Array:
    """A sequence with NaN is not sorted, so infinity stands in for it."""
    return np.nan_to_num(sequence, nan=np.inf, posinf=np.inf, neginf=-np.inf)


def ascending(sequence: Array) -> Array:
    return np.sort(without_nan(sequence))


def with_members(rng: Generator, x: Array, sequence: Array) -> Array:
    """Half of the finite values replaced by members of the sequence, where the side matters."""
    if not sequence.size:
        return x
    at = rng.integers(0, sequence.shape[-1], x.shape)
    members = sequence[at] if sequence.ndim == 1 else np.take_along_axis(sequence, at, -1)
    return np.where(np.isfinite(x) & (rng.random(x.shape) < 0.5), members, x)


def unique(x: Array, axis: int | None = None) -> tuple[Array, Array, Array]:
    """Sorted values, the inverse and the counts. Each NaN is a value of its own, and they come last.

    Along an axis, whole slices are compared, in lexicographic order.
    """
    values, inverse, counts = np.unique(x, return_inverse=True, return_counts=True, equal_nan=False)
    if axis is None:
        return values, inverse.reshape(x.shape), counts
    # Big-endian ranks sort as bytes, which is far faster than NumPy's comparison of slices field by field.
    ranks = np.moveaxis(inverse.reshape(x.shape), axis, 0).reshape(x.shape[axis], -1).astype(">u4", order="C")
    _, first, inverse, counts = np.unique(ranks.view(f"V{ranks[0].nbytes}")[:, 0], True, True, True)
    return x.take(first, axis), inverse, counts


def unique_with_index(x: Array, axis: int | None = None) -> tuple[Array, Array, Array, Array]:
    """As `unique`, with the position at which each value first occurs after the values."""
    values, inverse, counts = unique(x, axis)
    return values, np.unique(inverse, return_index=True)[1], inverse, counts


def nans_in_order(x: Array, index: Array, axis: int | None) -> Array:
    """What is unique about those positions: the NaNs may come in any order."""
    numbers = len(index) - (np.isnan(x).sum() if axis is None else 0)
    return np.concatenate([index[:numbers], np.sort(index[numbers:])])


def rebuilt(values: Array, inverse: Array, axis: int | None) -> Array:
    """The input of `unique`. Every value must be used, so that no two NaNs share one."""
    if not np.bincount(inverse.ravel(), minlength=values.size if axis is None else 0).all():
        raise IndexError("a value is never used")
    return values.take(inverse, axis)


def with_duplicates(rng: Generator, x: Array, axis: int | None) -> Array:
    """Repeated elements, or repeated slices of which some differ in one place. Slices with NaN have no order."""
    if axis is None:
        return with_repeats(rng, x.ravel(), 0).reshape(x.shape) if rng.random() < 0.7 else x
    x = np.nan_to_num(x, posinf=np.inf, neginf=-np.inf)
    length = x.shape[axis]
    copies = x.take(rng.integers(0, (length + 1) // 2, length), axis)
    return np.where(rng.random(x.shape) < 0.3 * length / x.size, x, copies)
