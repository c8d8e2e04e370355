"""Putting one case to a kernel in each of the ways that it may be called when it is deployed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from optest.backends.calls import OUT_OF_MEMORY, Outcome, Request, Trial
from optest.backends.isolation.session import IsolatedSession, Session
from optest.backends.requests import rearranged
from optest.cases.jobs import Job, admits
from optest.cases.model import Case
from optest.cases.splitting import Split, batch_splits, holds_for, lengths_of, resized
from optest.checks import execution
from optest.checks.batches import Batch, differences, single_rows
from optest.checks.severity import REFUSALS
from optest.formats.buffers import Buffer
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict, combined, combined_natively, distinct
from optest.run.results import Result, conclude, may_crash, naming
from optest.run.steps import Stepping
from optest.run.trials import decoys_for, naming_case, request_for, verdict_on, with_kernel_phases

_LARGER_BATCH = 5  # times: past the number of SMs, where a split over a sum is no longer worth it
_MOST_ELEMENTS = 2**24


def run_execution(job: Job, case: Case, session: Session, version: str) -> Result:
    expectation = Expectation(job, case)
    request = with_kernel_phases(request_for(expectation), expectation, session)
    if isinstance(request, Verdict):
        return conclude(job, case, request, version, expectation)
    with naming_case(job, case):
        plain = session.run(request, job.timeout_of(case))
    verdict = verdict_on(expectation, request, plain)
    # A stray write would only do more damage in further calls.
    if may_crash(job, case, version):
        session.restart()
    elif verdict.judged and not plain.abort:
        judge, decoys = partial(verdict_on, expectation, request), partial(decoys_for, expectation)
        with naming_case(job, case):
            verdict = _Resizing(
                job, case, request, plain, verdict, session, judge, decoys, expectation, version
            ).verdict()
    return conclude(job, case, verdict, version, expectation)


@dataclass(frozen=True)
class Execution:
    """The trials that keep the call's shapes."""

    job: Job
    case: Case
    request: Request
    plain: Outcome
    first: Verdict  # on the plain call
    session: Session
    judge: Callable[[Outcome], Verdict]
    decoys: Callable[[], Mapping[str, Buffer]]

    def verdict(self) -> Verdict:
        job, parts = self.job, [self.first, *self._trials()]
        found, keeps = combined(parts), job.op.tolerance.for_output(job.dtype, next(iter(job.op.outputs))).keeps
        findings = distinct((*found.findings, *execution.judge_promises(found.properties, keeps).findings))
        natively = partial(combined_natively, parts)
        verdict = replace(self.first, findings=findings, properties=found.properties, natively=natively)
        return replace(verdict, judged=0, skipped=OUT_OF_MEMORY) if found.skipped == OUT_OF_MEMORY else verdict

    def _run(self, trial: Trial, request: Request | None = None) -> Outcome:
        return self.session.run(replace(request or self.request, trial=trial), self.job.timeout_of(self.case))

    def _judged(self, trial: Trial, outcome: Outcome, **facts: object) -> Verdict:
        return execution.judge_trial(trial, outcome, self.plain, self.first, self.judge, **facts)

    def _trials(self) -> Iterator[Verdict]:
        watched = self._run("threads")
        yield from (self._judged("threads", watched), execution.judge_registrations(watched))
        for name, configurations in watched.configurations.items():
            for each in configurations:
                outcome = self._run("autotune", replace(self.request, configuration=(name, each)))
                yield self._judged("autotune", outcome, configuration=f"{name} with {each}")
        if not self.job.kernel.is_deployed:
            yield from self._repeats()
            return
        if watched.has_streams:
            yield self._judged("stream", self._run("stream"))
        if self.job.op.is_random:
            return
        # A failed capture spoils its process, which must not be the caller's.
        if watched.has_streams and not self.request.wrt and isinstance(self.session, IsolatedSession):
            yield from self._graph()
        yield from self._repeats()

    def _graph(self) -> Iterator[Verdict]:
        given = self.request.buffers()
        # A `make` may choose a shape by the values.
        decoys = {leaf: each for leaf, each in self.decoys().items() if each.shape == given[leaf].shape}
        outcome = self._run("graph", replace(self.request, decoys=decoys))
        yield (capture := execution.judge_capture(outcome))
        if not (outcome.abort and capture.properties):
            yield self._judged("graph", outcome)

    def _repeats(self) -> Iterator[Verdict]:
        outcome = self._run("repeats")
        if outcome.abort:
            yield self._judged("repeats", outcome)
            return
        for each in {id(each): each for each in outcome.repeats}.values():
            yield self._judged("repeats", each)
        yield Verdict(properties={"deterministic": execution.determinism([self.plain, *outcome.repeats])})


@dataclass(frozen=True)
class _Resizing(Execution):
    """Also the trials with other batches, and with a sequence in several calls."""

    expectation: Expectation
    version: str

    def _trials(self) -> Iterator[Verdict]:
        yield from super()._trials()
        if self.job.kernel.is_deployed and not self.job.op.is_random:
            yield from self._batches()
            if not self.request.wrt:
                yield from Stepping(self.job, self.session, self.version, self.first).verdicts(self.case)

    def _batches(self) -> Iterator[Verdict]:
        job, case = self.job, self.case
        tried = [each for split in batch_splits(job.op, case, job.dtype, _LARGER_BATCH) for each in self._along(split)]
        yield from (verdict for verdict, _ in tried)
        batches = [batch for _, batch in tried if batch]
        if len(batches) == len(tried) and (counts := differences(batches)):
            yield Verdict(properties={"batch_invariant": execution.batch_invariance(counts)})

    def _along(self, split: Split) -> list[tuple[Verdict, Batch | None]]:
        """A call that did not give the due tensors has no batch."""
        job, case, tried = self.job, self.case, list[tuple[Verdict, Batch | None]]()
        every = np.arange(lengths_of(job.op, case)[split.axis])
        alone = every[: single_rows(self.plain, split, len(every)), None]
        batches = [*alone, every[-1:], every[-2:], every[:16], every.repeat(_LARGER_BATCH)]
        for rows in {each.tobytes(): each for each in batches if len(each) != len(every)}.values():
            if not (other := self._with_batch(split, len(rows))):
                continue
            known = {kind for issue in naming(job, other, self.version) for kind in issue.findings}
            if "crashed" in known:
                continue
            outcome = self.session.run(rearranged(job, self.request, case, other, {split: rows}), job.timeout_of(case))
            if outcome.abort and outcome.abort.kind in REFUSALS:  # other checks judge which shapes it takes
                continue
            batch = None if outcome.abort else Batch(self.plain, outcome, split, rows, len(every))
            misfits = batch.misfits() if batch else Verdict()
            if known:
                verdict = Verdict()
            elif misfits.findings:
                verdict = execution.news("batch", misfits, self.first, rows=len(rows))
            else:
                verdict = self._judged("batch", batch.in_the_plain_call() if batch else outcome, rows=len(rows))
            if batch and verdict.findings and not holds_for(split, job.op, case, other, self.expectation.inputs, rows):
                return []
            tried.append((verdict, None if misfits.findings else batch))
        return tried

    def _with_batch(self, split: Split, length: int) -> Case | None:
        job = self.job
        other = resized(job.op, self.case, {split.axis: length})
        is_allowed = isinstance(split.axis, int) or job.op.dims[split.axis].admits(length)
        return other if other and is_allowed and other.largest <= _MOST_ELEMENTS and admits(job, other, None) else None
