"""Where NaN and infinities leave a result open."""

from collections.abc import Mapping

import numpy as np

from optest.formats.elements import Array
from optest.ops.marks import Marks
from optest.oracle.budget import Budget
from optest.oracle.sensitivity import Sample, unmasked


def undefined(sample: Sample, subject: str, truth: Array, budget: Budget, got: Array) -> Array:
    """The elements in which the kernel's value is as good as the reference's."""
    has_nan, has_inf = (any(test(each).any() for each in sample.inexact.values()) for test in (np.isnan, np.isinf))
    if (has_nan or has_inf) and "limits" in budget.rule.keeps:
        return np.zeros(got.shape, bool)
    if subject not in sample.outputs:
        return ~np.isfinite(truth)
    # 0 / 0 has no value, inf - inf may have a limit, and a pole has either sign.
    found = (np.isnan(truth) & (not has_nan)) | (np.isinf(truth) & np.isinf(got) & (not has_inf))
    if has_nan and (skipped := unmasked(sample, subject)):
        found |= skipped[1]
    if has_inf:
        # An op over rows may lose a finite result only if its own formula breaks down: a mask of -inf must work.
        breaks_down = sample.elementwise or any(np.isnan(each).any() for each in sample.outputs.values())
        spoiled = {name: np.where(np.isinf(each), np.nan, each) for name, each in sample.inexact.items()}
        found |= (np.isinf(truth) | breaks_down) & np.isnan(got) & np.isnan(sample.near(subject, spoiled, Marks()))
    return np.asarray(found)


def behind_lost_outputs(sample: Sample, lost: Mapping[str, Array], subject: str, gradient: Array) -> Array:
    """An output that is not finite gets no upstream gradient, but a backward multiplies that zero by it."""
    found = np.zeros(gradient.shape, bool)
    for leaf, mask in lost.items():
        if subject == f"grad2_{leaf}" or (sample.elementwise and mask.shape == gradient.shape):
            found |= mask
        elif mask.any():
            found |= ~np.isfinite(gradient)
    return found
