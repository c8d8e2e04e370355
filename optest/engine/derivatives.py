"""Judging the gradients in an outcome."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from optest.calls import Buffer, Outcome, Request, Tensor, nested, owner
from optest.engine.expectations import Expectation
from optest.engine.outputs import decoded, mismatch
from optest.engine.references import as_reference
from optest.engine.requests import overflowed
from optest.formats import FORMATS, Array
from optest.oracle.budget import Budget
from optest.oracle.gradients import Derivative
from optest.oracle.marks import Marks
from optest.oracle.sensitivity import Point, evaluate
from optest.oracle.values import judge_values
from optest.oracle.verdict import Finding, Verdict, combined, failure
from optest.specs.expressions import Expression
from optest.specs.tolerances import Rule


def judge_derivatives(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    recipe = expectation.case.recipe
    # An input may well feed only the outputs that are unused.
    missing = [f"grad_{leaf}" for leaf in request.wrt if outcome.gradients.get(leaf) is None and not recipe.unused]
    if missing and recipe.check == "zero_size":
        return failure("no_gradient", missing[0])
    verdict = _judge_given(expectation, request, outcome)
    # No gradient stands for zeros, which is right for an input that this case does not use.
    if missing and verdict.findings and recipe.order == 2:
        return failure("no_gradient", missing[0])
    findings = (Finding("no_gradient", each.subject) if each.subject in missing else each for each in verdict.findings)
    return replace(verdict, findings=tuple(findings))


def _judge_given(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    recipe = expectation.case.recipe
    buffers = {leaf: buffer for leaf in request.wrt if (buffer := request.inputs[leaf])}
    first = _arrays(outcome.gradients, buffers, "grad_", expectation.job.device)
    if isinstance(first, Verdict):
        return first
    derivative = derivative_of(expectation, request, outcome)
    weights = [each for each in derivative.upstream.values() if each.size]
    if weights and not any(each.any() for each in weights) and any(each.size for each in first.values()):
        return Verdict(left_out=sum(each.size for each in first.values()))  # no output counts, so any gradient is 0
    if recipe.order == 2:
        return _judge_second(derivative, expectation, request, outcome, buffers)
    verdict = derivative.judge(first, extreme=recipe.values == "extreme")
    if (analytic := expectation.job.spec.reference_grad) and not verdict.findings:
        return combined([verdict, _judge_analytic(analytic, derivative, expectation, first)])
    return verdict


def _values(buffers: Mapping[str, Buffer]) -> dict[str, Array]:
    return {leaf: FORMATS[buffer.dtype].decode(buffer.view()) for leaf, buffer in buffers.items()}


def _arrays(
    tensors: Mapping[str, Tensor | None], like: Mapping[str, Buffer], prefix: str, device: str
) -> dict[str, Array] | Verdict:
    """Wide gradients, zero where there is none, or the failure of one that is not like its tensor."""
    arrays = {}
    for leaf, buffer in like.items():
        fmt, tensor = FORMATS[buffer.dtype], tensors.get(leaf)
        if tensor and (found := mismatch(prefix + leaf, tensor, fmt, buffer.shape, device)):
            return found
        arrays[leaf] = decoded(tensor) if tensor else fmt.round(np.zeros(buffer.shape))
    return arrays


def _chosen_point(expectation: Expectation, outcome: Outcome) -> Point:
    """What to differentiate: the reference, or its branch through the kernel's own results."""
    spec, plain = expectation.job.spec, expectation.point
    if not spec.branch:
        return plain
    chosen = nested({leaf: decoded(tensor) for leaf, tensor in outcome.outputs.items()})
    branch = as_reference(spec.branch, list(spec.outputs), {**expectation.scalars, **chosen})
    point = evaluate(branch, plain.inputs, plain.elementwise)
    due, found = ({leaf: list(array.shape) for leaf, array in each.outputs.items()} for each in (plain, point))
    if due != found:
        raise spec.branch.place.error(f"`branch` gave the shapes {found}, where the reference gives {due}")
    return point


def derivative_of(expectation: Expectation, request: Request, outcome: Outcome) -> Derivative:
    buffers = {leaf: buffer for leaf in request.wrt if (buffer := request.inputs[leaf])} | dict(request.upstream)
    return Derivative(
        point=_chosen_point(expectation, outcome),
        wrt=request.wrt,
        upstream=_values(request.upstream),
        overflowed={leaf: overflowed(expectation, leaf) for leaf in request.upstream},
        budgets={leaf: expectation.gradient_budget(FORMATS[buffer.dtype]) for leaf, buffer in buffers.items()},
        seed=request.seed,
    )


def _judge_second(
    derivative: Derivative, expectation: Expectation, request: Request, outcome: Outcome, inputs: Mapping[str, Buffer]
) -> Verdict:
    second = _arrays(outcome.second, {**inputs, **request.upstream}, "grad2_", expectation.job.device)
    if isinstance(second, Verdict):
        return second
    verdict = derivative.judge_second(_values(request.tangents), second)
    # A gradient with no graph behind it is right only where it is constant.
    if verdict.findings and outcome.trouble:
        return failure("no_backward", text=outcome.trouble.text, stage="double_backward")
    return verdict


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
    analytic: Expression, derivative: Derivative, expectation: Expectation, got: Mapping[str, Array]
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
