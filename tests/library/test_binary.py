"""The references of elementwise ops with several operands, against mpmath and exact arithmetic."""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from optest.ops.specs.suites import library

NAN, INF = np.nan, np.inf


def pairs(low, high, count=80):
    return np.exp(np.random.default_rng(0).uniform(np.log(low), np.log(high), (2, count)))


def lower_gamma(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


def upper_gamma(a, x):
    return mp.gammainc(a, x, mp.inf, regularized=True)


@pytest.mark.parametrize(
    ("op", "exact", "operands", "rtol"),
    [
        ("hypot", mp.hypot, pairs(1e-300, 1e300), 1e-15),
        ("logaddexp", lambda x, y: mp.log(mp.exp(x) + mp.exp(y)), pairs(1e-3, 1e4) * [[1], [-1]], 1e-15),
        ("pow", mp.power, pairs(1e-9, 30), 1e-15),
        ("xlogy", lambda x, y: x * mp.log(y), pairs(1e-300, 1e300), 1e-15),
        ("gammainc", lower_gamma, pairs(0.05, 5), 4e-15),
        ("gammaincc", upper_gamma, pairs(0.05, 5), 4e-15),
        ("gammainc", lower_gamma, pairs(1e-12, 20), 1e-13),
        ("gammaincc", upper_gamma, pairs(1e-12, 20), 1e-13),
        ("gammainc", lower_gamma, pairs(5, 200, 30), 1e-12),
        ("gammaincc", upper_gamma, pairs(5, 200, 30), 1e-12),
    ],
)
def test_functions_agree_with_mpmath(reference, op, exact, operands, rtol):
    with mp.workdps(50):
        expected = [float(exact(mp.mpf(x), mp.mpf(y))) for x, y in operands.T]
    np.testing.assert_allclose(reference(op, *operands), expected, rtol=rtol)


def test_quotients_and_remainders_are_those_of_exact_arithmetic(reference):
    x, y = pairs(1e-3, 1e3) * np.random.default_rng(1).choice([-1, 1], (2, 80))
    exact = [(Fraction(a), Fraction(b)) for a, b in zip(x, y, strict=True)]
    assert reference("floor_divide", x, y).tolist() == [a // b for a, b in exact]
    assert reference("fmod", x, y).tolist() == [a - b * math.trunc(a / b) for a, b in exact]


RIGHT_VALUES = [
    ("fmod", [2.0**120, 2.0**-20], {}, 0.0),
    ("fmod", [-7, 3], {}, -1),
    ("pow", [7, 19], {}, 11398895185373143),
    ("pow", [0, 64], {}, 0),
    ("pow", [-1, 2**53 + 1], {}, -1),
    ("pow", [[1.0, NAN, -2.0], [NAN, 0.0, 0.5]], {}, [1.0, 1.0, NAN]),
    ("pow", [[-INF, -0.0], -0.5], {}, [0.0, INF]),
    ("pow", [[-INF, 4.0], 0.5], {}, [INF, 2.0]),
    ("pow", [[-INF, 4.0], [0.0, 0.0]], {"scalar_y": 0.5}, [INF, 2.0]),
    ("pow", [[-INF, -0.0], [0.0, 0.0]], {"scalar_y": -1}, [-0.0, -INF]),
    ("floor_divide", [1.0, 0.1], {}, 9.0),
    ("floor_divide", [-7, 2], {}, -4),
    ("fmin", [NAN, 1.0], {}, 1.0),
    ("maximum", [[NAN, 1.0], [1.0, NAN]], {}, [NAN, NAN]),
    ("minimum", [[NAN, 1.0], [1.0, NAN]], {}, [NAN, NAN]),
    ("clip", [[INF, NAN, -3.0]], {"max": None}, [INF, NAN, -1.0]),
    ("copysign", [[2.0, -2.0], [-0.0, 0.0]], {}, [-2.0, 2.0]),
    ("heaviside", [[-2.0, -0.0, INF, NAN], 0.25], {}, [0.0, 0.25, 1.0, NAN]),
    ("hypot", [[INF, 3 * 2.0**600], [NAN, 4 * 2.0**600]], {}, [INF, 5 * 2.0**600]),
    ("logaddexp", [[-INF, INF], [-INF, INF]], {}, [-INF, INF]),
    ("xlogy", [0.0, [0.0, -1.0, INF, NAN]], {}, [0.0, 0.0, 0.0, NAN]),
    ("gammainc", [[0.0, 1.0, 1.0, 0.0], [1.0, 0.0, INF, 0.0]], {}, [1.0, 0.0, 1.0, NAN]),
    ("gammaincc", [[0.0, 1.0, 1.0, 0.0], [1.0, 0.0, INF, 0.0]], {}, [0.0, 1.0, 0.0, NAN]),
    ("gcd", [[-12, 0, 0], [18, -5, 0]], {}, [6, 5, 0]),
    ("gcd", [[-128, 6], [124, -(2**63)]], {}, [4, 2]),
    ("remainder", [-(2**63), -1], {}, 0),
    ("fmod", [-(2**63), -1], {}, 0),
    ("lcm", [[-4, 0, 2**62], [6, 5, 2**62]], {}, [12, 0, 2**62]),
    ("increment", [[0.5]], {"value": 0.1}, [0.6]),
    ("scale", [[1.0, 2.0]], {"scale": 3, "bias": 2}, [5.0, 8.0]),
    ("scale", [[1.0, 2.0]], {"scale": 3, "bias": 2, "bias_after_scale": False}, [9.0, 12.0]),
    ("subtract", [1.0, 2.0], {"alpha": 3}, -5.0),
    ("add_n", [[[1.0, 2.0], [10.0, 20.0], [100.0, 200.0]]], {}, [111.0, 222.0]),
    ("nextafter", [[1.0, 1.0, -1.0], [2.0, 0.0, 0.0]], {"dtype": "bfloat16"}, [1 + 2**-7, 1 - 2**-8, 2**-8 - 1]),
    ("nextafter", [[0.0, INF, 3.0], [-1.0, 0.0, 3.0]], {"dtype": "bfloat16"}, [-(2.0**-133), 255 * 2.0**120, 3.0]),
    ("nextafter", [[0.0, 65504.0, 1.0], [1.0, INF, NAN]], {"dtype": "float16"}, [2.0**-24, INF, NAN]),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    np.testing.assert_array_equal(reference(op, *arrays, **attrs), expected, strict=True)


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64"])
@pytest.mark.parametrize("exact", [math.gcd, math.lcm])
def test_only_results_that_do_not_fit_are_ignored(exact, dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    x, y = np.meshgrid(*[[least, least + 1, least // 2, -1, 0, 1, 2, 6, most // 2, most]] * 2)
    ignored = library().load(exact.__name__).outputs["out"].ignore.evaluate({"x": x, "y": y, "dtype": dtype})
    assert ignored.ravel().tolist() == [exact(a, b) > most for a, b in zip(x.flat, y.flat, strict=True)]


def test_the_gradient_of_gammainc_is_the_gamma_density(reference, gradient):
    expected = mp.exp(999 * mp.log(1000) - 1000 - mp.loggamma(1000))
    found = gradient(lambda y: reference("gammainc", 1000.0, y), [1000.0])
    np.testing.assert_allclose(found, float(expected), rtol=1e-6)
