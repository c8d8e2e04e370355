"""Putting a variant of a failed case to the kernel, to see whether it fails in the same way."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from optest.backends.calls import Outcome, Request
from optest.backends.isolation.session import Session
from optest.cases.jobs import Job
from optest.cases.layouts import lay_out
from optest.cases.model import Case
from optest.cases.values import CORRELATED
from optest.checks.judging import judge
from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array
from optest.oracle.drift import judge_drifts
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict, manner
from optest.run.results import conclude
from optest.run.trials import request_for, with_kernel_phases

_MANY_TERMS = 256  # from here on, equal terms have a wider budget than random ones


@dataclass(frozen=True)
class Variant:
    case: Case  # under its first name, which seeds all that is drawn
    inputs: dict[str, Array]  # wide, by leaf
    simplified: bool = False  # the inputs are no longer random
    upstream: Callable[[Array], Array] | None = None  # makes the upstream gradients and tangents plainer


@dataclass(frozen=True)
class Failure:
    variant: Variant
    expectation: Expectation
    request: Request
    outcome: Outcome
    finding: Finding


@dataclass(frozen=True)
class Harness:
    """A job, and a session that has its kernel loaded."""

    job: Job
    session: Session
    version: str
    pooled: bool  # hold each case to the limits of the pooled one
    stateful: bool = False  # give each case a fresh process, as the kernel may remember the last

    @np.errstate(all="ignore")
    def failures(self, variant: Variant) -> list[Failure]:
        """One for each finding that no known issue accounts for."""
        case = variant.case
        if variant.simplified and case.largest > _MANY_TERMS and case.factors.values not in (*CORRELATED, "extreme"):
            case = replace(case, factors=replace(case.factors, values="constant"))
        expectation = Expectation(self.job, case, variant.inputs)
        if self.stateful:
            self.session.restart()
        if isinstance(request := request_for(expectation), Verdict):
            return []
        request = with_kernel_phases(_with_plainer(request, variant.upstream), expectation, self.session)
        if isinstance(request, Verdict):
            return []
        outcome = self.session.run(request, self.job.timeout)
        verdict = judge(expectation, request, outcome)
        if self.pooled and not verdict.findings:
            verdict = replace(verdict, findings=judge_drifts([verdict.drifts], one_case=False)[0])
        result = conclude(self.job, case, verdict, self.version, expectation)
        if any(issue.crashes for issue in result.watching):
            self.session.restart()
        return [Failure(variant, expectation, request, outcome, each) for each in result.findings if not result.known]


def _with_plainer(request: Request, plainer: Callable[[Array], Array] | None) -> Request:
    if plainer is None:
        return request
    upstream, tangents = (
        {
            leaf: lay_out(plainer(FORMATS[each.dtype].decode(each.view())), FORMATS[each.dtype], each.layout)
            for leaf, each in buffers.items()
        }
        for buffers in (request.upstream, request.tangents)
    )
    return replace(request, upstream=upstream, tangents=tangents)


class Shrinker:
    """Keeps the last variant that failed as the first did."""

    def __init__(self, harness: Harness, first: Failure, seconds: float) -> None:
        self.best, self._harness, self._first = first, harness, first.finding
        self._deadline = time.monotonic() + seconds
        # Left free, an error would shrink until it was barely over the budget, or was another fault's.
        excess = first.finding.excess
        self._least_excess = min(0.9 * excess, max(4.0, math.sqrt(excess)), 100.0)

    @property
    def expired(self) -> bool:
        return time.monotonic() > self._deadline

    def accepts(self, variant: Variant) -> bool:
        if self.expired:
            return False
        try:
            found = next((each for each in self._harness.failures(variant) if self._is_same(each.finding)), None)
        except OptestError:  # the reference need not handle what is never planned
            return False
        self.best = found or self.best
        return found is not None

    def _is_same(self, finding: Finding) -> bool:
        def traits(each: Finding) -> tuple[object, ...]:
            finite = [
                np.isfinite(np.asarray(each.facts[key])) for key in ("got", "expected") if each.kind == "non_finite"
            ]
            return (
                manner(each.kind, each.subject, str(each.facts.get("text") or each.facts.get("reports", ""))),
                each.facts.get("test"),
                each.facts.get("stage"),
                finite,
            )

        # A wrong element says more than a wrong sum over them.
        vaguer = finding.elements is None and self.best.finding.elements is not None
        return traits(finding) == traits(self._first) and finding.excess >= self._least_excess and not vaguer
