"""The integer inputs of an example, which keep their structure: indices, offsets, lengths or plain data."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array
from optest.ops.examples.contents import Contents, Make, Shapes, held, mask_like
from optest.ops.examples.probes import Probe
from optest.ops.traces import OutsideDomain

Axes = tuple[tuple[str, int], ...]  # of the inputs. They stand for the product of their lengths
_CHANCE = 1e-3  # a pattern that is less likely than this is no accident
_MOST_COUNT = 2**24  # anything larger is packed data
_MOST_BOUNDS = 12
_RELATIONS: dict[str, Callable[[Array], Array]] = {
    "equal to": lambda values: values,
    "the differences of": np.diff,
    "the offsets of": lambda values: np.append(0, values.cumsum()),
    "the running sum of": np.cumsum,
}


def unread_contents(probe: Probe, name: str, others: Sequence[str]) -> Contents:
    """What only the kernel reads may restate another input, as offsets do lengths. It then has to follow that one."""
    example = probe.example.inputs[name]
    for source, (words, relation) in product(others, _RELATIONS.items()):
        theirs = probe.example.inputs[source]
        if theirs.size > 1 and example.any() and np.array_equal(relation(theirs), example):
            return Contents(
                lambda values, rng, shapes, of=relation: of(values),  # type: ignore[misc]
                source=source,
                note=f"stays {words} {source}",
            )
    return held(example)


def with_metadata(probe: Probe, unread: Collection[str], integers: Sequence[str]) -> dict[str, Contents]:
    """Integers that only the kernel reads, such as tokens sorted by expert, may be worked out from any of the others.

    Then none of them can change. Positions that count up and a workspace of zeros depend on nothing.
    """
    examples = probe.example.inputs
    free = [name for name in integers if examples[name].size and not probe.contents[name].source]
    opaque = [name for name in free if name in unread and np.ptp(examples[name]) and not _is_arange(examples[name])]
    if not opaque:
        return {}
    note = f"keeps the example's values and lengths, as only the kernel reads {opaque[0]}"
    return {name: _pinned(probe, name, note) for name in free}


def _pinned(probe: Probe, name: str, note: str) -> Contents:
    """With the axes that it indexes or may count. No other axis gets too short for its values."""
    example, given = probe.example.inputs[name], probe.shapes
    most, counted = int(example.max()), {int(example.max()), int(example.sum())}
    axes = [(of, at, length) for of, shape in given.items() for at, length in enumerate(shape)]
    indexed = probe.contents[name].axes

    def make(drawn: Array, rng: Generator, shapes: Shapes) -> Array:
        for of, at, length in axes:
            is_fixed = of == name or (of, at) in indexed or length in counted
            if shapes[of][at] != length and (is_fixed or shapes[of][at] <= most < length):
                raise OutsideDomain(f"{name} no longer fits {of}")
        return example

    return Contents(make, note=note)


def integer_contents(probe: Probe, name: str, named: Sequence[int]) -> Contents:
    """`named` are the negative whole numbers that the call or the kernel names, such as an ignore_index."""
    example, shapes = probe.example.inputs[name], probe.shapes
    if not example.size:
        return held(example)
    if example.dtype == bool:
        draw, note = mask_like(example)
        return Contents(lambda drawn, rng, shapes: draw(drawn.shape, rng), note=note)
    extents = _extents(shapes, name)
    # Such as an ignore_index of -100, or a slot of -1 for padding.
    markers = np.unique(example[example < 0])
    values = example[example >= 0]
    if len(markers) > 1 or values.max(initial=0) > _MOST_COUNT or not values.size:
        return _data(example)
    ends = [axes for axes, length in extents.items() if len(axes) == 1 and length == example.flat[-1]]
    if example.ndim == 1 and example[0] == 0 and (np.diff(example) >= 0).all() and ends and not _is_arange(example):
        return _offsets(example, ends, as_sizes=False)
    if bounds := _bounds(probe, name, extents):
        return _indices(probe, name, bounds, markers if markers.size else _named_markers(probe, name, named))
    sums = [axes for axes, length in extents.items() if length == example.sum()]
    # A tokenizer's mask is all ones until something is padded.
    if example.size > 3 and example.max() == 1 and (example.min() == 0 or (example.min() == 1 and example.ndim > 1)):
        draw, note = mask_like(example == 1)
        return Contents(lambda drawn, rng, shapes: draw(drawn.shape, rng) * 1, note=note or "stays a mask")
    if example.ndim == 1 and example.size > 1 and sums and not markers.size:
        return _offsets(np.append(0, example.cumsum()), sums, as_sizes=True)
    return _data(example) if probe.example.formats[name].itemsize == 1 else _counts(example, shapes, extents, markers)


def _extents(shapes: Shapes, own: str) -> dict[Axes, int]:
    """Each axis of the other inputs, and each pair of neighbours, which a flat index may span."""
    found: dict[Axes, int] = {}
    for name, shape in shapes.items():
        for start, stop in ((at, at + count) for count in (1, 2) for at in range(len(shape) - count + 1)):
            if name != own and (stop - start == 1 or min(shape[start:stop]) > 1):
                found[tuple((name, axis) for axis in range(start, stop))] = math.prod(shape[start:stop])
    return found


def _least(candidates: Sequence[Axes]) -> Callable[[Shapes], int]:
    """Where several axes have the length in the example, a value has to fit each."""
    return lambda shapes: min(math.prod(shapes[name][axis] for name, axis in axes) for axes in candidates)


def _is_arange(example: Array) -> bool:
    return bool(example.ndim and example.size > 2 and (np.diff(example) == 1).all())


def _data(example: Array) -> Contents:
    low, high = example.min(), example.max()
    low, high = (min(low, 0), max(high, 1)) if low == high else (low, high)
    return Contents(lambda drawn, rng, shapes: rng.integers(low, high, drawn.shape, example.dtype, endpoint=True))


def _offsets(example: Array, ends: Sequence[Axes], as_sizes: bool) -> Contents:
    """The starts of segments and the end of the last, or the segments' lengths."""
    total, least = _least(ends), int((np.diff(example) > 0).all())

    def make(drawn: Array, rng: Generator, shapes: Shapes) -> Array:
        count = drawn.size - (not as_sizes)
        if (spare := total(shapes) - least * count) < 0 or count < 1:
            raise OutsideDomain("there are more segments than elements")
        cuts = np.sort(rng.integers(0, spare, count - 1, endpoint=True))
        sizes = np.diff(cuts, prepend=0, append=spare) + least
        return sizes if as_sizes else np.append(0, sizes.cumsum())

    note = "keeps its sum" if as_sizes else "stays sorted offsets"
    at = tuple(axes[0] for axes in ends if len(axes) == 1)
    return Contents(make, axes=at, longest=int(np.diff(example).max()), note=note)


