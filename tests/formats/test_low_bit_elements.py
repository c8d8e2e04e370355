import ml_dtypes
import numpy as np
import pytest

from optest.formats.elements import FORMATS

# The largest number, the least normal one and the least of all.
RANGES = {
    "float4_e2m1fn": (6, 1, 0.5),
    "float6_e2m3fn": (7.5, 1, 0.125),
    "float6_e3m2fn": (28, 0.25, 0.0625),
    "float8_e4m3fnuz": (240, 2**-7, 2**-10),
    "float8_e5m2fnuz": (57344, 2**-15, 2**-17),
    "float8_e8m0fnu": (2.0**127, 2.0**-127, 2.0**-127),
}


def every_number(fmt):
    values = fmt.decode(np.arange(2 ** (fmt.bits or 8), dtype=np.uint8))
    return np.unique(values[~np.isnan(values)])


@pytest.mark.parametrize("name", RANGES)
def test_ranges(name):
    fmt = FORMATS[name]
    numbers = every_number(fmt)
    assert (fmt.largest, fmt.smallest_normal, fmt.smallest_subnormal) == RANGES[name]
    assert (numbers[-1], numbers[numbers > 0][0]) == (fmt.largest, fmt.smallest_subnormal)


@pytest.mark.parametrize("name", RANGES)
def test_each_code_encodes_to_itself(name):
    fmt = FORMATS[name]
    codes = np.arange(2 ** (fmt.bits or 8), dtype=np.uint8)
    np.testing.assert_array_equal(fmt.encode(fmt.decode(codes)), codes)


@pytest.mark.parametrize("name", RANGES)
def test_float32_values_round_as_in_ml_dtypes(name):
    fmt, rng = FORMATS[name], np.random.default_rng(0)
    numbers = every_number(fmt)
    numbers = numbers[np.abs(numbers) > 2**-126] if fmt.is_exponent else numbers  # float32's subnormals end there
    ties = np.float32((numbers[1:] + numbers[:-1]) / 2)
    around = [np.nextafter(ties, np.float32(way)) for way in (-np.inf, np.inf)]
    drawn = np.float32(rng.standard_normal(500) * min(fmt.largest, 1e30))
    values = np.concatenate([ties, *around, drawn, np.float32([np.inf, -np.inf, np.nan, 0, -0.0])])
    expected = values.astype(getattr(ml_dtypes, name)).astype(float)
    np.testing.assert_array_equal(fmt.round(values.astype(float)), expected)


def test_fp4_is_rounded_once_with_ties_to_even():
    fmt = FORMATS["float4_e2m1fn"]
    assert fmt.round(np.array([0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5])).tolist() == [0, 1, 1, 2, 2, 4, 4]
    assert fmt.decode(fmt.encode(np.array([2.5 + 2**-40, 7, -np.inf]))).tolist() == [3, 6, -6]


@pytest.mark.parametrize("name", RANGES)
def test_poison_and_guards_are_nan(name):
    fmt = FORMATS[name]
    assert np.isnan(fmt.decode(np.frombuffer(fmt.poison + fmt.guard, np.uint8))).all()


@pytest.mark.parametrize("name", ["int4", "uint4"])
def test_four_bit_integers_wrap_as_in_ml_dtypes(name):
    fmt, values = FORMATS[name], np.arange(-40, 40)
    expected = values.astype(getattr(ml_dtypes, name)).astype(int)
    np.testing.assert_array_equal(fmt.decode(fmt.encode(values)), expected)
    assert fmt.limits == (expected.min(), expected.max())
