import re
import shlex

import pytest

from optest.cases.layouts import LAYOUTS
from optest.cases.model import Extent
from optest.cases.plan import plan
from optest.cases.traits import contracted_axis
from optest.errors import OptestError
from optest.ops import limits
from optest.ops.expressions import length
from optest.ops.model import CHECKS
from optest.ops.specs.suites import library

KERNEL = "{torch: x}"


def cases_of(op, dtype="float32", check=None):
    spec = library().load(op) if isinstance(op, str) else op
    return [case for case in plan(spec, spec.kernels[0], dtype, "cpu").cases if check in (None, case.check)]


def shapes(cases, name="x"):
    return {case.shapes[name] for case in cases}


def along(case):
    return length(Extent(case.shapes["x"]), case.attrs["axis"])


def across(case):
    return max(case.shapes["x"], default=1) if along(case) < 10 else case.largest // along(case)


@pytest.mark.parametrize("op", ["relu", "softmax", "matmul", "index_add"])
def test_names_are_distinct_and_need_no_quotes(op):
    names = [case.name for case in cases_of(op)]
    assert len(set(names)) == len(names)
    assert [name for name in names if shlex.quote(name) != name] == []


def test_names_say_what_is_tried():
    names = {case.name for case in cases_of("softmax")}
    assert names >= {"3x5-normal", "3x5-normal-transposed", "3x5-normal-grad2"}


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("op", ["relu", "softmax", "matmul", "layer_norm", "cumsum"])
def test_low_precision_gets_every_case_that_float32_gets(op, dtype):
    assert [case.name for case in cases_of(op, dtype)] == [case.name for case in cases_of(op)]


def test_every_check_and_ranks_0_to_6():
    assert {case.check for case in cases_of("softmax")} == set(CHECKS)
    assert {len(shape) for shape in shapes(cases_of("softmax", check="forward"))} == set(range(7))


def test_a_gradient_is_tried_over_several_axes_at_a_high_rank():
    axes = [case.attrs["axis"] for case in cases_of("sum", check="gradient") if len(case.shapes["x"]) > 3]
    assert any(isinstance(each, tuple) and 1 < len(each) < 4 for each in axes)


def test_a_nan_is_tried_in_a_row_shorter_than_a_vector():
    cases = [case for case in cases_of("softmax") if case.factors.values.startswith("nan_")]
    assert any(1 < along(case) < 8 for case in cases)


def test_extreme_gradients_are_tried_under_each_attr():
    tried = {(case.factors.values, case.attrs["approximate"]) for case in cases_of("gelu", check="gradient")}
    assert {("extreme", "none"), ("extreme", "tanh"), ("dense", "tanh")} <= tried


@pytest.mark.parametrize(
    ("op", "length_of"),
    [("softmax", along), ("softmax", across), *(("matmul", lambda case, dim=dim: case.dims[dim]) for dim in "MKN")],
)
def test_each_axis_has_length_1_and_lengths_just_past_block_sizes(op, length_of):
    lengths = {length_of(case) for case in cases_of(op, check="forward")}
    assert 1 in lengths
    assert [block for block in (8, 128, 512, 4096, 65536) if not any(0 < n - block < 70 for n in lengths)] == []


def test_each_dim_is_empty_in_turn_with_and_without_gradients():
    cases = cases_of("matmul", check="zero_size")
    empty = {(*(name for name, length in case.dims.items() if not length), case.factors.order) for case in cases}
    assert empty >= {(name, order) for name in "MKN" for order in (0, 1)}


def test_each_subset_of_inputs_is_frozen():
    assert len({case.factors.frozen for case in cases_of("layer_norm", check="gradient")}) == 2**3 - 1


def test_dims_bound_the_sweep(make_spec):
    spec = make_spec(inputs="{x: {shape: [H * G, S]}}", dims="{G: [1, 4], H: 2, S: {min: 2, max: 100}}", kernels=KERNEL)
    rows, columns = zip(*shapes(cases_of(spec)), strict=True)
    assert (set(rows), min(columns), max(columns)) == ({2, 8}, 2, 100)


@pytest.mark.parametrize(("shape", "usual"), [("N", 64), ("2 * N", 64), ("N or 5", 0), ("N + 1", 0)])
def test_a_first_length_of_0_does_not_empty_the_usual_case(make_spec, shape, usual):
    spec = make_spec(inputs=f"{{x: {{shape: [{shape}]}}}}", dims="{N: [0, 64, 128]}", kernels=KERNEL)
    assert next(case for case in cases_of(spec) if case.factors.values == "normal").dims["N"] == usual
    assert {case.dims["N"] for case in cases_of(spec)} == {0, 64, 128}


