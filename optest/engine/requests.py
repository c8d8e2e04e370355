"""The request that puts one case to a kernel."""

from dataclasses import replace

import numpy as np

from optest.calls import Buffer, Request, owner
from optest.cases.arrays import generator, input_layout
from optest.cases.layouts import lay_out, poisoned, representable
from optest.cases.model import CALLED_TWICE, REDRAWN, UPSTREAM, Recipe
from optest.cases.plan import differentiated
from optest.engine.expectations import Expectation
from optest.formats import Array, Format
from optest.oracle.sensitivity import on_steps
from optest.specs.model import Shape, Spec

_MANY_DRAWS = 2048


@np.errstate(all="ignore")
def build_request(expectation: Expectation, with_outputs: bool = True) -> Request:
    job, case = expectation.job, expectation.case
    spec = job.spec
    inputs: dict[str, Buffer | None] = dict.fromkeys(case.recipe.omitted)
    for leaf, array in expectation.inputs.items():
        strides = (case.recipe.strides or {}).get(leaf)
        inputs[leaf] = lay_out(array, expectation.input_format(leaf), input_layout(spec, case, leaf), strides)
    outputs = {} if case.raises or not with_outputs else expectation.point.outputs
    request = Request(
        dtype=job.dtype,
        inputs=inputs,
        scalars={**case.dims, **case.attrs},
        dtype_attrs=tuple(name for name, attr in spec.attrs.items() if attr.kind == "dtypes"),
        output_names=tuple(spec.outputs),
        expected={leaf: (expectation.formats[leaf].name, array.shape) for leaf, array in outputs.items()},
        in_place={name: output.in_place for name, output in spec.outputs.items() if output.in_place},
        destinations={
            leaf: poisoned(expectation.formats[leaf], array.shape)
            for leaf, array in outputs.items()
            if owner(leaf) in job.kernel.names
        },
        seed=int(generator(job.seed, case.name).integers(2**31)),
        draws=_MANY_DRAWS if case.recipe.values == REDRAWN else 2 if spec.is_random else 1,
    )
    if case.recipe.values == CALLED_TWICE and not (request.destinations or request.in_place or case.raises):
        other = Expectation(replace(job, seed=job.seed + 1), case)
        request = replace(
            request, decoys={leaf: lay_out(each, other.input_format(leaf)) for leaf, each in other.inputs.items()}
        )
    return _with_gradients(request, expectation) if case.recipe.order else request


def _with_gradients(request: Request, expectation: Expectation) -> Request:
    job, case, inputs = expectation.job, expectation.case, expectation.inputs
    spec, backward = job.spec, job.kernel.backward
    names = differentiated(spec, case, job.dtype)
    wrt = tuple(leaf for leaf in inputs if owner(leaf) in names and leaf not in case.recipe.frozen)
    # A backward that is called directly needs every upstream gradient, so an unused output's is zero.
    upstream = {
        leaf: _upstream(expectation, leaf)
        for leaf, fmt in expectation.formats.items()
        if _has_gradient(spec, leaf, fmt, case.recipe.order) and (backward or not _is_unused(case.recipe, leaf))
    }
    if not upstream or not wrt:
        return request
    tangents = {}
    for leaf in wrt if case.recipe.order == 2 else ():
        fmt = expectation.input_format(leaf)
        tangents[leaf] = lay_out(_normal(expectation, f"tangent_{leaf}", inputs[leaf].shape, fmt), fmt)
    written = {
        f"grad_{leaf}": poisoned(expectation.input_format(leaf), array.shape)
        for leaf, array in inputs.items()
        if backward and f"grad_{owner(leaf)}" in backward.names
    }
    return replace(
        request,
        wrt=wrt,
        upstream=upstream,
        tangents=tangents,
        gradient_names=spec.grad,
        destinations={**request.destinations, **written},
    )


def _has_gradient(spec: Spec, leaf: str, fmt: Format, order: int) -> bool:
    """A complex output that is not unique may have a free phase, which a random upstream gradient would depend on."""
    output = spec.outputs[owner(leaf)]
    # Only a first derivative can be freed of it, by `with_kernel_phases`.
    definite = fmt.kind == "float" or (order == 1 if output.free_phase else output.is_unique or output.grad is True)
    return owner(leaf) in spec.differentiable and fmt.inexact and definite


def _is_unused(recipe: Recipe, leaf: str) -> bool:
    return leaf in recipe.unused or owner(leaf) in recipe.unused


def _normal(expectation: Expectation, name: str, shape: Shape, fmt: Format) -> Array:
    rng = generator(expectation.job.seed, expectation.case.name, name)
    parts = np.clip(rng.standard_normal((1 + (fmt.kind == "complex"), *shape)), -3, 3)
    return fmt.round(parts[0] + 1j * parts[1] if fmt.kind == "complex" else parts[0])


def _upstream(expectation: Expectation, leaf: str) -> Buffer:
    recipe, fmt = expectation.case.recipe, expectation.formats[leaf]
    silent = _undifferentiated(expectation, leaf) | _is_unused(recipe, leaf)
    layout = recipe.layout if recipe.layout_target in (None, UPSTREAM) else "contiguous"
    layout = "contiguous" if layout == "expanded" and silent.any() else layout
    values = representable(_normal(expectation, f"grad_{leaf}", silent.shape, fmt), layout)
    # With one sign the backward's sums grow, and a narrow accumulator stalls.
    values = fmt.round(np.abs(values)) if recipe.values == "positive" else values
    return lay_out(np.where(silent, 0.0, values), fmt, layout)


def overflowed(expectation: Expectation, leaf: str) -> Array:
    return ~np.isfinite(expectation.formats[leaf].round(expectation.point.outputs[leaf]))


def _undifferentiated(expectation: Expectation, leaf: str) -> Array:
    """The outputs that are ignored, not finite, or on a step that a kernel may take either way."""
    point, ignored = expectation.point, expectation.ignored(leaf)
    budget = expectation.output_budget(leaf, expectation.formats[leaf], point.outputs[leaf].shape)
    return overflowed(expectation, leaf) | on_steps(point, leaf, budget) | (False if ignored is None else ignored)
