"""Gradients through complex outputs whose phase is the kernel's choice, such as eigenvectors."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from optest.calls import Request, owner
from optest.cases.layouts import lay_out
from optest.formats import FORMATS, Array
from optest.specs.model import Spec


def free_phases(spec: Spec, request: Request) -> list[str]:
    """The leaves whose upstream gradient must follow the kernel's phase."""
    free = (leaf for leaf in request.upstream if spec.outputs[owner(leaf)].free_phase)
    return [leaf for leaf in free if FORMATS[request.upstream[leaf].dtype].kind == "complex"]


def with_phases(request: Request, outputs: Mapping[str, Array]) -> Request:
    """Each upstream element gets its output's phase, as in the gradient of a sum of moduli."""
    upstream = dict(request.upstream)
    for leaf, output in outputs.items():
        buffer = upstream[leaf]
        fmt, layout = FORMATS[buffer.dtype], "contiguous" if buffer.layout == "expanded" else buffer.layout
        turned = fmt.decode(buffer.view()).real * np.sign(np.where(np.isfinite(output), output, 0j))
        upstream[leaf] = lay_out(fmt.round(turned), fmt, layout)
    return replace(request, upstream=upstream)
