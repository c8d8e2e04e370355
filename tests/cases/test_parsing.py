import numpy as np
import pytest

from optest.cases.arrays import make_inputs
from optest.cases.parsing import case_named
from optest.cases.plan import plan
from optest.cases.space import space_of
from optest.ops.specs.suites import library


@pytest.mark.parametrize("name", ["sum", "add", "layer_norm", "topk", "cross_entropy", "index_add"])
def test_a_planned_name_gives_its_case_back(name):
    op = library().load(name)
    space = space_of(op, op.kernels[0], "float32")
    for case in plan(op, op.kernels[0], "float32", "cpu", checks=["forward", "layout", "gradient"]).cases:
        if case.largest > 2000 or case.factors.listed or case.name[-2] == "-":
            continue
        found = case_named(space, case.name)
        assert found, case.name
        assert (found.shapes, found.attrs, found.check) == (case.shapes, case.attrs, case.check)
        first, second = (make_inputs(op, each, "float32", 0, False) for each in (case, found))
        np.testing.assert_equal(first, second)


def test_a_name_that_was_never_planned_is_a_case():
    op = library().load("logsumexp")
    case = case_named(space_of(op, op.kernels[0], "float16"), "7x11x13--inf_prefix-axis=-2,0-chunk-grad")
    assert (case.shapes, case.attrs["axis"], case.check) == ({"x": (7, 11, 13)}, (-2, 0), "layout")


@pytest.mark.parametrize(
    "name",
    ["", "3x5", "3x5-usual", "3x5-normal-axis=2", "3x5-normal-axis=f()", "3x5-normal-twisted", "3x5_5-normal",
     "3x5-normal.y", "3x5-grown.N", "3x5-normal-grad-frozen_y", "1x" * 40 + "1-normal", "9" * 5000 + "-normal",
     "3x5-refilled.y", "3x5-backward_twice", "5-normal-channels_last", "3x5-reconfigured.x"],
)  # fmt: skip
def test_a_name_that_spells_no_valid_call_is_none(name):
    op = library().load("softmax")
    assert case_named(space_of(op, op.kernels[0], "float32"), name) is None
