"""How much error a gradient is allowed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from optest.formats.elements import Array
from optest.oracle.budget import STORAGE_EPSILONS, Budget
from optest.oracle.finite_differences import Curve, gaussian

# Finite differences in float64 resolve no finer than this share of the scale, by order.
_RESOLUTION = {1: 2.0**-30, 2: 2.0**-22}
_PROBES = 16
Values = Array | float


@dataclass(frozen=True)
class GradientBudget:
    budget: Budget
    order: int

    @cached_property
    def has_floor(self) -> bool:
        """A spec drops the floor, with `floor: 0`, where the op is there for its accurate tails."""
        return self.budget.floor is None or bool(np.any(self.budget.floor))

    @cached_property
    def stored(self) -> float:
        """The error allowed per unit of scale, because a backward works from stored values."""
        budget = self.budget
        own = STORAGE_EPSILONS * budget.storage.epsilon * budget.narrow
        return (own + budget.intermediates) * self.order + (budget.rule.rtol or 0.0)

    @cached_property
    def computed(self) -> float:
        """The error allowed per unit of scale, for arithmetic and for the differences themselves."""
        return float(self.budget.arithmetic) * self.order + _RESOLUTION[self.order]

    def rounding(self, values: Array) -> Array:
        """What the last rounding and underflow on the way can cost one element."""
        budget = self.budget
        underflow = budget.compute.smallest_normal * 2.0 ** (24 if self.has_floor else 10)  # times the other factors
        if budget.narrow:
            underflow += 4 * self.order * budget.storage.smallest_subnormal * float(np.sqrt(budget.terms))
        return budget.format.ulp(values) + underflow + (budget.rule.atol or 0.0)

    def allowed(self, rounding: Values, scale: Values, wider: Values = 0.0) -> Any:
        """`wider` is a further scale that only arithmetic in the compute type is held to."""
        return rounding + self.stored * scale + self.computed * (2 * scale + wider + self.floor)

    @cached_property
    def floor(self) -> float:
        return 0.0 if self.budget.floor is None else float(np.max(self.budget.floor, initial=0.0))

    @property
    def sharp(self) -> float:
        """With an error bound no larger than this, per unit of scale, another step size would gain little."""
        return 256 * _RESOLUTION[self.order]


def is_sharp(error_bound: Values, scale: Values, allowed: Values) -> Any:
    """Whether differences pin a gradient down well enough to count as judging it. A zero one has no scale."""
    return error_bound <= 2 * (scale + allowed) + 2.0**-20


def is_hopeless(probes: int, share: float) -> bool:
    """Whether an error is still so far over its budget that further probes will not bring it under."""
    return probes >= 3 and share > 100


def gradient_spreads(
    curve: Curve, measure: Callable[[Curve], tuple[Values, Values]], least: float = 0.0
) -> Iterator[Array]:
    """How far a gradient moves per unit of relative noise on the inputs and marked values, after each further probe.

    `measure` gives the gradient's value and doubt on a curve. A probe is as long as float32's rounding, so a
    jump that it crosses is one that a sound kernel may cross too. Each input moves as one of at least the size `least`.
    """
    size, scales = 2.0**-21, np.where(np.abs(curve.x) < least, least, curve.x)
    scales = np.where(np.isfinite(scales), scales, 0.0)
    centre, centre_bound = measure(curve)
    spread = np.zeros(np.shape(centre))
    for probe in range(_PROBES):
        moves = scales * (size * gaussian(probe, curve.x.size))
        shaken = {way: curve.shaken(probe, way * size) if curve.shaken else curve for way in (1, -1)}
        sides = [measure(each.moved_to(curve.x + way * moves)) for way, each in shaken.items()]
        most = np.fmax(*(np.abs(value - centre) - error_bound - centre_bound for value, error_bound in sides))
        spread = np.fmax(spread, most / size)
        yield spread
