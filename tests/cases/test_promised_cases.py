"""Faults that only one corner of the factors shows."""

import pytest
import torch
import torch.nn.functional as F

import optest
from optest.cases.layouts import FAMILIES, family_of
from optest.cases.plan import plan
from optest.ops.specs.suites import library


def cases(name, check):
    op = library().load(name)
    return plan(op, op.kernels[0], "float32", "cpu", checks=[check])


def test_an_axis_under_any_is_shrunk():
    (case,) = [each for each in cases("softmax", "forward").cases if each.factors.history == "shrunk"]
    assert case.earlier.largest == 2 * case.largest


def test_one_query_meets_a_cache_that_is_sliced_along_the_sequence():
    sliced = [each for each in cases("attention", "layout").cases if each.factors.layout == "sliced2"]
    assert any(each.shapes["query"][2] == 1 < each.shapes["key"][2] for each in sliced)


@pytest.mark.parametrize("op", ["matmul", "linear"])
def test_a_product_has_a_case_with_three_wide_axes(op):
    assert max(min(each.shapes["x"] + tuple(each.dims.values())) for each in cases(op, "large").cases) >= 1024


def test_an_op_without_a_large_case_says_so():
    found = cases("det", "large"), cases("gammainc", "large")
    assert [("large", "no_large", "") in each.untried for each in found] == [not each.cases for each in found]
    assert not all(each.cases for each in found)


def masks_spoil_the_gradient(x, target):
    is_masked, x = x.detach().isneginf(), x.double()
    x.register_hook(lambda gradient: gradient.masked_fill(is_masked, torch.nan))
    return F.cross_entropy(x, target).float()


class SavesInAGlobal(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        SavesInAGlobal.saved = x.clone()
        return x * x

    @staticmethod
    def backward(context, gradient):
        return 2 * SavesInAGlobal.saved * gradient


def saves_in_a_global(x, target):
    x = x.double()
    return F.cross_entropy(x + (SavesInAGlobal.apply(x) - x * x), target).float()


@pytest.mark.parametrize(("kernel", "kind"), [(masks_spoil_the_gradient, "-inf"), (saves_in_a_global, "called_twice")])
def test_a_loss_is_judged_in_its_masks_and_histories(kernel, kind):
    with pytest.raises(AssertionError, match=kind) as failure:
        optest.check("cross_entropy", kernel, dtypes=["float32"], checks=["gradient"], where="x.size < 1000")
    assert "grad_x" in str(failure.value)


class TimesItsOutput(torch.autograd.Function):
    @staticmethod
    def forward(context, x, axis):
        context.save_for_backward(out := x.log_softmax(axis))
        context.axis = axis
        return out

    @staticmethod
    def backward(context, gradient):
        (out,) = context.saved_tensors
        return gradient - out.exp() * (gradient + 0 * out).sum(context.axis, keepdim=True), None


def test_a_mask_that_reaches_the_output_excuses_no_nan_in_the_gradient():
    def kernel(x, axis):
        return TimesItsOutput.apply(x, axis)

    with pytest.raises(AssertionError, match="-inf"):
        optest.check("log_softmax", kernel, dtypes=["float32"], checks=["gradient"], where="x.size < 1000")


def test_a_nan_that_any_backward_makes_of_a_mask_is_excused():
    def prelu(x, weight):
        return F.prelu(x, weight)

    assert any("-inf" in each.name for each in cases("prelu", "gradient").cases)
    optest.check("prelu", prelu, dtypes=["float32"], checks=["gradient"], where="x.size < 1000")


def test_a_made_input_gets_each_family_of_layouts_alone():
    alone = [each for each in cases("attention", "layout").cases if each.factors.layout_target == "attn_mask"]
    assert {family_of(each.factors.layout) for each in alone} == set(FAMILIES) - {"contiguous", "expanded"}


@pytest.mark.parametrize("omitted", ["weight", "bias"])
def test_each_omitted_input_meets_a_long_row(omitted):
    found = [each for each in cases("layer_norm", "forward").cases if each.factors.omitted == (omitted,)]
    assert max(each.shapes["x"][-1] for each in found) > 1024
