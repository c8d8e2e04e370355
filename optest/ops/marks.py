"""The marks that a reference may put on its intermediate values.

A reference asks for one by a keyword parameter of that name. Each returns its
argument, except while the oracle is probing.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from optest.formats.elements import Array, Format


@dataclass
class Marks:
    """The state of one evaluation."""

    held: list[Array] | None = None  # what `step` returns, so that a probe never crosses a jump
    seed: int = 0
    inexact_noise: float = 0.0
    inexact_least: float = 0.0  # smaller values get this much noise, as they may underflow
    stored_noise: float = 0.0
    storage: Format | None = None
    nudge: float = 0.0  # how far `step` moves its argument, relative to the scale
    scatter: float = 0.0  # if not 0, each element is nudged its own way: the larger, the nearer to all the way
    steps: list[Array] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    gain: float = 1.0  # the largest that `stored` was given
    calls: int = 0

    def _noise(self, values: Array) -> Array:
        self.calls += 1
        return np.random.default_rng([self.seed, self.calls]).standard_normal(np.shape(values))

    def _shaken(self, values: Array, noise: float, least: float) -> Array:
        return values + relative_to(values, least) * noise * self._noise(values)

    def inexact(self, values: Array) -> Array:
        """The kernel computes this value in its compute type."""
        self.used.add("inexact")
        return self._shaken(values, self.inexact_noise, self.inexact_least) if self.inexact_noise else values

    def stored(self, values: Array, gain: float = 1.0) -> Array:
        """The kernel may round this value to its storage type.

        Its backward then works from the rounded output. `gain` is what magnifies that rounding, beside the operands.
        """
        self.used.add("stored")
        self.gain = max(self.gain, gain)
        if not self.stored_noise or self.storage is None:
            return values
        return self._shaken(values, self.stored_noise, self.storage.smallest_normal)

    def step(self, values: Array, scale: Array | float | None = None) -> Array:
        """This value goes into a rounding or a comparison, and a kernel may land on either side.

        `scale` is the size of the terms behind the value. Without it, the value is its own
        scale, and is taken as it is wherever the storage type holds it exactly.
        """
        self.used.add("step")
        if self.held is not None and len(self.steps) < len(self.held):
            values = self.held[len(self.steps)]
        elif self.nudge and self.storage is not None:
            if scale is None:
                # What comes from an inexact value is exact only by chance, and keeps the compute type's window.
                kept = 4 * self.storage.compute.unit_roundoff / abs(self.nudge) if "inexact" in self.used else 0.0
                scale = values * np.where(self.storage.round(values) == values, kept, 1.0)
            way = np.tanh(self.scatter * self._noise(values)) if self.scatter else 1.0
            values = values + relative_to(scale, self.storage.smallest_normal) * self.nudge * way
        self.steps.append(values)
        return values


def relative_to(values: Array | float, least: float) -> Array:
    """What a relative error in these values is relative to. Zeros and infinities are exact."""
    return np.where(np.isfinite(values) & (values != 0), np.maximum(np.abs(values), least), 0.0)


# Wide arrays by leaf in, wide arrays by leaf out.
Reference = Callable[[Mapping[str, Array], Marks], dict[str, Array]]
