"""One call, from its case to a result."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.exceptions import AxisError

from optest.backends.isolation.session import Session
from optest.cases.footprints import elements_in
from optest.cases.jobs import Job
from optest.cases.repeating import tile_of
from optest.errors import OptestError, described
from optest.formats.elements import FORMATS, Array
from optest.ops import limits
from optest.ops.leaves import owner
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict, combined
from optest.run.repeated import run_repeated
from optest.run.replay.allowance import allowance, is_exhaustion
from optest.run.replay.cases import Caveat, Staged, require_size, with_gradients
from optest.run.replay.inputs import make_inputs
from optest.run.replay.model import Skip
from optest.run.results import Result, conclude
from optest.run.trials import request_of, try_expectation

GRADIENT_ELEMENTS = 2**22  # inputs and outputs together: differences take hundreds of calls of the reference
# Wrong whatever the call, and whatever the reference knows.
_ALWAYS_WRONG = ("crashed", "timeout", "out_of_bounds", "unsupported", "modified", "device")
_REFUSALS = {"raised", "not_raised", "no_backward"}  # findings that come with no result
# What NumPy raises for operands that do not go together. Any other error is a gap in the reference.
_OBJECTIONS = (ValueError, IndexError, ZeroDivisionError)


@dataclass(frozen=True)
class Judged:
    result: Result
    note: str = ""
    gradients: bool = False  # whether they were judged
    seen: Finding | None = None  # what was wrong with a call that a caveat leaves without a verdict
    dispute: tuple[Result, Expectation] | None = None  # the failure that a caveat has turned into this skip


class Unjudgeable(Skip):
    """The kernel returned something that the spec could not judge."""


@dataclass(frozen=True)
class Trial:
    """A staged call, and a session that has its job's kernel loaded."""

    staged: Staged
    job: Job
    session: Session
    version: str


@np.errstate(all="ignore")
def judge_call(trial: Trial) -> Judged:
    staged, job = trial.staged, trial.job
    if judged := _judge_model_sized(trial):
        return judged
    require_size(staged.call, limits.CASE_ELEMENTS)
    with allowance(job.timeout):
        inputs, unmade = make_inputs(staged, job.seed)
        expectation = Expectation(job, staged.case, inputs)
        objection = None if staged.invalid else _objection(expectation)
    if staged.invalid or objection:
        return _judge_invalid(trial, inputs, objection)
    outputs = sum(each.size for each in expectation.sample.outputs.values())
    if outputs > limits.CASE_ELEMENTS:
        raise Skip(f"too large: the results have {outputs:,} elements; the limit is {limits.CASE_ELEMENTS:,}")
    caveats = (*staged.caveats, *([Caveat(unmade)] if unmade else []))
    verdict = _verdict(trial, expectation)
    if staged.contradictory and {each.kind for each in verdict.findings} == {"raised"}:
        return replace(
            _concluded(trial, expectation, Verdict(judged=1)), note="an invalid call, which the kernel refused"
        )
    if _is_exact(expectation):
        caveats = tuple(each for each in caveats if not each.of_kind or _is_about_forms(verdict))
    judged = _concluded(trial, expectation, verdict, caveats)
    if (forward := judged.result).status != "passed" or not _has_gradients(trial, expectation):
        return judged
    if outputs + sum(each.size for each in inputs.values()) > GRADIENT_ELEMENTS:
        return Judged(forward, f"gradients were not judged: the call has over {GRADIENT_ELEMENTS:,} elements")
    return _with_backward(trial, forward, inputs, caveats)


def _judge_model_sized(trial: Trial) -> Judged | None:
    """By a tile of repeated rows. None unless the call is large, has such rows, and is just what the spec describes."""
    staged, job = trial.staged, trial.job
    is_drawn = all(each.values is None for each in staged.call.operands.values())
    if (
        elements_in(staged.case) <= GRADIENT_ELEMENTS
        or staged.invalid
        or staged.caveats
        or staged.contradictory
        or not is_drawn
    ):
        return None
    with allowance(job.timeout):
        tile = tile_of(job.op, staged.case, job.dtype, job.seed)
    if not tile.rows or elements_in(tile.case) > limits.CASE_ELEMENTS:
        return None
    forward, case = run_repeated(job, staged.case, trial.session, trial.version, tile), with_gradients(staged)
    wanted = [leaf for leaf in staged.call.wrt if owner(leaf) in job.op.grad]
    if forward.status != "passed" or not (wanted and job.kernel.derivatives):
        return Judged(forward)
    backward = run_repeated(job, case, trial.session, trial.version)
    if backward.status == "skipped":
        return Judged(forward, f"gradients were not judged: {backward.verdict.skipped or 'none is defined here'}")
    return Judged(replace(backward, case=staged.case) if backward.status == "passed" else backward, gradients=True)


