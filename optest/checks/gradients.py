"""Each gradient is the derivative of the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from optest.backends.calls import Outcome, Request, Stage, Tensor
from optest.checks.evidence import Evidence, values_of
from optest.checks.outputs import read_outputs
from optest.checks.readings import Reading, read_as
from optest.checks.traced import judge_by_trace
from optest.errors import OptestError
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import Expression
from optest.ops.leaves import nested, owner
from optest.ops.marks import Marks
from optest.ops.references import as_reference
from optest.ops.tolerances import Rule
from optest.oracle.budget import Budget
from optest.oracle.expectations import Expectation
from optest.oracle.gradients import Derivative
from optest.oracle.sensitivity import Sample, evaluate
from optest.oracle.undefined import behind_lost_outputs
from optest.oracle.values import judge_values
from optest.oracle.verdict import Finding, Verdict, combined, distinct, failure


def judge_gradients(evidence: Evidence, forward: Verdict) -> Verdict:
    expectation, request, outcome, outputs = evidence.expectation, evidence.request, evidence.outcome, evidence.outputs
    readings = outputs.draws[0]
    # An upstream gradient fits only an output whose elements are the due ones, in their order.
    if not all(leaf in readings and readings[leaf].in_order for leaf in request.upstream):
        return Verdict()
    if outputs.findings and not outcome.gradients:
        return Verdict()
    if expectation.is_traced and (expectation.trace.has_dtypes or _tape_can_judge(evidence)):
        verdict = _judge_traced(evidence)
        if expectation.trace.has_dtypes or (_tape_can_blame if verdict.findings else _tape_can_clear)(evidence):
            return verdict
        expectation = replace(expectation, may_tape=False)
    try:
        return _judge_derivatives(expectation, request, outcome)
    except OptestError:
        # A branch through wrong results, such as an index out of range, has no gradient to judge.
        if expectation.job.op.branch and (outputs.findings or forward.findings or outcome.abort):
            return Verdict()
        raise


def _judge_traced(evidence: Evidence) -> Verdict:
    """Every element of each gradient. One that is missing counts as zeros, and is named as missing if that is wrong."""
    expectation, request, outcome = evidence.expectation, evidence.request, evidence.outcome
    buffers, abort, verdicts = _differentiated(request), outcome.abort, list[Verdict]()
    stages: list[tuple[Stage, str, Mapping[str, Tensor | None], Mapping[str, Buffer]]] = []
    if outcome.gradients:
        stages.append(("backward", "grad_", outcome.gradients, buffers))
    if stages and request.tangents and (not abort or abort.kind == "no_backward"):
        stages.append(("double_backward", "grad2_", outcome.second, {**buffers, **request.upstream}))
    if not any(each.any() for each in evidence.upstream.values()) and expectation.case.check != "zero_size":
        stages.clear()  # no output counts
    for stage, prefix, tensors, like in stages:
        readings = _readings(tensors, like, stage, expectation.job.device)
        verdicts.append(_forms(readings))
        for leaf, values in _readable(readings).items():
            verdict = judge_by_trace(
                evidence, prefix + leaf, values, expectation.gradient_budget(readings[leaf].format)
            )
            if verdict.findings and tensors.get(leaf) is None:
                text = {"text": abort.text, "origin": abort.origin} if abort else {}
                verdict = (
                    failure("no_backward", stage=stage, **text) if abort else failure("no_gradient", prefix + leaf)
                )
            verdicts.append(verdict)
    verdict = combined(verdicts)
    return replace(verdict, findings=distinct(verdict.findings))


def _tape_can_judge(evidence: Evidence) -> bool:
    """Not where a gradient need only exist or be finite, nor for a branch, nor where the tape has met 0 * inf."""
    expectation = evidence.expectation
    is_empty = expectation.case.check == "zero_size" or not any(
        each.size for each in expectation.sample.outputs.values()
    )
    if is_empty or expectation.job.op.branch or expectation.case.factors.values == "extreme":
        return False
    evidence.differentiate()
    sample, truth, lost = expectation.sample, expectation.trace.truth, evidence.lost_outputs
    return all(
        (np.isfinite(each) | (sample.elementwise and behind_lost_outputs(sample, lost, subject, each))).all()
        for subject, each in truth.items()
        if subject not in sample.outputs
    )


def _tape_can_blame(evidence: Evidence) -> bool:
    """Only with first derivatives that differences of the reference confirm, and that are the only right ones.

    Frameworks factor a second derivative in too many ways for one tape to stand for them.
    """
    trace = evidence.expectation.tape
    assert trace
    return not (evidence.request.tangents or trace.has_ties) and _is_confirmed(evidence)


def _tape_can_clear(evidence: Evidence) -> bool:
    """Two kinks at one point may leave no kink, as a clip's equal bounds do. A tape still takes a side of each."""
    expectation, trace = evidence.expectation, evidence.expectation.tape
    assert trace
    is_doubtful = trace.has_ties and expectation.sample.elementwise and not evidence.request.tangents
    return not is_doubtful or _is_confirmed(evidence)


