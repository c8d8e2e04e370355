"""Each output lies where it should: in no input, or in the one that it is written into."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optest.backends.calls import Outcome, Request, Tensor
from optest.checks.evidence import Evidence
from optest.checks.outputs import decoded
from optest.formats.elements import FORMATS
from optest.ops.leaves import owner
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict, combined, failure


def judge_aliasing(evidence: Evidence) -> Verdict:
    call = evidence.expectation, evidence.request, evidence.outcome
    due = (leaf for leaf in evidence.outcome.outputs if leaf in evidence.request.expected)
    return combined(each for leaf in due for each in _judge_storage(*call, leaf))


def _judge_storage(expectation: Expectation, request: Request, outcome: Outcome, leaf: str) -> Iterator[Verdict]:
    output, tensor = expectation.job.op.outputs[owner(leaf)], outcome.draws[-1].get(leaf, outcome.outputs[leaf])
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
    target, result = (replace(each, data=np.asarray(each.data)) for each in (target, result))
    if target.dtype == result.dtype:
        return target.data.tobytes() == result.data.tobytes()
    if result.dtype not in FORMATS:
        return True  # it cannot be read, which is a finding of its own
    # One of them is a cast of the other.
    pair = [(FORMATS[each.dtype], decoded(each).ravel()) for each in (target, result)]
    return any(np.array_equal(fmt.round(other), own, equal_nan=True) for (fmt, own), (_, other) in (pair, pair[::-1]))
