"""Putting a stretched case to a kernel, and holding each tile of the result to the small case's budget."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from optest.backends.calls import InnerTile, Outcome, Request
from optest.backends.isolation.session import Session
from optest.cases.jobs import Job
from optest.cases.model import HUGE, Stretch
from optest.cases.tiling import Stretched, shifted
from optest.checks.judging import judge_case
from optest.formats.elements import FORMATS
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict, combined, combined_natively
from optest.run.capacity import shortage
from optest.run.results import Result, conclude, may_crash
from optest.run.trials import naming_case, request_of


def run_stretched(job: Job, case: Stretched, session: Session, version: str) -> Result:
    with naming_case(job, case), np.errstate(all="ignore"):
        expectation = Expectation(job, case.small, case.small_inputs(job.op, job.dtype, job.seed))
        verdict = _try(expectation, case, session)
    if case.factors.values == HUGE or may_crash(job, case, version):
        session.restart()  # an allocator would keep the gigabytes, or the heap may be damaged
    return conclude(job, case, verdict, version, expectation)


def _try(expectation: Expectation, case: Stretched, session: Session) -> Verdict:
    job = expectation.job
    request = replace(request_of(expectation), scalars={**case.dims, **case.attrs}, stretch=case.stretch)
    for leaf, tile in case.indexed.items():
        if buffer := request.inputs.get(leaf):
            buffer.view()[...] = shifted(buffer.view(), (case.stretch.tiles - 3) * tile)
    needed = _bytes(request, case.stretch)
    if job.device == "cpu" and (cause := shortage(0, needed)):  # only the kernel's process has them, and once
        return Verdict(skipped=cause)
    outcome = session.run(request, job.timeout_of(case))
    # The system kills a process that takes too much.
    if (abort := outcome.abort) and (abort.kind == "out_of_memory" or "killed by SIGKILL" in abort.text):
        return Verdict(skipped=f"out of memory: the tensors alone take {needed / 2**30:.0f} GiB")
    if not outcome.inner_tiles:
        return judge_case(expectation, request, outcome)
    verdicts = [judge_case(expectation, request, _with_middle(outcome, middle)) for middle in outcome.inner_tiles]
    return _whole(verdicts, outcome.inner_tiles, expectation, case.stretch)


def _bytes(request: Request, stretch: Stretch) -> int:
    forms = {leaf: (each.dtype, each.shape) for leaf, each in request.inputs.items() if each}
    forms |= {leaf: form for leaf, form in request.expected.items() if leaf not in request.in_place}
    return sum(
        FORMATS[dtype].itemsize * math.prod(stretch.shape(leaf, shape)) for leaf, (dtype, shape) in forms.items()
    )


def _with_middle(outcome: Outcome, middle: InnerTile) -> Outcome:
    outputs = dict(outcome.outputs)
    for leaf, tile in middle.data.items():
        first, _, last = np.split(outputs[leaf].data, 3)
        outputs[leaf] = replace(outputs[leaf], data=np.concatenate([first, tile, last]))
    return replace(outcome, outputs=outputs)


def _whole(
    verdicts: Sequence[Verdict], inner_tiles: Sequence[InnerTile], small: Expectation, stretch: Stretch
) -> Verdict:
    """Each verdict is on the first tile, one of the middle ones and the last."""
    alike: dict[tuple[str, str], list[tuple[Finding, InnerTile]]] = {}
    for verdict, middle in zip(verdicts, inner_tiles, strict=True):
        for finding in verdict.findings:
            alike.setdefault((finding.kind, finding.subject), []).append((finding, middle))
    read = 2 + sum(each.count for each in inner_tiles)
    findings = tuple(_placed(each, small, stretch, complete=read == stretch.tiles) for each in alike.values())
    if read < stretch.tiles and not findings:
        return Verdict(
            skipped=f"equal tiles gave too many different results: {read:,} of {stretch.tiles:,} were judged"
        )
    judged = min(each.judged for each in verdicts) * read // 3
    elements = sum(math.prod(stretch.shape(leaf, each.shape)) for leaf, each in small.sample.outputs.items())
    natively = partial(combined_natively, verdicts) if findings else None
    return Verdict(findings, judged, max(elements - judged, 0), combined(verdicts).worst_ulp, natively=natively)


def _placed(
    alike: Sequence[tuple[Finding, InnerTile]], small: Expectation, stretch: Stretch, complete: bool
) -> Finding:
    """Findings of one kind as one, with the positions and the count that they have in the whole tensor."""
    worst, home = max(alike, key=lambda each: (each[0].excess, -each[1].first))
    subject = worst.subject
    if not (
        worst.elements
        and subject in stretch.leaves
        and worst.elements.wrong.shape == small.sample.outputs[subject].shape
    ):
        return replace(worst, elements=None)
    facts: dict[str, Any] = {**worst.facts, "whole": False}
    shape = stretch.shape(subject, worst.elements.wrong.shape)
    rows, size = shape[0] // stretch.tiles, math.prod(shape)
    wrong = dict(_wrong_tiles(alike, stretch))
    tile, row = divmod(facts["index"][0], rows)
    facts["index"] = ((0, home.first, stretch.tiles - 1)[tile] * rows + row, *facts["index"][1:])
    facts |= {"count": sum(count for count, _ in wrong.values()), "shape": shape}
    facts["wrong_in_tiles"] = np.any([each.elements.wrong for each, _ in alike if each.elements], axis=0)
    if complete:
        facts["sound_until"] = min(wrong) * size // stretch.tiles + wrong[min(wrong)][1]
    return Finding(worst.kind, subject, worst.excess, facts)


def _wrong_tiles(alike: Sequence[tuple[Finding, InnerTile]], stretch: Stretch) -> Iterator[tuple[int, tuple[int, int]]]:
    """By a tile's number: how many elements are wrong in it and its copies, and the offset of the first."""
    for finding, middle in alike:
        assert finding.elements
        places = (0, 1), (middle.first, middle.count), (stretch.tiles - 1, 1)
        for (number, copies), wrong in zip(places, finding.elements.wrong.reshape(3, -1), strict=True):
            if wrong.any():
                yield number, (copies * int(wrong.sum()), int(wrong.argmax()))
