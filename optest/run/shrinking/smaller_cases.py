"""Variants of a case with shorter axes, fewer axes, or more of its defaults. Each is one that the spec allows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from optest.cases.arrays import input_layout, make_inputs
from optest.cases.geometry import resolve, with_length
from optest.cases.jobs import Job, holds
from optest.cases.layouts import representable
from optest.cases.model import UPSTREAM, Axis, Case, Factors
from optest.cases.traits import is_elementwise
from optest.errors import OptestError, Place
from optest.formats.elements import Array, Shape
from optest.ops.expressions import Expression
from optest.ops.leaves import owner
from optest.ops.model import Listed, Op
from optest.run.shrinking.attempts import Failure, Variant

_ROUND_LENGTHS = sorted({*range(1, 8), *(2**power + more for power in range(3, 27) for more in (0, 1))})


def is_free(op: Op, leaf: str) -> bool:
    """Whether an input may hold any values in its range. One with `make` has a structure that only that knows."""
    input_ = op.inputs[owner(leaf)]
    made_from = input_.counts and any(each.make and owner(leaf) in each.make.names for each in op.inputs.values())
    return not input_.make and not made_from


def completed(job: Job, case: Case, chosen: Mapping[str, Array]) -> dict[str, Array]:
    """All the inputs, with those that are not `chosen` drawn or made as the spec says."""
    op = job.op
    inputs = {leaf: representable(array, input_layout(op, case, leaf)) for leaf, array in chosen.items()}
    if not all(is_free(op, name) for name in op.inputs) or case.shapes.keys() - {*chosen, *case.factors.omitted}:
        listed = case.factors.listed or Listed(Place(str(op.path)), {}, {}, {}, {})
        literals = {**listed.literals, **{leaf: array for leaf, array in inputs.items() if leaf in op.inputs}}
        pinned = replace(case, factors=replace(case.factors, listed=replace(listed, literals=literals)))
        inputs = make_inputs(op, pinned, job.dtype, job.seed, is_elementwise(op)) | inputs
    return {leaf: array for leaf, array in inputs.items() if owner(leaf) not in case.factors.omitted}


class Reshaper:
    def __init__(self, job: Job, wheres: Sequence[Expression]) -> None:
        self._job, self._wheres = job, wheres

    def axes(self, failure: Failure) -> list[Axis]:
        """The longest first."""
        factors = self._recipe(failure.variant.case)
        lengths = factors.lengths if factors else {}
        return sorted(lengths, key=lambda axis: -lengths[axis])

    def shorter(self, failure: Failure, axis: Axis) -> Iterator[Variant]:
        """The shortest first. A fault in a tail comes and goes with the length, so bisection alone would miss it."""
        if not (factors := self._recipe(failure.variant.case)):
            return
        now = factors.batch[axis] if isinstance(axis, int) else factors.dims[axis]
        lengths = {*_ROUND_LENGTHS, *(now - (now >> power) for power in range(1, now.bit_length()))}
        if isinstance(axis, str):
            dim = self._job.op.dims[axis]
            lengths = set(filter(dim.admits, {*lengths, *dim.lengths, dim.least}))
        for length in sorted(each for each in lengths if 0 < each < now):
            yield from self._variants(failure, with_length(factors, axis, length))

    def scaled_down(self, large: Case) -> Iterator[Case]:
        """Stand-ins for a case that is too large to shrink step by step. Each keeps its last, partial block."""
        factors = replace(large.factors, dims=dict(large.dims))
        lengths = factors.lengths
        for divisor in (256, 16) if lengths else ():
            axis = max(lengths, key=lengths.__getitem__)
            length = lengths[axis] // divisor // 64 * 64 + lengths[axis] % 64
            is_allowed = isinstance(axis, int) or self._job.op.dims[axis].admits(length)
            if 0 < length < lengths[axis] and is_allowed and (case := self._case(with_length(factors, axis, length))):
                yield from [case] * (not case.raises)

    def simpler(self, failure: Failure) -> Iterator[Variant]:
        if factors := self._recipe(failure.variant.case):
            for each in (*_nearer_defaults(factors, list(failure.variant.inputs)), *_with_fewer_axes(factors)):
                if each != factors:
                    yield from self._variants(failure, each)

    def _recipe(self, case: Case) -> Factors | None:
        """One that gives this case, and spells no shape out."""
        factors = replace(case.factors, dims=dict(case.dims))
        if factors.strides:
            return None  # they fit no other shape
        if not (listed := factors.listed):
            return factors
        if listed.raises:
            return None  # nothing says what makes the call invalid
        factors = replace(factors, listed=replace(listed, dims={}, shapes={}, literals={}))
        batches = (shape[:rank] for shape in case.shapes.values() for rank in range(len(shape) + 1))
        recipes = (replace(factors, batch=batch) for batch in (factors.batch, *batches))
        return next((each for each in recipes if (same := self._case(each)) and same.shapes == case.shapes), None)

    def _case(self, factors: Factors) -> Case | None:
        job = self._job
        try:
            case = resolve(job.op, factors, job.op.attrs.keys() & job.kernel.names)
            if case and job.op.requires and not job.op.requires.holds({"dtype": job.dtype, **case.extents()}):
                return None
            return case if case and all(holds(each, case, job.dtype, job.device) for each in self._wheres) else None
        except OptestError:
            return None

    def _variants(self, failure: Failure, factors: Factors) -> Iterator[Variant]:
        """With the part of the old values that holds the wrong element, then their start, then their end."""
        old, op = failure.variant, self._job.op
        case = self._case(factors)
        if not case or case.raises != old.case.raises or case.largest > max(old.case.largest, 64):
            return
        case = replace(case, name=old.case.name, earlier=case.earlier and replace(case.earlier, name=old.case.name))
        kept = {leaf: array for leaf, array in old.inputs.items() if leaf in case.shapes and is_free(op, leaf)}
        tried = set()
        for at in (_witness(failure), {}, None):
            chosen = {leaf: _cropped(array, case.shapes[leaf], at) for leaf, array in kept.items()}
            for leaf, array in chosen.items():
                if (bound := op.inputs[owner(leaf)].index_into) and array.size:
                    count = int(bound.evaluate(case.extents()))
                    chosen[leaf] = np.asarray(array.astype(np.int64) % count - count * (array < 0))
            if (key := b"".join(array.tobytes() for array in chosen.values())) not in tried:
                tried.add(key)
                try:
                    inputs = completed(self._job, case, chosen)
                except OptestError:
                    return
                yield replace(old, case=case, inputs=inputs)


def _witness(failure: Failure) -> dict[int, int]:
    """Where the wrong element lies along an axis of each length."""
    finding = failure.finding
    index = finding.facts.get("index")
    if finding.elements is None or not isinstance(index, tuple):
        return {}
    return dict(zip(finding.elements.got.shape, index, strict=False))


def _cropped(array: Array, shape: Shape, at: Mapping[int, int] | None) -> Array:
    """Windows that end at the positions `at`, or for None at the ends."""
    if array.ndim != len(shape) or any(new > old for new, old in zip(shape, array.shape, strict=True)):
        return np.resize(array, shape)
    pairs = list(zip(shape, array.shape, strict=True))
    stops = [old if at is None else max(at.get(old, 0) + 1, new) for new, old in pairs]
    return np.array(array[tuple(slice(stop - new, stop) for stop, new in zip(stops, shape, strict=True))])


def _with_fewer_axes(factors: Factors) -> Iterator[Factors]:
    """The last of the swept axes stays, as a kernel treats a scalar apart."""
    for axis in (
        at for at, length in enumerate(factors.batch) if length == 1 and len(factors.batch) + len(factors.dims) > 1
    ):
        fewer = (
            tuple(each for at, each in enumerate(batch, len(factors.batch) - len(batch)) if at != axis)
            for batch in (factors.batch, *factors.broadcast.values())
        )
        dropped = replace(factors, batch=next(fewer), broadcast=dict(zip(factors.broadcast, fewer, strict=True)))
        yield dropped
        if factors.along and isinstance(along := factors.along[0], int) and along not in (0, -1):
            yield replace(dropped, along=(along - 1 if along > 0 else along + 1,))
    if len(factors.batch) > 1 and not factors.broadcast:
        yield replace(factors, batch=(math.prod(factors.batch),))


def _nearer_defaults(factors: Factors, leaves: Sequence[str]) -> Iterator[Factors]:
    for order in range(factors.order):
        yield replace(factors, order=order, frozen=(), unused=())
    yield replace(factors, layout="contiguous", layout_target=None)
    if factors.layout != "contiguous" and factors.layout_target is None and len(leaves) + factors.order > 1:
        targets = [*dict.fromkeys(map(owner, leaves)), *[UPSTREAM] * bool(factors.order)]
        yield from (replace(factors, layout_target=name) for name in targets)
    yield replace(factors, broadcast={}, numbers=())
    yield replace(factors, along=())
    yield replace(factors, frozen=(), unused=())
    yield from (replace(factors, picks={**factors.picks, name: 0}) for name, pick in factors.picks.items() if pick)
    yield replace(factors, history="", history_target=None)
    yield replace(factors, numbers=())
    if listed := factors.listed:
        for name in listed.attrs:
            rest = {other: value for other, value in listed.attrs.items() if other != name}
            yield replace(factors, listed=replace(listed, attrs=rest))
