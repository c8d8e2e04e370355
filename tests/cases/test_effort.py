"""A spec that is inside each limit, but too large to plan, is refused."""

import json

import pytest

from optest.cases import space
from optest.cases.effort import steps_of
from optest.cases.jobs import every_option
from optest.cases.model import Factors
from optest.cases.plan import plan
from optest.errors import OptestError
from optest.ops import limits


def inputs(count, keys):
    return "".join(f"\n  x{number}: {{{keys}}}" for number in range(count))


def test_long_lists_are_refused_before_an_array_is_drawn(make_spec, monkeypatch):
    spec = make_spec(inputs=inputs(64, "shape: any, count: 256"), reference="x0[0]")
    monkeypatch.delattr(space, "is_elementwise")
    with pytest.raises(OptestError, match=r"op\.yaml:1: planning this spec is over the limit"):
        plan(spec, every_option(spec), "float32", "cpu")


def test_many_broadcast_inputs_are_refused(make_spec):
    spec = make_spec(inputs=inputs(64, "shape: any, broadcast: true"), reference="x0 + x1", grad="[x0, x1]")
    with pytest.raises(OptestError, match="over the limit"):
        plan(spec, every_option(spec), "float32", "cpu")


def test_a_thousand_dims_are_refused_before_an_array_is_drawn(make_spec, monkeypatch):
    shapes = {f"x{at}": {"shape": [f"D{at}_{axis}" for axis in range(16)]} for at in range(64)}
    spec = make_spec(inputs=json.dumps(shapes), reference="x0")
    monkeypatch.delattr(space, "is_elementwise")
    with pytest.raises(OptestError, match="over the limit"):
        plan(spec, every_option(spec), "float32", "cpu")


def test_cases_that_fit_nowhere_count_too(make_spec, monkeypatch):
    spec = make_spec(requires="x.ndim > 16")
    monkeypatch.setattr(limits, "PLANNING_STEPS", 500)
    with pytest.raises(OptestError, match="over the limit of 500 steps"):
        plan(spec, every_option(spec), "float32", "cpu")


def test_a_list_costs_the_members_that_a_case_has(make_spec):
    spec = make_spec(inputs=inputs(1, "shape: [M, N], count: [2, 256]"), reference="x0[0]")
    assert [steps_of(spec, Factors("forward", (), picks={"x0.count": pick})) for pick in (0, 1)] == [6, 514]
