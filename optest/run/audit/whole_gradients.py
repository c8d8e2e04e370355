"""The reference's whole gradient, a coordinate at a time, for a derived kernel to return."""

from dataclasses import replace

import numpy as np

from optest.formats.elements import Array
from optest.oracle.finite_differences import Curve, Slope, power_of_two, typical_size
from optest.oracle.gradients import Derivative, real_parts

_LONG_STEP = 2.0**-10


def whole_gradient(derivative: Derivative) -> dict[str, Array] | None:
    """None at a pole or a jump, or at a kink that elements share."""
    curve, weights = derivative.coordinatewise()
    lengths = power_of_two(np.fmax(np.abs(curve.x), min(typical_size(curve.x) or 1.0, 1.0)))
    found = np.zeros(curve.x.size)
    narrow = all(derivative.budgets[leaf].narrow for leaf in derivative.wrt)
    for at, length in enumerate(lengths.tolist()):
        direction = np.where(np.arange(curve.x.size) == at, length, 0.0)
        slope = _slope(curve, direction)
        allowed = np.abs(weights) @ (1e-4 * np.abs(slope.value) + 8 * slope.noise)
        slope = slope if narrow else _quieter(slope, curve.slope(direction, _LONG_STEP))
        value, noise = float(weights @ slope.value), np.abs(weights) @ slope.noise
        if not np.abs(weights) @ slope.error <= allowed:
            if not derivative.sample.elementwise:
                return None
            value = value if np.isfinite(slope.error).all() else 0.0
        if abs(value) > noise or derivative.sample.elementwise:
            found[at] = value / length
    inputs = {leaf: derivative.sample.inputs[leaf] for leaf in derivative.wrt}
    parts = np.split(found, np.cumsum([real_parts(each).size for each in inputs.values()])[:-1])
    return {
        leaf: part.view(like.dtype).reshape(like.shape)
        for (leaf, like), part in zip(inputs.items(), parts, strict=True)
    }


def _slope(curve: Curve, direction: Array) -> Slope:
    slope = curve.slope(direction)
    is_sharp = (slope.error <= 2.0**-30 * np.abs(slope.value) + 8 * slope.noise).all()
    return slope if is_sharp else curve.best_slope(direction)


def _quieter(slope: Slope, longer: Slope) -> Slope:
    """A wide dtype's budget would take a short step's noise for an error. A long one has less, where it agrees."""
    agrees = (np.abs(longer.value - slope.value) <= slope.noise) & (longer.error <= 1e-4 * np.abs(longer.value))
    value, noise = np.where(agrees, longer.value, slope.value), np.where(agrees, longer.noise, slope.noise)
    return replace(slope, value=value, noise=noise)
