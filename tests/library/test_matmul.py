import numpy as np
import pytest

from optest.cases.arrays import make_inputs
from optest.cases.plan import plan
from optest.ops.specs.suites import library


@pytest.mark.parametrize("op", ["matmul", "matmul_with_flatten"])
def test_int8_cases_reach_sums_that_float32_cannot_hold(reference, op):
    spec = library().load(op)
    cases = [each for each in plan(spec, spec.kernels[0], "int8", "cpu").cases if each.factors.listed]
    sums = np.concatenate([reference(op, *make_inputs(spec, each, "int8", 0, False).values()) for each in cases], None)
    assert sums.dtype == np.int64
    assert (sums.astype(np.float32).astype(np.int64) != sums).any()
    assert np.abs(sums).max() < 2**31


def test_flattening_keeps_the_outer_axes_of_both_operands(reference):
    x, y = np.arange(24.0).reshape(2, 2, 3, 2), np.arange(36.0).reshape(3, 2, 2, 3)
    got = reference("matmul_with_flatten", x, y, x_num_col_dims=2, y_num_col_dims=2)
    np.testing.assert_array_equal(got, np.tensordot(x, y, 2))


def test_dot_conjugates_neither_operand_and_takes_matrices_by_rows(reference):
    assert reference("dot", [1j], [1j]) == -1
    assert reference("dot", [[1, 2], [3, 4]], [[5, 6], [7, 8]]).tolist() == [17, 53]


def test_addmm_scales_in_float64_and_keeps_its_input_over_an_empty_sum(reference):
    assert reference("addmm", [0.0], [[1.0]], [[1.0]], alpha=0.1) == 0.1
    assert reference("addmm", [3.0], np.ones((2, 0)), np.ones((0, 1)), beta=2.0).tolist() == [[6.0], [6.0]]


def test_addmv_broadcasts_its_input_to_no_rows(reference):
    assert reference("addmv", [1.0], np.ones((0, 5)), np.ones(5)).shape == (0,)


def test_multi_dot_takes_vectors_at_both_ends(reference):
    assert reference("multi_dot", [[1.0, 2.0], [[1.0, 2.0], [3.0, 4.0]], [5.0, 6.0]]) == 95


@pytest.mark.parametrize(("equation", "ignored"), [("mk,kn,nb->mb", True), ("mk,mk,mk->mk", False)])
def test_einsum_ignores_only_a_chain_whose_partial_product_overflows(equation, ignored):
    operands = [np.full((4, 4), value) for value in (200.0, 200.0, 1e-3)]
    scope = {"equation": equation, "operands": operands, "dtype": "float16"}
    assert library().load("einsum").outputs["out"].ignore.evaluate(scope) == ignored


def test_scaled_matmul_scales_rows_and_columns_before_the_bias(reference):
    a, b = [[1.0, 2.0], [3.0, 4.0]], np.eye(2)
    got = reference("scaled_matmul_fp8", a, b, [[1.0], [10.0]], [[2.0, 0.5]], [1.0, 0.0])
    assert got.tolist() == [[3, 1], [61, 20]]


@pytest.mark.parametrize(("dtype", "expected"), [("float8_e4m3fn", 448), ("bfloat16", 896)])
def test_scaled_matmul_saturates_only_a_float8_result(reference, dtype, expected):
    got = reference("scaled_matmul_fp8", [[448.0]], [[1.0, -1.0]], 2.0, 1.0, None, dtype=dtype)
    assert got.tolist() == [[expected, -expected]]
