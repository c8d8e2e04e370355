"""Judging a kernel's forward results: first what they are, then their values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.calls import Outcome, Request, Tensor, nested, owner
from optest.engine.expectations import Expectation, natural_format
from optest.engine.forms import Reading, read_as
from optest.engine.references import as_reference
from optest.errors import OptestError, described
from optest.formats import FORMATS, Array, Format
from optest.oracle.budget import Budget
from optest.oracle.distributions import judge_draws
from optest.oracle.marks import Marks
from optest.oracle.sensitivity import evaluate
from optest.oracle.values import judge_values
from optest.oracle.verdict import Finding, Verdict, combined, distinct, failure
from optest.specs.expressions import Expression
from optest.specs.model import Shape


@dataclass(frozen=True)
class Outputs:
    """What the kernel returned, as far as it can be read as the tensors that were due."""

    findings: tuple[Finding, ...]  # about their forms
    draws: list[dict[str, Reading]]

    @property
    def values(self) -> dict[str, Array]:
        """Of the first call, without those that cannot be judged."""
        return {leaf: each.values for leaf, each in self.draws[0].items() if each.values is not None}


def decoded(tensor: Tensor) -> Array:
    return FORMATS[tensor.dtype].decode(tensor.data)


def read_outputs(expectation: Expectation, outcome: Outcome) -> Outputs:
    expected, device = expectation.point.outputs, expectation.job.device
    findings, draws = [], []
    for tensors in outcome.draws:
        if tensors.keys() != expected.keys():
            text = f"gave {_listed(tensors)}, where {_listed(expected)} was expected"
            findings.append(Finding("malformed", facts={"text": text}))
        draws.append(
            {
                leaf: read_as(leaf, tensor, expectation.formats[leaf], expected[leaf].shape, device, expected[leaf])
                for leaf, tensor in tensors.items()
                if leaf in expected
            }
        )
        findings += [each for reading in draws[-1].values() for each in reading.findings]
    return Outputs(distinct(findings), draws)


def _listed(leaves: Mapping[str, object]) -> str:
    named = nested(leaves).items()
    words = (f"{name} as a list of {len(each)}" if isinstance(each, list) else name for name, each in named)
    return ", ".join(words) or "an empty list"


def judge_outputs(expectation: Expectation, request: Request, outcome: Outcome, outputs: Outputs) -> Verdict:
    """Where each output lies, and the values of each that has any to judge."""
    got = outputs.values
    unread = {owner(leaf) for leaf in expectation.point.outputs if leaf not in got}
    verdicts: list[Verdict] = []
    for leaf, reading in outputs.draws[0].items():
        output, fmt = expectation.job.spec.outputs[owner(leaf)], reading.format
        verdicts += _judge_storage(expectation, request, outcome, leaf)
        if leaf not in got:
            continue
        if output.cdf:
            draws = [values for each in outputs.draws if leaf in each and (values := each[leaf].values) is not None]
            verdicts.append(_judge_random(expectation, output.cdf, leaf, draws, fmt))
        if output.invariant and not unread & output.invariant.names:
            verdicts.append(_judge_invariant(expectation, output.invariant, leaf, got, fmt))
        if output.is_unique:
            budget = _budget(expectation, leaf, fmt, got[leaf].shape, fmt)
            verdicts.append(judge_values(got[leaf], expectation.point, leaf, budget, expectation.ignored(leaf)))
    return combined(verdicts)


def _budget(expectation: Expectation, leaf: str, fmt: Format, shape: Shape, read_in: Format) -> Budget:
    budget = expectation.output_budget(leaf, fmt, shape)
    return budget if read_in == expectation.formats[leaf] else budget.stored_in(read_in)


def _judge_storage(expectation: Expectation, request: Request, outcome: Outcome, leaf: str) -> Iterator[Verdict]:
    output, tensor = expectation.job.spec.outputs[owner(leaf)], outcome.draws[-1].get(leaf, outcome.outputs[leaf])
    for shared in tensor.shares:
        if shared in request.inputs and owner(shared) not in (output.may_alias, output.in_place):
            yield failure("aliased", leaf, input=shared)
    # Autograd writes into a copy, and a framework of immutable arrays reports no memory.
    target = output.in_place
    if target in outcome.memory and target not in request.wrt and (buffer := request.inputs[target]):
        written = Tensor(buffer.dtype, buffer.view(outcome.memory[target]), tensor.device)
        if written.data.size == tensor.data.size and not _holds(written, tensor):
            yield failure("not_in_place", leaf, input=target)


def _holds(target: Tensor, result: Tensor) -> bool:
    if target.dtype == result.dtype:
        return target.data.tobytes() == result.data.tobytes()
    if result.dtype not in FORMATS:
        return True  # it cannot be read, which is a finding of its own
    # One of them is a cast of the other.
    pair = [(FORMATS[each.dtype], decoded(each).ravel()) for each in (target, result)]
    return any(np.array_equal(fmt.round(other), own, equal_nan=True) for (fmt, own), (_, other) in (pair, pair[::-1]))


def _judge_random(expectation: Expectation, cdf: Expression, leaf: str, draws: list[Array], fmt: Format) -> Verdict:
    at = as_reference(cdf, ["share"], expectation.scalars)

    def below(values: Array, drawn: Array) -> Array:
        return at({**expectation.inputs, leaf: values, f"drawn_{leaf}": drawn}, Marks())["share"].astype(float)

    given = [array for name, array in expectation.inputs.items() if owner(name) in cdf.names]
    return judge_draws(draws, expectation.point.outputs[leaf], below, given, leaf, fmt)


def _judge_invariant(
    expectation: Expectation, invariant: Expression, leaf: str, got: Mapping[str, Array], own: Format
) -> Verdict:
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
    fmt = natural_format(expected, own if own.inexact else FORMATS[expectation.job.dtype])
    verdict = judge_values(value, point, leaf, _budget(expectation, leaf, fmt, expected.shape, own))
    # A residual says nothing about how results are rounded, but an invariant that only picks among them does.
    picks = verdict.drifts and value.shape == got[leaf].shape and np.array_equal(fmt.round(value), value)
    findings = tuple(replace(each, facts={**each.facts, "invariant": True}) for each in verdict.findings)
    return replace(verdict, findings=findings, worst_ulp=None, drifts=verdict.drifts if picks else {})
