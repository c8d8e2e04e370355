import itertools
import statistics

import mpmath as mp
import numpy as np
import pytest
from numpy import inf, nan

from optest.ops.imports import LIBRARY, follow, import_leading

RIGHT_VALUES = [
    ("all", [[nan, -1.0]], {}, True),
    ("any", [np.zeros(0)], {}, False),
    ("argmax", [[1.0, 3.0, 3.0]], {}, 1),
    ("argmax", [[nan, 3.0, nan]], {}, 0),
    ("argmin", [[[2, 1], [0, 0]]], {"axis": None, "keepdim": True}, [[2]]),
    ("min", [[1.0, nan]], {}, nan),
    ("bincount", [[2, 0, 2], None], {"minlength": 4}, [1, 0, 2, 0]),
    ("bincount", [[2, 0, 2], [0.5, 1.0, 2.0]], {}, [1.0, 0.0, 2.5]),
    ("bincount", [np.zeros(0, int), np.zeros(0)], {"minlength": 1}, [0.0]),
    ("histogram", [[-3.0, -2.0, 0.0, 1.0, 2.0, 2.5, nan], None], {"bins": 4, "min": -2, "max": 2}, [1, 0, 1, 2]),
    ("histogram", [[5.0, 5.0], None], {"bins": 3}, [0, 2, 0]),
    ("histogram", [[0.0, 0.1, 0.2, 1.0], None], {"bins": 2, "density": True}, [1.5, 0.5]),
    ("histogram", [np.zeros(70000), None], {"bins": 1}, [70000]),
    ("dist", [[[1.0], [2.0]], [1.0, 5.0]], {"p": 1.0}, 8.0),
    ("dist", [[1.0, 2.0], [1.0, 5.0]], {"p": 0.0}, 1.0),
    ("vector_norm", [[300.0, 400.0]], {}, 500.0),
    ("vector_norm", [[3e200, 4e200]], {}, 5e200),
    ("vector_norm", [[3e-200, 4e-200]], {}, 5e-200),
    ("vector_norm", [[3 + 4j, -1]], {"p": inf}, 5.0),
    ("vector_norm", [[0.0, 2.0]], {"p": -1.0}, 0.0),
    ("vector_norm", [-2.0], {}, 2.0),
    ("nansum", [[[nan, nan], [inf, nan]]], {"axis": 1}, [0.0, inf]),
    ("nanmean", [[[nan, nan, nan], [1.0, nan, 2.0]]], {"axis": 1}, [nan, 1.5]),
    ("median", [[4.0, 1.0, 3.0, 2.0]], {}, 2.5),
    ("median", [[4, 1, 3, 2]], {"mode": "min"}, 2),
    ("median", [[1.0, 2.0, nan]], {}, nan),
    ("median", [np.zeros((2, 0))], {}, [nan, nan]),
    ("nanmedian", [[[nan, nan, nan], [4.0, nan, 1.0]]], {"axis": 1, "mode": "min"}, [nan, 1.0]),
    ("prod", [np.zeros(0)], {}, 1.0),
    ("var", [[1.0]], {}, nan),
    ("var", [2.0], {"correction": 0}, 0.0),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    np.testing.assert_allclose(reference(op, *arrays, **attrs), np.array(expected), rtol=1e-14, strict=True)


@pytest.mark.parametrize(
    ("op", "attrs", "x", "expected"),
    [
        ("logsumexp", {}, [300, 300], [0.5, 0.5]),
        ("prod", {}, [2, 0, 3], [0, 6, 0]),
        ("std", {}, [1000, 1001, 1002], [-0.5, 0, 0.5]),
        ("vector_norm", {}, [300, 400], [0.6, 0.8]),
        ("vector_norm", {"p": 0.0}, [1, 2], [0, 0]),
    ],
)
def test_right_gradients(reference, gradient, op, attrs, x, expected):
    np.testing.assert_allclose(gradient(lambda at: reference(op, at, **attrs), x), expected, atol=1e-7)


@pytest.mark.parametrize("correction", [0, 0.5, 1])
def test_variance_agrees_with_mpmath_at_a_large_offset(reference, correction):
    x = 1e6 + np.random.default_rng(0).standard_normal(7)
    with mp.workdps(60):
        mean = mp.fsum(x) / 7
        expected = float(mp.fsum((each - mean) ** 2 for each in map(mp.mpf, x)) / (7 - correction))
    np.testing.assert_allclose(reference("var", x, correction=correction), expected, rtol=1e-14)
    np.testing.assert_allclose(reference("std", x, correction=correction), expected**0.5, rtol=1e-14)


@pytest.mark.parametrize("p", [3.0, 0.5, -1.0])
def test_norms_agree_with_mpmath(reference, p):
    x = np.random.default_rng(0).standard_normal(7)
    with mp.workdps(60):
        expected = float(mp.fsum(abs(each) ** p for each in map(mp.mpf, x)) ** (1 / mp.mpf(p)))
    np.testing.assert_allclose(reference("vector_norm", x, p=p), expected, rtol=1e-14)


@pytest.mark.parametrize(("mode", "middle"), [("avg", statistics.median), ("min", statistics.median_low)])
def test_nanmedian_over_several_axes(reference, mode, middle):
    x = np.random.default_rng(0).standard_normal((3, 6, 4))
    x[x > 0.5] = nan
    expected = [[[middle(each[~np.isnan(each)])] for each in x.swapaxes(0, 1)]]
    np.testing.assert_allclose(reference("nanmedian", x, axis=(2, 0), keepdim=True, mode=mode), expected, strict=True)


@pytest.mark.parametrize("picks", list(itertools.product((0, -1), repeat=3)))
def test_torchs_median_halves_the_gradient_whichever_tied_index_each_call_gives(picks):
    torch, turns = pytest.importorskip("torch"), iter(picks)

    def fickle(x, axis, keepdim):
        at = (x == x.median()).nonzero()[next(turns)]
        return x[at], at

    median = follow(import_leading("bindings", LIBRARY), ("bindings", "torch", "reduction", "median"))
    x = torch.tensor([1.0, 2, 2, 3], requires_grad=True)
    assert torch.autograd.grad(median(fickle, x, 0, True, "avg"), x)[0].tolist() == [0, 0.5, 0.5, 0]
