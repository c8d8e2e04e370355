"""Worked examples of the arguments and input kinds that vary a plainer op."""

from math import log, pi

import mpmath as mp
import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from optest.ops.imports import LIBRARY, follow, import_leading

decompositions, indexing, matrices, random, sort_search = (
    follow(import_leading("reference", LIBRARY), ("reference", name))
    for name in ("decompositions", "indexing", "matrices", "random", "sort_search")
)
X = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
QUARTERS = [[0.0, log(3)]]  # logits of 1/4 and 3/4

RIGHT_VALUES = [
    ("add_scaled", [[1.0, 2.0], 4.0], {"alpha": 0.375}, [2.5, 3.5]),
    ("index_add", [[1.0, 1.0], [1, 1], [2.0, 3.0]], {"alpha": -2}, [1, -9]),
    ("clip_by_tensors", [[0.0, 5.0, 2.0, 2.0], [1.0, 1.0, 4.0, nan], 3.0], {}, [1, 3, 3, nan]),
    ("clip_by_tensors", [[0.0, 5.0], None, 3.0], {}, [0, 3]),
    ("divide_complex", [1 + 2j, 3 - 4j], {}, -0.2 + 0.4j),
    ("expm1_complex", [[pi * 1j, 1e-20 + 1e-10j]], {}, [-2, 5e-21 + 1e-10j]),
    ("one_hot_narrow", [np.int8([127])], {"num_classes": -1}, [np.arange(128) == 127]),
    ("index_put_mask", [X, [True, False, True], [[7.0], [8.0]]], {}, [[7, 7], [3, 4], [8, 8]]),
    ("index_put_mask", [X, X > 4, 10.0], {"accumulate": True}, [[1, 2], [3, 4], [15, 16]]),
    ("soft_cross_entropy", [QUARTERS, [[0.5, 0.5]], None], {}, log(16 / 3) / 2),
    ("soft_cross_entropy", [QUARTERS, [[1.0, 0.0]], [2.0, 4.0]], {"label_smoothing": 0.5}, log(8 * 4 / 3)),
    ("histogram", [[0.0, 0.1, 2.0, 3.0], [1.0, -3.0, 0.5, 9.0]], {"bins": 2, "max": 2}, [-2, 0.5]),
    ("histogram", [[0.0, 1.0], [1.0, 3.0]], {"bins": 2, "density": True}, [0.5, 1.5]),
    ("searchsorted_with_sorter", [[5.0, 1.0, 3.0], [3.0, 6.0], [1, 2, 0]], {"right": True}, [2, 3]),
    ("lu_no_pivot", [X], {}, [[1, 2], [3, -2], [5, 2]]),
    ("nearest_interp", [[[[1.0, 2.0, 3.0]]]], {"size": [5]}, [[[1, 1, 2, 2, 3]]]),
    ("upsample_same_size", [[[X]]], {"scale_factor": 1.1, "mode": "bilinear"}, [[X]]),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    assert_allclose(reference(op, *arrays, **attrs), expected, rtol=1e-14)


@pytest.mark.parametrize(("before", "expected"), [(12.0, [-0.4, 1.5, 3, 12]), (1.0, [-2 / 3, 1.5, 3, 3])])
def test_amsgrad_takes_the_maximum_before_the_bias_correction(reference, before, expected):
    attrs = {"step": 2, "lr": 1.0, "beta1": 0.5, "beta2": 0.5, "eps": 1.0, "weight_decay": 0.0}
    assert_allclose(reference("adamw_amsgrad", 0.0, 2.0, 1.0, 2.0, before, **attrs), expected)


def test_max_norm_scales_only_the_long_rows_that_are_read(reference):
    out, table = reference("embedding_max_norm", [1, 0, 1], X, max_norm=2.5)
    assert_allclose(table, [[1, 2], [1.5, 2], [5, 6]], rtol=1e-7)
    assert_array_equal(out, table[[1, 0, 1]])


def test_a_scaled_gradient_is_the_mean_over_the_reads_of_a_row(gradient):
    def rows(weight):
        return indexing.embedding_scaled_grad(np.array([2, 0, 2]), weight, step=lambda _: X) * [[1], [5], [3]]

    assert_allclose(gradient(rows, X), [[5, 5], [0, 0], [2, 2]], atol=1e-6)


def test_unique_gives_first_positions_and_any_order_of_nans(reference):
    x = np.array([3.0, nan, 1.0, 3.0, nan, 1.0])
    index = reference("unique_with_index", x, axis=None)[1]
    assert_array_equal(sort_search.nans_in_order(x, index, None), [2, 0, 1, 4])
    assert_array_equal(sort_search.nans_in_order(x, np.array([2, 0, 4, 1]), None), [2, 0, 1, 4])
    assert_array_equal(reference("unique_with_index", X[[2, 0, 2, 0]], axis=0)[1], [1, 0])


def test_r_is_free_only_in_the_signs_of_its_rows(reference):
    x = np.array([[3.0, 3.0], [4.0, 4.0], [0.0, 2.0]])
    r = reference("qr_r", x)
    assert_allclose(np.abs(r), [[5, 5], [0, 2]])
    assert_allclose(decompositions.r_residuals(x, r * [[-1], [1]]), decompositions.r_residuals(x, r))
    assert np.isnan(decompositions.r_residuals(x, r[::-1])).all()


def test_a_kernel_that_pivots_would_swap_rows_of_an_eliminable_matrix(reference):
    rng = np.random.default_rng(0)
    x = matrices.eliminable(rng, rng.standard_normal((20, 9, 9)))
    assert (reference("lu", x)[1][:, 0] == 2).all()


def test_a_dirichlet_share_keeps_its_tail_where_it_rounds_to_one():
    drawn = np.array([1.0, 1e-20])
    tail = mp.betainc(0.1, 0.2, 0, 1e-20, regularized=True)
    assert_allclose(random.dirichlet_cdf(drawn, drawn, np.array([0.2, 0.1]))[0], float(1 - tail))


def test_the_poisson_distribution_is_nearly_normal_at_a_large_rate():
    sigmas = np.array([-3.0, 0.0, 2.0])
    assert_allclose(random.poisson_cdf(1e8 + 1e4 * sigmas, 1e8), [float(mp.ncdf(each)) for each in sigmas], rtol=1e-3)
