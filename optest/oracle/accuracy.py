"""How large an error is, in a unit that owes nothing to the budget: relative to the size of the result."""

import numpy as np

from optest.formats.elements import Array, Format
from optest.oracle.finite_differences import gaussian
from optest.oracle.sensitivity import Sample
from optest.oracle.verdict import Error

_FEW = 8  # so few results may all cancel, and then say nothing about the size of what was added up
_NUDGE = 2.0**-30


def relative_error(error: Array, size: Array, fmt: Format, least: Array | float = 0.0) -> Error | None:
    """Each error over its own `size`, or over the root mean square of them all where that is larger."""
    usable = (size <= fmt.real.largest) & (error < np.inf)
    if not usable.all():
        error, size, least = error[usable], size[usable], np.broadcast_to(least, usable.shape)[usable]
    if not error.size:
        return None
    top = max(float(size.max()), fmt.real.smallest_normal)
    typical = max(top * float(np.sqrt(np.mean(np.square(size / top)))), fmt.real.smallest_normal)
    if not (size.any() or np.any(least)):
        typical = 1.0  # zeros, such as a residual's, have no size to be relative to
    relative = error / np.fmax(np.fmax(size, typical), least)
    return Error(float(relative.max()), float(relative.mean()))


def forward_error(error: Array, sample: Sample, leaf: str, fmt: Format, judged: Array) -> Error | None:
    expected = sample.outputs[leaf]
    least = _size_of_terms(sample, leaf)[judged] if expected.size < _FEW else 0.0
    return relative_error(error[judged], np.abs(expected[judged]), fmt, least)


def _size_of_terms(sample: Sample, leaf: str) -> Array:
    """How far each result moves per unit of relative noise on the inputs."""
    moves = []
    for probe in range(3):
        nudged = {
            name: array * (1 + _NUDGE * gaussian(probe + 3 * number, array.size).reshape(array.shape))
            for number, (name, array) in enumerate(sample.inexact.items())
        }
        moves.append(np.abs(sample.near(leaf, nudged) - sample.outputs[leaf]) / _NUDGE)
    # Cap the probes that cross a discontinuity: they would inflate the size.
    return np.asarray(np.fmin(np.nan_to_num(np.max(moves, 0)), 1e3 * np.abs(sample.outputs[leaf])))