def _is_confirmed(evidence: Evidence) -> bool:
    expectation, request, trace = evidence.expectation, evidence.request, evidence.expectation.trace
    derivative = _in_float64(derivative_of(expectation, request, evidence.outcome))
    return not derivative.judge({leaf: trace.truth[f"grad_{leaf}"] for leaf in request.wrt}).findings


def _in_float64(derivative: Derivative) -> Derivative:
    wide = FORMATS["float64"]
    budgets = {leaf: Budget(wide, wide, wide, Rule(), each.terms) for leaf, each in derivative.budgets.items()}
    return replace(derivative, budgets=budgets)


def _judge_derivatives(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    """Each gradient that the kernel gave, whatever is wrong with the others."""
    factors, abort = expectation.case.factors, outcome.abort
    stopped = abort is not None and (abort.kind, abort.stage) != ("no_backward", "double_backward")
    if stopped and not outcome.gradients:
        return Verdict()
    buffers = _differentiated(request)
    first = _readings(outcome.gradients, buffers, "backward", expectation.job.device)
    # An input may well feed only the outputs that are unused.
    missing = [leaf for leaf in buffers if outcome.gradients.get(leaf) is None and not factors.unused]
    verdicts = [_forms(first), *(_no_gradient(leaf) for leaf in missing if factors.check == "zero_size")]
    if got := _readable(first):
        derivative = _in_formats(derivative_of(expectation, request, outcome), expectation, first)
        weights = [each for each in derivative.upstream.values() if each.size]
        if weights and not any(each.any() for each in weights) and any(each.size for each in got.values()):
            verdicts.append(Verdict(left_out=sum(each.size for each in got.values())))  # no output counts
        elif factors.order == 1:
            verdicts.append(_judge_first(replace(derivative, wrt=tuple(got)), expectation, got, missing))
        elif not stopped:
            verdicts.append(_judge_second(derivative, expectation, request, outcome, got, missing))
    verdict = combined(verdicts)
    absent = distinct(each for each in verdict.findings if each.kind == "no_gradient")
    return replace(verdict, findings=(*absent, *(each for each in verdict.findings if each.kind != "no_gradient")))


def _differentiated(request: Request) -> dict[str, Buffer]:
    return {leaf: buffer for leaf in request.wrt if (buffer := request.inputs[leaf])}


def _no_gradient(leaf: str) -> Verdict:
    return failure("no_gradient", f"grad_{leaf}")


def _readings(
    tensors: Mapping[str, Tensor | None], like: Mapping[str, Buffer], stage: Stage, device: str
) -> dict[str, Reading]:
    """No gradient stands for zeros, which is right for an input that the case does not use."""
    readings, prefix = {}, "grad_" if stage == "backward" else "grad2_"
    for leaf, buffer in like.items():
        fmt, tensor = FORMATS[buffer.dtype], tensors.get(leaf)
        if tensor:
            readings[leaf] = read_as(prefix + leaf, tensor, fmt, buffer.shape, device, stage=stage)
        else:
            readings[leaf] = Reading((), fmt.round(np.zeros(buffer.shape)), fmt)
    return readings


def _forms(readings: Mapping[str, Reading]) -> Verdict:
    return Verdict(tuple(each for reading in readings.values() for each in reading.findings))


def _readable(readings: Mapping[str, Reading]) -> dict[str, Array]:
    return {leaf: each.values for leaf, each in readings.items() if each.values is not None}


def _in_formats(derivative: Derivative, expectation: Expectation, readings: Mapping[str, Reading]) -> Derivative:
    """With the budget of its own dtype for each gradient that came in too narrow a one."""
    narrower = {
        leaf: expectation.gradient_budget(each.format).stored_in(each.format)
        for leaf, each in readings.items()
        if each.format.precision < derivative.budgets[leaf].format.precision
    }
    return replace(derivative, budgets={**derivative.budgets, **narrower}) if narrower else derivative


def _judge_first(
    derivative: Derivative, expectation: Expectation, got: Mapping[str, Array], missing: Sequence[str]
) -> Verdict:
    verdict = derivative.judge(got, extreme=expectation.case.factors.values == "extreme")
    if analytic := expectation.job.op.reference_grad:
        verdict = combined([verdict, _judge_analytic(analytic, derivative, expectation, got, verdict.findings)])
    absent = {f"grad_{leaf}" for leaf in missing}
    findings = (Finding("no_gradient", each.subject) if each.subject in absent else each for each in verdict.findings)
    return replace(verdict, findings=tuple(findings))


def _chosen_sample(expectation: Expectation, outcome: Outcome) -> Sample:
    """What to differentiate: the reference, or its branch through the kernel's own results."""
    op, plain = expectation.job.op, expectation.sample
    if not op.branch:
        return plain
    chosen = nested(read_outputs(expectation, outcome).values)
    branch = as_reference(op.branch, list(op.outputs), {**expectation.scalars, **chosen})
    sample = evaluate(branch, plain.inputs, plain.elementwise)
    due, found = ({leaf: list(array.shape) for leaf, array in each.outputs.items()} for each in (plain, sample))
    if due != found:
        raise op.branch.place.error(f"`branch` gave the shapes {found}, where the reference gives {due}")
    return sample


def derivative_of(expectation: Expectation, request: Request, outcome: Outcome) -> Derivative:
    buffers = _differentiated(request) | dict(request.upstream)
    return Derivative(
        sample=_chosen_sample(expectation, outcome),
        wrt=request.wrt,
        upstream=values_of(request.upstream),
        overflowed={leaf: expectation.overflowed(leaf) for leaf in request.upstream},
        budgets={leaf: expectation.gradient_budget(FORMATS[buffer.dtype]) for leaf, buffer in buffers.items()},
        seed=request.seed,
        cancelling=max(map(expectation.largest_floor, request.upstream), default=0.0),
    )


def _judge_second(
    derivative: Derivative,
    expectation: Expectation,
    request: Request,
    outcome: Outcome,
    first: Mapping[str, Array],
    missing: Sequence[str],
) -> Verdict:
    abort, like = outcome.abort, {**_differentiated(request), **request.upstream}
    readings = _readings(outcome.second, like, "double_backward", expectation.job.device)
    derivative, second = _in_formats(derivative, expectation, readings), _readable(readings)

    def judged(of: Derivative) -> Verdict:
        verdict = of.judge_second(values_of(request.tangents), second) if of.wrt else Verdict()
        # A gradient with no graph behind it is right only where it is constant.
        if verdict.findings and abort:
            return failure("no_backward", text=abort.text, stage="double_backward", origin=abort.origin)
        return verdict

    verdict = judged(derivative)
    if verdict.findings and missing:
        # Without a first derivative there is no second one, so the other inputs are judged as if it were frozen.
        others = judged(replace(derivative, wrt=tuple(leaf for leaf in request.wrt if leaf not in missing)))
        not_zero = {each.subject for each in replace(derivative, wrt=tuple(missing)).judge(first).findings}
        blamed = [leaf for leaf in missing if f"grad_{leaf}" in not_zero or not (not_zero or others.findings)]
        verdict = combined([*map(_no_gradient, blamed), others])
    return combined([_forms(readings), verdict])


def analytic_sample(analytic: Expression, derivative: Derivative, expectation: Expectation) -> Sample:
    """The spec's formula for the gradients, whose outputs are named `grad_x`."""
    plain = derivative.sample
    formula = as_reference(analytic, [f"grad_{name}" for name in expectation.job.op.grad], expectation.scalars)
    zeros = {leaf: np.zeros_like(array) for leaf, array in plain.outputs.items()}
    upstream = {f"grad_{leaf}": array for leaf, array in {**zeros, **derivative.upstream}.items()}

    def reference(inputs: Mapping[str, Array], marks: Marks) -> dict[str, Array]:
        return formula({**inputs, **plain.reference(inputs, Marks()), **upstream}, marks)

    return evaluate(reference, plain.inputs, plain.elementwise)


def _judge_analytic(
    analytic: Expression,
    derivative: Derivative,
    expectation: Expectation,
    got: Mapping[str, Array],
    found: Sequence[Finding],
) -> Verdict:
    """Hold gradients to the spec's formula, which reaches tails that differences cannot, once those confirm it."""
    sample = analytic_sample(analytic, derivative, expectation)
    expected = {leaf: sample.outputs.get(f"grad_{leaf}", np.zeros(0)) for leaf in got}
    _confirm(analytic, derivative, expected)
    verdicts = []
    for leaf, array in got.items():
        budget = derivative.budgets[leaf]
        # A stored factor that is subnormal has lost the precision that a formula would ask for.
        unjudged = ~np.isfinite(expected[leaf]) | (np.abs(expected[leaf]) < 4 * budget.storage.smallest_normal)
        for mask in derivative.overflowed.values():
            unjudged = unjudged | (mask if mask.shape == array.shape else mask.any())
        for each in found:  # differences have already shown these elements to be wrong
            if each.subject == f"grad_{leaf}" and each.elements:
                unjudged = unjudged | each.elements.wrong.reshape(*array.shape, -1).any(-1)
        # A backward works from stored values, and may round on the way.
        verdict = judge_values(array, sample, f"grad_{leaf}", budget.as_native(), unjudged)
        verdicts.append(Verdict(verdict.findings, worst_share=verdict.worst_share))
    return combined(verdicts)


def _confirm(analytic: Expression, derivative: Derivative, gradients: Mapping[str, Array]) -> None:
    for leaf, array in gradients.items():
        if array.shape != derivative.sample.inputs[leaf].shape:
            raise analytic.place.error(f"reference_grad gave {owner(leaf)} a gradient of shape {list(array.shape)}")
    findings = _in_float64(derivative).judge(gradients).findings
    if wrong := next((finding for finding in findings if finding.kind == "inaccurate"), None):
        found = f"{wrong.facts['got']} for {wrong.subject}, where differences give {wrong.facts['expected']}"
        raise analytic.place.error(f"reference_grad is not the gradient of the reference: it gave {found}")
