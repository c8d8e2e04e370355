"""The references of ops that make tensors."""

import mpmath as mp
import numpy as np
import pytest

NAN, INF = np.nan, np.inf

RIGHT_VALUES = [
    ("eye", [], {"num_rows": 2, "num_columns": 3}, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
    ("eye", [], {"num_rows": 3, "num_columns": 1, "dtype": "int32"}, [[1], [0], [0]]),
    ("full", [], {"shape": (1,), "fill_value": 2**53 + 1, "dtype": "int64"}, [2**53 + 1]),
    ("full_batch_size_like", [np.zeros((0, 5))], {"input_dim_idx": 0, "output_dim_idx": 0}, np.ones((0, 3))),
    (
        "full_batch_size_like",
        [np.zeros((4, 5))],
        {"shape": (2, 1, 3), "value": -7, "input_dim_idx": 1, "output_dim_idx": 2},
        np.full((2, 1, 5), -7.0),
    ),
    ("logspace", [], {"start": 3, "stop": 0, "num": 1}, [1000.0]),
    ("logspace", [], {"num": 0}, np.zeros(0)),
    ("complex", [[1.0], [INF]], {}, [complex(1, INF)]),
    ("one_hot", [[2, 0]], {"num_classes": -1}, [[False, False, True], [True, False, False]]),
    ("vander", [[2.0, 0.0, NAN]], {}, [[4.0, 2.0, 1.0], [0.0, 0.0, 1.0], [NAN, NAN, 1.0]]),
    ("vander", [[3]], {"n": 3, "increasing": True}, [[1, 3, 9]]),
    ("meshgrid", [[[1, 2], [3]]], {}, [[[1], [2]], [[3], [3]]]),
    ("meshgrid", [[[1, 2], [3]]], {"indexing": "xy"}, [[[1, 2]], [[3, 3]]]),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    np.testing.assert_array_equal(reference(op, *arrays, **attrs), expected, strict=True)


def test_logspace_agrees_with_mpmath(reference):
    with mp.workdps(40):
        expected = [float(10**each) for each in mp.linspace(-4.5, 30, 101)]
    np.testing.assert_allclose(reference("logspace", start=-4.5, stop=30, num=101), expected, rtol=2e-14)


def test_meshgrid_has_a_gradient_beside_a_frozen_input(reference, gradient):
    found = gradient(lambda x: sum(reference("meshgrid", [x, [1.0, 2.0]])), [1, 2, 3])
    np.testing.assert_allclose(found, [2, 2, 2])
