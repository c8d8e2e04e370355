import hashlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optest.cases.arrays import make_inputs
from optest.cases.geometry import resolve
from optest.cases.layouts import LAYOUTS, lay_out, representable
from optest.cases.model import Factors
from optest.cases.parsing import case_named
from optest.cases.plan import plan
from optest.cases.space import space_of
from optest.formats.elements import FORMATS
from optest.ops.specs.suites import library

DIGEST = """
import hashlib
from optest.cases.arrays import make_inputs
from optest.cases.plan import plan
from optest.ops.specs.suites import library

spec = library().load("index_add")
digests = []
for case in reversed(plan(spec, spec.kernels[0], "bfloat16", "cpu").cases):
    if case.largest < 1000:
        arrays = make_inputs(spec, case, "bfloat16", 0, False).values()
        digests.append(case.name + hashlib.sha256(b"".join(each.tobytes() for each in arrays)).hexdigest())
print(*reversed(digests))
"""


def small_cases(spec, dtype, seed=0, elements=1000):
    cases = (case for case in plan(spec, spec.kernels[0], dtype, "cpu").cases if case.largest < elements)
    return {case.name: make_inputs(spec, case, dtype, seed, False) for case in cases}


def test_another_process_makes_the_same_cases_and_arrays_in_the_opposite_order(run_python):
    here = [
        name + hashlib.sha256(b"".join(each.tobytes() for each in arrays.values())).hexdigest()
        for name, arrays in small_cases(library().load("index_add"), "bfloat16").items()
    ]
    assert run_python("-c", DIGEST).output.split() == here


def test_each_seed_and_each_input_has_its_own_values():
    first, second = (small_cases(library().load("add"), "float32", seed, 20)["3x5-normal"] for seed in (0, 1))
    assert len({each.tobytes() for each in (*first.values(), *second.values())}) == 4


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_inputs_are_exact_in_their_dtype_and_include_its_special_values(dtype):
    fmt, cases = FORMATS[dtype], small_cases(library().load("softmax"), dtype, elements=5000)
    values = np.concatenate([arrays["x"].ravel() for arrays in cases.values()])
    np.testing.assert_array_equal(fmt.decode(fmt.encode(values)), values)
    assert np.isnan(values).any() and np.isposinf(values).any() and np.isneginf(values).any()
    assert np.signbit(values[values == 0]).any()
    assert ((values > 0) & (values < fmt.smallest_normal)).any()


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("bfloat16", 0.1, 0.3), ("float32", 1, math.inf), ("int8", -2, 500)]
)
def test_a_range_holds_after_rounding(make_spec, dtype, low, high):
    spec = make_spec(inputs=f"{{x: {{shape: any, range: [{low}, {high}]}}}}", dtypes=dtype, kernels="{torch: x}")
    values = np.concatenate([arrays["x"].ravel() for arrays in small_cases(spec, dtype).values()])
    assert low <= np.nanmin(values) < np.nanmax(values) <= high


def test_indices_are_in_bounds_reach_both_ends_and_repeat():
    cases = small_cases(library().load("embedding"), "float32")
    long = [(each["index"], len(each["weight"])) for name, each in cases.items() if name.endswith("-normal")]
    assert any(index.size > 2 for index, _ in long)
    for index, bound in long:
        assert index.size < 3 or (index.min(), index.max(), np.unique(index).size < index.size) == (0, bound - 1, True)


def test_make_sees_the_dims_and_earlier_inputs_and_is_rounded(make_spec):
    inputs = "{x: {shape: [N]}, y: {dtype: bf16, make: np.full(N, 1 + 2**-9) + 0 * x}}"
    arrays = small_cases(make_spec(inputs=inputs, kernels="{torch: x}"), "float32")["3-normal"]
    assert arrays["y"].tolist() == [1.0] * 3


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 4), max_size=5), st.sampled_from(list(LAYOUTS)), st.sampled_from(["bfloat16", "int64"]))
def test_a_layout_holds_its_values_and_guards_the_rest(shape, layout, dtype):
    fmt = FORMATS[dtype]
    values = representable(np.arange(math.prod(shape)).reshape(shape) % 200, layout)
    buffer = lay_out(values, fmt, layout)
    np.testing.assert_array_equal(fmt.decode(buffer.view()), values)
    used = np.zeros(buffer.memory.size, bool)
    buffer.view(used)[...] = True
    assert not used[0] and not used[-1]
    assert buffer.memory[~used].tobytes() == fmt.guard * int((~used).sum())


