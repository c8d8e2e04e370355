"""Gradients through complex outputs whose phase is the kernel's choice, such as eigenvectors."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from optest.backends.calls import Request
from optest.cases.layouts import family_of, lay_out
from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import owner
from optest.ops.model import Op


def free_phases(op: Op, request: Request) -> list[str]:
    """The leaves whose upstream gradient must follow the kernel's phase."""
    free = (leaf for leaf in request.upstream if op.outputs[owner(leaf)].free_phase)
    return [leaf for leaf in free if FORMATS[request.upstream[leaf].dtype].kind == "complex"]


def with_phases(request: Request, outputs: Mapping[str, Array]) -> Request:
    """Each upstream element gets its output's phase, as in the gradient of a sum of moduli."""
    upstream = dict(request.upstream)
    for leaf, output in outputs.items():
        buffer = upstream[leaf]
        fmt, layout = FORMATS[buffer.dtype], "contiguous" if family_of(buffer.layout) == "expanded" else buffer.layout
        turned = fmt.decode(buffer.view()).real * np.sign(np.where(np.isfinite(output), output, 0j))
        upstream[leaf] = lay_out(fmt.round(turned), fmt, layout)
    return replace(request, upstream=upstream)
