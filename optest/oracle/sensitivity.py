"""Asking the reference how far it moves, and which other answers the contract allows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from optest.errors import OptestError
from optest.formats.elements import Array
from optest.ops.marks import Marks, Reference, relative_to
from optest.oracle.budget import Budget
from optest.oracle.finite_differences import gaussian

PROBES = 32
SIDES = range(24)
_LEAST_PROBE = 2.0**-44  # a smaller move can vanish in the reference's own rounding
_LONGEST_PROBE = 16  # times the usual one
_STORED_PROBE = 2.0**-20


@dataclass(frozen=True)
class Sample:
    """The reference at one set of inputs."""

    reference: Reference
    inputs: Mapping[str, Array]
    outputs: Mapping[str, Array]
    marks: Marks  # as the evaluation of `outputs` left them
    elementwise: bool

    @cached_property
    def inexact(self) -> dict[str, Array]:
        return {leaf: array for leaf, array in self.inputs.items() if array.dtype.kind in "fc"}

    def at(self, changed: Mapping[str, Array], marks: Marks | None = None) -> dict[str, Array]:
        return self.reference({**self.inputs, **changed}, marks or Marks(held=self.marks.steps))

    def near(self, leaf: str, changed: Mapping[str, Array], marks: Marks | None = None) -> Array:
        """One output at other inputs: NaN if those lie outside the reference's domain or change its shape."""
        try:
            moved = self.at(changed, marks).get(leaf)
        except OptestError:
            moved = None
        shape = self.outputs[leaf].shape
        return moved if moved is not None and moved.shape == shape else np.full(shape, np.nan)


def evaluate(reference: Reference, inputs: Mapping[str, Array], elementwise: bool = False) -> Sample:
    marks = Marks()
    return Sample(reference, inputs, reference(inputs, marks), marks, elementwise)


def spreads(sample: Sample, leaf: str, budget: Budget, wanted: Array) -> Iterator[tuple[Array, Array | float]]:
    """The spread from the inputs and from stored values after each further probe, at least where it is `wanted`."""
    if (part := _part(sample, leaf, wanted)) is None:
        yield from _spreads(sample, leaf, budget)
        return
    for found in _spreads(part, leaf, budget):
        spread, stored = np.zeros((2, *wanted.shape))
        spread[wanted], stored[wanted] = found
        yield spread, stored


def _part(sample: Sample, leaf: str, wanted: Array) -> Sample | None:
    """A large elementwise op at some of its elements, if its reference can be had there."""
    if not sample.elementwise or wanted.size < 1000 or wanted.mean() > 0.5:
        return None
    try:
        inputs = {name: np.broadcast_to(array, wanted.shape)[wanted] for name, array in sample.inputs.items()}
        part = evaluate(sample.reference, inputs, elementwise=True)
    except (OptestError, ValueError):
        return None
    return part if np.array_equal(part.outputs[leaf], sample.outputs[leaf][wanted], equal_nan=True) else None


def _spreads(sample: Sample, leaf: str, budget: Budget) -> Iterator[tuple[Array, Array | float]]:
    base = sample.outputs[leaf] * 1.0  # a reference may give booleans for an output of numbers
    size = max(budget.probe_size, _LEAST_PROBE)
    # Near underflow, whatever is computed from a value has an absolute error, or is flushed.
    flushes = "subnormals" not in budget.rule.keeps
    least_size = budget.compute.smallest_normal / (budget.compute.unit_roundoff if flushes else 1)
    sizes = {name: relative_to(array, least_size) for name, array in sample.inexact.items()}
    spread: Array = np.zeros(base.shape)
    stored: Array | float = 0.0

    def moved(noise: Mapping[str, Array], marks: Marks) -> Array:
        inputs = {name: sample.inputs[name] + sizes[name] * each for name, each in noise.items()}
        return np.abs(sample.near(leaf, inputs, marks) - base)

    def along(probe: int, noise: Mapping[str, Array], times: int) -> Array:
        marks = Marks(sample.marks.steps, probe, times * size, least_size)
        return moved({name: times * each for name, each in noise.items()}, marks)

    for probe in range(PROBES):
        # A marked sum's error grows with its terms, and can carry it past a near tie that short probes do not see.
        if probe == PROBES // 2 and "inexact" in sample.marks.used:
            size *= min(float(np.sqrt(np.max(budget.terms, initial=1.0))), _LONGEST_PROBE)
        noise = {name: size * each for name, each in _noise(probe, sample.inexact).items()}
        least = _without_jumps(partial(along, probe, noise))
        spread = np.maximum(spread, np.where(np.isfinite(least), least, 0.0) / size)
        if "stored" in sample.marks.used and budget.narrow:
            marks = Marks(sample.marks.steps, probe, stored_noise=_STORED_PROBE, storage=budget.storage)
            stored = np.fmax(stored, moved({}, marks) / _STORED_PROBE)
        yield spread, stored


