import itertools

import mpmath as mp
import numpy as np
import pytest
from numpy import inf, nan


@pytest.mark.parametrize("scale", [1.0, 1000.0])
def test_logcumsumexp_agrees_with_mpmath(reference, scale):
    x = scale * np.random.default_rng(0).standard_normal(40)
    with mp.workdps(60):
        expected = [float(mp.log(each)) for each in itertools.accumulate(map(mp.exp, x))]
    np.testing.assert_allclose(reference("logcumsumexp", x), expected, rtol=1e-14)


def test_logcumsumexp_keeps_limits_and_nan(reference):
    x = [-inf, -inf, 0.0, inf, inf, nan, 1.0]
    np.testing.assert_array_equal(reference("logcumsumexp", x), [-inf, -inf, 0.0, inf, inf, nan, nan])


def test_logcumsumexp_gradient_at_an_offset(reference, gradient):
    np.testing.assert_allclose(gradient(lambda x: reference("logcumsumexp", x), [1000, 1000]), [1.5, 0.5], rtol=1e-7)


def test_cummax_keeps_nan(reference):
    values, indices = reference("cummax", [[1.0, 0.0, 2.0], [1.5, nan, 3.0]], axis=None)
    np.testing.assert_array_equal(values, [1.0, 1.0, 2.0, 2.0, nan, nan])
    np.testing.assert_array_equal(indices, [0, 0, 2, 2, 4, 4])
