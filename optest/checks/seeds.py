"""A random op gives the same draws for the same seed, and independent ones for the next."""

from collections.abc import Callable
from dataclasses import replace

from optest.backends.calls import Outcome
from optest.checks.evidence import Evidence
from optest.checks.values import judge_outputs
from optest.oracle.verdict import Finding, Verdict, combined, distinct


def with_seeds(so_far: Verdict, evidence: Evidence, judge: Callable[[Outcome], Verdict]) -> Verdict:
    first = evidence.outcome
    if not first.reseeded:
        return so_far if so_far.findings else Verdict(skipped="compiled code has no generator that optest can seed")
    same, other = first.reseeded
    again = [judge(same), judge(other)]
    findings = list(combined([so_far, *again]).findings)
    if same.abort or other.abort:
        return Verdict(distinct(findings), judged=1) if findings else next(each for each in again if each.skipped)
    for leaf, tensor in first.outputs.items():
        if leaf in same.outputs and tensor.data.tobytes() != same.outputs[leaf].data.tobytes():
            findings.append(Finding("distribution", leaf, facts={"test": "same_seed"}))
    verdict = judge_outputs(replace(evidence, outcome=replace(first, redrawn=[other.outputs])))
    dependent = (each.subject for each in verdict.findings if each.kind == "distribution")
    findings += [Finding("distribution", leaf, facts={"test": "next_seed"}) for leaf in dependent]
    return replace(verdict, findings=distinct(findings))
