"""The activations against mpmath, and at the points where a framework is known to be wrong."""

import mpmath as mp
import numpy as np
import pytest

# The constants under which a standard normal input keeps its mean and variance.
SELU_ALPHA = mp.sqrt(2 / mp.pi) / (1 - mp.erfc(mp.sqrt(0.5)) * mp.sqrt(mp.e))
SELU_SCALE = (0.5 + SELU_ALPHA**2 * mp.quad(lambda x: mp.expm1(x) ** 2 * mp.npdf(x), [-mp.inf, 0])) ** -0.5


def softplus(x):
    return mp.log1p(mp.exp(x))


SCALAR = [
    ("celu", {"alpha": 2.0}, lambda x: max(x, 0) + min(2 * mp.expm1(x / 2), 0)),
    ("elu", {"alpha": -1.5}, lambda x: x if x > 0 else -1.5 * mp.expm1(x)),
    ("selu", {}, lambda x: SELU_SCALE * (x if x > 0 else SELU_ALPHA * mp.expm1(x))),
    ("hardsigmoid", {"slope": 1 / 6}, lambda x: min(max(x + 3, 0), 6) / 6),
    ("hardswish", {}, lambda x: x * min(max(x + 3, 0), 6) / 6),
    ("hardtanh", {"max_val": 6.0}, lambda x: min(max(x, -1), 6)),
    ("leaky_relu", {"negative_slope": 2.5}, lambda x: min(x, 2.5 * x)),
    ("mish", {}, lambda x: x * mp.tanh(softplus(x))),
    ("sigmoid", {}, mp.sigmoid),
    ("silu", {}, lambda x: x * mp.sigmoid(x)),
    ("softplus", {"threshold": 50.0}, softplus),
    ("softplus", {"beta": 0.25}, lambda x: 4 * softplus(x / 4) if x <= 80 else x),
]


@pytest.mark.parametrize(("op", "attrs", "exact"), SCALAR, ids=[each[0] for each in SCALAR])
def test_activations_agree_with_mpmath_into_their_tails(reference, op, attrs, exact):
    magnitudes = np.concatenate([np.geomspace(1e-300, 1, 20), np.geomspace(0.01, 700, 60)])
    x = np.concatenate([magnitudes, -magnitudes])
    with mp.workdps(50):
        expected = [float(exact(mp.mpf(each))) for each in x]
    np.testing.assert_allclose(reference(op, x, **attrs), expected, rtol=1e-14)


@pytest.mark.parametrize("op", sorted({each[0] for each in SCALAR}))
def test_nan_passes_through(reference, op):
    assert np.isnan(reference(op, np.nan, slope=0.2))


def test_softplus_is_linear_only_above_its_threshold(reference):
    got = reference("softplus", [2.0, 2.5], beta=2.0, threshold=4.0)
    np.testing.assert_allclose(got, [np.log(1 + np.exp(4)) / 2, 2.5], rtol=1e-15)


def test_silu_gradient_far_below_zero(reference, gradient):
    np.testing.assert_allclose(gradient(lambda x: reference("silu", x), [-100.0]), [-3.68287521626e-42], rtol=1e-8)


def test_softplus_does_not_overflow_below_a_high_threshold(reference):
    assert reference("softplus", [100.0, 800.0], threshold=1000.0).tolist() == [100.0, 800.0]


def test_log_sigmoid_second_derivative_in_its_tail(reference, gradient):
    curvature = gradient(lambda x: reference("log_sigmoid", x), [40.0], order=2)
    np.testing.assert_allclose(curvature, float(-mp.exp(40) / (1 + mp.exp(40)) ** 2), rtol=1e-4)


def test_softplus_second_derivative_in_its_tail(reference, gradient):
    # softplus(x) is x + softplus(-x), and differences resolve the second term only without the first.
    curvature = gradient(lambda x: reference("softplus", -x), [20.0], order=2)
    np.testing.assert_allclose(curvature, [2.06115361394e-09], rtol=1e-6)
    np.testing.assert_allclose(reference("softplus", 20.0) - 20, reference("softplus", -20.0), rtol=1e-5)


def test_glu_gates_the_first_half_with_the_second(reference):
    x = [[4.0, 8.0], [0.0, np.log(3)]]
    np.testing.assert_allclose(reference("glu", x, axis=0), [[2.0, 6.0]])


def test_maxout_groups_adjacent_channels(reference):
    channels = np.array([1.0, 5.0, 7.0, 2.0, -np.inf, -np.inf, np.nan, 3.0])
    expected = [5.0, 7.0, -np.inf, np.nan]
    np.testing.assert_array_equal(reference("maxout", channels.reshape(1, 8, 1, 1))[0, :, 0, 0], expected)
    np.testing.assert_array_equal(reference("maxout", channels.reshape(1, 1, 1, 8), axis=-1)[0, 0, 0], expected)


def test_prelu_has_a_slope_for_each_channel(reference):
    x, weight = [[[-1.0, -1.0], [-1.0, 1.0]]], [2.0, 3.0]
    assert reference("prelu", x, weight).tolist() == [[[-2, -2], [-3, 1]]]
    assert reference("prelu", x, weight, data_format="NHWC").tolist() == [[[-2, -3], [-2, 1]]]
