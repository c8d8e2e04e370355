"""Inputs that a kernel gets as None, or as a Python number."""

import pytest

import optest

torch = pytest.importorskip("torch")

AFFINE = {
    "inputs": "{x: {shape: [M, N]}, bias: {shape: [N], optional: true}}",
    "reference": "x if bias is None else x + bias",
}
PRODUCT = {"inputs": "{x: {shape: any, broadcast: true}, y: {shape: any, broadcast: true}}", "reference": "x * y"}


def judge(kernel):
    optest.check("op", kernel, checks=["forward"], where="size < 200", device="cpu", in_process=True)


def by_default(x, bias=None):
    return x + (1 if bias is None else bias)


def by_annotation(x, bias: torch.Tensor | None):
    return by_default(x, bias)


@pytest.mark.parametrize("kernel", [by_default, by_annotation])
def test_an_input_is_omitted_where_the_signature_allows_it(make_spec, kernel):
    make_spec(**AFFINE)
    with pytest.raises(AssertionError, match="-no_bias"):
        judge(kernel)


@pytest.mark.parametrize("kernel", [lambda x, bias: x + bias, lambda x, bias=None: x + (0 if bias is None else bias)])
def test_a_kernel_that_needs_the_input_or_does_well_without_it_passes(make_spec, kernel):
    make_spec(**AFFINE)
    judge(kernel)


def test_only_a_kernel_that_accepts_python_scalars_gets_them(make_spec):
    truncating = "x * (y if torch.is_tensor(y) else int(y))"
    kernels = {"wrong": (truncating, True), "sound": ("x * y", True), "unasked": (truncating, False)}
    entries = (
        f"\n  {name}: {{backend: torch, forward: '{call}'{', accepts: [python_scalars]' * accepts}}}"
        for name, (call, accepts) in kernels.items()
    )
    make_spec(**PRODUCT, kernels="".join(entries))
    with pytest.raises(AssertionError, match="-y=number"):
        judge("wrong")
    judge("sound")
    judge("unasked")
