"""Fitting an example's op to the shapes that its kernel takes."""

from collections.abc import Mapping

from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.cases.model import Factors
from optest.cases.sizing import with_sizes
from optest.cases.space import space_of
from optest.ops.model import Op
from optest.ops.traces import OutsideDomain
from optest.oracle.expectations import Expectation
from optest.run.trials import request_of


def sized(op: Op, device: str, seed: int, timeout: float, sessions: Sessions) -> Op:
    """Nothing is judged here. A kernel that crashes on a shape has not refused it, and a case will show that."""
    assert op.example
    kernel, dtype = op.kernels[0], op.dtypes[0]
    session, space = sessions.get(kernel.backend, device), space_of(op, kernel, dtype)
    job = Job(op, kernel, dtype, device, (), (), (), seed, timeout)
    session.load(kernel, op)

    def takes(dims: Mapping[str, int]) -> bool:
        case = space.case(Factors(dims=dims))
        try:
            request = case and request_of(Expectation(job, case))
        except OutsideDomain:
            return False
        abort = request and session.run(request, timeout).abort
        return bool(request) and not (abort and abort.kind in ("raised", "unsupported"))

    return with_sizes(op, takes)
