"""Gradients through complex outputs whose phase is the kernel's choice, such as eigenvectors."""

from dataclasses import replace

import numpy as np

from optest.calls import Request, owner
from optest.cases.layouts import lay_out
from optest.engine.expectations import Expectation
from optest.engine.outputs import decoded, judge_forms
from optest.formats import FORMATS
from optest.isolation.session import Session


def with_kernel_phases(request: Request, expectation: Expectation, session: Session) -> Request:
    """Turn each upstream element to the phase that a forward call gives its output.

    That is the gradient of a sum of moduli, which no choice of phase can change.
    """
    job = expectation.job
    free = {
        leaf: buffer
        for leaf, buffer in request.upstream.items()
        if job.spec.outputs[owner(leaf)].free_phase and FORMATS[buffer.dtype].kind == "complex"
    }
    if not free:
        return request
    forward = session.run(replace(request, wrt=(), upstream={}), job.timeout_of(expectation.case))
    if forward.trouble or judge_forms(expectation, forward).findings:
        return request  # whose own call will show that
    upstream = dict(request.upstream)
    for leaf, buffer in free.items():
        fmt, chosen = FORMATS[buffer.dtype], decoded(forward.outputs[leaf])
        turned = fmt.decode(buffer.view()).real * np.sign(np.where(np.isfinite(chosen), chosen, 0))
        upstream[leaf] = lay_out(fmt.round(turned), fmt, "contiguous" if buffer.layout == "expanded" else buffer.layout)
    return replace(request, upstream=upstream)
