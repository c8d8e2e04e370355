import bisect
import collections

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_array_equal


@pytest.mark.parametrize(("descending", "expected"), [(False, [1, 4, 0, 3, 2]), (True, [2, 0, 3, 1, 4])])
def test_a_stable_sort_keeps_ties_in_order_and_nan_is_largest(reference, descending, expected):
    x = np.array([1.0, 0.0, nan, 1.0, -0.0])
    assert_array_equal(reference("argsort", x, descending=descending, stable=True), expected)
    assert_array_equal(reference("sort", x, descending=descending, stable=True), (x[expected], expected))


def test_topk(reference):
    x = [1.0, nan, -inf, 3.0]
    assert_array_equal(reference("topk", x, k=2), ([nan, 3.0], [1, 3]))
    assert_array_equal(reference("topk", x, k=2, largest=False), ([-inf, 1.0], [2, 0]))


def test_mode_is_a_most_frequent_value(reference):
    x = np.random.default_rng(0).integers(0, 4, (9, 30))
    for column, value, index in zip(x.T, *reference("mode", x, axis=0), strict=True):
        counts = collections.Counter(column)
        assert counts[value] == max(counts.values()) and column[index] == value


def test_nan_does_not_part_the_copies_of_a_mode(reference):
    assert reference("mode", [2.0, nan, 1.0, nan, 2.0, nan])[0] == 2.0


def test_nonzero(reference):
    assert_array_equal(reference("nonzero", [[-0.0, nan], [5e-324, 0.0]]), [[0, 1], [1, 0]])
    assert reference("nonzero", 1.0).shape == (1, 0)


@pytest.mark.parametrize(("right", "search"), [(False, bisect.bisect_left), (True, bisect.bisect_right)])
@pytest.mark.parametrize("length", [0, 1, 2, 7, 8, 9])
def test_searchsorted_agrees_with_bisect(reference, right, search, length):
    sequences = np.sort(np.random.default_rng(0).choice([-inf, 0.0, 1.0, 2.0, inf], (6, length)))
    x = [-inf, -1.0, 0.0, 1.0, 1.5, 2.0, inf]
    expected = [[*(search(sequence, each) for each in x), length] for sequence in sequences]
    assert_array_equal(reference("searchsorted", sequences, [[*x, nan]] * 6, right=right), expected)


def test_unique_counts_each_nan_apart(reference):
    values, _, counts = reference("unique", [nan, 0.0, -1.0, -0.0, nan], axis=None)
    assert_array_equal((values, counts), ([-1.0, 0.0, nan, nan], [1, 2, 1, 1]))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_unique_slices_agree_with_numpy(reference, axis):
    x = np.random.default_rng(0).integers(-300, 300, (9, 8, 7)).take([0, 3, 3, 1, 0, 5], axis)
    expected = np.unique(x, return_inverse=True, return_counts=True, axis=axis)
    for got, wanted in zip(reference("unique", x, axis=axis), expected, strict=True):
        assert_array_equal(got, wanted)
