"""Putting a model-sized case to a kernel, and holding all of the result to the budget of a tile."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from optest.backends.calls import Outcome, Request, Tensor
from optest.backends.isolation.session import Session
from optest.backends.requests import rearranged
from optest.cases.arrays import input_format, input_layout, input_strides, make_inputs
from optest.cases.footprints import elements_in
from optest.cases.jobs import Job
from optest.cases.layouts import holding, lay_out, strides_of
from optest.cases.model import Case
from optest.cases.repeating import Tile, tile_of
from optest.cases.splitting import elements_of
from optest.cases.traits import is_elementwise
from optest.checks.copies import CHUNK, Folded, folded
from optest.checks.evidence import Evidence
from optest.checks.judging import judge_case
from optest.checks.whole import in_the_whole, judge_whole, results_of, shapes_of
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array, Format
from optest.ops import limits
from optest.ops.leaves import owner
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict, combined, combined_natively, distinct
from optest.run.capacity import shortage
from optest.run.results import Result, conclude
from optest.run.trials import naming_case, request_for

_FOOTPRINTS = 2, 4  # without and with gradients: a tape keeps every value, and its backward makes as many again


def run_repeated(job: Job, case: Case, session: Session, version: str, tile: Tile | None = None) -> Result:
    with naming_case(job, case):
        tile = tile or tile_of(job.op, case, job.dtype, job.seed)
        sizes = (math.prod(shape) * input_format(case, leaf, job.dtype).itemsize for leaf, shape in case.shapes.items())
        if cause := shortage(sum(sizes), tile.footprint * _FOOTPRINTS[case.factors.order]):
            return Result(job, case, "skipped", Verdict(skipped=cause), ())
        expectation = _expectation(job, case, tile)
        return conclude(job, case, _try(expectation, case, tile, session), version, expectation)


def _expectation(job: Job, case: Case, tile: Tile) -> Expectation:
    inputs = {}
    for leaf, array in make_inputs(
        job.op, tile.case, job.dtype, job.seed, is_elementwise(job.op), limits.LISTED_ELEMENTS
    ).items():
        shape = case.shapes.get(leaf, array.shape)
        strides = input_strides(job.op, case, leaf, shape) or strides_of(shape, input_layout(job.op, case, leaf))
        if owner(leaf) not in case.factors.omitted:  # what the whole repeats by a stride of 0, the tile must too
            held = array[tuple(slice(None if stride else 1) for stride in strides)]
            inputs[leaf] = array if held.size == array.size else np.broadcast_to(held, array.shape).copy()
    summed = [*job.op.grad] * bool(case.factors.order) + [*job.op.outputs]
    return Expectation(job, tile.case, inputs, parts=max(tile.copies_in(name) for name in summed))


@np.errstate(all="ignore")
def _try(expectation: Expectation, case: Case, tile: Tile, session: Session) -> Verdict:
    job = expectation.job
    if isinstance(small := request_for(expectation), Verdict):
        return small
    request = rearranged(job, _for_the_whole(small, tile), tile.case, case, tile.rows)
    if tile.doubled:
        request = replace(request, upstream={at: _doubled(at, each, tile) for at, each in request.upstream.items()})
    outcome = session.run(request, 10 * job.timeout)
    whole, is_readable = judge_whole(Evidence(expectation, request, outcome))
    if not is_readable:
        return whole
    results, due = results_of(request, outcome), shapes_of(request)
    folds = {subject: _folded(subject, leaf, each, small, tile) for subject, (leaf, each) in results.items() if each}
    if any(folds[leaf] is None for leaf in outcome.outputs):
        return replace(whole, skipped="a sum of the repeated rows overflows")
    small = replace(small, wrt=tuple(leaf for leaf in small.wrt if folds.get(f"grad_{leaf}", True)))
    if case.factors.order and not small.wrt:
        return replace(whole, skipped="each gradient of the repeated rows overflows")
    shapes = {subject: due[leaf] for subject, (leaf, _) in results.items()}
    parts = [*_judged(expectation, small, outcome, {name: each for name, each in folds.items() if each}, shapes)]
    found, sizes = combined([whole, *parts]), {name: math.prod(shapes[name]) for name in shapes}
    lost = sum(size for name, size in sizes.items() if not folds.get(name, True))
    share = parts[0].judged / max(parts[0].judged + parts[0].left_out, 1)
    judged = round((sum(sizes.values()) - lost) * share)
    natively = partial(combined_natively, parts)
    counts = {"judged": judged, "left_out": sum(sizes.values()) - judged}
    coverage = f"by a tile of {elements_in(tile.case):,} of its {elements_in(case):,} inputs, repeated"
    return replace(found, findings=distinct(found.findings), natively=natively, coverage=coverage, **counts)  # type: ignore[arg-type]


def _for_the_whole(small: Request, tile: Tile) -> Request:
    """A mean of more rows gets a larger upstream gradient, so that each row's gradient is that of the tile."""
    upstream = dict(small.upstream)
    for split, copies in tile.copies.items():
        for leaf in split.averaged & upstream.keys():
            fmt = FORMATS[upstream[leaf].dtype]
            upstream[leaf] = lay_out(fmt.decode(upstream[leaf].view()) * copies, fmt)
    return replace(small, upstream=upstream)


