"""One case, from its inputs to a verdict."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from optest.backends.calls import Outcome, Request
from optest.backends.isolation.session import Session
from optest.backends.requests import build_request
from optest.cases.arrays import input_strides
from optest.cases.jobs import Job
from optest.cases.layouts import lay_out
from optest.cases.model import CALLED_TWICE, RESEEDED, Case
from optest.checks.judging import judge_case
from optest.checks.outputs import read_outputs
from optest.errors import OptestError
from optest.formats.buffers import Buffer
from optest.ops.deadlines import Overdue
from optest.ops.leaves import owner
from optest.ops.traces import OutsideDomain, Undefined
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict
from optest.run.phases import free_phases, with_phases


def try_case(job: Job, case: Case, session: Session) -> Verdict:
    """`session` has the job's kernel loaded."""
    return try_expectation(Expectation(job, case), session)


def try_expectation(expectation: Expectation, session: Session) -> Verdict:
    request = with_kernel_phases(request_for(expectation), expectation, session)
    if isinstance(request, Verdict):
        return request
    outcome = session.run(request, expectation.job.timeout_of(expectation.case))
    return verdict_on(expectation, request, with_other_seeds(outcome, expectation, request, session))


def request_of(expectation: Expectation, with_outputs: bool = True) -> Request:
    job, case = expectation.job, expectation.case
    request = build_request(job, case, expectation.inputs, expectation.due() if with_outputs else {})
    if case.earlier:
        return replace(request, earlier=request_of(_earlier(expectation, case.earlier)))
    if case.factors.history == CALLED_TWICE and not (request.destinations or request.in_place or case.raises):
        return replace(request, decoys=decoys_for(expectation))
    return request


def decoys_for(expectation: Expectation) -> dict[str, Buffer]:
    """Other values for the tensors of the call."""
    job, case = expectation.job, expectation.case
    other = Expectation(replace(job, seed=job.seed + 1), case)
    return {
        leaf: lay_out(each, other.input_format(leaf), strides=input_strides(job.op, case, leaf, each.shape))
        for leaf, each in other.inputs.items()
        if not job.op.inputs[owner(leaf)].is_state
    }


def _earlier(expectation: Expectation, case: Case) -> Expectation:
    """An input that both calls draw alike stays alike when shrinking gives the later call another."""
    job, earlier = expectation.job, Expectation(expectation.job, case)
    if expectation.given is None:
        return earlier
    drawn, resized = Expectation(job, expectation.case).inputs, case.extents() != expectation.case.extents()
    shared = {
        leaf: expectation.given[leaf]
        for leaf, array in earlier.inputs.items()
        if leaf in drawn and np.array_equal(array, drawn[leaf]) and owner(leaf) not in case.redrawn
        if not (resized and job.op.inputs[owner(leaf)].index_into)  # it could point past the earlier call's tensor
    }
    return Expectation(job, case, earlier.inputs | shared)


def request_for(expectation: Expectation) -> Request | Verdict:
    """A verdict where there is no call to make."""
    job, case = expectation.job, expectation.case
    if case.raises and job.kernel.names & job.op.outputs.keys():
        return Verdict(skipped="an invalid call has no output to pass in")
    try:
        with naming_case(job, case):
            request = request_of(expectation)
    except OutsideDomain as error:
        return _outside_the_domain(error, expectation)
    except Overdue:
        if case.check != "large":
            raise
        return Verdict(skipped="the reference is too slow for so many elements")
    return (
        Verdict(skipped="no output has a gradient in this case") if case.factors.order and not request.wrt else request
    )


def _outside_the_domain(error: OutsideDomain, expectation: Expectation) -> Verdict:
    """A spec says which calls are valid. An example does not, so its cases may include some that are not."""
    if isinstance(error, Undefined):
        return Verdict(skipped=str(error).partition("\n")[0])
    if not expectation.job.op.example or expectation.case.factors.listed:
        raise error
    return Verdict(skipped="the reference refuses these values")


def with_kernel_phases(request: Request | Verdict, expectation: Expectation, session: Session) -> Request | Verdict:
    """Where outputs have a free phase, a forward call shows the kernel's choice. A verdict if that call goes wrong."""
    job, case = expectation.job, expectation.case
    if isinstance(request, Verdict) or not (free := free_phases(job.op, request)):
        return request
    forward = replace(request, wrt=(), upstream={})
    with naming_case(job, case):
        outcome = session.run(forward, job.timeout_of(case))
    with naming_case(job, case):
        chosen = {} if outcome.abort else read_outputs(expectation, outcome).values
    if not chosen.keys() >= set(free):
        return verdict_on(expectation, forward, outcome)
    return with_phases(request, {leaf: chosen[leaf] for leaf in free})


def with_other_seeds(outcome: Outcome, expectation: Expectation, request: Request, session: Session) -> Outcome:
    job = expectation.job
    if expectation.case.factors.history != RESEEDED or outcome.abort or job.kernel.sources:
        return outcome
    return replace(
        outcome, reseeded=[session.run(replace(request, seed=request.seed + step), job.timeout) for step in (0, 1)]
    )


def verdict_on(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    try:
        with naming_case(expectation.job, expectation.case), np.errstate(all="ignore"):
            return replace(judge_case(expectation, request, outcome), bits=outcome.digest())
    except OutsideDomain as error:  # of a traced reference's backward
        return _outside_the_domain(error, expectation)


@contextmanager
def naming_case(job: Job, case: Case) -> Iterator[None]:
    try:
        yield
    except (OptestError, Overdue) as error:
        raise type(error)(f"{error}\n  in the case {job.id(case)}") from error