def _without_jumps(moved: Callable[[int], Array]) -> Array:
    """Of a probe and its mirror image the smaller move counts, so that crossing a discontinuity cannot inflate it.

    Beside a kink, as of a relu, one of them is flat. The other then counts as far as a second step moves on.
    """
    sides = {way: moved(way) for way in (1, -1)}
    least: Array = np.fmin(*sides.values())
    for way, move in sides.items():
        if (is_lopsided := move > 4 * sides[-way]).any():
            onward = np.minimum(move, np.abs(moved(2 * way) - move))
            least = np.where(is_lopsided & (onward > least), onward, least)
    return least


def _noise(probe: int, like: Mapping[str, Array]) -> dict[str, Array]:
    stops = np.cumsum([array.size for array in like.values()], dtype=int).tolist()
    flat = gaussian(probe, max(stops, default=0))
    return {
        name: flat[stop - array.size : stop].reshape(array.shape)
        for (name, array), stop in zip(like.items(), stops, strict=True)
    }


def _sides(sample: Sample, budget: Budget, probes: range) -> Iterator[Marks]:
    """Marks that take each step on one side or the other: all up, all down, and then each its own way."""
    if "step" not in sample.marks.used:
        return
    nudge = budget.storage.epsilon if budget.narrow else 4 * budget.compute.unit_roundoff
    for probe in probes:
        if probe < 2:
            yield Marks(nudge=(nudge, -nudge)[probe], storage=budget.storage)
        elif not sample.elementwise:
            yield Marks(seed=probe, nudge=nudge, scatter=3.0, storage=budget.storage)


def other_sides(sample: Sample, leaf: str, budget: Budget, probes: range = SIDES) -> Iterator[Array]:
    """The output with near ties broken in other ways."""
    return (sample.near(leaf, {}, marks) for marks in _sides(sample, budget, probes))


def on_steps(sample: Sample, leaf: str, budget: Budget) -> Array:
    """The outputs that depend on how a near tie is broken, if only in their slopes."""
    found = np.zeros(sample.outputs[leaf].shape, bool)
    if "step" not in sample.marks.used:
        return found
    rng = np.random.default_rng(0)
    moved = {name: each + 1e-3 * rng.standard_normal(each.shape) for name, each in sample.inexact.items()}
    base = sample.near(leaf, moved)
    for marks in _sides(sample, budget, SIDES):
        sample.near(leaf, {}, marks)
        found |= ~np.isclose(
            sample.near(leaf, moved, Marks(held=marks.steps)), base, rtol=1e-12, atol=0, equal_nan=True
        )
    return found


