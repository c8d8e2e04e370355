"""Judging the outputs of a timed call, which are too large for the reference to be evaluated whole."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from optest.calls import Outcome, Request
from optest.cases.model import Case
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job
from optest.engine.outputs import judge_outputs, read_outputs
from optest.errors import OptestError
from optest.formats import FORMATS, Array
from optest.oracle.verdict import Verdict, combined

_ROWS = 5
_SMALL = 2**16  # elements, which are judged whole
_MOST_GUESSES = 16


@np.errstate(all="ignore")
def judge_timed(job: Job, case: Case, request: Request, outcome: Outcome) -> Verdict:
    """Along each axis that the op keeps independent: the first row, the last, and some that no kernel can foresee."""
    inputs = {leaf: FORMATS[each.dtype].decode(each.view()) for leaf, each in request.inputs.items() if each}
    outcome = Outcome({leaf: replace(each, shares=()) for leaf, each in outcome.outputs.items()}, outcome.redrawn)
    for axis in range(min((each.data.ndim for each in outcome.outputs.values()), default=0)):
        lengths = {each.data.shape[axis] for each in outcome.outputs.values()}
        largest = max(each.size for each in (*inputs.values(), *(each.data for each in outcome.outputs.values())))
        if job.spec.is_random or largest <= _SMALL or len(lengths) > 1 or (length := lengths.pop()) <= _ROWS:
            continue
        rows = np.array([0, *np.random.default_rng().choice(length - 2, _ROWS - 2, replace=False) + 1, length - 1])
        for leaves in islice(_guesses(inputs, axis, length), _MOST_GUESSES):
            if _are_independent(job, case, inputs, leaves, axis, rows):
                inputs = _cut(inputs, leaves, axis, rows)
                outputs = {
                    leaf: replace(each, data=each.data.take(rows, axis)) for leaf, each in outcome.outputs.items()
                }
                outcome = Outcome(outputs)
                break
    expectation = Expectation(job, case, inputs)
    read = read_outputs(expectation, outcome)
    return combined([Verdict(read.findings), judge_outputs(expectation, request, outcome, read)])


def _guesses(inputs: Mapping[str, Array], axis: int, length: int) -> Iterator[tuple[str, ...]]:
    """Sets of inputs that might share this axis with the outputs."""
    fitting = [leaf for leaf, array in inputs.items() if array.shape[axis : axis + 1] == (length,)]
    return (leaves for count in range(len(fitting), 0, -1) for leaves in combinations(fitting, count))


def _cut(inputs: Mapping[str, Array], leaves: Collection[str], axis: int, rows: Array) -> dict[str, Array]:
    return {leaf: array.take(rows, axis) if leaf in leaves else array for leaf, array in inputs.items()}


def _are_independent(
    job: Job, case: Case, inputs: Mapping[str, Array], leaves: Collection[str], axis: int, rows: Array
) -> bool:
    """Whether the reference gives these rows the same results together as in two unequal parts."""
    parts = rows, rows[:2], rows[2:]
    try:
        whole, *apart = (Expectation(job, case, _cut(inputs, leaves, axis, each)).point.outputs for each in parts)
        joined = {leaf: np.concatenate([each[leaf] for each in apart], axis) for leaf in whole}
    except (OptestError, ValueError):
        return False
    return all(
        array.shape[axis] == len(rows)
        and array.shape == joined[leaf].shape
        and np.allclose(array, joined[leaf], rtol=1e-9, atol=1e-9, equal_nan=True)
        for leaf, array in whole.items()
    )
