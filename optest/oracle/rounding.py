"""The arithmetics that a traced reference is run in, to see how far a sound kernel may stray from it.

The noisy one is Monte Carlo arithmetic (Parker, 1997), with the model of Higham and Mary (2019) for long sums.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS, TF32, Format
from optest.ops.traces import Arithmetic, Operation, Tensor, Trace, fits
from optest.oracle import constants
from optest.oracle.finite_differences import gaussian

_BFLOAT16, _WIDE = FORMATS["bfloat16"], FORMATS["float64"]
_STEPS = ("step", "ranking")
_NO_ARITHMETIC = ("exact", "stored", "saved", "statistic", "term", "unrolled", *_STEPS)
_POOLS: dict[tuple[object, float], tuple[int, Tensor]] = {}  # by device and level, with their sizes
_OFFSET_BITS = 17
_LEAST_POOL = 2**_OFFSET_BITS
_MOST_SPARE = 2**22  # elements, by which a pool outgrows what is asked of it
_PERIOD = 262_139  # of the noise: a prime, so that no stride meets it
_STRETCH = 0.125  # many ulps in any format, and never near 0


@dataclass(frozen=True)
class Precision:
    """What a kernel may round to."""

    compute: Format
    storage: Format | None  # the 16-bit type of the case, if it has one
    native: bool
    tf32: bool = False  # the kernel declares it
    correlated: bool = False  # the terms of a sum repeat, so their rounding errors add up
    keeps: tuple[str, ...] = ()
    backward: bool = False  # it is for gradients, so the forward stands for what a backward recomputes
    parts: int = 1  # the kernel's sums are so many times as long as the trace's

    def of(self, operation: Operation) -> Format:
        """The type that the kernel does an operation in. Under `native`, none is wider than the reference's."""
        written = operation.written.compute if self.native and operation.written else self.compute
        return written if written.precision < self.compute.precision else self.compute

    def operands(self, operation: Operation) -> Format | None:
        """The type that the operands of a product may be stored in. Autocast makes one of a float32 case."""
        written = operation.written
        return self.storage or (written if written and written.itemsize == 2 else None)


