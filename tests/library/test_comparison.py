"""The comparisons' references, and whether their made inputs give both answers."""

import numpy as np
import pytest

from optest.cases.arrays import make_inputs
from optest.cases.plan import plan
from optest.ops.specs.suites import library

NAN, INF = np.nan, np.inf

RIGHT_VALUES = [
    ("equal", [[0.0, NAN, INF, 1e-9], [-0.0, NAN, INF, 0.0]], {}, [True, False, True, False]),
    ("greater", [2**53 + 1, 2**53], {}, True),
    ("less", [[NAN, 1.0, -0.0], [1.0, NAN, 0.0]], {}, [False, False, False]),
    ("equal_all", [[1e-9], [0.0]], {}, False),
    ("equal_all", [[NAN], [NAN]], {}, False),
    ("equal_all", [np.zeros((0, 3)), np.zeros((0, 3))], {}, True),
    ("equal_all", [np.zeros((0, 3)), np.zeros((3, 0))], {}, False),
    ("allclose", [[1.0], [INF]], {}, False),
    ("allclose", [[3.0], [4.0]], {"rtol": 0.25}, True),
    ("allclose", [[4.0], [3.0]], {"rtol": 0.25}, False),
    ("allclose", [[NAN, INF], [NAN, INF]], {"equal_nan": True}, True),
    ("allclose", [np.zeros(0), np.zeros(0)], {}, True),
    ("logical_and", [[2, 256], [1, 0]], {}, [True, False]),
    ("logical_not", [[NAN, -0.0, 0.5]], {}, [False, True, False]),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    np.testing.assert_array_equal(reference(op, *arrays, **attrs), expected, strict=True)


@pytest.mark.parametrize("op", ["allclose", "equal_all", "equal", "logical_or", "isinf"])
def test_ordinary_cases_give_both_answers(reference, op):
    spec, dtype = library().load(op), "bfloat16"
    cases = plan(spec, spec.kernels[0], dtype, "cpu").cases
    ordinary = [case for case in cases if case.check == "forward" and 1 < case.largest < 200]
    shares = [
        np.mean(reference(op, *make_inputs(spec, case, dtype, 0, False).values(), **case.attrs)) for case in ordinary
    ]
    assert 0.1 < np.mean(shares) < 0.9
