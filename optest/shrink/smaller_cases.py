"""Variants of a case with shorter axes, fewer axes, or more of its defaults. Each is one that the spec allows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from optest.calls import owner
from optest.cases.arrays import input_layout, make_inputs
from optest.cases.geometry import resolve
from optest.cases.layouts import representable
from optest.cases.model import CALLED_TWICE, UPSTREAM, Axis, Case, Recipe
from optest.cases.traits import is_elementwise
from optest.engine.jobs import Job
from optest.errors import OptestError, Place
from optest.formats import Array
from optest.shrink.attempts import Failure, Variant
from optest.specs.expressions import Expression
from optest.specs.model import Listed, Shape, Spec

_ROUND_LENGTHS = sorted({*range(1, 8), *(2**power + more for power in range(3, 27) for more in (0, 1))})


def is_free(spec: Spec, leaf: str) -> bool:
    """Whether an input may hold any values in its range. One with `make` has a structure that only that knows."""
    input_ = spec.inputs[owner(leaf)]
    made_from = input_.counts and any(each.make and owner(leaf) in each.make.names for each in spec.inputs.values())
    return not input_.make and not made_from


def completed(job: Job, case: Case, chosen: Mapping[str, Array]) -> dict[str, Array]:
    """All the inputs, with those that are not `chosen` drawn or made as the spec says."""
    spec = job.spec
    inputs = {leaf: representable(array, input_layout(spec, case, leaf)) for leaf, array in chosen.items()}
    if not all(is_free(spec, name) for name in spec.inputs) or case.shapes.keys() - {*chosen, *case.recipe.omitted}:
        listed = case.recipe.listed or Listed(Place(str(spec.path)), {}, {}, {}, {})
        literals = {**listed.literals, **{leaf: array for leaf, array in inputs.items() if leaf in spec.inputs}}
        pinned = replace(case, recipe=replace(case.recipe, listed=replace(listed, literals=literals)))
        inputs = make_inputs(spec, pinned, job.dtype, job.seed, is_elementwise(spec)) | inputs
    return {leaf: array for leaf, array in inputs.items() if owner(leaf) not in case.recipe.omitted}


class Reshaper:
    def __init__(self, job: Job, wheres: Sequence[Expression]) -> None:
        self._job, self._wheres = job, wheres

    def axes(self, failure: Failure) -> list[Axis]:
        """The longest first."""
        recipe = self._recipe(failure.variant.case)
        lengths: dict[Axis, int] = dict([*enumerate(recipe.batch), *recipe.dims.items()]) if recipe else {}
        return sorted(lengths, key=lambda axis: -lengths[axis])

    def shorter(self, failure: Failure, axis: Axis) -> Iterator[Variant]:
        """The shortest first. A fault in a tail comes and goes with the length, so bisection alone would miss it."""
        if not (recipe := self._recipe(failure.variant.case)):
            return
        now = recipe.batch[axis] if isinstance(axis, int) else recipe.dims[axis]
        lengths = {*_ROUND_LENGTHS, *(now - (now >> power) for power in range(1, now.bit_length()))}
        if isinstance(axis, str):
            dim = self._job.spec.dims[axis]
            lengths = set(filter(dim.admits, {*lengths, *dim.lengths, dim.least}))
        for length in sorted(each for each in lengths if 0 < each < now):
            yield from self._variants(failure, _with_length(recipe, axis, length))

    def simpler(self, failure: Failure) -> Iterator[Variant]:
        if recipe := self._recipe(failure.variant.case):
            for each in (*_nearer_defaults(recipe, list(failure.variant.inputs)), *_with_fewer_axes(recipe)):
                if each != recipe:
                    yield from self._variants(failure, each)

    def _recipe(self, case: Case) -> Recipe | None:
        """One that gives this case, and spells no shape out."""
        recipe = replace(case.recipe, dims=dict(case.dims))
        if not (listed := recipe.listed):
            return recipe
        if listed.raises:
            return None  # nothing says what makes the call invalid
        recipe = replace(recipe, listed=replace(listed, dims={}, shapes={}, literals={}))
        batches = (shape[:rank] for shape in case.shapes.values() for rank in range(len(shape) + 1))
        recipes = (replace(recipe, batch=batch) for batch in (recipe.batch, *batches))
        return next((each for each in recipes if (same := self._case(each)) and same.shapes == case.shapes), None)

    def _case(self, recipe: Recipe) -> Case | None:
        job = self._job
        try:
            case = resolve(job.spec, recipe, job.spec.attrs.keys() & job.kernel.names)
            if case and job.spec.requires and not job.spec.requires.holds({"dtype": job.dtype, **case.extents()}):
                return None
            return (
                case if case and all(each.holds(case.facts(job.dtype, job.device)) for each in self._wheres) else None
            )
        except OptestError:
            return None

    def _variants(self, failure: Failure, recipe: Recipe) -> Iterator[Variant]:
        """With the part of the old values that holds the wrong element, then their start, then their end."""
        old, spec = failure.variant, self._job.spec
        case = self._case(recipe)
        if not case or case.raises != old.case.raises or case.largest > max(old.case.largest, 64):
            return
        case = replace(case, name=old.case.name)
        kept = {leaf: array for leaf, array in old.inputs.items() if leaf in case.shapes and is_free(spec, leaf)}
        tried = set()
        for at in (_witness(failure), {}, None):
            chosen = {leaf: _cropped(array, case.shapes[leaf], at) for leaf, array in kept.items()}
            for leaf, array in chosen.items():
                if (bound := spec.inputs[owner(leaf)].index_into) and array.size:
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


def _with_length(recipe: Recipe, axis: Axis, length: int) -> Recipe:
    if isinstance(axis, str):
        return replace(recipe, dims={**recipe.dims, axis: length})

    def changed(batch: Shape) -> Shape:
        at = axis - len(recipe.batch) + len(batch)
        return tuple(min(each, length) if position == at else each for position, each in enumerate(batch))

    own = {name: changed(batch) for name, batch in recipe.broadcast.items()}
    return replace(recipe, batch=changed(recipe.batch), broadcast=own)


def _with_fewer_axes(recipe: Recipe) -> Iterator[Recipe]:
    """The last of the swept axes stays, as a kernel treats a scalar apart."""
    for axis in (
        at for at, length in enumerate(recipe.batch) if length == 1 and len(recipe.batch) + len(recipe.dims) > 1
    ):
        fewer = (
            tuple(each for at, each in enumerate(batch, len(recipe.batch) - len(batch)) if at != axis)
            for batch in (recipe.batch, *recipe.broadcast.values())
        )
        dropped = replace(recipe, batch=next(fewer), broadcast=dict(zip(recipe.broadcast, fewer, strict=True)))
        yield dropped
        if recipe.along and isinstance(along := recipe.along[0], int) and along not in (0, -1):
            yield replace(dropped, along=(along - 1 if along > 0 else along + 1,))
    if len(recipe.batch) > 1 and not recipe.broadcast:
        yield replace(recipe, batch=(math.prod(recipe.batch),))


def _nearer_defaults(recipe: Recipe, leaves: Sequence[str]) -> Iterator[Recipe]:
    for order in range(recipe.order):
        yield replace(recipe, order=order, frozen=(), unused=())
    yield replace(recipe, layout="contiguous", layout_target=None)
    if recipe.layout != "contiguous" and recipe.layout_target is None and len(leaves) + recipe.order > 1:
        targets = [*dict.fromkeys(map(owner, leaves)), *[UPSTREAM] * bool(recipe.order)]
        yield from (replace(recipe, layout_target=name) for name in targets)
    yield replace(recipe, broadcast={})
    yield replace(recipe, along=())
    yield replace(recipe, frozen=(), unused=())
    yield from (replace(recipe, picks={**recipe.picks, name: 0}) for name, pick in recipe.picks.items() if pick)
    if recipe.values == CALLED_TWICE:
        yield replace(recipe, values="normal")
    if listed := recipe.listed:
        for name in listed.attrs:
            rest = {other: value for other, value in listed.attrs.items() if other != name}
            yield replace(recipe, listed=replace(listed, attrs=rest))
