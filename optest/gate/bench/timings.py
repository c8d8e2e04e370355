"""Timing several calls in turn, so that a drift in the machine's speed reaches them all alike."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from optest.backends.calls import Outcome, Request
from optest.backends.isolation.jax_imports import imports_in_64_bits
from optest.backends.isolation.session import IsolatedSession, Session
from optest.cases.jobs import Job
from optest.cases.model import Case
from optest.formats.elements import Array
from optest.gate.bench.fresh_values import fresh_requests
from optest.gate.bench.judging import judge_timed
from optest.gate.bench.rates import bytes_moved
from optest.ops.model import Kernel, Op
from optest.report.findings import describe
from optest.run.results import conclude
from optest.run.selection import Selection, issues_of

T = TypeVar("T")
_WARM_UP = 3


@dataclass
class Timing:
    kernel: Kernel
    dtype: str
    seconds: list[float] = field(default_factory=list)  # one for each round
    fault: str = ""  # why its times do not count
    refused: bool = False  # the dtype, which is no failure
    bytes: int = 0  # that one call reads and writes


@dataclass(frozen=True)
class _Call:
    request: Request
    outcome: Outcome
    unchanged: Mapping[str, Array]  # the elements of each output that the call before gave too

    @cached_property
    def staleness(self) -> int:
        return sum(int(np.count_nonzero(each)) for each in self.unchanged.values())


@dataclass
class _Timer:
    timing: Timing
    job: Job
    case: Case
    session: Session
    requests: Iterator[Request]
    surprise: int  # the round whose outputs are judged at once
    last: _Call | None = None
    stalest: _Call | None = None

    def call(self, turn: int) -> None:
        timing, request = self.timing, next(self.requests)
        outcome = self.session.run(request, self.job.timeout)
        if self.case.factors.order and not (request.wrt or outcome.abort):
            timing.fault, timing.refused = "no output has a gradient", True
            return
        if outcome.abort:
            timing.fault, timing.refused = outcome.abort.text, outcome.abort.kind == "unsupported"
            return
        timing.bytes = bytes_moved(request, outcome)
        self.last = call = _Call(request, outcome, _unchanged(outcome, self.last.outcome) if self.last else {})
        if turn >= 0 and outcome.seconds is not None:
            timing.seconds.append(outcome.seconds)
            self.stalest = max(self.stalest or call, call, key=lambda each: each.staleness)
        if turn == self.surprise:
            self._judge(call)

    def finish(self) -> None:
        for call in {id(each): each for each in (self.stalest, self.last) if each}.values():
            if not self.timing.fault:
                self._judge(call)

    def _judge(self, call: _Call) -> None:
        verdict = judge_timed(self.job, self.case, call.request, call.outcome, call.unchanged)
        result = conclude(self.job, self.case, verdict, self.session.environment()["version"])
        if result.status == "skipped":
            self.timing.fault = "none of a timed call's values could be judged"
        elif result.findings and not result.known:
            self.timing.fault = f"a timed call is wrong: {describe(result.findings[0])}"


def _unchanged(outcome: Outcome, before: Outcome) -> dict[str, Array]:
    results, earlier = (each.gradients or each.outputs for each in (outcome, before))
    pairs = {leaf: (each.data, old.data) for leaf, each in results.items() if each and (old := earlier.get(leaf))}
    return {leaf: now == then for leaf, (now, then) in pairs.items() if now.shape == then.shape}


def turns(rivals: Sequence[T], repeats: int) -> Iterator[tuple[int, list[T]]]:
    """Each round's number, which is negative while they warm up, and their order in it."""
    for turn in range(-_WARM_UP, repeats):
        first = turn % len(rivals)
        yield turn, [*rivals[first:], *rivals[:first]]


def measure(op: Op, case: Case, timings: Sequence[Timing], device: str, chosen: Selection, repeats: int) -> None:
    """Fills `timings` in. Each kernel has a process of its own, so none can use or spoil another's work."""
    with ExitStack() as stack:
        sessions: dict[tuple[int, bool], Session] = {}
        timers = []
        for timing in timings:
            kernel = timing.kernel
            if (key := (id(kernel), imports_in_64_bits(kernel, timing.dtype))) not in sessions:
                sessions[key] = stack.enter_context(closing(IsolatedSession(kernel.backend, device)))
                sessions[key].load(kernel, op)
            issues = issues_of(op, kernel, device, chosen)
            job = Job(op, kernel, timing.dtype, device, (case,), (), issues, 0, chosen.timeout)
            timers.append(
                _Timer(timing, job, case, sessions[key], fresh_requests(job, case), secrets.randbelow(repeats))
            )
        for turn, in_order in turns(timers, repeats):
            for timer in in_order:
                if not timer.timing.fault:
                    timer.call(turn)
        for timer in timers:
            timer.finish()