def arrays_of(op, name):
    spec = library().load(op)
    return make_inputs(spec, case_named(space_of(spec, spec.kernels[0], "float32"), name), "float32", 0, False)


def test_a_masked_prefix_lies_along_the_axis_and_has_many_lengths():
    hidden = np.isinf(arrays_of("softmax", "100x40--inf_prefix-axis=0")["x"])
    lengths = hidden.sum(0)
    np.testing.assert_array_equal(hidden, np.arange(100)[:, None] < lengths)
    assert lengths[0] == 97 and lengths.max() < 100 and len(set(lengths)) > 20


def test_a_confident_label_is_where_its_logits_peak():
    arrays = arrays_of("cross_entropy", "9x7x5_9x5_7-confident-IGNORED=0")
    np.testing.assert_array_equal(arrays["x"].argmax(1), arrays["target"])
    assert arrays["x"].max(1).min() >= 8


def test_zipf_indices_repeat_a_few_rows_very_often():
    counts = np.bincount(arrays_of("embedding", "4000_1000x2-zipf")["index"])
    assert counts.max() > 400 and np.count_nonzero(counts) > 200


@pytest.mark.parametrize(
    ("layout", "view"),
    [
        ("heads_inside", lambda: np.empty((2, 4, 3, 5)).transpose(0, 2, 1, 3)),
        ("sequence_first", lambda: np.empty((4, 2, 3, 5)).transpose(1, 2, 0, 3)),
        ("batch_inside", lambda: np.empty((3, 2, 4, 5)).transpose(1, 0, 2, 3)),
        ("channels_first", lambda: np.empty((2, 5, 3, 4)).transpose(0, 2, 3, 1)),
        ("sliced2", lambda: np.empty((2, 3, 9, 5))[:, :, :4]),
        ("chunk", lambda: np.empty((2, 3, 4, 15))[..., :5]),
        ("column", lambda: np.empty((2, 3, 4, 5, 7))[..., 0]),
        ("expanded_middle", lambda: np.broadcast_to(np.empty((2, 1, 4, 5)), (2, 3, 4, 5))),
    ],
)
def test_a_layout_has_the_strides_of_the_view_that_it_stands_for(layout, view):
    assert lay_out(np.zeros((2, 3, 4, 5)), FORMATS["float64"], layout).view().strides == view().strides


@pytest.mark.parametrize(("dtype", "own"), [("float8_e4m3fn", "bfloat16"), ("float32", "float32")])
def test_an_input_s_dtype_may_be_mapped_from_the_case_s(dtype, own, make_suite, run_optest):
    spec = f"""
        inputs:
          x: {{shape: [N], dtype: {{float8_e4m3fn: bfloat16}}}}
          cache: {{shape: [N]}}
        dtypes: [float32, float8_e4m3fn]
        outputs: {{out: {{dtype: {own}}}}}
        reference: x + cache
        kernels:
          torch: (x.float() + cache.view(torch.{dtype}).float()).to(x.dtype)
    """
    make_suite({"pyproject.toml": "[tool.optest]", "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--dtype", dtype, "--level", "quick")
    assert {each["status"] for each in run.results} == {"passed"}, run.output
    assert any(each["case"] == "pooled" for each in run.results) == (own == "bfloat16")


@pytest.mark.parametrize(
    ("fmt", "kind", "low", "high"),
    [("mxfp4", "x8", 2, np.inf), ("mxfp8", "x300", 2, np.inf), ("nvfp4", "small", 2**-9, 2**-7)],
)
def test_scales_of_8_bits_reach_their_top_bit_and_their_subnormals(make_spec, fmt, kind, low, high):
    op = make_spec(inputs=f"{{x: {{shape: [M, K]}}, w: {{shape: [M, K], format: {fmt}}}}}")
    case = resolve(op, Factors("forward", dims={"M": 16, "K": 256}, values=kind), ())
    made = make_inputs(op, case, "float32", 0, False)
    assert ((low <= made["w_scales"]) & (made["w_scales"] <= high)).any()
    assert np.isfinite(made["w_scales"]).all() and len(np.unique(made["w_codes"])) > 16
