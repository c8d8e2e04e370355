"""Judging the gradients in an outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from optest.calls import Buffer, Outcome, Request, Stage, Tensor, nested, owner
from optest.engine.expectations import Expectation
from optest.engine.forms import Reading, read_as
from optest.engine.outputs import read_outputs
from optest.engine.references import as_reference
from optest.engine.requests import overflowed
from optest.formats import FORMATS, Array
from optest.oracle.budget import Budget
from optest.oracle.gradients import Derivative
from optest.oracle.marks import Marks
from optest.oracle.sensitivity import Point, evaluate
from optest.oracle.values import judge_values
from optest.oracle.verdict import Finding, Verdict, combined, distinct, failure
from optest.specs.expressions import Expression
from optest.specs.tolerances import Rule


def judge_derivatives(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    """Each gradient that the kernel gave, whatever is wrong with the others."""
    recipe, trouble = expectation.case.recipe, outcome.trouble
    stopped = trouble is not None and (trouble.kind, trouble.stage) != ("no_backward", "double_backward")
    if stopped and not outcome.gradients:
        return Verdict()
    buffers = _differentiated(request)
    first = _readings(outcome.gradients, buffers, "backward", expectation.job.device)
    # An input may well feed only the outputs that are unused.
    missing = [leaf for leaf in buffers if outcome.gradients.get(leaf) is None and not recipe.unused]
    verdicts = [_forms(first), *(_no_gradient(leaf) for leaf in missing if recipe.check == "zero_size")]
    if got := _readable(first):
        derivative = _in_formats(derivative_of(expectation, request, outcome), expectation, first)
        weights = [each for each in derivative.upstream.values() if each.size]
        if weights and not any(each.any() for each in weights) and any(each.size for each in got.values()):
            verdicts.append(Verdict(left_out=sum(each.size for each in got.values())))  # no output counts
        elif recipe.order == 1:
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


def _values(buffers: Mapping[str, Buffer]) -> dict[str, Array]:
    return {leaf: FORMATS[buffer.dtype].decode(buffer.view()) for leaf, buffer in buffers.items()}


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
    verdict = derivative.judge(got, extreme=expectation.case.recipe.values == "extreme")
    if analytic := expectation.job.spec.reference_grad:
        verdict = combined([verdict, _judge_analytic(analytic, derivative, expectation, got, verdict.findings)])
    absent = {f"grad_{leaf}" for leaf in missing}
    findings = (Finding("no_gradient", each.subject) if each.subject in absent else each for each in verdict.findings)
    return replace(verdict, findings=tuple(findings))


def _chosen_point(expectation: Expectation, outcome: Outcome) -> Point:
    """What to differentiate: the reference, or its branch through the kernel's own results."""
    spec, plain = expectation.job.spec, expectation.point
    if not spec.branch:
        return plain
    chosen = nested(read_outputs(expectation, outcome).values)
    branch = as_reference(spec.branch, list(spec.outputs), {**expectation.scalars, **chosen})
    point = evaluate(branch, plain.inputs, plain.elementwise)
    due, found = ({leaf: list(array.shape) for leaf, array in each.outputs.items()} for each in (plain, point))
    if due != found:
        raise spec.branch.place.error(f"`branch` gave the shapes {found}, where the reference gives {due}")
    return point


def derivative_of(expectation: Expectation, request: Request, outcome: Outcome) -> Derivative:
    buffers = _differentiated(request) | dict(request.upstream)
    return Derivative(
        point=_chosen_point(expectation, outcome),
        wrt=request.wrt,
        upstream=_values(request.upstream),
        overflowed={leaf: overflowed(expectation, leaf) for leaf in request.upstream},
        budgets={leaf: expectation.gradient_budget(FORMATS[buffer.dtype]) for leaf, buffer in buffers.items()},
        seed=request.seed,
    )


def _judge_second(
    derivative: Derivative,
    expectation: Expectation,
    request: Request,
    outcome: Outcome,
    first: Mapping[str, Array],
    missing: Sequence[str],
) -> Verdict:
    trouble, like = outcome.trouble, {**_differentiated(request), **request.upstream}
    readings = _readings(outcome.second, like, "double_backward", expectation.job.device)
    derivative, second = _in_formats(derivative, expectation, readings), _readable(readings)

    def judged(of: Derivative) -> Verdict:
        verdict = of.judge_second(_values(request.tangents), second) if of.wrt else Verdict()
        # A gradient with no graph behind it is right only where it is constant.
        if verdict.findings and trouble:
            return failure("no_backward", text=trouble.text, stage="double_backward", origin=trouble.origin)
        return verdict

    verdict = judged(derivative)
    if verdict.findings and missing:
        # Without a first derivative there is no second one, so the other inputs are judged as if it were frozen.
        others = judged(replace(derivative, wrt=tuple(leaf for leaf in request.wrt if leaf not in missing)))
        not_zero = {each.subject for each in replace(derivative, wrt=tuple(missing)).judge(first).findings}
        blamed = [leaf for leaf in missing if f"grad_{leaf}" in not_zero or not (not_zero or others.findings)]
        verdict = combined([*map(_no_gradient, blamed), others])
    return combined([_forms(readings), verdict])


def analytic_point(analytic: Expression, derivative: Derivative, expectation: Expectation) -> Point:
    """The spec's formula for the gradients, whose outputs are named `grad_x`."""
    plain = derivative.point
    formula = as_reference(analytic, [f"grad_{name}" for name in expectation.job.spec.grad], expectation.scalars)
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
    point = analytic_point(analytic, derivative, expectation)
    expected = {leaf: point.outputs.get(f"grad_{leaf}", np.zeros(0)) for leaf in got}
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
        verdict = judge_values(array, point, f"grad_{leaf}", budget.as_native(), unjudged)
        verdicts.append(Verdict(verdict.findings, worst_share=verdict.worst_share))
    return combined(verdicts)


def _confirm(analytic: Expression, derivative: Derivative, gradients: Mapping[str, Array]) -> None:
    wide = FORMATS["float64"]
    for leaf, array in gradients.items():
        if array.shape != derivative.point.inputs[leaf].shape:
            raise analytic.place.error(f"reference_grad gave {owner(leaf)} a gradient of shape {list(array.shape)}")
    budgets = {leaf: Budget(wide, wide, wide, Rule(), each.terms) for leaf, each in derivative.budgets.items()}
    findings = replace(derivative, budgets=budgets).judge(gradients).findings
    if wrong := next((finding for finding in findings if finding.kind == "inaccurate"), None):
        found = f"{wrong.facts['got']} for {wrong.subject}, where differences give {wrong.facts['expected']}"
        raise analytic.place.error(f"reference_grad is not the gradient of the reference: it gave {found}")
