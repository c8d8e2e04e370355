"""A quantiser's codes and scales: unpacked, and then held to the reference's, or to a near tie's other side."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from optest.backends.calls import Tensor
from optest.checks.evidence import Evidence
from optest.formats.elements import Array, Format
from optest.oracle.budget import Budget
from optest.oracle.comparison import on_no_side
from optest.oracle.expectations import Expectation
from optest.oracle.values import findings_of, unequal, zero_signs
from optest.oracle.verdict import Error, Verdict, combined


def unpacked(evidence: Evidence) -> tuple[Evidence, Verdict]:
    """As if the kernel had returned each element and scale on its own, with the verdict on the scales' padding."""
    packed, job = evidence.expectation, evidence.expectation.job
    expectation = packed.unpacked
    tensors, verdicts = dict(evidence.outcome.outputs), []
    for leaf, output in job.op.outputs.items():
        if not output.packed or leaf not in tensors:
            continue
        part, fmt, due = output.packed.part, output.packed.format.evaluate(packed.scope), expectation.formats[leaf]
        if (stored := evidence.outputs.values.get(leaf)) is None:
            del tensors[leaf]
            continue
        if part == "codes" and not fmt.word:  # encoding them again would turn a byte that is no code into one
            continue
        lengths = expectation.sample.outputs[f"{output.packed.whole}_codes"].shape[-2:]
        values = fmt.unpacked(part, stored, lengths)
        tensors[leaf] = Tensor(due.name, due.encode(values), job.device)
        if part == "scales" and (wrong := unequal(stored, padded := packed.packed(leaf, values))).any():
            found = findings_of(leaf, wrong, wrong * 1.0, stored, padded, due, exact=True, padding=True)
            verdicts.append(Verdict(found))
    outcome = replace(evidence.outcome, outputs=tensors)
    return Evidence(expectation, evidence.request, outcome), combined(verdicts)


def is_code(expectation: Expectation, leaf: str) -> bool:
    """Whether an output is an element or a scale that the op itself has rounded to 8 bits or fewer."""
    fmt, output = expectation.formats[leaf], expectation.job.op.outputs.get(leaf)
    if fmt.itemsize > 1 or not output:
        return False
    return bool(output.packed or (fmt.inexact and expectation.tape and expectation.tape.is_code(leaf, fmt)))


@np.errstate(all="ignore")
def judge_codes(expectation: Expectation, leaf: str, got: Array, budget: Budget) -> Verdict:
    expected, ignored = expectation.sample.outputs[leaf], expectation.ignored(leaf)
    judged = np.ones(got.shape, bool) if ignored is None else ~ignored
    wrong = judged & unequal(got, expected)
    if wrong.any() and expectation.tape:
        wrong = on_no_side(wrong, got, leaf, expectation.spread(budget.rule.accuracy == "native", budget))
    return _verdict(leaf, wrong, judged, got, expected, budget)


@np.errstate(all="ignore")
def judge_coarse(
    expectation: Expectation, leaf: str, got: Array, budget: Budget, judge: Callable[[Array, Budget, Array], Verdict]
) -> Verdict:
    """Each element must be the rounding of a value that `judge` accepts in the compute type."""
    fmt, truth, ignored = budget.format, expectation.sample.outputs[leaf], expectation.ignored(leaf)
    ignored = np.asarray(np.isnan(truth) & (fmt.nans == "none") | (False if ignored is None else ignored))
    if budget.rule.manual or budget.rule.accuracy == "exact":
        return judge(got, budget, ignored)
    expected = fmt.round(truth)
    if (wrong := ~ignored & unequal(got, expected)).any():
        unrounded = np.where(wrong, _nearest_that_rounds_to(got, truth, fmt), truth)
        findings = judge(unrounded, replace(budget, format=budget.compute), ignored).findings
        wrong = wrong & np.any([each.elements.wrong if each.elements else wrong for each in findings], axis=0)
    return _verdict(leaf, np.asarray(wrong), ~ignored, got, expected, budget)


def _nearest_that_rounds_to(got: Array, truth: Array, fmt: Format) -> Array:
    numbers = np.unique(fmt.decode(np.arange(256, dtype=np.uint8)))[:-1]  # the last is NaN
    ties = np.concatenate([[-np.inf], (numbers[1:] + numbers[:-1]) / 2, [np.inf]])
    at = np.minimum(np.searchsorted(numbers, got), len(numbers) - 1)
    return np.where(np.isnan(got) | np.isnan(truth), got, np.clip(truth, ties[at], ties[at + 1]))


def _verdict(leaf: str, wrong: Array, judged: Array, got: Array, expected: Array, budget: Budget) -> Verdict:
    gap = budget.format.ulp(expected) if budget.format.inexact else 1.0
    steps = np.where(wrong, np.nan_to_num(np.abs(got - expected) / gap, nan=1.0), 0.0)
    count = int(np.count_nonzero(judged))
    verdict = Verdict(
        findings_of(leaf, wrong, steps, got, expected, budget.format, exact=True),
        count if got.size else 1,
        got.size - count,
        worst_ulp=float(steps.max(initial=0.0)),
        error=None if wrong.any() else Error(),
    )
    return replace(verdict, findings=verdict.findings + zero_signs(got, expected, leaf, budget, judged))
