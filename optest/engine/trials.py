"""One case, from its inputs to a verdict."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from optest.calls import Outcome, Request, Trouble
from optest.cases.model import RESEEDED, Case
from optest.engine.derivatives import judge_derivatives
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job, is_ordinary
from optest.engine.outputs import decoded, judge_forms, judge_outputs
from optest.engine.phases import free_phases, with_phases
from optest.engine.requests import build_request
from optest.errors import OptestError
from optest.isolation.session import Session
from optest.oracle.drift import judge_drifts
from optest.oracle.memory import judge_memory
from optest.oracle.verdict import Verdict, combined, failure


def try_case(job: Job, case: Case, session: Session) -> Verdict:
    """`session` has the job's kernel loaded."""
    return try_expectation(Expectation(job, case), session)


def try_expectation(expectation: Expectation, session: Session) -> Verdict:
    request = with_kernel_phases(request_for(expectation), expectation, session)
    if isinstance(request, Verdict):
        return request
    outcome = session.run(request, expectation.job.timeout_of(expectation.case))
    return verdict_on(expectation, request, outcome, session)


def request_for(expectation: Expectation) -> Request | Verdict:
    """A verdict where there is no call to make."""
    job, case = expectation.job, expectation.case
    if case.raises and job.kernel.names & job.spec.outputs.keys():
        return Verdict(skipped="an invalid call has no output to pass in")
    with naming_case(job, case):
        request = build_request(expectation)
    return (
        Verdict(skipped="no output has a gradient in this case") if case.recipe.order and not request.wrt else request
    )


def with_kernel_phases(request: Request | Verdict, expectation: Expectation, session: Session) -> Request | Verdict:
    """Where outputs have a free phase, a forward call shows the kernel's choice. A verdict if that call goes wrong."""
    job, case = expectation.job, expectation.case
    if isinstance(request, Verdict) or not (free := free_phases(job.spec, request)):
        return request
    forward = replace(request, wrt=(), upstream={})
    with naming_case(job, case):
        outcome = session.run(forward, job.timeout_of(case))
    if outcome.trouble or judge_forms(expectation, outcome).findings:
        return verdict_on(expectation, forward, outcome, session)
    return with_phases(request, {leaf: decoded(outcome.outputs[leaf]) for leaf in free})


def verdict_on(expectation: Expectation, request: Request, outcome: Outcome, session: Session) -> Verdict:
    """Only a reseeded case makes further calls."""
    with naming_case(expectation.job, expectation.case), np.errstate(all="ignore"):
        verdict = judge(expectation, request, outcome)
        if expectation.case.recipe.values == RESEEDED and verdict.judged and not verdict.findings:
            verdict = _judge_seeds(expectation, request, outcome, session)
    return replace(verdict, bits=digest(outcome))


@contextmanager
def naming_case(job: Job, case: Case) -> Iterator[None]:
    try:
        yield
    except OptestError as error:
        raise type(error)(f"{error}\n  in the case {job.id(case)}") from error


def digest(outcome: Outcome) -> str:
    tensors = [
        each for group in (outcome.outputs, outcome.gradients, outcome.second) for each in group.values() if each
    ]
    hashed = hashlib.sha256(repr([(each.dtype, each.data.shape) for each in tensors]).encode())
    for tensor in tensors:
        hashed.update(tensor.data.tobytes())
    return hashed.hexdigest()[:12] if tensors else ""


def _judge_seeds(expectation: Expectation, request: Request, first: Outcome, session: Session) -> Verdict:
    """The same seed must give the same draws, and the next seed independent ones."""
    job = expectation.job
    if job.kernel.sources:
        return Verdict(skipped="compiled code has no generator that optest can seed")
    same, other = (session.run(replace(request, seed=request.seed + step), job.timeout) for step in (0, 1))
    for outcome in (same, other):
        if (verdict := judge(expectation, request, outcome)).findings or verdict.skipped:
            return verdict
    for leaf, tensor in first.outputs.items():
        if tensor.data.tobytes() != same.outputs[leaf].data.tobytes():
            return failure("distribution", leaf, test="same_seed")
    verdict = judge_outputs(expectation, request, replace(first, redrawn=[other.outputs], memory={}))
    return failure("distribution", verdict.findings[0].subject, test="next_seed") if verdict.findings else verdict


def _troubled(trouble: Trouble) -> Verdict:
    if trouble.kind in ("no_layout", "out_of_memory"):
        return Verdict(skipped=trouble.text)
    return failure(trouble.kind, text=trouble.text, stage=trouble.stage)


def judge(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    case, trouble = expectation.case, outcome.trouble
    if case.raises and (trouble is None or trouble.kind == "raised"):
        return Verdict(judged=1) if trouble else failure("not_raised")
    if trouble and not outcome.outputs:
        return _troubled(trouble)
    memory = judge_memory(request, outcome)
    if (forms := judge_forms(expectation, outcome)).findings:
        return combined([forms, memory])
    forward = judge_outputs(expectation, request, outcome)
    if trouble and (trouble.kind, trouble.stage) != ("no_backward", "double_backward"):
        return combined([_troubled(trouble), forward, memory])
    # A branch through wrong results, such as an index out of range, has no gradient to judge.
    if case.recipe.order and not (forward.findings and expectation.job.spec.branch):
        backward = judge_derivatives(expectation, request, outcome)
        # Right forward values do not make a gradient check pass.
        forward = combined([Verdict(forward.findings), backward])
    verdict = combined([memory, forward])
    if not is_ordinary(case) or verdict.findings:
        return replace(verdict, drifts={})
    if expectation.rounds_intermediates or "stored" in expectation.point.marks.used:
        return verdict  # one rounded factor leans a whole row, so only the pool of many cases can show a bias
    findings, _ = judge_drifts(verdict.drifts, one_case=True)
    return replace(verdict, findings=findings)
