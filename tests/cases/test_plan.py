import re
import shlex
from collections import Counter

import pytest

from optest.cases.layouts import LAYOUTS
from optest.cases.plan import plan
from optest.errors import OptestError
from optest.specs import limits
from optest.specs.model import CHECKS
from optest.specs.suites import library

KERNEL = "{torch: x}"


def cases_of(op, dtype="float32", check=None):
    spec = library().load(op) if isinstance(op, str) else op
    return [case for case in plan(spec, spec.kernels[0], dtype, "cpu").cases if check in (None, case.check)]


def shapes(cases, name="x"):
    return {case.shapes[name] for case in cases}


@pytest.mark.parametrize("op", ["relu", "softmax", "matmul", "index_add"])
def test_names_are_distinct_and_need_no_quotes(op):
    names = [case.name for case in cases_of(op)]
    assert len(set(names)) == len(names)
    assert [name for name in names if shlex.quote(name) != name] == []


def test_names_say_what_is_tried():
    names = {case.name for case in cases_of("softmax")}
    assert names >= {"3x5-normal", "scalar-normal", "3x5-normal-axis=0", "5x37-normal-transposed", "3x5-normal-grad2"}


def test_a_listed_case_is_added_and_renames_nothing(make_spec):
    before = {case.name for case in cases_of(make_spec(kernels=KERNEL))}
    after = {case.name for case in cases_of(make_spec(kernels=KERNEL, cases="[{x: [7, 11, 13]}]"))}
    assert after == before | {"7x11x13-normal"}


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("op", ["relu", "softmax", "matmul", "layer_norm", "cumsum"])
def test_low_precision_gets_every_case_that_float32_gets(op, dtype):
    assert [case.name for case in cases_of(op, dtype)] == [case.name for case in cases_of(op)]


def test_every_check_and_ranks_0_to_6():
    assert {case.check for case in cases_of("softmax")} == set(CHECKS)
    assert {len(shape) for shape in shapes(cases_of("softmax", check="forward"))} == set(range(7))


def test_a_gradient_is_tried_over_several_axes_in_rank_5():
    axes = [case.attrs["axis"] for case in cases_of("sum", check="gradient") if len(case.shapes["x"]) == 5]
    assert any(isinstance(each, tuple) and 1 < len(each) < 5 for each in axes)


def test_a_nan_is_tried_in_a_row_shorter_than_a_vector():
    cases = [case for case in cases_of("softmax") if case.recipe.values == "nan_first"]
    assert 1 < min(shape[-1] for shape in shapes(cases)) < 8


def test_extreme_gradients_are_tried_under_each_attr():
    tried = {(case.recipe.values, case.attrs["approximate"]) for case in cases_of("gelu", check="gradient")}
    assert {("extreme", "none"), ("extreme", "tanh"), ("dense", "tanh")} <= tried


def test_each_attr_meets_a_batch_where_the_usual_case_has_none():
    batched = [case for case in cases_of("cross_entropy", check="gradient") if len(case.shapes["x"]) == 3]
    assert {case.changed for case in batched} >= {("label_smoothing",), ("reduction",), ("ignore_index",)}


@pytest.mark.parametrize(
    ("op", "name", "axis"),
    [("softmax", "x", 0), ("softmax", "x", 1), ("matmul", "y", 0), ("matmul", "y", 1), ("matmul", "x", 0)],
)
def test_each_axis_has_length_1_and_lengths_just_past_block_sizes(op, name, axis):
    plain = [case for case in cases_of(op, check="forward") if not case.changed]
    lengths = {shape[axis] for shape in shapes(plain, name) if len(shape) == 2}
    assert 1 in lengths
    assert [block for block in (8, 128, 1024, 4096, 65536) if not any(0 < n - block < 8 for n in lengths)] == []


def test_every_axis_and_attr_is_tried():
    cases = [case for case in cases_of("sum", check="forward") if len(case.shapes["x"]) == 3]
    assert {case.attrs["axis"] for case in cases} >= {None, *range(-3, 3), (0, -1)}
    assert {case.attrs["keepdim"] for case in cases} == {False, True}


@pytest.mark.parametrize(("small", "large"), [("x", "y"), ("y", "x")])
def test_each_operand_is_broadcast_also_against_an_empty_one(small, large):
    pairs = {(case.shapes[small], case.shapes[large]) for case in cases_of("add")}
    assert pairs >= {((), (3, 5)), ((3, 1), (3, 5)), ((5,), (3, 5)), ((1, 3), (0, 3))}


