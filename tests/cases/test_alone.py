"""Dims that go past their bounds one at a time."""

import pytest

from optest.cases.plan import plan
from optest.errors import OptestError

KERNELS = "{torch: x}"


def lengths(op, name, check="forward"):
    return {case.dims[name] for case in plan(op, op.kernels[0], "float32", "cpu", checks=[check]).cases}


@pytest.mark.parametrize("check", ["forward", "gradient"])
@pytest.mark.parametrize(
    ("keys", "due"),
    [
        ({"dims": "{N: [3, 8]}"}, {1, 2, 3, 4, 8, 16, 32, 40}),
        ({"dims": "{N: [4, 8]}", "requires": "N % 4 == 0"}, {4, 8, 16, 32, 40}),
        ({"dims": "{N: {min: 8, max: 8, multiple: 8}}"}, {8, 16, 32, 40}),
    ],
)
def test_a_dim_gets_the_powers_of_two_that_its_bounds_leave_out(make_spec, keys, due, check):
    op = make_spec(inputs="{x: {shape: [M, N]}}", alone="{N: 40}", grad="[x]", kernels=KERNELS, **keys)
    assert lengths(op, "N", check) == due


def test_only_one_dim_at_a_time_is_past_its_bounds(make_spec):
    op = make_spec(inputs="{x: {shape: [M, N]}}", dims="{M: [3], N: [5]}", alone="{M: 9, N: 7}", kernels=KERNELS)
    shapes = {case.shapes["x"] for case in plan(op, op.kernels[0], "float32", "cpu", checks=["forward"]).cases}
    assert shapes == {(m, 5) for m in (1, 2, 3, 4, 8, 9)} | {(3, n) for n in (1, 2, 4, 7)}


def test_nothing_goes_past_the_bounds_that_a_child_sets(make_spec):
    op = make_spec("extends: varlen_attention\ndims: {D: [64]}\nkernels: {torch: query}")
    assert lengths(op, "D") == {64}
    assert max(lengths(op, "T")) == 577


@pytest.mark.parametrize(
    ("alone", "message"), [("{Q: 9}", "unknown dim 'Q'"), ("{N: 0}", "a whole number of 1 or more")]
)
def test_a_bad_entry_is_refused_at_its_line(make_spec, alone, message):
    with pytest.raises(OptestError, match=f"op.yaml:4: .*{message}"):
        make_spec(inputs="{x: {shape: [N]}}", alone=alone)
