"""Each output has the reference's values, invariant or distribution."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from optest.checks.codes import is_code, judge_coarse, judge_codes, unpacked
from optest.checks.evidence import Evidence
from optest.checks.traced import judge_by_trace
from optest.errors import OptestError, described
from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.expressions import Expression
from optest.ops.leaves import owner
from optest.ops.marks import Marks
from optest.ops.references import as_reference
from optest.oracle.budget import Budget
from optest.oracle.distributions import Bounds, judge_draws
from optest.oracle.expectations import Expectation, natural_format
from optest.oracle.sensitivity import evaluate
from optest.oracle.values import judge_values
from optest.oracle.verdict import Verdict, combined, failure

_BOUNDS_ROUNDING = 1e-9  # equal bounds may come from sums in two orders


def judge_outputs(evidence: Evidence) -> Verdict:
    if evidence.expectation.job.op.unpacked:
        exact, padding = unpacked(evidence)
        return combined([judge_outputs(exact), padding])
    expectation, outputs = evidence.expectation, evidence.outputs
    got = outputs.values
    unread = {owner(leaf) for leaf in expectation.sample.outputs if leaf not in got}
    verdicts: list[Verdict] = []
    for leaf, reading in outputs.draws[0].items():
        output, fmt = expectation.job.op.outputs[owner(leaf)], reading.format
        if leaf not in got:
            continue
        if output.cdf:
            draws = [values for each in outputs.draws if leaf in each and (values := each[leaf].values) is not None]
            verdicts.append(_judge_random(expectation, output.cdf, leaf, draws, fmt))
        if output.invariant and not unread & output.invariant.names:
            verdicts.append(_judge_invariant(expectation, output.invariant, leaf, got, fmt))
        if output.is_unique:
            budget = _budget(expectation, leaf, fmt, got[leaf].shape, fmt)
            if is_code(expectation, leaf):
                verdicts.append(judge_codes(expectation, leaf, got[leaf], budget))
            elif fmt.is_coarse:
                judge = partial(_judge_unique, evidence, leaf)
                verdicts.append(judge_coarse(expectation, leaf, got[leaf], budget, judge))
            else:
                verdicts.append(_judge_unique(evidence, leaf, got[leaf], budget, expectation.ignored(leaf)))
    return combined(verdicts)


def _judge_unique(evidence: Evidence, leaf: str, got: Array, budget: Budget, ignored: Array | None) -> Verdict:
    if evidence.expectation.judges_by_trace(budget):
        return judge_by_trace(evidence, leaf, got, budget, ignored)
    return judge_values(got, evidence.expectation.sample, leaf, budget, ignored)


def _budget(expectation: Expectation, leaf: str, fmt: Format, shape: Shape, read_in: Format) -> Budget:
    budget = expectation.output_budget(leaf, fmt, shape)
    return budget if read_in == expectation.formats[leaf] else budget.stored_in(read_in)


def _judge_random(expectation: Expectation, cdf: Expression, leaf: str, draws: list[Array], fmt: Format) -> Verdict:
    at = as_reference(cdf, ["share"], expectation.scalars)

    def below(values: Array, drawn: Array) -> Array | Bounds:
        found = at({**expectation.inputs, leaf: values, f"drawn_{leaf}": drawn}, Marks())
        if "share" in found:
            return found["share"].astype(float)
        if len(found) != 2:
            raise cdf.place.error(f"{cdf.text} gave {len(found)} values, where one or two bounds were expected")
        bounds = Bounds(*(each.astype(float) for each in found.values()))
        if (bounds.lower > bounds.upper + _BOUNDS_ROUNDING).any():
            raise cdf.place.error(f"{cdf.text} gave a lower bound above its upper bound")
        return bounds

    given = [array for name, array in expectation.inputs.items() if owner(name) in cdf.names]
    return judge_draws(draws, expectation.sample.outputs[leaf], below, given, leaf, fmt)


def _judge_invariant(
    expectation: Expectation, invariant: Expression, leaf: str, got: Mapping[str, Array], own: Format
) -> Verdict:
    """Hold what is unique about an output, worked out from the kernel's results, to the same from the reference's."""
    of_outputs, plain = as_reference(invariant, ["value"], expectation.scalars), expectation.sample

    def reference(inputs: Mapping[str, Array], marks: Marks) -> dict[str, Array]:
        return {leaf: of_outputs({**inputs, **plain.reference(inputs, marks)}, Marks())["value"]}

    sample = evaluate(reference, plain.inputs)
    expected = sample.outputs[leaf]
    try:
        value = of_outputs({**plain.inputs, **got}, Marks())["value"]
    except OptestError as error:  # it worked for the reference's outputs
        return failure("malformed", leaf, text=f"broke the invariant of {leaf}: {described(error.__cause__ or error)}")
    if value.shape != expected.shape:
        return failure("shape", leaf, got=value.shape, expected=expected.shape)
    fmt = natural_format(expected, own if own.inexact else FORMATS[expectation.job.dtype])
    budget = _budget(expectation, leaf, fmt, expected.shape, own)
    if budget.compute.name == "float64":  # the reference's residual has as many roundings as the kernel's
        budget = replace(budget, terms=2 * budget.terms)
    verdict = judge_values(value, sample, leaf, budget)
    # A residual says nothing about how results are rounded, but an invariant that only picks among them does.
    picks = verdict.drifts and value.shape == got[leaf].shape and np.array_equal(fmt.round(value), value)
    findings = tuple(replace(each, facts={**each.facts, "invariant": True}) for each in verdict.findings)
    return replace(verdict, findings=findings, worst_ulp=None, drifts=verdict.drifts if picks else {})
