"""Errors do not all lean one way, in one case or in a job's ordinary cases together."""

from collections.abc import Iterable
from dataclasses import replace

from optest.oracle.drift import judge_drifts
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict


def with_bias(verdict: Verdict, expectation: Expectation) -> Verdict:
    if not verdict.drifts or expectation.rounds_intermediates or expectation.may_store:
        return verdict  # one rounded factor leans a whole row, so only the pool of many cases can show a bias
    return replace(verdict, findings=verdict.findings + judge_drifts([verdict.drifts], one_case=True)[0])


def judge_pool(verdicts: Iterable[Verdict]) -> Verdict:
    findings, judged = judge_drifts([each.drifts for each in verdicts], one_case=False)
    return Verdict(findings, judged, skipped="" if judged else "too few rounded values to show a bias")
