"""Timing several calls in turn, so that a drift in the machine's speed reaches them all alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from optest.calls import Trouble
from optest.cases.arrays import make_inputs
from optest.cases.model import Case
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job
from optest.engine.requests import build_request
from optest.engine.sessions import Sessions
from optest.specs import limits
from optest.specs.model import Kernel, Spec

_WARM_UP = 3


@dataclass
class Timing:
    kernel: Kernel
    dtype: str
    seconds: list[float] = field(default_factory=list)  # one for each round
    trouble: Trouble | None = None


def measure(
    spec: Spec, case: Case, timings: Sequence[Timing], device: str, sessions: Sessions, repeats: int, timeout: float
) -> None:
    """Fills `timings` in. The sessions must be fresh, as each keeps its calls by number."""
    for number, timing in enumerate(timings):
        kernel = timing.kernel
        job = Job(spec, kernel, timing.dtype, device, (case,), (), (), 0, timeout)
        inputs = make_inputs(spec, case, timing.dtype, 0, elementwise=False, most=limits.TIMED_ELEMENTS)
        # Only a kernel that is handed its outputs needs the reference, for their shapes.
        request = build_request(Expectation(job, case, inputs), with_outputs=bool(kernel.names & spec.outputs.keys()))
        session = sessions.get(kernel.backend, device)
        session.load(kernel, spec)
        session.prepare(number, request)
    for turn in range(-_WARM_UP, repeats):
        numbered = list(enumerate(timings))
        first = turn % len(numbered)
        for number, timing in numbered[first:] + numbered[:first]:
            if timing.trouble:
                continue
            found = sessions.get(timing.kernel.backend, device).time(number, timeout)
            if isinstance(found, Trouble):
                timing.trouble = found
                if found.kind in ("crashed", "timeout"):
                    return  # the other calls went with its process
            elif turn >= 0:
                timing.seconds.append(found)
