"""Judging a kernel's forward results: first what they are, then their values."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from optest.calls import Outcome, Request, Tensor, nested, owner
from optest.engine.expectations import Expectation, natural_format
from optest.engine.references import as_reference
from optest.errors import OptestError, described
from optest.formats import FORMATS, Array, Format
from optest.oracle.distributions import judge_draws
from optest.oracle.marks import Marks
from optest.oracle.sensitivity import evaluate
from optest.oracle.values import judge_values
from optest.oracle.verdict import Verdict, combined, failure
from optest.specs.expressions import Expression
from optest.specs.model import Shape


def mismatch(subject: str, tensor: Tensor, fmt: Format, shape: Shape, device: str) -> Verdict | None:
    """The failure of a tensor that is not of the kind expected."""
    pairs = {"dtype": (tensor.dtype, fmt.name), "shape": (tensor.data.shape, shape), "device": (tensor.device, device)}
    return next((failure(kind, subject, got=a, expected=b) for kind, (a, b) in pairs.items() if a != b), None)


def decoded(tensor: Tensor) -> Array:
    return FORMATS[tensor.dtype].decode(tensor.data)


def judge_forms(expectation: Expectation, outcome: Outcome) -> Verdict:
    """Whether the outputs are the tensors that were due."""
    expected = expectation.point.outputs
    for tensors in outcome.draws:
        if tensors.keys() != expected.keys():
            return failure("malformed", text=f"gave {_listed(tensors)}, where {_listed(expected)} was expected")
        for leaf, tensor in tensors.items():
            if found := mismatch(leaf, tensor, expectation.formats[leaf], expected[leaf].shape, expectation.job.device):
                return found
    return Verdict()


def _listed(leaves: Mapping[str, object]) -> str:
    named = nested(leaves).items()
    words = (f"{name} as a list of {len(each)}" if isinstance(each, list) else name for name, each in named)
    return ", ".join(words) or "an empty list"


def judge_outputs(expectation: Expectation, request: Request, outcome: Outcome) -> Verdict:
    """For outputs that have passed `judge_forms`."""
    got = {leaf: decoded(tensor) for leaf, tensor in outcome.outputs.items()}
    verdicts: list[Verdict] = []
    for leaf in got:
        output, fmt = expectation.job.spec.outputs[owner(leaf)], expectation.formats[leaf]
        verdicts += _judge_storage(expectation, request, outcome, leaf)
        if output.cdf:
            draws = [decoded(each[leaf]) for each in outcome.draws]
            verdicts.append(_judge_random(expectation, output.cdf, leaf, draws))
        if output.invariant:
            verdicts.append(_judge_invariant(expectation, output.invariant, leaf, got))
        if output.is_unique:
            budget = expectation.output_budget(leaf, fmt, got[leaf].shape)
            verdicts.append(judge_values(got[leaf], expectation.point, leaf, budget, expectation.ignored(leaf)))
    return combined(verdicts)


def _judge_storage(expectation: Expectation, request: Request, outcome: Outcome, leaf: str) -> Iterator[Verdict]:
    output, tensor = expectation.job.spec.outputs[owner(leaf)], outcome.draws[-1][leaf]
    for shared in tensor.shares:
        if shared in request.inputs and owner(shared) not in (output.may_alias, output.in_place):
            yield failure("aliased", leaf, input=shared)
    # Autograd writes into a copy, and a framework of immutable arrays reports no memory.
    target = output.in_place
    if target in outcome.memory and target not in request.wrt and (buffer := request.inputs[target]):
        after = buffer.view(outcome.memory[target])
        if after.shape == tensor.data.shape and after.tobytes() != tensor.data.tobytes():
            yield failure("not_in_place", leaf, input=target)


def _judge_random(expectation: Expectation, cdf: Expression, leaf: str, draws: list[Array]) -> Verdict:
    at = as_reference(cdf, ["share"], expectation.scalars)

    def below(values: Array, drawn: Array) -> Array:
        return at({**expectation.inputs, leaf: values, f"drawn_{leaf}": drawn}, Marks())["share"].astype(float)

    given = [array for name, array in expectation.inputs.items() if owner(name) in cdf.names]
    return judge_draws(draws, expectation.point.outputs[leaf], below, given, leaf, expectation.formats[leaf])


def _judge_invariant(expectation: Expectation, invariant: Expression, leaf: str, got: Mapping[str, Array]) -> Verdict:
    """Hold what is unique about an output, worked out from the kernel's results, to the same from the reference's."""
    of_outputs, plain = as_reference(invariant, ["value"], expectation.scalars), expectation.point

    def reference(inputs: Mapping[str, Array], marks: Marks) -> dict[str, Array]:
        return {leaf: of_outputs({**inputs, **plain.reference(inputs, marks)}, Marks())["value"]}

    point = evaluate(reference, plain.inputs)
    expected = point.outputs[leaf]
    try:
        value = of_outputs({**plain.inputs, **got}, Marks())["value"]
    except OptestError as error:  # it worked for the reference's outputs
        return failure("malformed", leaf, text=f"broke the invariant of {leaf}: {described(error.__cause__ or error)}")
    if value.shape != expected.shape:
        return failure("shape", leaf, got=value.shape, expected=expected.shape)
    own = expectation.formats[leaf]
    fmt = natural_format(expected, own if own.inexact else FORMATS[expectation.job.dtype])
    verdict = judge_values(value, point, leaf, expectation.output_budget(leaf, fmt, expected.shape))
    # A residual says nothing about how results are rounded, but an invariant that only picks among them does.
    picks = verdict.drifts and value.shape == got[leaf].shape and np.array_equal(fmt.round(value), value)
    findings = tuple(replace(each, facts={**each.facts, "invariant": True}) for each in verdict.findings)
    return replace(verdict, findings=findings, worst_ulp=None, drifts=verdict.drifts if picks else {})
