"""The reference's whole gradient, a coordinate at a time, for a derived kernel to return."""

import numpy as np

from optest.formats import Array
from optest.oracle.finite_differences import Curve, Slope, power_of_two, typical_size
from optest.oracle.gradients import Derivative, real_parts

_RESOLUTION = 2.0**-31  # of the gradient's size: finer than any budget


def whole_gradient(derivative: Derivative) -> dict[str, Array] | None:
    """None at a pole or a jump, at a kink that elements share, or where float64's noise would count as an error."""
    curve, weights = derivative.coordinatewise()
    lengths = power_of_two(np.fmax(np.abs(curve.x), min(typical_size(curve.x) or 1.0, 1.0)))
    found, noises = np.zeros((2, curve.x.size))
    for at, length in enumerate(lengths.tolist()):
        slope = _slope(curve, np.where(np.arange(curve.x.size) == at, length, 0.0))
        value, noise = float(weights @ slope.value), np.abs(weights) @ slope.noise
        if not np.abs(weights) @ slope.error <= 1e-4 * np.abs(weights) @ np.abs(slope.value) + 8 * noise:
            if not derivative.point.elementwise:
                return None
            value = value if np.isfinite(slope.error).all() else 0.0
        if abs(value) > noise or derivative.point.elementwise:
            found[at], noises[at] = value / length, np.linalg.norm(weights * slope.noise * (slope.value != 0)) / length
    precise = min(derivative.budgets[leaf].format.epsilon for leaf in derivative.wrt) < _RESOLUTION
    if precise and noises.max(initial=0.0) > 16 * _RESOLUTION * typical_size(found):
        return None
    inputs = {leaf: derivative.point.inputs[leaf] for leaf in derivative.wrt}
    parts = np.split(found, np.cumsum([real_parts(each).size for each in inputs.values()])[:-1])
    return {
        leaf: part.view(like.dtype).reshape(like.shape)
        for (leaf, like), part in zip(inputs.items(), parts, strict=True)
    }


def _slope(curve: Curve, direction: Array) -> Slope:
    slope = curve.slope(direction)
    is_sharp = (slope.error <= 2.0**-30 * np.abs(slope.value) + 8 * slope.noise).all()
    return slope if is_sharp else curve.best_slope(direction)
