"""Timing several calls in turn, so that a drift in the machine's speed reaches them all alike."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from optest.bench.fresh_values import fresh_requests
from optest.bench.judging import judge_timed
from optest.calls import Request
from optest.cases.model import Case
from optest.engine.jobs import Job, Selection, issues_of
from optest.engine.results import conclude
from optest.engine.trials import digest
from optest.isolation.session import IsolatedSession, Session
from optest.reports.findings import describe
from optest.specs.model import Kernel, Spec

_WARM_UP = 3


@dataclass
class Timing:
    kernel: Kernel
    dtype: str
    seconds: list[float] = field(default_factory=list)  # one for each round
    fault: str = ""  # why its times do not count
    refused: bool = False  # the dtype, which is no failure


@dataclass
class _Timer:
    timing: Timing
    job: Job
    case: Case
    session: Session
    requests: Iterator[Request]
    due: set[int]  # the rounds whose outputs are judged
    digests: set[str] = field(default_factory=set)
    has_repeated: bool = False

    def call(self, turn: int) -> None:
        timing, request = self.timing, next(self.requests)
        outcome = self.session.run(request, self.job.timeout)
        if outcome.trouble:
            timing.fault, timing.refused = outcome.trouble.text, outcome.trouble.kind == "unsupported"
            return
        # The same bits from other values are a cached output, unless the reference gives them too.
        bits = digest(outcome)
        suspect = turn >= 0 and bits in self.digests and not self.has_repeated
        self.digests.add(bits)
        self.has_repeated |= suspect
        if suspect or turn in self.due:
            verdict = judge_timed(self.job, self.case, request, outcome)
            result = conclude(self.job, self.case, verdict, self.session.environment()["version"])
            if result.status == "skipped":
                timing.fault = "none of a timed call's values could be judged"
            elif result.findings and not result.known:
                timing.fault = f"a timed call is wrong: {describe(result.findings[0])}"
        if turn >= 0 and outcome.seconds is not None:
            timing.seconds.append(outcome.seconds)


def measure(spec: Spec, case: Case, timings: Sequence[Timing], device: str, chosen: Selection, repeats: int) -> None:
    """Fills `timings` in. Each kernel has a process of its own, so none can use or spoil another's work."""
    with ExitStack() as stack:
        kernels = {id(each.kernel): each.kernel for each in timings}
        sessions: Mapping[int, Session] = {
            key: stack.enter_context(closing(IsolatedSession(kernel.backend, device)))
            for key, kernel in kernels.items()
        }
        for key, kernel in kernels.items():
            sessions[key].load(kernel, spec)
        timers = []
        for timing in timings:
            issues = issues_of(spec, timing.kernel, device, chosen)
            job = Job(spec, timing.kernel, timing.dtype, device, (case,), (), issues, 0, chosen.timeout)
            due = {secrets.randbelow(repeats - 1), repeats - 1}
            timers.append(_Timer(timing, job, case, sessions[id(timing.kernel)], fresh_requests(job, case), due))
        for turn in range(-_WARM_UP, repeats):
            first = turn % len(timers)
            for timer in timers[first:] + timers[:first]:
                if not timer.timing.fault:
                    timer.call(turn)