def test_a_listed_shape_sets_the_dims_of_the_form_that_it_fits(make_spec):
    inputs = "{x: {shape: [[M, K], [K]]}, y: {shape: [K]}}"
    spec = make_spec(inputs=inputs, reference="x @ y", cases="[{x: [77]}]", kernels=KERNEL)
    assert next(case.shapes for case in cases_of(spec) if case.factors.listed) == {"x": (77,), "y": (77,)}


def test_an_attr_that_the_kernel_does_not_name_stays_at_its_default(make_spec):
    spec = make_spec(attrs="{a: [1, 2], b: [3, 4]}", kernels="{torch: x + b}")
    assert {tuple(case.attrs.values()) for case in cases_of(spec)} == {(1, 3), (1, 4)}


def test_the_number_of_cases_is_limited(make_spec, monkeypatch):
    monkeypatch.setattr(limits, "PLANNED_CASES", 20)
    with pytest.raises(OptestError, match=re.escape("specs/op.yaml:1: the spec is over the limit of 20 cases")):
        cases_of(make_spec(kernels=KERNEL))


@pytest.mark.parametrize(
    ("parent", "narrower", "case"),
    [
        ("gcd", "requires: x.size % 2 == 0", "9x37-limits-LEAST=1"),
        ("gcd", "inputs: {x: {shape: [N]}, y: {shape: [N]}}", "9x37-limits-LEAST=1"),
        ("gcd", "inputs: {x: {shape: [M, N]}, y: {shape: [M, N]}}\ndims: {N: [64]}", "9x37-limits-LEAST=1"),
        ("conv1d", "dims: {B: {max: 64}}", "4099x1x4_2x1x4_2-positive"),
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


def test_a_listed_shape_meets_masks_and_layouts_and_renames_nothing(make_spec):
    keys = "extends: softmax\nkernels: {torch: k.f(x, axis)}\n"
    before = {case.name for case in cases_of(make_spec(keys))}
    after = {case.name for case in cases_of(make_spec(keys + "cases: [{x: [2, 131072]}]"))}
    assert before < after
    new = {name.removeprefix("2x131072-") for name in after - before}
    assert new >= {"normal", "x300", "nan_body", "-inf_prefix", "-inf_prefix-grad", "normal-transposed"}


def listed_calls(spec):
    return [case for case in cases_of(spec, check="forward") if case.factors.listed]


def test_a_listed_shape_meets_each_option_that_it_leaves_open():
    calls = [case for case in listed_calls("attention") if case.dims["S"] == 4099]
    assert {case.dims["MASK"] for case in calls} == set(range(5))
    assert {case.attrs["is_causal"] for case in calls} == {False, True}
    assert {case.attrs["scale"] for case in calls} == {None, 0.3}
    assert {case.shapes["query"] for case in calls} == {(3, 6, 1, 8)}


@pytest.mark.parametrize(
    ("keys", "due"),
    [
        ("inputs: {x: {shape: [N]}}\nattrs: {k: [1, 2, 3]}\ncases: [{x: [77]}]", {1, 2, 3}),
        ("inputs: {x: {shape: [N]}}\nattrs: {k: [1, 2, 3]}\ncases: [{x: [77], k: 2}]", {2}),
        ("inputs: {x: {shape: [N]}}\nattrs: {k: [1, 2, 7]}\nrequires: N % k == 0\ncases: [{x: [77]}]", {1, 7}),
        ("inputs: {x: {shape: [N * k]}}\nattrs: {k: [1, 2, 3]}\ncases: [{x: [77]}]", {1}),
        ("inputs: {x: {shape: [N]}}\nattrs: {k: [9, 2], j: {values: range(k)}}\ncases: [{x: [77], j: 5}]", {9}),
    ],
)
def test_no_option_contradicts_a_listed_case(make_spec, keys, due):
    call = "m.f(x, k, j)" if "j:" in keys else "m.f(x, k)"
    spec = make_spec(f"{keys}\ndtypes: [float32]\nreference: x * k\nkernels:\n  torch: {call}\n")
    assert {case.attrs["k"] for case in listed_calls(spec)} == due


def test_lengths_1_and_2_meet_every_kind_of_values_and_group_of_layouts():
    cases = cases_of("layer_norm")
    for rows in (1, 2):
        few = [case for case in cases if case.factors.batch[:1] == (rows,)]
        kinds = {case.factors.values for case in cases if case.check == "forward"}
        assert {case.factors.values for case in few} >= kinds
        groups = {LAYOUTS[case.factors.layout].group for case in few if case.check == "layout"}
        assert groups == {each.group for each in LAYOUTS.values()}


def test_two_dims_are_past_8_tiles_of_64_at_once():
    cases = cases_of("matmul", check="forward")
    assert all(any(min(case.dims[a], case.dims[b]) > 512 for case in cases) for a, b in ("MK", "MN", "KN"))


def test_each_attr_meets_a_batch_where_the_usual_case_has_none():
    batched = [case for case in cases_of("cross_entropy", check="gradient") if len(case.shapes["x"]) > 2]
    assert {name for case in batched for name in case.changed} >= {"label_smoothing", "reduction", "ignore_index"}


def test_an_axis_is_named_in_every_way():
    tried = {(len(case.shapes["x"]), case.attrs["axis"]) for case in cases_of("sum", check="forward")}
    assert {axis for _, axis in tried} >= {None, -2, -1, 0, 1, 2, (0,), (0, -1), (2, 0)}
    assert any(rank > 1 and axis == rank - 1 for rank, axis in tried)
    assert any(rank > 1 and axis == -rank for rank, axis in tried)


@pytest.mark.parametrize(("small", "large"), [("x", "y"), ("y", "x")])
def test_each_operand_is_broadcast_also_against_an_empty_one(small, large):
    pairs = {(case.shapes[small], case.shapes[large]) for case in cases_of("add")}
    for pattern in (lambda whole: (), lambda whole: whole[1:], lambda whole: (*whole[:-1], 1)):
        assert any(own == pattern(whole) and min(whole) > 1 for own, whole in pairs if len(whole) > 1)
    assert ((1, 3), (0, 3)) in pairs


def test_every_layout_reaches_all_inputs_and_every_group_reaches_each_alone():
    cases = cases_of("add", check="layout")
    assert {case.factors.layout for case in cases if case.factors.layout_target is None} == set(LAYOUTS)
    alone = {(LAYOUTS[case.factors.layout].group, case.factors.layout_target) for case in cases}
    assert alone >= {(each.group, target) for each in LAYOUTS.values() for target in ("x", "y", "upstream")}


def test_a_kernel_with_limits_gets_other_cases_for_the_pairs_that_it_would_lose(make_spec):
    where = "contiguous and ndim == 3 and x.shape[-1] % 8 == 0 and size > 0"
    spec = make_spec(f"extends: softmax\nkernels:\n  torch:\n    forward: k.f(x)\n    where: {where}")
    cases = cases_of(spec)
    assert all(len(shape) == 3 and shape[-1] % 8 == 0 for shape in shapes(cases))
    assert {case.factors.values for case in cases} >= {
        case.factors.values for case in cases_of("softmax", check="forward")
    }
    assert any(case.shapes["x"][-1] > 2**16 for case in cases)
    assert any(case.check == "large" for case in cases)


def test_a_condition_on_the_check_holds_for_special_values_in_other_checks(make_spec):
    spec = make_spec("extends: softmax\nkernels:\n  torch:\n    forward: k.f(x)\n    where: check != 'special_values'")
    assert [case.name for case in cases_of(spec) if "inf" in case.name or "nan" in case.name] == []


def test_whatever_is_left_out_is_listed(make_spec):
    kernels = "{torch: {forward: x+b, accepts: omitted_inputs}, jax: {forward: x+b, where: contiguous, backward: none}}"
    spec = make_spec(inputs="{x: {shape: any}, b: {shape: [], optional: true}}", grad="[x]", kernels=kernels)
    whole, part = (plan(spec, kernel, "float32", "cpu") for kernel in spec.kernels)
    assert not whole.untried
    assert {rule for _, rule, _ in part.untried} == {"where", "derivative", "opt_in"}
    assert part.untried["gradient", "derivative", "backward"] > 30


def test_a_listed_length_is_tried_however_large(make_spec):
    op = make_spec(inputs="{x: {shape: [B, V]}}", dims="{V: [8, 1000003]}", grad="[x]", kernels=KERNEL)
    assert {case.check for case in cases_of(op) if case.dims["V"] == 1000003} >= {"forward", "gradient"}


def test_the_longest_last_axis_gets_equal_terms():
    rows = (case for case in cases_of("log_softmax", check="forward") if case.factors.values == "all_zero")
    assert any(case.shapes["x"][-1] > 2**16 and case.attrs["axis"] in (-1, len(case.shapes["x"]) - 1) for case in rows)


def test_each_layout_meets_the_usual_axis():
    last = (case for case in cases_of("softmax", check="layout") if not case.factors.order)
    assert {case.factors.layout for case in last if case.attrs["axis"] in (-1, len(case.shapes["x"]) - 1)} >= {*LAYOUTS}


@pytest.mark.parametrize(("name", "axis"), [("matmul", "K"), ("addmv", "K"), ("softmax", None), ("send_uv", None)])
def test_the_summed_axis_of_a_product_is_found_without_a_hint(name, axis):
    assert contracted_axis(library().resolve(name)) == axis
