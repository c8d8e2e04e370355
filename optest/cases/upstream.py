"""The upstream gradients and the tangents of a case."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from optest.cases.arrays import generator
from optest.cases.jobs import Job
from optest.cases.layouts import family_of, lay_out, representable
from optest.cases.model import UPSTREAM, Case
from optest.formats.buffers import Buffer
from optest.formats.elements import Array, Format, Shape
from optest.ops.leaves import owner
from optest.ops.model import Op


@dataclass(frozen=True)
class Due:
    """All that a request may know of an output."""

    format: Format
    shape: Shape
    silent: Array | None = None  # if it has a gradient: the elements whose upstream gradient must be 0


def has_gradient(op: Op, leaf: str, fmt: Format, order: int) -> bool:
    """A complex output that is not unique may have a free phase, which a random upstream gradient would depend on."""
    output = op.outputs[owner(leaf)]
    # Only a first derivative can be freed of it, by `with_kernel_phases`.
    definite = fmt.kind == "float" or (order == 1 if output.free_phase else output.is_unique or output.grad is True)
    return bool(order) and owner(leaf) in op.differentiable and fmt.inexact and definite


def upstream_gradients(job: Job, case: Case, due: Mapping[str, Due]) -> dict[str, Buffer]:
    found, factors = {}, case.factors
    for leaf, output in due.items():
        is_unused = leaf in factors.unused or owner(leaf) in factors.unused
        # A backward that is called directly needs every upstream gradient, so an unused output's is zero.
        if output.silent is None or (is_unused and not job.kernel.backward):
            continue
        silent = output.silent | is_unused
        layout = factors.layout if factors.layout_target in (None, UPSTREAM) else "contiguous"
        layout = "contiguous" if family_of(layout) == "expanded" and silent.any() else layout
        values = representable(_normal(job, case, f"grad_{leaf}", output.format, output.shape), layout)
        # With one sign the backward's sums grow, and a narrow accumulator stalls.
        values = output.format.round(np.abs(values)) if factors.values == "positive" else values
        found[leaf] = lay_out(np.where(silent, 0.0, values), output.format, layout)
    return found


def tangent(job: Job, case: Case, leaf: str, fmt: Format, shape: Shape) -> Buffer:
    return lay_out(_normal(job, case, f"tangent_{leaf}", fmt, shape), fmt)


def _normal(job: Job, case: Case, name: str, fmt: Format, shape: Shape) -> Array:
    parts = np.clip(generator(job.seed, case.name, name).standard_normal((1 + (fmt.kind == "complex"), *shape)), -3, 3)
    return fmt.round(parts[0] + 1j * parts[1] if fmt.kind == "complex" else parts[0])
