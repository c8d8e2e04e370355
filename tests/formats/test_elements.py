import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optest.formats.elements import FORMATS, TF32, format_named

BFLOAT16 = FORMATS["bfloat16"]
PATTERNS = np.arange(2**16).astype(np.uint16)
FLOAT8 = [FORMATS["float8_e4m3fn"], FORMATS["float8_e5m2"]]
CODES = np.arange(256).astype(np.uint8)
FLOATS = [
    fmt for fmt in FORMATS.values() if fmt.kind == "float" and fmt.nans in ("ieee", "last") and not fmt.is_exponent
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def value_of(bits):
    """A bfloat16 from its fields, without NumPy."""
    sign, exponent, fraction = -1.0 if bits >> 15 else 1.0, (bits >> 7) & 0xFF, bits & 0x7F
    if exponent == 0xFF:
        return math.nan if fraction else sign * math.inf
    return sign * math.ldexp(fraction + 128 * bool(exponent), max(exponent, 1) - 134)


def exactly_rounded(number, fmt):
    exact = abs(Fraction(number))
    exponent = max(math.frexp(number)[1] - 1, round(math.log2(fmt.smallest_normal)))
    gap = Fraction(2) ** (exponent + 1 - fmt.precision)
    rounded = round(exact / gap) * gap
    overflow = math.inf if fmt.infinite else math.nan
    return math.copysign(overflow if rounded > fmt.largest else float(rounded), number)


def test_every_bfloat16_pattern_decodes_to_its_value():
    expected = np.array([value_of(bits) for bits in range(2**16)])
    decoded = BFLOAT16.decode(PATTERNS)
    np.testing.assert_array_equal(decoded, expected)
    assert (np.signbit(decoded) == (PATTERNS >= 0x8000)).all()


def test_every_bfloat16_pattern_encodes_to_itself_and_a_nan_stays_one():
    values = BFLOAT16.decode(PATTERNS)
    encoded, nan = BFLOAT16.encode(values), np.isnan(values)
    assert encoded.dtype == np.uint16
    np.testing.assert_array_equal(encoded[~nan], PATTERNS[~nan])
    assert np.isnan(BFLOAT16.decode(encoded[nan])).all()


@pytest.mark.parametrize("sign", [0, 0x8000])
@pytest.mark.parametrize(("name", "infinity"), [("bfloat16", 0x7F80), ("float16", 0x7C00)])
def test_every_tie_goes_to_even_and_its_neighbours_to_the_nearest(name, infinity, sign):
    fmt, lower = FORMATS[name], PATTERNS[:infinity]
    values = fmt.decode(lower.view(fmt.carrier))
    ties = (values + np.append(values[1:], 2.0 ** (fmt.max_exponent + 1))) / 2

    def bits(magnitudes):
        return fmt.encode(-magnitudes if sign else magnitudes).view(np.uint16)

    np.testing.assert_array_equal(bits(ties), (lower + lower % 2) | sign)
    np.testing.assert_array_equal(bits(np.nextafter(ties, 0)), lower | sign)
    np.testing.assert_array_equal(bits(np.nextafter(ties, np.inf)), (lower + 1) | sign)


def test_bfloat16_is_rounded_once():
    assert BFLOAT16.round(np.array(1 + 2**-8 + 2**-40)) == 1.0078125
    assert BFLOAT16.round(np.array(2**60 + 2**52 + 1)) == 2**60 + 2**53


@pytest.mark.parametrize("name", ["bfloat16", "float16"])
def test_long_arrays_round_as_single_numbers_do(name):
    fmt, rng = FORMATS[name], np.random.default_rng(0)
    values = np.append(rng.standard_normal(3000) * 2.0 ** rng.integers(-140, 140, 3000), [-0.0, 65519.9, 65520])
    expected = np.array([exactly_rounded(each, fmt) for each in values])
    assert fmt.round(values).tobytes() == expected.tobytes()
    assert fmt.decode(fmt.encode(values)).tobytes() == expected.tobytes()


@pytest.mark.parametrize("fmt", FLOAT8, ids=lambda fmt: fmt.name)
def test_every_float8_code_decodes_as_in_ml_dtypes_and_encodes_to_itself(fmt):
    theirs = getattr(pytest.importorskip("ml_dtypes"), fmt.name)
    decoded = fmt.decode(CODES)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(decoded, CODES.view(theirs).astype(float))
    assert (np.signbit(decoded) == (CODES >= 128)).all()
    np.testing.assert_array_equal(fmt.encode(decoded), CODES, strict=True)


@pytest.mark.parametrize("fmt", FLOAT8, ids=lambda fmt: fmt.name)
def test_float8_rounds_as_in_ml_dtypes_on_and_beside_every_tie(fmt):
    theirs = getattr(pytest.importorskip("ml_dtypes"), fmt.name)
    values = BFLOAT16.decode(PATTERNS).astype(np.float32)  # every tie of a float8 is among them
    with np.errstate(all="ignore"):
        values = np.concatenate([values, np.nextafter(values, 0), np.nextafter(values, 2 * values)])
        expected = values.astype(theirs).astype(float)
    np.testing.assert_array_equal(fmt.round(values.astype(float)), expected)
    np.testing.assert_array_equal(fmt.decode(fmt.encode(values.astype(float))), expected)


def test_float8_limits():
    e4m3, e5m2 = FLOAT8
    assert (e4m3.largest, e4m3.smallest_normal, e4m3.smallest_subnormal) == (448, 2**-6, 2**-9)
    assert (e5m2.largest, e5m2.smallest_normal, e5m2.smallest_subnormal) == (57344, 2**-14, 2**-16)
    np.testing.assert_array_equal(e4m3.round(np.array([464, 464.001, -np.inf])), [448, np.nan, np.nan])
    np.testing.assert_array_equal(e5m2.round(np.array([61439.9, 61440, -np.inf])), [57344, np.inf, -np.inf])
    assert e4m3.round(np.array(1 + 2**-4 + 2**-40)) == 1.125


def test_an_ordinary_nan_is_not_taken_for_the_poison_of_e5m2():
    fmt = FORMATS["float8_e5m2"]
    assert fmt.poison not in fmt.encode(np.array([np.nan, -np.nan])).tobytes()


@pytest.mark.parametrize("fmt", [*FLOATS, TF32], ids=lambda fmt: fmt.name)
@seeded
@given(st.floats(allow_nan=False, allow_infinity=False) | st.floats(-7e4, 7e4))
def test_rounding_agrees_with_rational_arithmetic(fmt, number):
    rounded = float(fmt.round(np.array(number)))
    assert repr(rounded) == repr(exactly_rounded(number, fmt))


@pytest.mark.parametrize("name", ["bfloat16", "float16"])
def test_ulp_is_the_gap_to_the_next_number(name):
    fmt = FORMATS[name]
    values = fmt.decode(PATTERNS[: 2**15].view(fmt.carrier))
    values = values[np.isfinite(values)]
    np.testing.assert_array_equal(fmt.ulp(values[:-1]), np.diff(values))
    np.testing.assert_array_equal(fmt.ulp(-values), fmt.ulp(values))


@pytest.mark.parametrize("fmt", FLOATS, ids=lambda fmt: fmt.name)
def test_ulp_is_finite_and_positive_everywhere(fmt):
    ulps = fmt.ulp(np.array([0.0, 1.0, np.inf, -np.inf, np.nan]))
    assert (ulps[0], ulps[1]) == (fmt.smallest_subnormal, fmt.epsilon)
    assert np.isfinite(ulps).all()
    assert (ulps > 0).all()


# Below 8 bits, poison is a byte that is no code.
@pytest.mark.parametrize("name", [name for name, fmt in FORMATS.items() if fmt.kind != "bool" and not fmt.bits])
def test_poison_survives_decoding_and_encoding(name):
    fmt = FORMATS[name]
    decoded = fmt.decode(np.frombuffer(fmt.poison, fmt.carrier))
    assert fmt.encode(decoded).tobytes() == fmt.poison
    assert np.isnan(decoded).all() == fmt.inexact


@pytest.mark.parametrize("fmt", FLOATS, ids=lambda fmt: fmt.name)
def test_the_guard_is_a_nan_unlike_the_poison(fmt):
    assert np.isnan(fmt.decode(np.frombuffer(fmt.guard, fmt.carrier))).all()
    assert fmt.guard != fmt.poison


def test_integers_wrap_and_keep_every_bit():
    assert FORMATS["int8"].round(np.array([127, 128, -129])).tolist() == [127, -128, 127]
    assert FORMATS["uint64"].round(np.array([2**64 - 1], np.uint64)).tolist() == [2**64 - 1]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("FP16", "float16"),
        ("Half", "float16"),
        ("bf16", "bfloat16"),
        ("torch.float32", "float32"),
        ("torch.long", "int64"),
        ("torch.int", "int32"),
        ("torch.short", "int16"),
        ("np.int_", "int64"),
        ("np.int", "int64"),
        ("np.byte", "int8"),
        ("jnp.bool_", "bool"),
        ("u16", "uint16"),
        ("E4M3", "float8_e4m3fn"),
        ("fp8_e5m2", "float8_e5m2"),
    ],
)
def test_spellings(spelling, name):
    assert format_named(spelling) is FORMATS[name]


