import hashlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optest.cases.arrays import make_inputs
from optest.cases.layouts import LAYOUTS, lay_out, representable
from optest.cases.plan import plan
from optest.formats import FORMATS
from optest.specs.suites import library

DIGEST = """
import hashlib
from optest.cases.arrays import make_inputs
from optest.cases.plan import plan
from optest.specs.suites import library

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
@given(st.lists(st.integers(0, 4), max_size=5), st.sampled_from(LAYOUTS), st.sampled_from(["bfloat16", "int64"]))
def test_a_layout_holds_its_values_and_guards_the_rest(shape, layout, dtype):
    fmt = FORMATS[dtype]
    values = representable(np.arange(math.prod(shape)).reshape(shape) % 200, layout)
    buffer = lay_out(values, fmt, layout)
    np.testing.assert_array_equal(fmt.decode(buffer.view()), values)
    used = np.zeros(buffer.memory.size, bool)
    buffer.view(used)[...] = True
    assert not used[0] and not used[-1]
    assert buffer.memory[~used].tobytes() == fmt.guard * int((~used).sum())
