import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optest.formats.elements import FORMATS
from optest.ops.tolerances import Rule
from optest.oracle.budget import Budget
from optest.oracle.drift import judge_drifts, of_gradients, of_values
from optest.oracle.sensitivity import evaluate
from optest.oracle.values import is_poison, judge_values

FLOATS = ["float64", "float32", "float16", "bfloat16"]
seeded = settings(derandomize=True, database=None, max_examples=30, deadline=None)


def judged(got, function, x, dtype, elementwise=True, terms=1, **rule):
    fmt = FORMATS[dtype]
    with np.errstate(all="ignore"):
        point = evaluate(lambda inputs, marks: {"out": function(inputs["x"], marks)}, {"x": x}, elementwise)
    return judge_values(np.asarray(got, float), point, "out", Budget(fmt, fmt, fmt.compute, Rule(**rule), terms))


def kinds(verdict):
    return [finding.kind for finding in (*verdict.findings, *judge_drifts([verdict.drifts], one_case=True)[0])]


@pytest.mark.parametrize("dtype", FLOATS)
@seeded
@given(seed=st.integers(0, 2**32), scale=st.sampled_from([1e-3, 1, 8, 300]))
def test_the_correctly_rounded_reference_always_passes(dtype, seed, scale):
    fmt = FORMATS[dtype]
    x = fmt.round(scale * np.random.default_rng(seed).standard_normal(500))
    with np.errstate(over="ignore"):
        assert kinds(judged(fmt.round(np.exp(x)), lambda x, _: np.exp(x), x, dtype)) == []


@pytest.mark.parametrize("dtype", FLOATS)
@seeded
@given(seed=st.integers(0, 2**32), at=st.integers(0, 499))
def test_one_wrong_element_is_found_and_named(dtype, seed, at):
    fmt = FORMATS[dtype]
    x = fmt.round(np.random.default_rng(seed).uniform(0.5, 2, 500))
    got = fmt.round(np.sqrt(x))
    got[at] += fmt.ulp(got)[at] * (2 if fmt.computed_in else 40)
    (finding,) = judged(got, lambda x, _: np.sqrt(x), x, dtype).findings
    assert (finding.kind, finding.facts["index"], finding.facts["count"]) == ("inaccurate", (at,), 1)


@pytest.mark.parametrize("rounding", [np.trunc, np.floor, np.ceil])
def test_directed_rounding_stays_in_budget_and_shows_as_bias(rounding):
    fmt = FORMATS["bfloat16"]
    x = fmt.round(np.random.default_rng(0).standard_normal(2000))
    gap = fmt.ulp(np.sin(x))
    assert kinds(judged(rounding(np.sin(x) / gap) * gap, lambda x, _: np.sin(x), x, "bfloat16")) == ["bias"]


def test_a_floor_is_suggested_only_where_terms_cancel():
    def hint(kernel, function, x):
        (finding,) = judged(kernel(x.astype(np.float32)), lambda x, _: function(x), x, "float32").findings
        return finding.facts["hint"]

    x = FORMATS["float32"].round(np.linspace(3, 20, 500))
    assert hint(lambda x: 1 - np.tanh(x), lambda x: 2 / (np.exp(2 * x) + 1), x) == "floor"
    assert hint(lambda x: np.exp(-x) * 1.0001, lambda x: np.exp(-x), x + 20) is None


def test_cancellation_widens_the_budget_only_as_far_as_the_terms_reach():
    x = np.array([1e6, 1.0, -1e6])

    def total(x, _):
        return x.sum(keepdims=True)

    assert kinds(judged([1.0625], total, x, "float32", elementwise=False, terms=3)) == []
    assert kinds(judged([20.0], total, x, "float32", elementwise=False, terms=3)) == ["inaccurate"]


@seeded
@given(seed=st.integers(0, 2**32))
def test_a_float64_sum_whose_halves_cancel_may_be_taken_in_any_order(seed):
    x = np.linspace(30, -30, 1031) + np.random.default_rng(seed).standard_normal(1031)
    verdict = judged(x.cumsum()[-1:], lambda x, _: x.sum(keepdims=True), x, "float64", elementwise=False, terms=1031)
    assert kinds(verdict) == []


