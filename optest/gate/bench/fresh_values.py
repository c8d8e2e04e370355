"""Other values for each timed call, so that no output can be reused."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from optest.backends.calls import Request
from optest.cases.arrays import make_inputs
from optest.cases.jobs import Job
from optest.cases.model import Case
from optest.formats.buffers import Buffer
from optest.ops import limits
from optest.oracle.expectations import Expectation
from optest.run.trials import request_of

_PERIOD = 1_048_573  # a prime, so that no two rows of a larger tensor are alike


def fresh_requests(job: Job, case: Case) -> Iterator[Request]:
    """To draw and round millions of values takes seconds, so where the spec allows, they are resampled."""
    first, second = (_drawn(job, case, seed) for seed in (0, 1))
    yield from (first, second)
    structured = any(each.make for each in job.op.inputs.values()) or first.expected != second.expected
    # An upstream gradient is 0 where its output is on a step, which other values would move.
    structured |= any(not each.view().all() for each in first.upstream.values())
    del second
    for seed in count(2):
        if structured:
            yield _drawn(job, case, seed)
        else:
            rng = np.random.default_rng(seed)
            inputs = {leaf: buffer and _resampled(buffer, rng) for leaf, buffer in first.inputs.items()}
            upstream = {leaf: _resampled(buffer, rng) for leaf, buffer in first.upstream.items()}
            yield replace(first, inputs=inputs, upstream=upstream, seed=seed)


def _drawn(job: Job, case: Case, seed: int) -> Request:
    job = replace(job, seed=seed)
    inputs = make_inputs(job.op, case, job.dtype, seed, elementwise=False, most=limits.TIMED_ELEMENTS)
    # Only a kernel that is handed its outputs, or their gradients, needs the reference, for their shapes.
    handed = bool(job.kernel.names & job.op.outputs.keys() or case.factors.order)
    return replace(request_of(Expectation(job, case, inputs), with_outputs=handed), seed=seed, timed=True)


def _resampled(buffer: Buffer, rng: np.random.Generator) -> Buffer:
    fresh, pool = replace(buffer, memory=buffer.memory.copy()), buffer.view().flat[:_PERIOD]
    fresh.view()[...] = np.resize(rng.choice(pool, len(pool)), buffer.shape)
    return fresh
