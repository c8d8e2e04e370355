import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from optest.ops.specs.suites import library

X = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
NO_ROWS = np.zeros((0, 1), int)

RIGHT_VALUES = [
    ("embedding", [[2, 0], X], {"padding_idx": -1}, [[0, 0], [1, 2]]),
    ("gather", [X, [[2], [-3]]], {}, [[5, 6], [1, 2]]),
    ("gather", [X, 1], {"axis": 1}, [2, 4, 6]),
    ("gather_nd", [X, [[2, 0], [0, -1]]], {}, [5, 2]),
    ("gather_nd", [X, np.zeros((2, 0), int)], {}, [X, X]),
    ("gather_tree", [[[[1, 2]], [[3, 4]], [[5, 6]]], [[[0, 0]], [[1, 0]], [[1, 1]]]],
        {}, [[[1, 1]], [[4, 4]], [[5, 6]]]),
    ("masked_scatter", [X, [False, True], [7.0, 8.0, 9.0, 10.0]], {}, [[1, 7], [3, 8], [5, 9]]),
    ("masked_scatter", [X, False, np.zeros(0)], {}, X),
    ("multiplex", [[X, -X], [[1], [0], [1]]], {}, [[-1, -2], [3, 4], [-5, -6]]),
    ("scatter", [X, [2, 2], X[:2]], {"overwrite": False}, [[1, 2], [3, 4], [4, 6]]),
    ("scatter_nd", [[[1, 0], [1, 0]], [2.0, 3.0]], {"shape": (2, 2)}, [[0, 0], [5, 0]]),
    ("scatter_nd_add", [np.ones((4, 3)), NO_ROWS, np.zeros((0, 3))], {}, np.ones((4, 3))),
    ("scatter_nd_add", [X, np.zeros((2, 0), int), [X, X]], {}, 3 * X),
    ("index_put", [X, [[0, 0], [1, -1]], 10.0], {"accumulate": True}, [[1, 22], [3, 4], [5, 6]]),
    ("put_along_axis", [[-7, 0], [0], [0]], {"reduce": "mean"}, [-4, 0]),
    ("put_along_axis", [X, [[1]], [[9.0]]], {"axis": 0}, [[1, 2], [9, 9], [5, 6]]),
    ("put_along_axis", [X, [[1]], [[9.0]]], {"axis": 0, "broadcast": False}, [[1, 2], [9, 4], [5, 6]]),
    ("shard_index", [[[6], [7], [13], [14]]], {"shard_id": 1}, [[-1], [0], [6], [-1]]),
    ("shard_index", [[[2**30]]], {"index_num": 2**31 - 1, "nshards": 2, "shard_id": 1}, [[0]]),
    ("slice", [X], {"axes": (-1, 0), "starts": (1, -9), "ends": (9, -1)}, [[2], [4]]),
    ("slice_scatter", [X, [[0.0, 0.0]]], {"axes": (-2,), "starts": (1,), "ends": (3,), "strides": (2,)},
        X * [[1], [0], [1]]),
    ("fill_diagonal_tensor", [X, [8.0, 9.0]], {"offset": -1, "dim2": 1}, [[1, 2], [8, 4], [5, 9]]),
]  # fmt: skip


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_value(reference, op, arrays, attrs, expected):
    assert_array_equal(reference(op, *arrays, **attrs), np.array(expected, float))


def test_a_negative_index_sends_its_gradient_to_the_end(reference, gradient):
    assert_allclose(gradient(lambda x: reference("index_select", x, [-1]), [1, 2, 3]), [0, 0, 1], atol=1e-9)


@pytest.mark.parametrize("op", ["gather", "embedding"])
def test_a_thousand_reads_of_one_element_add_up_in_its_gradient(reference, gradient, op):
    index = np.zeros(1000, int)
    found = gradient(lambda x: reference(op, *((x, index) if op == "gather" else (index, x))), [[1]])
    assert_allclose(found, [[1000]])


def test_an_overwritten_update_has_no_gradient(reference, gradient):
    assert_allclose(gradient(lambda u: reference("scatter", [0.0, 0.0], [1, 1], u), [3, 4]), [0, 1], atol=1e-9)


def test_the_fill_value_has_the_gradient_of_all_its_places(reference, gradient):
    assert_allclose(gradient(lambda value: reference("masked_fill", X, [True, False], value), 7), 3)


def scatter_scope(out, updates=(3.0, 4.0)):
    arrays = {"x": [1.0, 2.0], "index": [1, 1], "updates": updates, "out": out}
    return {name: np.array(each) for name, each in arrays.items()} | {"overwrite": True}


@pytest.mark.parametrize(
    ("out", "right"), [([1, 4], True), ([1, 3], True), ([1, 2], False), ([1, 7], False), ([3, 4], False)]
)
def test_any_one_of_the_duplicates_may_stay(out, right):
    invariant = library().load("scatter").outputs["out"].invariant
    assert np.array_equal(invariant.evaluate(scatter_scope(out)), [1, 4]) == right


def test_the_branch_follows_the_duplicate_that_stayed():
    assert_array_equal(library().load("scatter").branch.evaluate(scatter_scope([1.0, 3.0])), [1, 3])
