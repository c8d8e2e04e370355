"""Judging the outputs of a timed call, which are too large for the reference to be evaluated whole."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from optest.backends.calls import Outcome, Request
from optest.cases.jobs import Job
from optest.cases.model import Case
from optest.checks.evidence import Evidence
from optest.checks.values import judge_outputs
from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict, combined
from optest.run.trials import verdict_on

_LEAST_ROWS = 8
_LEAST_ELEMENTS = 2**12  # in a sample: with fewer, rows can seem independent by chance
_SMALL = 2**16  # elements, which are judged whole
_MOST_GUESSES = 16


@np.errstate(all="ignore")
def judge_timed(job: Job, case: Case, request: Request, outcome: Outcome, unchanged: Mapping[str, Array]) -> Verdict:
    """Some rows, along each axis that the op keeps independent. `unchanged` marks what the last call gave too."""
    inputs = {leaf: FORMATS[each.dtype].decode(each.view()) for leaf, each in request.inputs.items() if each}
    if request.wrt:  # a weight's gradient adds up over all the rows, so none can be left out
        return verdict_on(Expectation(job, case, inputs), request, outcome)
    outputs = {leaf: replace(each, shares=()) for leaf, each in outcome.outputs.items()}
    for axis in range(0 if job.op.is_random else min((each.data.ndim for each in outputs.values()), default=0)):
        lengths = {each.data.shape[axis] for each in outputs.values()}
        size = max(each.data.size for each in outputs.values())
        if len(lengths) > 1 or not size or max(size, *(each.size for each in inputs.values()), 0) <= _SMALL:
            continue
        (length,) = lengths
        count = max(_LEAST_ROWS, _LEAST_ELEMENTS * length // size)
        if count >= length:
            continue
        rows = _sample(length, count, axis, unchanged)
        for leaves in islice(_guesses(inputs, axis, length), _MOST_GUESSES):
            if _are_independent(job, case, inputs, leaves, axis, rows):
                inputs, unchanged = _cut(inputs, leaves, axis, rows), _cut(unchanged, unchanged, axis, rows)
                outputs = {leaf: replace(each, data=each.data.take(rows, axis)) for leaf, each in outputs.items()}
                break
    expectation, outcome = Expectation(job, case, inputs), Outcome(outputs, outcome.redrawn)
    evidence = Evidence(expectation, request, outcome)
    return combined([Verdict(evidence.outputs.findings), judge_outputs(evidence)])


def _sample(length: int, count: int, axis: int, unchanged: Mapping[str, Array]) -> Array:
    """The first row, the last, the one that has changed least, and some that no kernel can foresee."""
    stale = [np.moveaxis(mask, axis, 0).reshape(length, -1).sum(1).argmax() for mask in unchanged.values()]
    return np.unique([0, length - 1, *stale, *np.random.default_rng().choice(length, count - 2, replace=False)])


def _guesses(inputs: Mapping[str, Array], axis: int, length: int) -> Iterator[tuple[str, ...]]:
    """Sets of inputs that might share this axis with the outputs."""
    fitting = [leaf for leaf, array in inputs.items() if array.shape[axis : axis + 1] == (length,)]
    return (leaves for count in range(len(fitting), 0, -1) for leaves in combinations(fitting, count))


def _cut(inputs: Mapping[str, Array], leaves: Collection[str], axis: int, rows: Array) -> dict[str, Array]:
    return {leaf: array.take(rows, axis) if leaf in leaves else array for leaf, array in inputs.items()}


def _are_independent(
    job: Job, case: Case, inputs: Mapping[str, Array], leaves: Collection[str], axis: int, rows: Array
) -> bool:
    """Whether the reference gives these rows the same results in order, in reverse, and in two unequal parts."""
    orders = rows, rows[::-1], rows[:2], rows[2:]
    try:
        whole, backward, *apart = (
            Expectation(job, case, _cut(inputs, leaves, axis, each)).sample.outputs for each in orders
        )
        others = {
            leaf: (np.flip(backward[leaf], axis), np.concatenate([each[leaf] for each in apart], axis))
            for leaf in whole
        }
    except (OptestError, ValueError):
        return False
    return all(
        array.shape[axis] == len(rows)
        and array.shape == other.shape
        and np.allclose(array, other, rtol=1e-9, atol=1e-9, equal_nan=True)
        for leaf, array in whole.items()
        for other in others[leaf]
    )
