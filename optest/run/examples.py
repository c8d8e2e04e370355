"""Fitting an example's op to the shapes that its kernel takes."""

from collections.abc import Mapping
from dataclasses import replace

from optest.backends.calls import Abort
from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.cases.model import Factors
from optest.cases.sizing import with_sizes
from optest.cases.space import space_of
from optest.checks.memory import buffer_changes
from optest.checks.severity import REFUSALS, lacks_backward
from optest.ops.model import Op
from optest.ops.traces import OutsideDomain
from optest.oracle.expectations import Expectation
from optest.run.trials import request_of

_INVALID = Abort("raised", "the reference refuses the call")


def sized(op: Op, device: str, seed: int, timeout: float, sessions: Sessions) -> Op:
    """Nothing is judged here. A kernel that crashes on a shape has not refused it, and a case will show that."""
    assert op.example
    if op.example.whole and op.example.whole.is_all:
        return _only_whole(op)
    kernel, dtype = op.kernels[0], op.dtypes[0]
    session, space = sessions.get(kernel.backend, device), space_of(op, kernel, dtype)
    job = Job(op, kernel, dtype, device, (), (), (), seed, timeout)
    session.load(kernel, op)
    scratch = set[str]()

    def abort_of(factors: Factors) -> Abort | None:
        if (case := space.case(factors)) is None:
            return _INVALID
        try:
            request = request_of(Expectation(job, case))
        except OutsideDomain:
            return _INVALID
        outcome = session.run(request, timeout)
        scratch.update(each.subject for each in buffer_changes(request, outcome) if each.kind == "modified")
        return outcome.abort

    given = Factors(dims=op.example.given.dims, listed=op.example.given, order=int(bool(op.grad)))
    abort = abort_of(given)
    if op.example.whole and abort and abort.kind in REFUSALS and abort.stage == "forward":
        return _only_whole(op)
    has_backward = bool(op.grad) and not (abort and lacks_backward(abort.kind, abort.stage, abort.text))

    def takes(dims: Mapping[str, int]) -> bool:
        abort = abort_of(Factors(dims=dims, order=int(has_backward)))
        return not (abort and abort.kind in REFUSALS)

    spoiled = tuple(name for name, each in op.inputs.items() if name in scratch and not each.is_state)
    return with_sizes(replace(op, example=replace(op.example, has_backward=has_backward, scratch=spoiled)), takes)


def _only_whole(op: Op) -> Op:
    assert op.example and op.example.whole
    whole = replace(op.example.whole, is_all=True)
    return replace(op, example=replace(op.example, whole=whole))
