"""One case, from its inputs to a verdict."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from optest.calls import Outcome, Request, Trouble
from optest.cases.model import RESEEDED, Case
from optest.engine.derivatives import judge_derivatives
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job, is_ordinary
from optest.engine.outputs import Outputs, judge_outputs, read_outputs
from optest.engine.phases import free_phases, with_phases
from optest.engine.requests import build_request
from optest.engine.tf32 import with_tf32_named
from optest.errors import OptestError
from optest.isolation.session import Session
from optest.oracle.drift import judge_drifts
from optest.oracle.memory import judge_memory
from optest.oracle.verdict import Finding, Verdict, combined, distinct, failure
from optest.specs.deadlines import Overdue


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
    with naming_case(job, case):
        chosen = {} if outcome.trouble else read_outputs(expectation, outcome).values
    if not chosen.keys() >= set(free):
        return verdict_on(expectation, forward, outcome, session)
    return with_phases(request, {leaf: chosen[leaf] for leaf in free})


def verdict_on(expectation: Expectation, request: Request, outcome: Outcome, session: Session) -> Verdict:
    """Only a reseeded case makes further calls."""
    with naming_case(expectation.job, expectation.case), np.errstate(all="ignore"):
        judged = partial(judge, request=request, outcome=outcome)
        verdict = with_tf32_named(judged(expectation), expectation, outcome.tf32, judged)
        if expectation.case.recipe.values == RESEEDED and verdict.judged and not outcome.trouble:
            verdict = _judge_seeds(expectation, request, outcome, verdict, session)
    return replace(verdict, bits=digest(outcome))


@contextmanager
def naming_case(job: Job, case: Case) -> Iterator[None]:
    try:
        yield
    except (OptestError, Overdue) as error:
        raise type(error)(f"{error}\n  in the case {job.id(case)}") from error


def digest(outcome: Outcome) -> str:
    tensors = [
        each for group in (outcome.outputs, outcome.gradients, outcome.second) for each in group.values() if each
    ]
    hashed = hashlib.sha256(repr([(each.dtype, each.data.shape) for each in tensors]).encode())
    for tensor in tensors:
        hashed.update(tensor.data.tobytes())
    return hashed.hexdigest()[:12] if tensors else ""


def _judge_seeds(
    expectation: Expectation, request: Request, first: Outcome, so_far: Verdict, session: Session
) -> Verdict:
    """The same seed must give the same draws, and the next seed independent ones."""
    job = expectation.job
    if job.kernel.sources:
        return so_far if so_far.findings else Verdict(skipped="compiled code has no generator that optest can seed")
    same, other = (session.run(replace(request, seed=request.seed + step), job.timeout) for step in (0, 1))
    again = [judge(expectation, request, outcome) for outcome in (same, other)]
    findings = list(combined([so_far, *again]).findings)
    if same.trouble or other.trouble:
        return Verdict(distinct(findings), judged=1) if findings else next(each for each in again if each.skipped)
    for leaf, tensor in first.outputs.items():
        if leaf in same.outputs and tensor.data.tobytes() != same.outputs[leaf].data.tobytes():
            findings.append(Finding("distribution", leaf, facts={"test": "same_seed"}))
    both = replace(first, redrawn=[other.outputs], memory={})
    verdict = judge_outputs(expectation, request, both, read_outputs(expectation, both))
    dependent = (each.subject for each in verdict.findings if each.kind == "distribution")
    findings += [Finding("distribution", leaf, facts={"test": "next_seed"}) for leaf in dependent]
    return replace(verdict, findings=distinct(findings))


def _troubled(trouble: Trouble) -> Verdict:
    if trouble.kind in ("no_layout", "out_of_memory"):
        return Verdict(skipped=trouble.text)
    return failure(trouble.kind, text=trouble.text, stage=trouble.stage, origin=trouble.origin)


def judge(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    """No finding ends the judging: a known issue may excuse it, and must not excuse what it would have hidden."""
    case, trouble = expectation.case, outcome.trouble
    memory = judge_memory(request, outcome)
    if case.raises and (trouble is None or trouble.kind == "raised"):
        return Verdict(judged=1) if trouble else combined([failure("not_raised"), memory])
    if trouble and (case.raises or not outcome.outputs):
        return combined([_troubled(trouble), memory]) if memory.findings else _troubled(trouble)
    outputs = read_outputs(expectation, outcome)
    verdicts = [Verdict(outputs.findings, judged=int(bool(outputs.findings)))]
    if trouble and (trouble.kind, trouble.stage) != ("no_backward", "double_backward"):
        verdicts.append(_troubled(trouble))
    forward = judge_outputs(expectation, request, outcome, outputs)
    if case.recipe.order and request.wrt:
        wrong = (*outputs.findings, *forward.findings)
        # Right forward values do not make a gradient check pass.
        forward = combined([Verdict(forward.findings), _judge_backward(expectation, request, outcome, outputs, wrong)])
    verdict = combined([*verdicts, memory, forward])
    if not is_ordinary(case):
        return replace(verdict, drifts={})
    if expectation.rounds_intermediates or "stored" in expectation.point.marks.used:
        return verdict  # one rounded factor leans a whole row, so only the pool of many cases can show a bias
    return replace(verdict, findings=verdict.findings + judge_drifts(verdict.drifts, one_case=True)[0])


def _judge_backward(
    expectation: Expectation, request: Request, outcome: Outcome, outputs: Outputs, wrong: Sequence[Finding]
) -> Verdict:
    """`wrong` is what has been found in the forward."""
    readings = outputs.draws[0]
    # An upstream gradient fits only an output whose elements are the due ones, in their order.
    if not all(leaf in readings and readings[leaf].in_order for leaf in request.upstream):
        return Verdict()
    if outputs.findings and not outcome.gradients:
        return Verdict()
    try:
        return judge_derivatives(expectation, request, outcome)
    except OptestError:
        # A branch through wrong results, such as an index out of range, has no gradient to judge.
        if expectation.job.spec.branch and (wrong or outcome.trouble):
            return Verdict()
        raise