def _verdict(trial: Trial, expectation: Expectation) -> Verdict:
    try:
        return try_expectation(expectation, trial.session)
    except OptestError as error:
        request_of(expectation)  # raises again if the kernel had no part in it
        raise Unjudgeable(f"the spec cannot judge this result: {str(error).splitlines()[0]}") from None


def _is_exact(expectation: Expectation) -> bool:
    """Whether the reference takes integers to integers that the dtype holds, which leaves no room for a convention."""
    formats, outputs = expectation.formats, expectation.sample.outputs
    return FORMATS[expectation.job.dtype].kind == "int" and all(
        each.dtype.kind == "i" and formats[leaf].kind == "int" and np.array_equal(formats[leaf].round(each), each)
        for leaf, each in outputs.items()
    )


def _is_about_forms(verdict: Verdict) -> bool:
    return any(each.kind in ("dtype", "shape", "malformed", *_REFUSALS) for each in verdict.findings)


def _has_gradients(trial: Trial, expectation: Expectation) -> bool:
    op = trial.job.op
    inputs = any(expectation.input_format(leaf).inexact for leaf in trial.staged.call.wrt if owner(leaf) in op.grad)
    outputs = any(fmt.inexact for leaf, fmt in expectation.formats.items() if owner(leaf) in op.differentiable)
    return inputs and outputs and trial.job.kernel.derivatives > 0


def _objection(expectation: Expectation) -> BaseException | None:
    """What the reference raises."""
    try:
        expectation.sample  # noqa: B018 - it is cached
    except OptestError as error:
        if is_exhaustion(error):
            raise
        return error.__cause__ or error
    return None


def _judge_invalid(trial: Trial, inputs: dict[str, Array], objection: BaseException | None) -> Judged:
    staged = trial.staged
    why = f"the reference raises {described(objection).splitlines()[0]:.200}" if objection else staged.invalid
    if staged.call.vetted or not (staged.invalid or isinstance(objection, _OBJECTIONS)):
        raise Skip(f"the spec does not cover this call: {why}")
    expectation = Expectation(trial.job, replace(staged.case, raises=True), inputs)
    verdict = try_expectation(expectation, trial.session)
    # An error with no cause in the shapes may be the reference's own limit.
    explained = staged.invalid or staged.fit.wrong_length or isinstance(objection, AxisError)
    caveats = [each for each in staged.caveats if not each.findings and not staged.call.invalid]
    judged = _concluded(trial, expectation, verdict, (*caveats, *([] if explained else [Caveat(why)])))
    return Judged(
        judged.result, "" if judged.result.status == "skipped" else f"an invalid call: {why}", seen=judged.seen
    )


def _with_backward(trial: Trial, forward: Result, inputs: dict[str, Array], caveats: tuple[Caveat, ...]) -> Judged:
    expectation = Expectation(trial.job, with_gradients(trial.staged), inputs)
    try:
        verdict = try_expectation(expectation, trial.session)
    except OptestError as error:
        return Judged(forward, f"gradients were not judged: {str(error).splitlines()[0]}")
    judged = _concluded(trial, expectation, verdict, caveats)
    backward = judged.result
    if backward.status == "skipped" and not verdict.findings:
        return Judged(forward, f"gradients were not judged: {backward.verdict.skipped or 'none is defined here'}")
    if backward.status != "passed":
        return replace(judged, gradients=backward.status != "skipped")
    both = replace(combined([forward.verdict, backward.verdict]), worst_ulp=forward.verdict.worst_ulp)
    return Judged(
        replace(forward, verdict=replace(both, error=forward.verdict.error, bits=verdict.bits)), gradients=True
    )


def _concluded(trial: Trial, expectation: Expectation, verdict: Verdict, caveats: tuple[Caveat, ...] = ()) -> Judged:
    case = expectation.case
    result = conclude(trial.job, case, verdict, trial.version, expectation)
    # A stray write may not end the process until an innocent call runs.
    if any(issue.crashes for issue in result.watching) or (case.raises and verdict.findings):
        trial.session.restart()
    kinds = {finding.kind for finding in result.findings}
    if result.status != "failed" or kinds & set(_ALWAYS_WRONG):
        return Judged(result)
    for caveat in caveats:
        if not caveat.findings or kinds <= set(caveat.findings):
            skipped = Verdict(skipped=f"{caveat.reason}, so this is no verdict")
            dispute = (result, expectation) if kinds - _REFUSALS else None
            return Judged(
                conclude(trial.job, case, skipped, trial.version, expectation), dispute=dispute, seen=result.findings[0]
            )
    return Judged(result)
