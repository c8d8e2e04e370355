"""The functions of one operand against mpmath, and at the points where a framework is known to be wrong."""

import mpmath as mp
import numpy as np
import pytest


def both_signs(magnitudes):
    return np.concatenate([magnitudes, -magnitudes])


def up_to(largest):
    return both_signs(np.concatenate([np.geomspace(1e-300, 0.3, 15), np.geomspace(0.0107, largest, 40)]))


GAPS = np.geomspace(2.0**-52, 0.9, 25)
UNIT = np.concatenate([up_to(0.99), both_signs(1 - GAPS)])
POSITIVE = np.concatenate([np.geomspace(1e-300, 1e300, 40), 1 + both_signs(GAPS)])
REALS = np.concatenate([up_to(40.3), both_signs(np.geomspace(1e3, 1e150, 10))])

SCALAR = {
    "acos": (mp.acos, UNIT),
    "acosh": (mp.acosh, POSITIVE[POSITIVE > 1]),
    "asin": (mp.asin, UNIT),
    "asinh": (mp.asinh, REALS),
    "atan": (mp.atan, REALS),
    "atanh": (mp.atanh, UNIT),
    "cos": (mp.cos, REALS),
    "cosh": (mp.cosh, up_to(710.4)),
    "digamma": (mp.digamma, np.concatenate([POSITIVE, up_to(1000.3), GAPS - 1])),
    "erfc": (mp.erfc, up_to(26.0)),
    "erfinv": (mp.erfinv, UNIT),
    "exp": (mp.exp, up_to(700.0)),
    "exp2": (lambda x: 2**x, up_to(1020.0)),
    "expm1": (mp.expm1, up_to(700.0)),
    "i0": (lambda x: mp.besseli(0, x), up_to(713.9)),
    "i1": (lambda x: mp.besseli(1, x), up_to(713.9)),
    "log": (mp.log, POSITIVE),
    "log10": (mp.log10, POSITIVE),
    "log1p": (mp.log1p, np.concatenate([POSITIVE, UNIT])),
    "log2": (lambda x: mp.log(x, 2), POSITIVE),
    "logit": (lambda x: mp.log(x / (1 - x)), np.concatenate([UNIT[UNIT > 0], 0.5 + both_signs(GAPS) / 2])),
    "reciprocal": (lambda x: 1 / x, REALS),
    "rsqrt": (lambda x: x**-0.5, POSITIVE),
    "sin": (mp.sin, REALS),
    "sinc": (mp.sincpi, np.concatenate([REALS, 7 + 8 * GAPS])),
    "sinh": (mp.sinh, up_to(710.4)),
    "sqrt": (mp.sqrt, POSITIVE),
    "tan": (mp.tan, REALS),
    "tanh": (mp.tanh, REALS),
}


@pytest.mark.parametrize("op", SCALAR)
def test_functions_agree_with_mpmath_into_their_tails(reference, op):
    exact, x = SCALAR[op]
    with mp.workdps(50):
        expected = [float(exact(mp.mpf(each))) for each in x]
    np.testing.assert_allclose(reference(op, x), expected, rtol=1e-13 if op in ("digamma", "erfc") else 1e-14)


RIGHT_VALUES = [
    ("cosh", 89.0, {}, 2.24480640959e38),
    ("i0", 90.0, {}, 5.13923834551e37),
    ("i1", [-np.inf, -1e300], {}, [-np.inf, -np.inf]),
    ("erfinv", [-1.5, 1.0, 1.5], {}, [np.nan, np.inf, np.nan]),
    ("digamma", [0.0, -0.0, -1.0], {}, [-np.inf, np.inf, np.nan]),
    ("sinc", [0.0, 3.0, 1e308, np.inf, np.nan], {}, [1.0, 0.0, 0.0, np.nan, np.nan]),
    ("sqrt", np.inf, {}, np.inf),
    ("sign", np.nan, {}, np.nan),
    ("angle", [-2.0, -0.0, 2.0, np.nan], {}, [np.pi, 0.0, 0.0, np.nan]),
    ("logit", [-3.0, 1.0, np.nan], {"eps": 0.125}, [-np.log(7), np.log(7), np.nan]),
    ("round", [0.5, 1.5, 2.5, 0.5 - 2.0**-54], {}, [0.0, 2.0, 2.0, 0.0]),
    ("round", [0.125, 0.375, 1e308], {"decimals": 2}, [0.12, 0.38, 1e308]),
    ("round", [25.0, -35.0], {"decimals": -1}, [20.0, -40.0]),
    ("nan_to_num", [np.nan, np.inf, -np.inf], {"dtype": "float16"}, [0.0, 65504.0, -65504.0]),
    ("nan_to_num", [np.inf, -np.inf], {"dtype": "bfloat16", "posinf": 0.0}, [0.0, -3.3895313892515355e38]),
]


@pytest.mark.parametrize(("op", "x", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, x, attrs, expected):
    np.testing.assert_allclose(reference(op, x, **attrs), expected, rtol=1e-11)


@pytest.mark.parametrize("op", ["ceil", "floor", "trunc"])
def test_rounding_leaves_long_integers_alone(reference, op):
    assert reference(op, [2**53 + 1]).tolist() == [2**53 + 1]


DERIVATIVES = [
    ("expm1", -20.0, 1, 2.06115362244e-09),
    ("sinc", 1e-4, 1, -0.000328986810123),
    ("sinc", 0.0, 2, -3.2898681337),
    ("asinh", 300.0, 1, 90001**-0.5),
]


@pytest.mark.parametrize(("op", "x", "order", "expected"), DERIVATIVES)
def test_right_derivatives(reference, gradient, op, x, order, expected):
    np.testing.assert_allclose(gradient(lambda at: reference(op, at), [x], order), [expected], rtol=1e-4)


def test_i0_has_a_slope_beside_zero(reference):
    # Differences cannot resolve it, so the spec's gradient is i1.
    np.testing.assert_allclose(reference("i1", 1e-9), 5e-10, rtol=1e-14)