def alternatives(sample: Sample, leaf: str, budget: Budget) -> Iterator[Array]:
    """Other results that a sound kernel may give."""
    keeps, base = budget.rule.keeps, sample.outputs[leaf]
    for side in other_sides(sample, leaf, budget):
        # A NaN says that the side is outside the domain, unless it may be an input's.
        is_taken = any(np.isnan(each).any() for each in sample.inexact.values()) and not np.isnan(side).all()
        yield side if is_taken else np.where(np.isnan(side), base, side)
    tiny = budget.compute.smallest_normal
    if "subnormals" not in keeps and base.dtype.kind in "fc":
        yield np.where(np.abs(base) < tiny, 0.0, base)
    flushable = {name: np.abs(array) < tiny for name, array in sample.inexact.items()}
    if "subnormals" not in keeps and any(sample.inputs[name][mask].any() for name, mask in flushable.items()):
        flushed = {name: sample.inputs[name] * ~mask for name, mask in flushable.items()}
        yield _sound(sample, leaf, flushed, Marks())
    if (
        "limits" not in keeps
        and base.dtype.kind == "f"
        and any(np.isinf(each).any() for each in sample.inexact.values())
    ):
        yield from _at_infinity(sample, leaf, budget)
    if budget.compute.precision >= np.finfo(np.float64).nmant and budget.rule.accuracy != "exact":
        # Against a float64 kernel, NumPy may be the inexact one.
        longer = {name: each.astype(np.result_type(each, np.longdouble)) for name, each in sample.inexact.items()}
        yield _sound(sample, leaf, longer, Marks(held=sample.marks.steps))


def _sound(sample: Sample, leaf: str, changed: Mapping[str, Array], marks: Marks) -> Array:
    """The output at other inputs, or the plain one where the reference cannot take them."""
    try:
        moved = sample.at(changed, marks)[leaf]
    except OptestError:
        return sample.outputs[leaf]
    return moved if moved.shape == sample.outputs[leaf].shape else sample.outputs[leaf]


def unmasked(sample: Sample, leaf: str) -> tuple[Sample, Array] | None:
    """The point with finite inputs, and the outputs that are NaN only because a zero weight met a NaN or an infinity.

    A kernel may skip a masked element, and so give the result that does not depend on it.
    """
    if sample.elementwise or not np.isnan(sample.outputs[leaf]).any():
        return None
    first, *others = (
        {name: np.where(np.isfinite(each), each, stand_in) for name, each in sample.inexact.items()}
        for stand_in in (0.75, 1e4, -1e4)
    )
    base, high, low = (sample.near(leaf, inputs, Marks()) for inputs in (first, *others))
    mask = np.isnan(sample.outputs[leaf]) & (base == high) & (base == low)
    return (evaluate(sample.reference, {**sample.inputs, **first}), mask) if mask.any() else None


def _at_infinity(sample: Sample, leaf: str, budget: Budget) -> Iterator[Array]:
    """The limit where the formula gives NaN, and NaN for the limit.

    An op over rows may lose a finite result only if its own formula breaks down somewhere: a mask of -inf must work.
    """
    base = sample.outputs[leaf]
    limits = []
    for way in (1, -1):  # a limit exists only if it does not matter which infinity is the larger
        huge = {}
        for number, (name, array) in enumerate(sample.inexact.items()):
            rank = np.arange(array.size).reshape(array.shape) / max(array.size, 1) + number
            huge[name] = np.where(np.isinf(array), np.sign(array) * 1e100 * 4.0 ** (way * rank), array)
        limit = sample.near(leaf, huge, Marks())
        limits.append(np.where(np.abs(limit) > 1e60, limit * np.inf, np.where(np.abs(limit) < 1e-60, 0.0, limit)))
    yield np.where(np.isnan(base) & np.isclose(limits[0], limits[1], rtol=1e-9, atol=0), limits[0], base)
    undefined = np.isnan(base).any() and not any(np.isnan(array).any() for array in sample.inexact.values())
    if budget.rule.accuracy != "exact":
        free = np.isinf(base) | sample.elementwise | undefined
        spoiled = {name: np.where(np.isinf(array), np.nan, array) for name, array in sample.inexact.items()}
        yield np.where(free & np.isnan(_sound(sample, leaf, spoiled, Marks())), np.nan, base)
