"""The built-in references against mpmath, and at the points where a framework is known to be wrong."""

import mpmath as mp
import numpy as np
import pytest


def tanh_gelu(x):
    return x / (1 + mp.exp(-2 * mp.sqrt(2 / mp.pi) * (x + mp.mpf("0.044715") * x**3)))


SCALAR = [
    ("gelu", {}, lambda x: x * mp.ncdf(x)),
    ("gelu", {"approximate": "tanh"}, tanh_gelu),
    ("log_sigmoid", {}, lambda x: -mp.log1p(mp.exp(-x))),
    ("erf", {}, mp.erf),
    ("lgamma", {}, lambda x: mp.re(mp.loggamma(x))),
]


@pytest.mark.parametrize(("op", "attrs", "exact"), SCALAR)
def test_scalar_functions_agree_with_mpmath_into_their_tails(reference, op, attrs, exact):
    magnitudes = np.concatenate([np.geomspace(1e-30, 20.3, 60), np.random.default_rng(0).uniform(0, 9, 40)])
    x = np.concatenate([magnitudes, -magnitudes])
    with mp.workdps(60):
        expected = [float(exact(mp.mpf(each))) for each in x]
    cancels = op == "lgamma" or exact is tanh_gelu  # at the zeros, and in 1 + tanh
    np.testing.assert_allclose(reference(op, x, **attrs), expected, rtol=1e-12, atol=1e-15 * cancels)


def test_row_functions_agree_with_mpmath_at_a_large_offset(reference):
    x = 1000 + np.random.default_rng(0).standard_normal(7)
    with mp.workdps(60):
        exact = [mp.mpf(each) for each in x]
        lse, mean = mp.log(sum(map(mp.exp, exact))), sum(exact) / 7
        deviation = mp.sqrt(sum((each - mean) ** 2 for each in exact) / 7 + mp.mpf("1e-5"))
        logs, normalised = (
            [float(f(each)) for each in exact] for f in (lambda v: v - lse, lambda v: (v - mean) / deviation)
        )
    np.testing.assert_allclose(reference("logsumexp", x), float(lse), rtol=1e-15)
    np.testing.assert_allclose(reference("log_softmax", x), logs, rtol=1e-14)
    np.testing.assert_allclose(reference("softmax", x), np.exp(logs), rtol=1e-14)
    np.testing.assert_allclose(reference("layer_norm", x, np.ones(7), np.zeros(7)), normalised, atol=1e-12)


RIGHT_VALUES = [
    ("gelu", [3e38], 3e38),
    ("lgamma", [5e-324], 744.4400719213812),
    ("lgamma", [-np.inf], np.inf),
    ("remainder", [2.0**120, 2.0**-20], 0.0),
    ("remainder", [-1.0, 3.0], 2.0),
    ("relu", [np.nan], np.nan),
    ("fmax", [np.nan, 1.0], 1.0),
    ("log_softmax", [[0.0, -100.0]], [0.0, -100.0]),
    ("log_softmax", [np.zeros(70000)], -np.log(70000)),
    ("logsumexp", [[-np.inf, -np.inf]], -np.inf),
    ("logsumexp", [np.zeros(0)], -np.inf),
    ("logsumexp", [np.zeros(70000)], np.log(70000)),
    ("mean", [np.zeros(0)], np.nan),
    ("swiglu", [-22.0, 30000.0], -1.8410489407990418e-4),
    ("kl_div", [[-1.0], [0.0]], 0.0),
    ("index_add", [[0.0], np.zeros(1000, int), np.ones(1000)], [1000.0]),
    ("conv3d", [np.zeros((2, 0, 1, 1, 1)), np.zeros((3, 0, 1, 1, 1)), np.full(3, 7.0)], np.full((2, 3, 1, 1, 1), 7.0)),
]


@pytest.mark.parametrize(("op", "arrays", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, expected):
    np.testing.assert_allclose(reference(op, *arrays), expected, rtol=1e-8, atol=1e-40)