def test_a_step_may_go_either_way_unless_its_argument_is_exact():
    def quantised(x, marks):
        return np.rint(marks.step(x / 0.1))

    near = FORMATS["float32"].round(np.array([0.35]))
    assert kinds(judged([3.0], quantised, near, "float32")) == kinds(judged([4.0], quantised, near, "float32")) == []
    assert kinds(judged([3.0], quantised, np.array([0.25]), "float32")) == ["inaccurate"]


def test_the_other_side_of_a_step_may_be_a_nan_of_the_input():
    def nearest(x, marks):
        return x[np.rint(marks.step(np.array([0.5, 2.0]), 1.0)).astype(int)]

    x = np.array([1.0, np.nan, 3.0])
    assert kinds(judged([np.nan, 3], nearest, x, "float32", elementwise=False)) == []
    assert kinds(judged([1, np.nan], nearest, x, "float32", elementwise=False)) == ["non_finite"]


def test_a_masked_nan_may_be_skipped_but_a_live_one_may_not():
    def masked(x, _):
        return np.array([x @ [1.0, 0.0], x @ [1.0, 1.0]])

    x = np.array([2.0, np.nan])
    assert kinds(judged([2.0, np.nan], masked, x, "float32", elementwise=False)) == []
    assert kinds(judged([2.0, 2.0], masked, x, "float32", elementwise=False)) == ["non_finite"]


def test_the_sign_of_zero_counts_only_where_the_spec_keeps_it():
    x = np.array([-0.0])
    assert kinds(judged([0.0], lambda x, _: x, x, "float32")) == []
    assert kinds(judged([0.0], lambda x, _: x, x, "float32", keeps=("signed_zero",))) == ["zero_sign"]


def test_a_wrong_true_is_not_taken_for_poison():
    fmt = FORMATS["bool"]
    assert is_poison(fmt.decode(np.frombuffer(fmt.poison + b"\x01", fmt.carrier)), fmt).tolist() == [True, False]


@pytest.mark.parametrize(("large", "small", "found"), [(1.02, 1, []), (1.02, 1.02, ["scale"])])
def test_one_large_case_does_not_decide_the_scale_of_a_pool(large, small, found):
    fmt, rng = FORMATS["bfloat16"], np.random.default_rng(0)
    cases = [(rng.uniform(1, 2, size), factor) for size, factor in [(256, large), *[(10, small)] * 8]]
    pool = [of_gradients(fmt.round(due * factor), due, "grad_x", fmt) for due, factor in cases]
    assert [each.kind for each in judge_drifts(pool, one_case=False)[0]] == found


@pytest.mark.parametrize(("long_rows", "found"), [(1, []), (2, ["bias"])])
def test_one_long_row_does_not_decide_the_bias_of_a_pool(long_rows, found):
    fmt, rng = FORMATS["bfloat16"], np.random.default_rng(0)
    rows = [(rng.uniform(1, 2, size), factor) for size, factor in [(4096, 1.002)] * long_rows + [(100, 1)] * 8]
    pool = [of_values(fmt.round(due * factor), due, np.zeros(due.size), "out", fmt) for due, factor in rows]
    assert [each.kind for each in judge_drifts(pool, one_case=False)[0]] == found


@pytest.mark.parametrize(("got", "found"), [(0.995, []), (0.99, ["inaccurate"])])
def test_the_last_bit_of_float64_does_not_halve_a_budget(got, found):
    for total in (1.0, 1 - 2.0**-53):
        assert kinds(judged([got], lambda x, _: x, np.array([total]), "bfloat16")) == found


def test_a_reference_may_give_booleans_for_an_output_of_numbers():
    x = np.array([-1.0, 2.0, 3.0])
    assert kinds(judged([0, 1, 1], lambda x, _: x > 0, x, "float32")) == []
    assert kinds(judged([1, 1, 1], lambda x, _: x > 0, x, "float32")) == ["inaccurate"]


def test_rounding_may_carry_a_sum_past_a_kink_but_a_jump_widens_nothing():
    x = np.array([[2.0**20, -0.01, -(2.0**20)]])

    def found(got, function):
        return kinds(judged([got], lambda x, _: function(x.sum(-1)), x, "float32", elementwise=False, terms=3))

    assert found(0.1, lambda total: np.maximum(total, 0)) == []
    assert found(100, lambda total: np.maximum(total, 0)) == ["inaccurate"]
    assert found(0.1, lambda total: 1.0 * (total > 0)) == ["inaccurate"]