def _bounds(probe: Probe, name: str, extents: Mapping[Axes, int]) -> list[Axes]:
    """The axes whose length is the first value that the reference refuses."""
    example = probe.example.inputs[name]
    top = np.iinfo(probe.example.formats[name].carrier).max

    def takes(value: int) -> bool:
        changed = example.copy()
        changed.flat[example.argmax()] = value
        return value <= top and probe.observe(probe.shapes, {}, {name: changed}) is not None

    for length in sorted({each for each in extents.values() if each > example.max()})[:_MOST_BOUNDS]:
        if not takes(length):
            alike = [axes for axes, each in extents.items() if each == length]
            return ([axes for axes in alike if len(axes) == 1] or alike) if takes(length - 1) else []
    return []


def _indices(probe: Probe, name: str, bounds: Sequence[Axes], markers: Array) -> Contents:
    example, bound = probe.example.inputs[name], _least(bounds)
    values, length = example[example >= 0], bound(probe.shapes)
    rows = example.reshape(-1, example.shape[-1] if example.ndim else 1)
    repeated = probe.observe(probe.shapes, {}, {name: np.full_like(example, values[0])})
    must_differ = repeated is None or repeated.clashes
    is_distinct = len(np.unique(values)) == values.size > 1
    rows_are_distinct = rows.shape[1] > 1 and all(len(np.unique(row[row >= 0])) == (row >= 0).sum() for row in rows)
    make: Make | None = None
    note = ""
    if is_distinct and (must_differ or _chance_of_distinct(values.size, length) < _CHANCE):
        make, note = _distinct(bound, per_row=False), "has no repeats"
    elif rows_are_distinct and (must_differ or _chance_of_distinct(rows.shape[1], length) ** len(rows) < _CHANCE):
        make, note = _distinct(bound, per_row=True), "has no repeats in a row"
    elif must_differ and example.size == 1:
        make = _distinct(bound, per_row=False)
    return _with_order(
        Contents(make, bound, tuple(axes[0] for axes in bounds if len(axes) == 1), note=note), example, markers
    )


