import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

REDUCTIONS = {"sum": np.sum, "mean": np.mean, "max": np.max, "min": np.min}
MESSAGES = {"add": lambda a, b: a + b, "sub": lambda a, b: a - b, "mul": lambda a, b: a * b, "div": lambda a, b: a / b}
X = np.array([[-1.0, 2.0], [-3.0, 5.0], [7.0, -4.0]])
SRC, DST = np.array([0, 1, 2, 0]), np.array([1, 2, 1, 1])


@pytest.mark.parametrize("name", REDUCTIONS)
def test_a_group_without_rows_is_zeros(reference, name):
    assert_array_equal(reference(f"segment_{name}", X, [0, 0, 2]), [REDUCTIONS[name](X[:2], 0), [0, 0], X[2]])


@pytest.mark.parametrize("name", REDUCTIONS)
def test_no_rows_give_no_groups(reference, name):
    assert reference(f"segment_{name}", np.zeros((0, 3)), np.zeros(0, int)).shape == (0, 3)


@pytest.mark.parametrize("name", ["max", "min"])
def test_nan_wins_in_any_place(reference, name):
    assert np.isnan(reference(f"segment_{name}", [np.nan, 1, 1, np.nan], [0, 0, 1, 1])).all()


def test_a_mean_of_integers_is_truncated(reference):
    assert_array_equal(reference("segment_mean", [-3, -4, 2**60 + 1], [0, 0, 1]), [-3, 2**60 + 1])


def test_an_edge_that_is_there_twice_does_not_double_the_gradient_of_a_maximum(reference, gradient):
    found = gradient(lambda x: reference("send_u_recv", x, [0, 0], [0, 0], reduce_op="max", out_size=None), [1])
    assert_allclose(found, [1])


@pytest.mark.parametrize("reduce_op", REDUCTIONS)
@pytest.mark.parametrize("message_op", MESSAGES)
def test_each_node_reduces_the_messages_of_its_edges(reference, message_op, reduce_op):
    y = np.array([2.0, -4.0, 1e-12, 8.0])
    sent = MESSAGES[message_op](X[SRC], y[:, None])
    expected = [[0, 0], REDUCTIONS[reduce_op](sent[[0, 2, 3]], 0), sent[1], [0, 0]]
    found = reference("send_ue_recv", X, y, SRC, DST, message_op=message_op, reduce_op=reduce_op, out_size=4)
    assert_allclose(found, expected, rtol=1e-15)


def test_send_uv_joins_the_two_ends_and_takes_a_vector_as_a_column(reference):
    found = reference("send_uv", [1.0, 2.0, 3.0], [10.0, 20.0, 30.0], SRC, DST, message_op="sub")
    assert_array_equal(found, [[-19], [-28], [-17], [-19]])
