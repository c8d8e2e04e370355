"""All the checks of one call."""

from dataclasses import replace
from functools import partial

from optest.backends.calls import Outcome, Request
from optest.cases.model import RESEEDED
from optest.checks.aliasing import judge_aliasing
from optest.checks.bias import with_bias
from optest.checks.completion import judge_completion
from optest.checks.evidence import Evidence
from optest.checks.forms import judge_forms
from optest.checks.gradients import judge_gradients
from optest.checks.memory import judge_memory
from optest.checks.other_attrs import explaining_attr
from optest.checks.seeds import with_seeds
from optest.checks.state import judge_state
from optest.checks.tf32 import with_tf32_named
from optest.checks.values import judge_outputs
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict, combined

# Those that need no other's verdict, in the order in which their findings are shown.
_CHECKS = (judge_forms, judge_completion, judge_memory, judge_aliasing, judge_state)


def judge_case(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    """With the further calls of a reseeded case, and a word on what TF32 would explain."""
    judged = partial(judge, request=request, outcome=outcome)
    verdict = with_tf32_named(judged(expectation), expectation, outcome.tf32, judged)
    if verdict.findings and not expectation.rounds_intermediates:
        job = replace(expectation.job, kernel=replace(expectation.job.kernel, accuracy="native"))
        verdict = replace(verdict, natively=partial(judged, replace(expectation, job=job, given=expectation.inputs)))
    job, case = expectation.job, expectation.case
    if verdict.findings and case.quick and job.op.attrs and not job.op.example:  # a few small cases tell
        verdict = replace(verdict, other_attr=partial(explaining_attr, expectation, judged))
    if case.factors.history == RESEEDED and verdict.judged and not outcome.abort:
        return with_seeds(verdict, Evidence(expectation, request, outcome), partial(judge, expectation, request))
    return verdict


def judge(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    """No finding ends the judging: a known issue may excuse it, and must not excuse what it would have hidden."""
    case, evidence = expectation.case, Evidence(expectation, request, outcome)
    if case.raises or (outcome.abort and not outcome.outputs):
        ending, memory = judge_completion(evidence), judge_memory(evidence)
        is_refusal = ending.judged and not ending.findings
        return combined([ending, memory]) if memory.findings and not is_refusal else ending
    verdicts, values = [check(evidence) for check in _CHECKS], judge_outputs(evidence)
    if case.factors.order and request.wrt:
        # Right forward values do not make a gradient check pass.
        values = combined(
            [Verdict(values.findings, meets_strict=values.meets_strict), judge_gradients(evidence, values)]
        )
    return with_bias(combined([*verdicts, values]), expectation)
