import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optest.oracle.finite_differences import along, first_order

SMOOTH = {
    "sin": (np.sin, np.cos, lambda x: -np.sin(x)),
    "exp": (np.exp, np.exp, np.exp),
    "cube": (lambda x: x**3, lambda x: 3 * x**2, lambda x: 6 * x),
    "softplus": (lambda x: np.logaddexp(0, x), lambda x: 1 / (1 + np.exp(-x)), lambda x: 0.25 / np.cosh(x / 2) ** 2),
}


def curve(function, *points):
    x = np.array(points, float)
    return first_order(function, x, function(x), relative=False)


@pytest.mark.parametrize("name", SMOOTH)
@settings(derandomize=True, database=None, max_examples=50, deadline=None)
@given(st.lists(st.floats(-20, 20), min_size=1, max_size=8))
def test_the_true_slopes_lie_within_the_stated_doubt(name, points):
    function, first, second = SMOOTH[name]
    line, ones = curve(function, *points, 1.0), np.ones(len(points) + 1)
    for slope, truth in ((line.best_slope(ones), first), (along(line, ones, 1.0).best_slope(ones), second)):
        assert np.all(np.abs(slope.value - truth(line.x)) <= slope.error_bound + 1e-12)
        assert slope.error_bound[-1] < 1e-4 * max(np.abs(function(line.x)).max(), 1)


def test_at_a_kink_the_doubt_covers_every_subgradient_and_no_more():
    slope = curve(lambda x: np.maximum(x, 0), 0.0).best_slope(np.ones(1))
    assert slope.value == pytest.approx(0.5)
    assert slope.error_bound == pytest.approx(0.5, abs=0.01)


def test_a_long_step_does_not_stride_over_a_kink():
    slope = curve(lambda x: np.clip(x, 0, 1e-6), 0.0).best_slope(np.ones(1))
    assert slope.value + slope.error_bound >= 1


def test_a_jump_cannot_be_judged_but_its_neighbour_can():
    slope = curve(np.floor, 1.0, 1.0001).best_slope(np.ones(2))
    assert slope.error_bound[0] == np.inf
    assert slope.value[1] == 0
    assert slope.error_bound[1] < 1e-6


def test_a_median_among_ties_is_rough():
    def median(x):
        return np.median(x, keepdims=True)

    assert curve(median, 1, 1, 1).roughness(0.1) > 0
    assert curve(median, 1, 2, 3).roughness(0.1) == 0