class Noisy(Arithmetic):
    """One run with a random error wherever a kernel may round. The steps are held, so the results move smoothly."""

    gain = 1.0
    _sums = 0

    def __init__(self, trace: Trace, precision: Precision, seed: int) -> None:
        self.trace, self.precision, self.seed, self.random = trace, precision, seed, random.Random(seed)

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        kind, precision = operation.kind, self.precision
        if kind == "exact" or kind in _STEPS:
            return super().evaluate(operation, operands)
        unit = max(precision.of(operation).unit_roundoff, constants.LEAST_UNIT)
        match kind:
            case "stored" | "saved":
                assert operation.written
                is_done = kind == "saved" and self._is_stored(operation.kept[0], operation.written)
                applies = precision.native if kind == "stored" else not is_done
                return self._rounded(operands[0], operation.written) if applies else operands[0]
            case "log_sum":
                return self._blurred(operands[0], operation.size, unit)
            case "start":
                # Every partial sum is as large as the bias, which is twice the mean of those that climb to a result.
                drift = 2 * operation.count * constants.DRIFT if precision.correlated or operation.repeats else 0.0
                growth = (math.sqrt(operation.count / 3) + drift) * precision.parts**0.5
                return self._blurred(operands[0], operation.size, unit * growth)
            case "row_sum":
                storage = precision.operands(operation)
                return self._blurred(operands[0], operation.size, storage.unit_roundoff / 2 if storage else 2 * unit)
            case "term":
                # A kernel also sums like terms apart from those that cancel them. So every other run lines them up.
                way = (operands[0] * operands[1]).sum() if self.seed % 2 else self.random.choice((1, -1))
                return operation.apply([operands[0] * (2.0 * (way > 0) - 1), *operands[1:]])
            case "unrolled":
                return self._term_by_term(operation, operands[0], operands[1], unit)
            case "statistic":
                level = precision.storage.unit_roundoff / 2 if precision.storage and precision.backward else 0.0
                return self._blurred(operands[0], operation.size, level) if level else operands[0]
            case "rounded":
                result = self._shaken(self._applied(operation, operands), constants.ARITHMETIC * unit)
                return self._weighted(operation, result) if operation.in_backward and precision.native else result
            case "difference" | "function":
                # A kernel may scale an input before it uses it, as for exp2. Other operands have their noise already.
                count = len(operands) if kind == "difference" else 1
                # A fused backward gets its terms by other routes, and float64 does not show which are inputs.
                spared = (None,) if operation.in_backward or precision.compute == _WIDE else (None, _WIDE)
                operands = [
                    self._shaken(each, unit) if holds not in spared and at < count else each
                    for at, (each, holds) in enumerate(zip(operands, operation.holds, strict=True))
                ]
                level = constants.ARITHMETIC if kind == "difference" else constants.FUNCTION
                return self._shaken(self._applied(operation, operands), level * unit)
        return self._summed(operation, operands, unit)

    def _term_by_term(self, operation: Operation, result: Tensor, size: Tensor, unit: float) -> Tensor:
        precision = self.precision
        level = constants.CHUNKED * precision.storage.unit_roundoff if precision.native and precision.storage else 0.0
        if precision.correlated or operation.repeats:
            level += unit * operation.count * constants.DRIFT
        if not level:
            return result
        return self._blurred(result, self.trace.xp.nan_to_num(size, nan=0.0, posinf=0.0, neginf=0.0), level)

    def _applied(self, operation: Operation, operands: Sequence[Tensor]) -> Tensor:
        """Where noise leaves a function's domain, its operands lose their noise, from the last to the first.

        A negative base's whole exponent leaves it in every run, and so does one of many cosines that are exactly 1.
        """
        result, true, xp = operation.apply(operands), operation.arguments, self.trace.xp
        for at in reversed(range(len(true))):
            if not (outside := xp.isnan(result)).any():
                break
            result = xp.where(outside, operation.apply([*operands[:at], *true[at:]]), result)
        return result

    def _weighted(self, operation: Operation, product: Tensor) -> Tensor:
        """A backward often multiplies the upstream gradient by a weight before it widens them, as Llama's norm does."""
        storage = self.precision.storage
        if not (
            storage and len(operation.holds) == 2 and all(each and fits(each, storage) for each in operation.holds)
        ):
            return product
        return self._rounded(product, storage, ranged=False)

    def _summed(self, operation: Operation, operands: Sequence[Tensor], unit: float) -> Any:
        given = operands
        if operation.kind != "sum":
            pairs = zip(operands, operation.holds, operation.kept, strict=True)
            operands = [self._factor(operation, *each) for each in pairs]
        returned = operation.apply(operands)
        result, *others = returned if isinstance(returned, tuple | list) else [returned]
        if operation.size is None:
            operation.size = self._size(operation, given, result)
        if operation.total is not None:
            # Autograd sends the terms' errors back through a mean or a maximum, where they cancel. A fused backward
            # drops that path, or gets its sum elsewhere. So in half of the runs, the sum's error has the other sign.
            self._sums += 1
            if self.seed >> self._sums % 2 & 1:
                result = self.trace.xp.where(self.trace.xp.isfinite(result), 2 * operation.total - result, result)
        result = self._blurred(result, operation.size, constants.ARITHMETIC * unit * self.precision.parts**0.5)
        if operation.in_parts and self.precision.storage and (operation.in_backward or self.precision.native):
            if operation.parts_size is None:
                operation.parts_size = self._parts_size(operation, given, result)
            result = self._blurred(result, operation.parts_size, self.precision.storage.unit_roundoff)
        if self._uses_tf32(operation):  # truncated operands make the whole product a little too small
            result = result * (1 + self.gain * TF32.unit_roundoff * self.random.gauss(0, 1))
        return (result, *others) if others else result

    def _size(self, operation: Operation, operands: Sequence[Tensor], result: Tensor) -> Tensor:
        """The error of a sum in any order, a serial one included, per unit roundoff.

        Each partial sum is rounded. They wander by the terms' own size, and climb to the result.
        """
        assert operation.terms
        count, magnitude = operation.terms(operands, result)
        total, xp = abs(result), self.trace.xp
        size = xp.hypot(magnitude * math.sqrt(1 / 2), total * (count / 3) ** 0.5)
        if self.precision.correlated or operation.repeats:
            size = size + total * count * constants.DRIFT + magnitude * count**0.5 / 2
        return xp.nan_to_num(size, nan=0.0, posinf=0.0)

    def _parts_size(self, operation: Operation, operands: Sequence[Tensor], result: Tensor) -> Tensor:
        """Partial sums are as large as the norm of the terms, or as the result."""
        assert operation.terms
        squares = [each * each if holds else each for each, holds in zip(operands, operation.holds, strict=True)]
        count, norm = operation.terms(squares, result)
        parts = np.minimum(count, constants.PARTS) * (np.asarray(count) > 1)
        return np.nan_to_num(np.sqrt((norm + result * result) * parts / 12), nan=0.0, posinf=0.0)

    def _uses_tf32(self, operation: Operation) -> bool:
        return operation.kind == "product" and (self.precision.tf32 or (operation.tf32 and self.precision.native))

    def _is_stored(self, kept: Format | None, fmt: Format) -> bool:
        return self.precision.native and kept is not None and fits(kept, fmt)

    def _factor(self, operation: Operation, values: Tensor, holds: Format | None, kept: Format | None) -> Tensor:
        storage = self.precision.operands(operation)
        if holds is None:
            return values
        if storage and not (fits(holds, storage) or self._is_stored(kept, storage)):
            # Storing a sum's terms excuses a lower precision, but not a smaller range: squares would underflow.
            return self._rounded(values, storage, ranged=operation.kind == "product")
        if self._uses_tf32(operation) and not fits(holds, TF32):
            return self._rounded(values, TF32, ranged=False, gain=constants.TF32)
        return values

    def _rounded(self, values: Tensor, fmt: Format, ranged: bool = True, gain: float = constants.STORED) -> Tensor:
        """Rounded on a randomly stretched grid.

        In every other run, all values share the grid, since a kernel gives equal values equal errors. In the rest
        each has its own, since a tiled kernel scales them apart first.
        """
        if _is_complex(values):
            return self._shaken(values, fmt.unit_roundoff / 2)
        has_range = ranged and fmt.max_exponent < _BFLOAT16.max_exponent
        if self.seed % 2 and not has_range:
            return self._shaken(values, gain * constants.ROUNDING * fmt.unit_roundoff)
        stretch = self._drawn(values, _STRETCH) if self.seed % 2 else 2 ** -self.random.random()
        scaled, xp = values * stretch, self.trace.xp
        # Veltkamp's splitting is several times faster than a cast, and does not overflow.
        split = scaled * (2.0 ** (_WIDE.precision - fmt.precision) + 1)
        rounded = split - (split - scaled)
        if has_range:
            gap = fmt.smallest_subnormal
            rounded = xp.where(abs(scaled) < fmt.smallest_normal, xp.round(scaled / gap) * gap, rounded)
        error = (rounded - scaled) * (gain * self.gain) / stretch
        return values + xp.where(xp.isfinite(error), error, 0.0)

    def _shaken(self, values: Tensor, level: float) -> Tensor:
        if _is_complex(values):
            return self._blurred(values, abs(values), level)
        return values * self._drawn(values, self.gain * level)

    def _blurred(self, values: Tensor, size: Tensor, level: float) -> Tensor:
        noise = self._drawn(values, 0.0)
        if _is_complex(values):
            noise = noise + 1j * self._drawn(values, 0.0)
        return values + noise * (size * (self.gain * level))

    def _drawn(self, like: Tensor, level: float) -> Tensor:
        """1 + level * noise, or for 0 the noise itself. It is cut from a pool, as drawing costs more than most ops."""
        key, count = (like.device, level), math.prod(like.shape)
        size, pool = _POOLS.get(key, (0, None))
        if size < count + _LEAST_POOL:
            periods = (count + min(count, _MOST_SPARE) + _LEAST_POOL) // _PERIOD + 1
            noise = gaussian(0, _PERIOD) * (level or 1) + bool(level)
            _POOLS[key] = periods * _PERIOD, (pool := self.trace.xp.tile(self.trace.tensor(noise, like), (periods,)))
        return self.trace.window(pool, self.random.getrandbits(_OFFSET_BITS), like.shape)


