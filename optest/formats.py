"""Number formats as data: rounding, ulp and conversion to and from their bits.

Values travel *wide* (float64, int64, complex128 or bool). A kernel sees the *carrier*:
the NumPy dtype with the format's bits, which for bfloat16 is uint16.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Format:
    name: str
    kind: Literal["float", "complex", "int", "bool"]
    carrier: str
    precision: int = 0  # significand bits, the hidden one included
    max_exponent: int = 0
    computed_in: str = ""  # the type that kernels do this format's arithmetic in
    counterpart: str = ""  # the real format of a complex one, and the reverse
    aliases: tuple[str, ...] = ()

    @property
    def inexact(self) -> bool:
        return self.kind in ("float", "complex")

    @cached_property
    def itemsize(self) -> int:
        return np.dtype(self.carrier).itemsize

    @property
    def compute(self) -> "Format":
        return FORMATS[self.computed_in or self.name]

    @property
    def real(self) -> "Format":
        return FORMATS[self.counterpart] if self.kind == "complex" else self

    @property
    def epsilon(self) -> float:
        return 2.0 ** (1 - self.precision)

    @property
    def unit_roundoff(self) -> float:
        return 2.0**-self.precision

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self.max_exponent)

    @property
    def smallest_subnormal(self) -> float:
        return self.smallest_normal * self.epsilon

    @property
    def largest(self) -> float:
        return (2 - self.epsilon) * 2.0**self.max_exponent

    @cached_property
    def _native(self) -> bool:
        """Whether NumPy reads the carrier as this format."""
        return self.carrier == self.name

    def ulp(self, values: Array) -> Array:
        """The gap between neighbouring numbers of this format at each value."""
        magnitude = np.fmin(np.fmax(np.abs(values), self.smallest_normal), self.largest).astype(np.float64, copy=False)
        binade = (np.asarray(magnitude).view(np.uint64) & np.uint64(0x7FF << 52)).view(np.float64)
        return binade * self.epsilon

    def round(self, values: Array) -> Array:
        """The nearest numbers of this format, ties to even, in one rounding. Integers wrap."""
        values = np.asarray(values)
        if self.kind != "complex" and values.dtype.kind == "c":
            values = values != 0 if self.kind == "bool" else values.real
        with np.errstate(all="ignore"):
            if self._native:
                return self.decode(values.astype(self.carrier))
            # A long double holds every int64, so integers are not rounded twice either.
            exact = values.astype(np.longdouble) if values.dtype.kind in "iu" else values
            gap = self.ulp(exact.astype(np.float64))
            rounded = np.asarray(np.rint(exact / gap) * gap, dtype=np.float64)
            return np.where(np.abs(rounded) > self.largest, rounded * np.inf, rounded)

    def reaches(self, low: float, high: float) -> bool:
        """Whether the interval meets this format's range, in a whole number if it has no others."""
        if self.inexact:
            return low <= self.largest and high >= -self.largest
        least, most = (0, 1) if self.kind == "bool" else (np.iinfo(self.carrier).min, np.iinfo(self.carrier).max)
        return low <= most and high >= least and math.ceil(max(low, least)) <= math.floor(min(high, most))

    def encode(self, values: Array) -> Array:
        """`values`, correctly rounded, in the carrier."""
        with np.errstate(all="ignore"):
            if self._native:
                return np.asarray(values).astype(self.carrier)
            single = self.round(values).astype(np.float32)
        return np.asarray(single.view(np.uint32) >> (32 - 8 * self.itemsize)).astype(self.carrier)

    def decode(self, carried: Array) -> Array:
        """The wide values of an array in the carrier."""
        if not self._native:
            carried = np.asarray(carried.astype(np.uint32) << (32 - 8 * self.itemsize)).view(np.float32)
        with np.errstate(invalid="ignore"):  # a signalling NaN
            return carried.astype(np.uint64 if self.name == "uint64" else _WIDE[self.kind])

    @cached_property
    def poison(self) -> bytes:
        """An element that nobody has written: a NaN that arithmetic does not produce, where there is one."""
        if not self.inexact:
            return b"\xa5" * self.itemsize
        # Not all ones, which is what a vector comparison's mask leaves.
        return (b"\xe5" + b"\xff" * (self.real.itemsize - 1)) * (self.itemsize // self.real.itemsize)

    @cached_property
    def guard(self) -> bytes:
        """An element around an input: a signalling NaN, so that even copying it through arithmetic shows."""
        if not self.inexact:
            return b"\x55" * self.itemsize
        real = self.real
        infinity = int.from_bytes(real.encode(np.array([np.inf])).tobytes(), "little")
        return (infinity | 0x15).to_bytes(real.itemsize, "little") * (self.itemsize // real.itemsize)


_WIDE = {"float": np.float64, "complex": np.complex128, "int": np.int64, "bool": np.bool_}

FORMATS: dict[str, Format] = {
    fmt.name: fmt
    for fmt in (
        Format("float64", "float", "float64", 53, 1023, "", "complex128", ("fp64", "f64", "double")),
        Format("float32", "float", "float32", 24, 127, "", "complex64", ("fp32", "f32", "float", "single")),
        Format("float16", "float", "float16", 11, 15, "float32", "complex64", ("fp16", "f16", "half")),
        Format("bfloat16", "float", "uint16", 8, 127, "float32", "complex64", ("bf16",)),
        Format("complex128", "complex", "complex128", 53, 1023, "", "float64", ("c128", "cdouble")),
        Format("complex64", "complex", "complex64", 24, 127, "", "float32", ("c64", "cfloat")),
        *(Format(f"int{bits}", "int", f"int{bits}", aliases=(f"i{bits}",)) for bits in (64, 32, 16, 8)),
        *(Format(f"uint{bits}", "int", f"uint{bits}", aliases=(f"u{bits}",)) for bits in (64, 32, 16, 8)),
        Format("bool", "bool", "bool", aliases=("boolean",)),
    )
}

# No tensor has this type: a kernel may declare that it rounds its operands to it.
TF32 = Format("tf32", "float", "uint32", 11, 127, "float32")

_SPELLINGS = {spelling: fmt for fmt in FORMATS.values() for spelling in (fmt.name, *fmt.aliases)}


def format_named(spelling: str) -> Format | None:
    """The format that `fp16`, `Half` or `torch.float16` means."""
    return _SPELLINGS.get(spelling.strip().lower().rpartition(".")[2])