def _named_markers(probe: Probe, name: str, named: Sequence[int]) -> Array:
    """One of these that the reference takes, unlike its neighbour."""
    example = probe.example.inputs[name]

    def takes(value: int) -> bool:
        changed = example.copy()
        changed.flat[0] = value
        return probe.observe(probe.shapes, {}, {name: changed}) is not None

    is_signed = np.iinfo(probe.example.formats[name].carrier).min < -(2**7)
    return np.array([each for each in named if is_signed and takes(each) and not takes(each - 1)][:1], int)


def _chance_of_distinct(count: int, length: int) -> float:
    return math.exp(-count * (count - 1) / (2 * length))


def _distinct(bound: Callable[[Shapes], int], per_row: bool) -> Make:
    def make(drawn: Array, rng: Generator, shapes: Shapes) -> Array:
        count = drawn.shape[-1] if per_row else drawn.size
        if count > bound(shapes):
            raise OutsideDomain("there are more indices than places")
        rows = [rng.choice(bound(shapes), count, replace=False) for _ in range(drawn.size // max(count, 1))]
        return np.array(rows, int).reshape(drawn.shape)

    return make


def _counts(example: Array, shapes: Shapes, extents: Mapping[Axes, int], markers: Array) -> Contents:
    """Lengths, positions and the like, which the reference does not check. They shrink with what they may count."""
    values = example[example >= 0]
    low, high = min(int(values.min()), 1), max(int(values.max()), 1)  # zeros would hide a kernel that ignores them
    exact = [axes for axes, length in extents.items() if length == high]
    near = [axes for axes, length in extents.items() if high <= length <= 2 * high]

    def most(now: Shapes) -> int:
        ratios = {axes: _least([axes])(now) / max(extents[axes], 1) for axes in near or extents}
        if near:
            return int(high * min(*ratios.values(), math.inf if exact else 1.0))
        return int(high * math.prod(min(ratio, 1.0) for axes, ratio in ratios.items() if len(axes) == 1))

    def make(drawn: Array, rng: Generator, now: Shapes) -> Array:
        top = max(most(now), low)
        made = rng.integers(low, top, drawn.shape, endpoint=True)
        made.flat[: int(made.size > 1)] = top
        return made

    return _with_order(Contents(make), example, markers)


def _with_order(contents: Contents, example: Array, markers: Array) -> Contents:
    """Sorted if the example is, and with its markers. Counting up is what people type, and promises nothing."""
    is_sorted = bool(example.ndim) and not markers.size and (np.diff(example) >= 0).all() and np.ptp(example) > 0
    is_sorted = is_sorted and not _is_arange(example) and (example.shape[-1] > 3 or example.flat[0] == 0)
    if not (is_sorted or markers.size):
        return contents
    starts_at_zero = is_sorted and not example[..., 0].any()
    marked = example < 0
    is_padded = example.ndim > 1 and marked.any() and (np.diff(marked.astype(int)) >= 0).all()
    draw_marked = mask_like(marked)[0] if is_padded else lambda shape, rng: rng.random(shape) < max(marked.mean(), 0.2)

    def make(drawn: Array, rng: Generator, shapes: Shapes) -> Array:
        made = contents.make(drawn, rng, shapes) if contents.make else drawn
        if not is_sorted:
            return np.where(draw_marked(made.shape, rng), markers[0], made)
        made = np.sort(made)
        made[..., : int(starts_at_zero)] = 0
        return made

    note = "stays sorted" if is_sorted else f"has some {markers[0]}"
    return replace(contents, make=make, note=" and ".join(filter(None, (contents.note, note))))
