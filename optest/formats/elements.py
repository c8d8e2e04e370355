"""Element formats, on ml_dtypes: rounding, ulp and conversion to and from their bits.

Values travel *wide* (float64, int64, complex128 or bool). A kernel sees the *carrier*:
the NumPy dtype with the format's bits, which is uint16 for bfloat16 and uint8 for float8.
A format of fewer than 8 bits has a byte for each element.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

_EXPONENT = np.uint64(0x7FF << 52)  # of a float64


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
    # Outside IEEE's scheme there is no infinity. NaN is the last code, takes the place of -0, or does not exist.
    nans: Literal["ieee", "last", "minus_zero", "none"] = "ieee"
    bits: int = 0  # if fewer than the carrier's

    @property
    def infinite(self) -> bool:
        return self.nans == "ieee"

    @cached_property
    def is_exponent(self) -> bool:
        """It holds only positive powers of two."""
        return self.precision == 1

    @cached_property
    def is_coarse(self) -> bool:
        """It only ever holds codes or scales, and an ulp of it is a gross error."""
        return self.inexact and bool(self.bits or self.is_exponent)

    @property
    def passed_as(self) -> str:
        """The dtype of a kernel's tensor. No two frameworks agree on those of fewer than 8 bits."""
        return self.carrier if self.bits else self.name

    @cached_property
    def limits(self) -> tuple[int, int]:
        """Of a format of whole numbers."""
        if self.kind == "bool":
            return 0, 1
        info = np.iinfo(self.carrier)
        spare = info.bits - (self.bits or info.bits)
        return info.min >> spare, info.max >> spare

    @cached_property
    def inexact(self) -> bool:
        return self.kind in ("float", "complex")

    @cached_property
    def itemsize(self) -> int:
        return np.dtype(self.carrier).itemsize

    @cached_property
    def compute(self) -> "Format":
        return FORMATS[self.computed_in or self.name]

    @cached_property
    def real(self) -> "Format":
        return FORMATS[self.counterpart] if self.kind == "complex" else self

    @cached_property
    def epsilon(self) -> float:
        return 2.0 ** (1 - self.precision)

    @property
    def decimal_digits(self) -> int:
        """Enough to tell neighbouring numbers apart in print."""
        return int(self.precision * math.log10(2)) + 2

    @cached_property
    def unit_roundoff(self) -> float:
        return 2.0**-self.precision

    @cached_property
    def smallest_normal(self) -> float:
        if self.is_exponent or self.nans == "minus_zero":  # the bias is one more for each
            return 2.0 ** (-self.max_exponent)
        return 2.0 ** (1 - self.max_exponent + (not self.infinite))

    @cached_property
    def largest(self) -> float:
        return (2 - self.epsilon * (2 if self.nans == "last" and not self.is_exponent else 1)) * 2.0**self.max_exponent

    @cached_property
    def smallest_subnormal(self) -> float:
        return self.smallest_normal * self.epsilon

    @cached_property
    def is_native(self) -> bool:
        """Whether NumPy reads the carrier as this format."""
        return self.carrier == self.name

    def ulp(self, values: Array) -> Array:
        """The gap between neighbouring numbers of this format at each value."""
        values = np.asarray(values)
        if values.dtype != np.float64:
            values = np.asarray(np.fmin(np.abs(values), np.float64(self.largest)), np.float64)
        gap = np.asarray(values.view(np.uint64) & _EXPONENT).view(np.float64)
        np.maximum(gap, self.smallest_normal, out=gap)
        if gap.max(initial=0.0) > (top := 2.0**self.max_exponent):
            np.copyto(np.minimum(gap, top, out=gap), self.smallest_normal, where=np.isnan(values))
        gap *= self.epsilon
        return gap

    def round(self, values: Array) -> Array:
        """The nearest numbers of this format, ties to even, in one rounding.

        Integers wrap. A float overflows to infinity, or else to NaN. With neither it saturates, and NaN becomes 0.
        """
        values = np.asarray(values)
        if self.kind != "complex" and values.dtype.kind == "c":
            values = values != 0 if self.kind == "bool" else values.real
        with np.errstate(all="ignore"):
            # NumPy converts long arrays to float16 more slowly than the arithmetic below does.
            if self.is_native and not (self.computed_in and values.size > 2000):
                return values.astype(self.carrier).astype(self._wide, copy=False)
            if not self.inexact:
                return np.asarray((values.astype(np.int64) - self.limits[0]) % 2**self.bits + self.limits[0])
            # A long double holds every int64, so integers are not rounded twice either.
            exact = values.astype(np.longdouble) if values.dtype.kind in "iu" else values
            gap = self.ulp(exact)
            steps = np.asarray(exact / gap)
            rounded = np.multiply(np.rint(steps, out=steps), gap, out=gap)
            if (beyond := np.abs(rounded, out=steps) > self.largest).any():
                top = {"ieee": np.inf, "none": self.largest}.get(self.nans, np.nan)
                rounded[beyond] = np.copysign(top, rounded[beyond])
            if self.is_exponent:
                return np.where(exact > 0, np.maximum(rounded, self.smallest_normal), np.nan)
            if self.nans == "none":
                return np.where(np.isnan(rounded), 0.0, rounded)
            return np.asarray(rounded + 0.0) if self.nans == "minus_zero" else rounded

    def reaches(self, low: float, high: float) -> bool:
        """Whether the interval meets this format's range, in a whole number if it has no others."""
        if self.inexact:
            return low <= self.largest and high >= -self.largest
        least, most = self.limits
        return low <= most and high >= least and math.ceil(max(low, least)) <= math.floor(min(high, most))

    def encode(self, values: Array) -> Array:
        """`values`, correctly rounded, in the carrier."""
        with np.errstate(all="ignore"):
            if self.is_native:
                return np.asarray(values).astype(self.carrier)
            if not self.inexact:
                return self.round(values).astype(self.carrier)
            # A conversion goes by way of float32, and would round twice. Most arrays need no rounding.
            codes = self._codes((values := np.asarray(values)).real)
            held = self.decode(codes).astype(np.longdouble if values.dtype.kind in "iu" else np.float64, copy=False)
            return codes if np.array_equal(held, values) else self._with_payloads(self.round(values))

    def _codes(self, values: Array) -> Array:
        """Right for the numbers of this format. Others need not get the nearest."""
        if not self._is_top_of_float32:
            return values.astype(self.dtype).view(self.carrier)
        return np.asarray(values.astype(np.float32).view(np.uint32) >> 16).astype(self.carrier)

    def _with_payloads(self, rounded: Array) -> Array:
        """ml_dtypes gives every NaN one code, and a kernel's fault may depend on which it gets."""
        codes = self._codes(rounded)
        if self._is_top_of_float32 or not (is_nan := np.isnan(rounded)).any():
            return codes
        own = np.asarray(rounded.view(np.uint64) & 127 | codes & 128).astype(self.carrier)
        return np.where(is_nan & np.isnan(self.decode(own)), own, codes)

    def decode(self, carried: Array) -> Array:
        """The wide values of an array in the carrier."""
        if self.itemsize == 1 and self.inexact:
            return np.asarray(self._table.take(carried))
        with np.errstate(invalid="ignore"):  # a signalling NaN
            if self._is_top_of_float32:
                carried = np.asarray(np.left_shift(np.asarray(carried).view(self.carrier), 16, dtype=np.uint32))
                carried = carried.view(np.float32)
            return carried.astype(self._wide)

    @cached_property
    def _is_top_of_float32(self) -> bool:
        """Its codes then need only a shift, and not ml_dtypes."""
        return self.itemsize == 2 and self.max_exponent == FORMATS["float32"].max_exponent

    @cached_property
    @np.errstate(invalid="ignore")
    def _table(self) -> Array:
        """The value of each code of one byte. Where a sign has several NaNs, each keeps its code as its payload."""
        codes = np.arange(256, dtype=np.uint8)
        table = codes.view(self.dtype).astype(np.float64)
        table.view(np.uint64)[...] |= (codes & 127) * (np.isnan(table) & self.infinite)
        table[2 ** (self.bits or 8) :] = np.nan
        return table

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        import ml_dtypes  # here, as it takes longer than NumPy to import, and most processes never need it

        return np.dtype(getattr(ml_dtypes, self.name, self.name))

    @cached_property
    def _wide(self) -> type:
        return np.uint64 if self.name == "uint64" else _WIDE[self.kind]

    @cached_property
    def poison(self) -> bytes:
        """An element that nobody has written: a NaN that arithmetic does not produce, where there is one."""
        if not self.inexact or self.bits:
            return b"\xa5" * self.itemsize
        if self.itemsize == 1:  # too few NaNs for a payload
            return bytes([self.guard[0] | 0x80])
        # Not all ones, which is what a vector comparison's mask leaves.
        return (b"\xe5" + b"\xff" * (self.real.itemsize - 1)) * (self.itemsize // self.real.itemsize)

    @cached_property
    def guard(self) -> bytes:
        """An element around an input: a signalling NaN, so that even copying it through arithmetic shows."""
        if not self.inexact or self.bits:
            return b"\x55" * self.itemsize
        real, infinity = self.real, (2 * self.max_exponent + 1) << (self.precision - 1)
        if self.itemsize == 1:  # the first NaN, which is the signalling one if there are several
            return bytes([int(np.isnan(self._table).argmax())])
        return (infinity | 0x15).to_bytes(real.itemsize, "little") * (self.itemsize // real.itemsize)


_WIDE = {"float": np.float64, "complex": np.complex128, "int": np.int64, "bool": np.bool_}
_E4M3 = ("e4m3", "e4m3fn", "fp8_e4m3", "fp8_e4m3fn", "f8e4m3fn")  # not float8_e4m3, which has infinities


FORMATS: dict[str, Format] = {
    fmt.name: fmt
    for fmt in (
        Format("float64", "float", "float64", 53, 1023, "", "complex128", ("fp64", "f64", "double", "float_")),
        Format("float32", "float", "float32", 24, 127, "", "complex64", ("fp32", "f32", "float", "single")),
        Format("float16", "float", "float16", 11, 15, "float32", "complex64", ("fp16", "f16", "half")),
        Format("bfloat16", "float", "uint16", 8, 127, "float32", "complex64", ("bf16",)),
        Format("float8_e4m3fn", "float", "uint8", 4, 8, "float32", "complex64", _E4M3, "last"),
        Format("float8_e5m2", "float", "uint8", 3, 15, "float32", "complex64", ("e5m2", "fp8_e5m2", "f8e5m2")),
        Format("float8_e4m3fnuz", "float", "uint8", 4, 7, "float32", "complex64", ("e4m3fnuz",), "minus_zero"),
        Format("float8_e5m2fnuz", "float", "uint8", 3, 15, "float32", "complex64", ("e5m2fnuz",), "minus_zero"),
        Format("float8_e8m0fnu", "float", "uint8", 1, 127, "float32", "complex64", ("e8m0", "ue8m0"), "last"),
        Format("float6_e2m3fn", "float", "uint8", 4, 2, "float32", "complex64", ("e2m3", "fp6_e2m3"), "none", 6),
        Format("float6_e3m2fn", "float", "uint8", 3, 4, "float32", "complex64", ("e3m2", "fp6_e3m2"), "none", 6),
        Format("float4_e2m1fn", "float", "uint8", 2, 2, "float32", "complex64", ("e2m1", "fp4_e2m1", "fp4"), "none", 4),
        Format("complex128", "complex", "complex128", 53, 1023, "", "float64", ("c128", "cdouble", "complex_")),
        Format("complex64", "complex", "complex64", 24, 127, "", "float32", ("c64", "cfloat", "csingle")),
        Format("int64", "int", "int64", aliases=("i64", "long", "longlong", "int_", "intp")),
        Format("int32", "int", "int32", aliases=("i32", "int", "intc")),
        Format("int16", "int", "int16", aliases=("i16", "short")),
        Format("int8", "int", "int8", aliases=("i8",)),
        Format("int4", "int", "int8", aliases=("i4",), bits=4),
        Format("uint64", "int", "uint64", aliases=("u64", "ulong", "ulonglong", "uintp")),
        Format("uint32", "int", "uint32", aliases=("u32", "uintc")),
        Format("uint16", "int", "uint16", aliases=("u16", "ushort")),
        Format("uint8", "int", "uint8", aliases=("u8", "ubyte")),
        Format("uint4", "int", "uint8", aliases=("u4",), bits=4),
        Format("bool", "bool", "bool", aliases=("boolean", "bool_")),
    )
}

# No tensor has this type: a kernel may declare that it rounds its operands to it.
TF32 = Format("tf32", "float", "uint32", 11, 127, "float32")

_SPELLINGS = {spelling: fmt for fmt in FORMATS.values() for spelling in (fmt.name, *fmt.aliases)}
# NumPy and its followers read these words otherwise than torch does, or torch lacks them.
_NUMPY_SPELLINGS = {"int": "int64", "uint": "uint64", "byte": "int8"}


def format_named(spelling: str) -> Format | None:
    """The format that `fp16`, `Half` or `torch.float16` means."""
    module, _, word = spelling.strip().lower().rpartition(".")
    if module in ("np", "numpy", "jnp", "jax.numpy"):
        word = _NUMPY_SPELLINGS.get(word, word)
    return _SPELLINGS.get(word)