def test_each_dim_is_empty_in_turn_with_and_without_gradients():
    cases = cases_of("matmul", check="zero_size")
    empty = {(*(name for name, length in case.dims.items() if not length), case.recipe.order) for case in cases}
    assert empty >= {(name, order) for name in "MKN" for order in (0, 1)}


def test_every_layout_reaches_inputs_and_upstream_gradients():
    tried = {(case.recipe.layout, case.recipe.layout_target) for case in cases_of("softmax", check="layout")}
    assert tried >= {(layout, target) for layout in LAYOUTS for target in (None, "upstream")}


def test_each_subset_of_inputs_is_frozen():
    assert len({case.recipe.frozen for case in cases_of("layer_norm", check="gradient")}) == 2**3 - 1


def test_dims_bound_the_sweep(make_spec):
    spec = make_spec(inputs="{x: {shape: [H * G, S]}}", dims="{G: [1, 4], H: 2, S: {min: 2, max: 100}}", kernels=KERNEL)
    rows, columns = zip(*shapes(cases_of(spec)), strict=True)
    assert (set(rows), min(columns), max(columns)) == ({2, 8}, 2, 100)


@pytest.mark.parametrize(("shape", "usual"), [("N", 64), ("2 * N", 64), ("N or 5", 0), ("N + 1", 0)])
def test_a_first_length_of_0_does_not_empty_the_usual_case(make_spec, shape, usual):
    spec = make_spec(inputs=f"{{x: {{shape: [{shape}]}}}}", dims="{N: [0, 64, 128]}", kernels=KERNEL)
    assert next(case for case in cases_of(spec) if case.recipe.values == "nan_first").dims["N"] == usual
    assert {case.dims["N"] for case in cases_of(spec)} == {0, 64, 128}


def test_a_listed_shape_sets_the_dims_of_the_form_that_it_fits(make_spec):
    inputs = "{x: {shape: [[M, K], [K]]}, y: {shape: [K]}}"
    spec = make_spec(inputs=inputs, reference="x @ y", cases="[{x: [77]}]", kernels=KERNEL)
    assert [case.shapes for case in cases_of(spec) if case.recipe.listed] == [{"x": (77,), "y": (77,)}]


def test_an_attr_that_the_kernel_does_not_name_stays_at_its_default(make_spec):
    spec = make_spec(attrs="{a: [1, 2], b: [3, 4]}", kernels="{torch: x + b}")
    assert {tuple(case.attrs.values()) for case in cases_of(spec)} == {(1, 3), (1, 4)}


def test_whatever_is_left_out_is_counted(make_spec):
    kernels = "{torch: {forward: x+b, accepts: omitted_inputs}, jax: {forward: x+b, where: contiguous, backward: none}}"
    spec = make_spec(inputs="{x: {shape: any}, b: {shape: [], optional: true}}", grad="[x]", kernels=kernels)
    whole, part = (plan(spec, kernel, "float32", "cpu") for kernel in spec.kernels)
    assert whole.untried == Counter()
    assert {rule for _, rule, _ in part.untried} == {"where", "derivative", "opt_in"}
    assert len(part.cases) + part.untried.total() == len(whole.cases)


def test_the_number_of_cases_is_limited(make_spec, monkeypatch):
    monkeypatch.setattr(limits, "PLANNED_CASES", 50)
    with pytest.raises(OptestError, match=re.escape("specs/op.yaml:1: the spec is over the limit of 50 cases")):
        cases_of(make_spec(kernels=KERNEL))


@pytest.mark.parametrize(
    ("parent", "narrower", "case"),
    [
        ("gcd", "requires: x.size % 2 == 0", "9x37-limits"),
        ("gcd", "inputs: {x: {shape: [N]}, y: {shape: [N]}}", "9x37-limits"),
        ("gcd", "inputs: {x: {shape: [M, N]}, y: {shape: [M, N]}}\ndims: {N: [64]}", "9x37-limits"),
        ("conv1d", "dims: {B: {max: 64}}", "4099x1x3_2x1x3_2-positive"),
        ("avg_pool2d", "attrs: {kernel_size: [2, 3]}", "1x2x63x63-positive-kernel_size=31"),
    ],
)
def test_an_inherited_case_gives_way_to_a_narrower_spec(make_spec, parent, narrower, case):
    def names(keys):
        call = f"k.f({', '.join([*library().load(parent).inputs, *library().load(parent).attrs])})"
        spec = make_spec(f"extends: {parent}\n{keys}\nkernels:\n  torch: {call}")
        return {each.name.removesuffix("-stride=1") for each in cases_of(spec, spec.dtypes[0])}

    assert case in names("")
    assert case not in names(narrower)