@pytest.mark.parametrize(
    ("name", "low", "high", "expected"),
    [
        ("int32", 0.2, 0.8, False),
        ("int32", 0.2, 1.0, True),
        ("int8", 128, math.inf, False),
        ("uint8", -math.inf, 0, True),
        ("float16", 1e5, 1e6, False),
        ("bfloat16", 1e5, 1e6, True),
    ],
)
def test_reaches(name, low, high, expected):
    assert FORMATS[name].reaches(low, high) == expected


@pytest.mark.parametrize("fmt", [fmt for fmt in FORMATS.values() if fmt.inexact], ids=lambda fmt: fmt.name)
def test_the_table_agrees_with_ml_dtypes(fmt):
    ml_dtypes = pytest.importorskip("ml_dtypes")
    info = ml_dtypes.finfo(getattr(ml_dtypes, fmt.name, fmt.name))
    theirs = [float(each) for each in (info.eps, info.max, info.smallest_normal)]
    assert [fmt.epsilon, fmt.largest, fmt.smallest_normal] == theirs
    assert np.isnan(fmt.decode(np.frombuffer(fmt.guard, fmt.carrier))).all()


def test_only_a_narrow_format_pays_for_importing_ml_dtypes(run_python):
    program = "import sys, optest.cli.run_command, optest.backends.isolation.server; print('ml_dtypes' in sys.modules)"
    assert run_python("-c", program).output == "False\n"


def test_bfloat16_has_the_codes_of_ml_dtypes():
    with np.errstate(invalid="ignore"):
        values = PATTERNS.view(ml_dtypes.bfloat16).astype(np.float64)
    assert BFLOAT16.decode(PATTERNS).tobytes() == values.tobytes()
    assert (BFLOAT16.encode(values) == PATTERNS | 0x40 * np.isnan(values)).all()
