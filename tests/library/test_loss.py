"""The losses against mpmath and small worked cases, and at the points where a framework is known to be wrong."""

from math import acos, cos, exp, log, pi

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose


@pytest.mark.parametrize("target", [0.0, 0.25, 1.0])
def test_logit_loss_agrees_with_mpmath_into_its_tails(reference, target):
    x = np.concatenate([np.geomspace(1e-20, 600, 30), -np.geomspace(1e-20, 600, 30)])
    with mp.workdps(60):
        expected = [float(3 * target * mp.log1p(mp.exp(-v)) + (1 - target) * mp.log1p(mp.exp(v))) for v in x]
    got = reference("binary_cross_entropy_with_logits", x, np.full(60, target), None, [3.0], reduction="none")
    assert_allclose(got, expected, rtol=1e-14)


@pytest.mark.parametrize("target", [0.0, 0.25, 1.0])
def test_probability_loss_agrees_with_mpmath_into_its_tails(reference, target):
    x = np.concatenate([np.geomspace(1e-40, 0.5, 30), 1 - np.geomspace(1e-15, 0.5, 30)])
    with mp.workdps(60):
        expected = [float(-target * mp.log(v) - (1 - target) * mp.log1p(-v)) for v in x]
    got = reference("binary_cross_entropy", x, np.full(60, target), None, reduction="none")
    assert_allclose(got, expected, rtol=1e-14, atol=2e-16)  # it takes the logarithm of 1 - x, as kernels may


def softmax_loss(logits, label):
    return log(sum(map(exp, logits))) - logits[label]


ROWS = [[0.0, 1.0, 3.0], [2.0, 0.5, -1.0]]
FIRST, SECOND = softmax_loss(ROWS[0], 2), softmax_loss(ROWS[1], 1)
UNIFORM = sum(softmax_loss(ROWS[0], label) for label in range(3)) / 3
RIGHT_VALUES = [
    ("binary_cross_entropy", [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], None], {"reduction": "none"}, [100, 100, 0]),
    ("cross_entropy", [[[0.0, -100.0]], [1], None], {}, 100),
    ("cross_entropy", [[[0.0, -np.inf]], [0], None], {}, 0),
    ("cross_entropy", [ROWS, [2, -100], None], {}, FIRST),
    ("cross_entropy", [ROWS, [2, 1], [1.0, 2.0, 4.0]], {}, (4 * FIRST + 2 * SECOND) / 6),
    ("cross_entropy", [ROWS, [2, 0], None], {"ignore_index": 0, "label_smoothing": 0.25}, 0.75 * FIRST + UNIFORM / 4),
    ("cross_entropy", [np.zeros((1, 70000)), [0], None], {}, log(70000)),
    ("nll_loss", [np.full((70, 1), -1000.0), np.zeros(70, int), None], {}, 1000),
    ("nll_loss", [np.zeros((0, 2)), np.zeros(0, int), None], {}, np.nan),
    ("linear_cross_entropy", [[[1.0, 2.0]], [[0, 0], [1, 0], [0, 1]], [2], [0.0, 0.0, 1.0]], {}, FIRST),
    ("huber_loss", [[0.25, -2.0], [0.0, 0.0]], {"delta": 0.5}, [0.03125, 0.875]),
    ("smooth_l1_loss", [[0.25, -2.0], [0.0, 0.0]], {"delta": 0.5, "is_huber": False}, 0.90625),
    ("mse_loss", [[300.0, 0.0], [0.0, 0.0]], {}, 45000),
    ("log_loss", [[[0.0], [0.375]], [[1.0], [0.0]]], {"epsilon": 0.125}, [[log(8)], [log(4 / 3)]]),
    ("label_smooth", [[1.0, 0.0], None], {}, [0.95, 0.05]),
    ("label_smooth", [[1.0, 0.0], [[0.2, 0.8]]], {}, [0.92, 0.08]),
    ("dice_loss", [[[[0.75, 0.25], [0.5, 0.5]]], [[[0], [1]]]], {"epsilon": 1.0}, 0.5),
    ("gaussian_nll_loss", [[1.0], [0.0], [0.0]], {"eps": 0.25, "full": True}, log(pi / 2) / 2 + 2),
    ("gaussian_nll_loss", [[1.0], [0.0], [np.inf]], {}, np.inf),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    assert_allclose(reference(op, *arrays, **attrs), expected, rtol=1e-14)


def test_a_clamped_logarithm_has_a_finite_gradient_for_the_target(reference, gradient):
    assert_allclose(gradient(lambda target: reference("binary_cross_entropy", [0.0], target, None), [0.5]), [100])


def test_a_variance_has_a_gradient(reference, gradient):
    assert_allclose(gradient(lambda var: reference("gaussian_nll_loss", [2.0], [0.0], var), [1.0]), [-1.5])


@pytest.mark.parametrize(("soft_label", "expected"), [(False, FIRST), (True, UNIFORM)])
def test_softmax_with_cross_entropy_keeps_the_class_axis(reference, soft_label, expected):
    column = np.array(ROWS[:1]).T
    arrays = (column, [[2]], np.full((3, 1), 1 / 3))
    loss, softmax = reference("softmax_with_cross_entropy", *arrays, soft_label=soft_label, axis=0)
    assert_allclose(loss, [[expected]], strict=True)
    assert_allclose(softmax, np.exp(column) / np.exp(column).sum())


def test_margins_move_only_the_label(reference):
    loss, _ = reference("margin_cross_entropy", [[0.5, -0.25]], [0], margin1=1.5, margin3=0.25, scale=2.0)
    assert_allclose(loss, softmax_loss([2 * (cos(1.5 * acos(0.5) + 0.5) - 0.25), -0.5], 0))


def test_adaptive_probabilities_add_up_to_one(reference):
    rng = np.random.default_rng(0)
    tails = [rng.standard_normal(shape) for shape in ((2, 3), (3, 4), (2, 2), (2, 5))]
    arrays = (np.ones((12, 2)), np.arange(12), rng.standard_normal((2, 5)), tails, rng.standard_normal(5))
    output, loss = reference("adaptive_log_softmax_with_loss", *arrays)
    assert_allclose([np.exp(output).sum(), loss], [1, -output.mean()])
