"""How much error each element is allowed."""

from dataclasses import dataclass, replace

import numpy as np

from optest.formats.elements import Array, Format
from optest.ops.tolerances import Rule

ROUNDINGS = 8  # of the compute type, for one term
STORAGE_EPSILONS = 2  # for a kernel that rounds its intermediates
_NEXT_BINADE = 1 + 2.0**-48  # float64's own rounding must not halve an ulp, as where shares add up to 1 - 1e-16


@dataclass(frozen=True)
class Budget:
    format: Format  # of the tensor under judgement
    storage: Format  # the narrowest of the case, which intermediates may be rounded to
    compute: Format
    rule: Rule
    terms: Array | float = 1.0
    correlated: bool = False  # the terms are alike, so their rounding errors add up
    floor: Array | float | None = None
    operands: Format | None = None  # what the kernel declares that it rounds its operands to
    measured: bool = False  # the size of the error is wanted too
    pooled: bool = True  # the bias tests will ask for its errors

    @property
    def narrow(self) -> bool:
        return self.storage.precision < self.compute.precision

    @property
    def may_lean(self) -> bool:
        return self.rule.manual or not self.pooled

    @property
    def probe_size(self) -> float:
        return ROUNDINGS * self.compute.unit_roundoff

    @property
    def arithmetic(self) -> Array | float:
        """The error allowed per unit of scale, for work in the compute type.

        Independent rounding errors grow as the root of their number (Higham and Mary, 2019), and alike ones linearly.
        """
        growth = np.sqrt(np.maximum(self.terms, 1.0))
        return self.probe_size * (np.maximum(growth, self.terms / 16) if self.correlated else growth)

    @property
    def intermediates(self) -> float:
        """The error allowed per unit of scale, for values rounded on the way."""
        native = self.storage.epsilon if self.rule.accuracy == "native" else 0.0
        return STORAGE_EPSILONS * max(native, self.operands.epsilon if self.operands else 0.0)

    def as_native(self) -> "Budget":
        return replace(self, rule=replace(self.rule, accuracy="native"))

    def stored_in(self, fmt: Format) -> "Budget":
        """For a kernel that has shown, by the dtype of its result, that it works in this type."""
        return replace(self, storage=fmt.real) if fmt.inexact and fmt.precision < self.storage.precision else self

    def manual(self, expected: Array) -> Array:
        return (self.rule.atol or 0.0) + (self.rule.rtol or 0.0) * np.abs(expected)

    def allowed(self, expected: Array, spread: Array | float = 0.0, stored_spread: Array | float = 0.0) -> Array:
        """The budget for forward values."""
        if self.rule.manual:
            return self.manual(expected)
        if expected.dtype.kind == "c":  # one part may be finite beside an infinite one
            expected = np.nan_to_num(expected, posinf=0.0, neginf=0.0)
        size = np.where(np.isfinite(expected), np.abs(expected), 0.0)
        scale = self.shared(np.minimum(size + spread, np.finfo(np.float64).max))
        return (
            self.format.ulp(size * _NEXT_BINADE)
            + self.arithmetic * (scale + (0.0 if self.floor is None else self.floor))
            + self.intermediates * scale
            # Near the largest float64 a spread overflows. exp's, the steepest that gets there, is 710 times the result.
            + (np.where(np.isinf(spread), self.arithmetic * 1024 * size, 0.0) if np.ndim(spread) else 0.0)
            + STORAGE_EPSILONS * self.storage.epsilon * stored_spread
        )

    def shared(self, scale: Array) -> Array:
        """For a normwise op, the largest scale of each vector or matrix."""
        axes = tuple(range(-min(self.rule.normwise, np.ndim(scale)), 0))
        return np.broadcast_to(np.max(scale, axes, keepdims=True, initial=0.0), np.shape(scale)) if axes else scale


def distance(got: Array, expected: Array, fmt: Format) -> Array:
    """|got - expected|, where two NaNs agree and an infinity is the number just past the largest."""
    error = np.asarray(np.abs(got - expected))
    if np.isfinite(error).all():
        return error
    if fmt.kind == "complex":
        return np.hypot(*(distance(part(got), part(expected), fmt.real) for part in (np.real, np.imag)))
    overflowed = np.isinf(got) & np.isfinite(expected) & (np.sign(got) == np.sign(expected))
    error = np.where(overflowed, np.maximum(fmt.largest - np.abs(expected), 0.0), error)
    agree = (got == expected) | (np.isnan(got) & np.isnan(expected))
    return np.where(agree, 0.0, np.where(np.isnan(error), np.inf, error))
