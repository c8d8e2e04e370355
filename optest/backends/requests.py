"""The request that puts one case to a kernel."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from optest.backends.calls import Request
from optest.cases.arrays import differentiated, hashed, input_format, input_layout, input_strides
from optest.cases.jobs import Job
from optest.cases.layouts import holding, lay_out, poisoned
from optest.cases.model import BACKWARD_TWICE, REDRAWN, Case
from optest.cases.splitting import Rows, lengths_of, taken
from optest.cases.upstream import Due, tangent, upstream_gradients
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array, Shape
from optest.ops.leaves import owner

_MANY_DRAWS = 2048


@np.errstate(all="ignore")
def build_request(job: Job, case: Case, arrays: Mapping[str, Array], due: Mapping[str, Due]) -> Request:
    op = job.op
    inputs: dict[str, Buffer | None] = dict.fromkeys(case.factors.omitted)
    for leaf, array in arrays.items():
        strides = input_strides(op, case, leaf, array.shape)
        inputs[leaf] = lay_out(array, input_format(case, leaf, job.dtype), input_layout(op, case, leaf), strides)
    request = Request(
        dtype=job.dtype,
        inputs=inputs,
        scalars={**case.dims, **case.attrs},
        dtype_attrs=tuple(name for name, attr in op.attrs.items() if attr.kind == "dtypes"),
        output_names=tuple(op.outputs),
        expected={leaf: (each.format.name, each.shape) for leaf, each in due.items()},
        in_place={name: output.in_place for name, output in op.outputs.items() if output.in_place},
        destinations={
            leaf: poisoned(each.format, each.shape) for leaf, each in due.items() if owner(leaf) in job.kernel.names
        },
        scratch=op.example.scratch if op.example else job.kernel.scratch,
        numbers=case.factors.numbers,
        seed=hashed(job.seed, case.name) % 2**31,
        draws=_MANY_DRAWS if case.factors.history == REDRAWN else 2 if op.is_random else 1,
    )
    return _with_gradients(request, job, case, due) if case.factors.order else request


def _with_gradients(request: Request, job: Job, case: Case, due: Mapping[str, Due]) -> Request:
    backward, names = job.kernel.backward, differentiated(job.op, case, job.dtype)
    given = {leaf: (input_format(case, leaf, job.dtype), each.shape) for leaf, each in request.inputs.items() if each}
    wrt = tuple(leaf for leaf in given if owner(leaf) in names and leaf not in case.factors.frozen)
    if not wrt or not (upstream := upstream_gradients(job, case, due)):
        return request
    written = {
        f"grad_{leaf}": poisoned(*given[leaf]) for leaf in given if backward and f"grad_{owner(leaf)}" in backward.names
    }
    return replace(
        request,
        wrt=wrt,
        upstream=upstream,
        tangents={leaf: tangent(job, case, leaf, *given[leaf]) for leaf in wrt if case.factors.order == 2},
        backward_twice=case.factors.history == BACKWARD_TWICE,
        gradient_names=job.op.grad,
        destinations={**request.destinations, **written},
    )


def rearranged(job: Job, request: Request, case: Case, other: Case, rows: Rows) -> Request:
    """The request of the `other` case, whose rows are these of `case`."""
    lengths = lengths_of(job.op, case)

    def shape_of(leaf: str, shape: Shape) -> Shape:
        ratios = {split.positions.get(leaf): (len(each), lengths[split.axis]) for split, each in rows.items()}
        return tuple(n // ratios[at][1] * ratios[at][0] if at in ratios else n for at, n in enumerate(shape))

    def moved(leaf: str, buffer: Buffer) -> Buffer:
        array = buffer.view()
        for split, each in rows.items():
            array = taken(array, split.positions.get(leaf), each, lengths[split.axis])
        if leaf not in request.inputs:
            return holding(array, FORMATS[buffer.dtype], "contiguous", None)
        strides = input_strides(job.op, other, leaf, array.shape)
        return holding(array, FORMATS[buffer.dtype], input_layout(job.op, other, leaf), strides)

    def blank(name: str, buffer: Buffer) -> Buffer:
        leaf = name if name in request.expected else name.removeprefix("grad_")
        return poisoned(FORMATS[buffer.dtype], shape_of(leaf, buffer.shape))

    return replace(
        request,
        inputs={leaf: each and moved(leaf, each) for leaf, each in request.inputs.items()},
        scalars={**other.dims, **other.attrs},
        expected={leaf: (dtype, shape_of(leaf, shape)) for leaf, (dtype, shape) in request.expected.items()},
        destinations={name: blank(name, each) for name, each in request.destinations.items()},
        upstream={leaf: moved(leaf, each) for leaf, each in request.upstream.items()},
    )