def forget_noise() -> None:
    """After a model-sized case, whose pools are as large as its tensors."""
    _POOLS.clear()


def _is_complex(values: Tensor) -> bool:
    return values.itemsize == 16


class Deciding(Noisy):
    """Takes each step anew, under more noise than a kernel has. Equal values are parted at random."""

    gain = constants.NEAR

    def __init__(self, trace: Trace, precision: Precision, seed: int, at_kinks: bool) -> None:
        """With `at_kinks`, the inputs move off any kink that they lie on, since every subgradient is right."""
        super().__init__(trace, precision, seed)
        self.at_kinks = at_kinks

    def entering(self, values: Tensor) -> Tensor:
        if "subnormals" not in self.precision.keeps and self.random.random() < 0.5:
            values = self.trace.xp.where(abs(values) < self.precision.compute.smallest_normal, 0, values)
        return self._parted(values) if self.at_kinks else values

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        if operation.kind == "ranking":  # masked values tie too
            return operation.apply([self._parted(self.trace.xp.clip(operands[0], -1e300, 1e300))])
        return operation.apply(operands) if operation.kind == "step" else self._between(operation, operands)

    def _between(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        return super().evaluate(operation, operands)

    def _parted(self, values: Tensor) -> Tensor:
        size = self.trace.xp.nan_to_num(abs(values), nan=0.0, posinf=0.0) + 1e-100
        return values + size * self._ways(values) * constants.TIE

    def _ways(self, like: Tensor) -> Tensor:
        return self._drawn(like, 0.0)


class Ordered(Deciding):
    """Breaks every exact tie for the first element or for the last, as most kernels do. Chance would not find that."""

    def __init__(self, trace: Trace, precision: Precision, way: int, at_kinks: bool) -> None:
        super().__init__(trace, precision, 0, at_kinks)
        self.way = way

    def _between(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        return operation.apply(operands)

    def _ways(self, like: Tensor) -> Tensor:
        return self.trace.tensor(self.way * np.linspace(1, 2, math.prod(like.shape)), like).reshape(like.shape)


class Storing(Arithmetic):
    """Exact, but each value that may be held in 16 bits is really rounded, unless it would overflow.

    Real errors can lean where noise does not: a small term vanishes every time that it is added to a large one.
    """

    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        if operation.kind == "stored" and operation.written and not _is_complex(operands[0]):
            rounded = self.trace.cast(operands[0], operation.written)
            return self.trace.xp.where(self.trace.xp.isfinite(rounded), rounded, operands[0])
        return super().evaluate(operation, operands)


class Underflowing(Arithmetic):
    """Exact, but what is too small for its format is lost."""

    def __init__(self, trace: Trace, precision: Precision) -> None:
        self.trace, self.precision = trace, precision

    def entering(self, values: Tensor) -> Tensor:
        return self._flushed(values, self.precision.compute.smallest_normal)

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        precision, kind = self.precision, operation.kind
        if operation.written and (kind == "saved" or (kind == "stored" and precision.native)):
            return self._stored(operands[0], operation.written)
        if kind == "product" and (storage := precision.operands(operation)):
            operands = [self._stored(each, storage) for each in operands]
        result = super().evaluate(operation, operands)
        if not _is_computed(operation, result):
            return result
        return self._flushed(result, precision.of(operation).smallest_normal * _margin(precision.of(operation)))

    def _flushed(self, values: Tensor, least: float) -> Tensor:
        return values if "subnormals" in self.precision.keeps else self.trace.xp.where(abs(values) < least, 0, values)

    def _stored(self, values: Tensor, fmt: Format) -> Tensor:
        if _is_complex(values):
            return values
        return self.trace.xp.where(abs(values) < fmt.smallest_normal, self.trace.cast(values, fmt), values)


class Overflowing(Arithmetic):
    """Exact, but what is too large for its format is infinite."""

    def __init__(self, trace: Trace, precision: Precision) -> None:
        self.trace, self.precision = trace, precision

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        precision, result = self.precision, super().evaluate(operation, operands)
        is_held = precision.native if operation.kind == "stored" else not self.trace.has_dtypes
        if operation.kind in ("stored", "saved") and operation.written and is_held:
            most = operation.written.largest * constants.OVERFLOW
        elif _is_computed(operation, result) and "full_range" not in precision.keeps:
            most = precision.of(operation).largest / _margin(precision.of(operation))
        else:
            return result
        return self.trace.xp.where(abs(result) > most, result * math.inf, result)


def _margin(fmt: Format) -> float:
    return 2.0 ** (fmt.max_exponent * constants.RANGE_MARGIN)


def _is_computed(operation: Operation, result: Any) -> bool:
    return operation.kind not in _NO_ARITHMETIC and not isinstance(result, tuple | list)