def _doubled(leaf: str, upstream: Buffer, tile: Tile) -> Buffer:
    fmt = FORMATS[upstream.dtype]
    return holding(_scaled(leaf, upstream.view(), fmt, tile, 2.0), fmt, "contiguous", None)


def _scaled(leaf: str, whole: Array, fmt: Format, tile: Tile, factor: float) -> Array:
    """In the rows that count twice."""
    for split, rows in tile.doubled.items():
        if (at := split.positions.get(leaf)) is not None:
            whole, elements = whole.copy(), elements_of(rows, whole.shape[at] // len(tile.rows[split]))
            for some in np.array_split(elements, whole.size // CHUNK + 1):
                whole.swapaxes(0, at)[some] = fmt.encode(fmt.decode(whole.swapaxes(0, at)[some]) * factor)
    return whole


def _folded(subject: str, leaf: str, tensor: Tensor, small: Request, tile: Tile) -> Folded | None:
    """None where a sum of the copies overflows."""
    if tensor.dtype not in FORMATS:
        return folded(tensor.data, FORMATS["float64"], {})
    fmt, shape, sources = FORMATS[tensor.dtype], shapes_of(small)[leaf], dict[int, Array]()
    for split, rows in tile.rows.items():
        if (at := split.positions.get(leaf)) is not None:
            sources[at] = elements_of(rows, shape[at] // (int(rows.max()) + 1))
    found = folded(tensor.data if subject == leaf else _scaled(leaf, tensor.data, fmt, tile, 0.5), fmt, sources)
    is_mean = subject == leaf and any(leaf in each.averaged for each in tile.rows)
    means = math.prod(count for split, count in tile.copies.items() if is_mean and leaf in split.averaged)
    if (copies := tile.copies_in(leaf)) == means:
        return found
    first, farthest = (fmt.decode(each) * means / copies for each in (found.first, found.farthest))
    is_narrow = fmt.max_exponent < fmt.compute.max_exponent
    return (
        None if is_narrow and np.isinf(first).any() else Folded(fmt.encode(first), fmt.encode(farthest), found.places)
    )


def _judged(
    expectation: Expectation,
    small: Request,
    outcome: Outcome,
    folds: Mapping[str, Folded],
    shapes: Mapping[str, tuple[int, ...]],
) -> Iterator[Verdict]:
    """The first copies get every test. The farthest are no fair sample, so only each element of those is judged."""
    is_uniform = all(each.first.tobytes() == each.farthest.tobytes() for each in folds.values())
    for at, copy in enumerate(("first", "farthest")[: 2 - is_uniform]):

        def tiled(tensors: Mapping[str, Tensor | None], prefix: str, copy: str = copy) -> dict[str, Tensor]:
            own = ((leaf, each, folds.get(prefix + leaf)) for leaf, each in tensors.items())
            return {
                leaf: replace(each, data=getattr(fold, copy), shares=()) for leaf, each, fold in own if each and fold
            }

        gradients = {**dict.fromkeys(outcome.gradients), **tiled(outcome.gradients, "grad_")}
        verdict = judge_case(
            expectation, small, Outcome(tiled(outcome.outputs, ""), gradients=gradients, tf32=outcome.tf32)
        )
        findings = (each for each in verdict.findings if not at or "test" not in each.facts)
        places = {name: each.places[at] for name, each in folds.items()}
        yield replace(verdict, findings=tuple(in_the_whole(each, shapes, places) for each in findings), drifts={})
