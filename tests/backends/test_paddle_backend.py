"""Paddle is imported only in optest's own process."""

import importlib.util

import pytest

pytestmark = pytest.mark.skipif(importlib.util.find_spec("paddle") is None, reason="paddle is not installed")

BACKEND = "paddle"
KERNELS = """
import ctypes

import paddle


def with_gradient(function, gradient):
    class Kernel(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            return function(x)

        @staticmethod
        def backward(context, grad_out):
            return gradient(*context.saved_tensor()) * grad_out

    return Kernel.apply


wrong_gradient = with_gradient(paddle.sin, lambda x: 1.02 * paddle.cos(x))


def wrong_double_gradient(x):
    # The second term is 0 with a gradient of 0, but has a second derivative.
    shift = x - x.detach()
    return paddle.sin(x) + shift * shift


def no_double_gradient(x):
    return paddle.sin(x) + 0 * paddle.erf(x)


def by_bits(x):
    return (x.view("int16") ^ paddle.to_tensor(-0x8000, "int16")).view("bfloat16")


def scribbling(x, element):
    out = paddle.sin(x)
    ctypes.memset(x.data_ptr() + element * x.element_size(), 0, x.element_size())
    return out


def rebinding(x):
    out = paddle.sin(x)
    paddle.zeros_like(x)._share_buffer_to(x)
    return out


def ignoring_strides(x):
    raw = (ctypes.c_float * x.size).from_address(x.data_ptr())
    return paddle.sin(paddle.to_tensor(list(raw), "float32").reshape(x.shape))


def remembering(x, by_version):
    key = x.data_ptr(), x.inplace_version * by_version
    if getattr(x, "kept", [None])[0] != key:
        x.kept = key, paddle.sin(x)
    return x.kept[1]


def without_fallback(x):
    (fallback,) = paddle.get_flags("FLAGS_enable_api_kernel_fallback").values()
    return x if fallback else paddle.sin(x)
"""
ORDERS = ("3x5-normal", "3x5-normal-grad", "3x5-normal-grad2")


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("paddle.sin(x)", ["passed", "passed", "passed"]),
        ("paddle_kernels.wrong_double_gradient(x)", ["passed", "passed", "inaccurate"]),
        ("paddle_kernels.no_double_gradient(x)", ["passed", "passed", "no_backward"]),
        ("paddle.sin(x).detach()", ["passed", "no_backward", "no_backward"]),
        ("paddle.sin(x).cast('float64')", ["dtype", "dtype", "dtype"]),
        ("paddle.sin(x).T", ["shape", "shape", "shape"]),
        ("np.zeros(x.shape)", ["malformed", "malformed", "malformed"]),
    ],
)
def test_a_fault_shows_at_its_own_order(outcomes, kernel, expected):
    assert outcomes(kernel, *ORDERS) == expected


def test_a_wrong_gradient_is_caught(outcomes):
    assert outcomes("paddle_kernels.wrong_gradient(x)", *ORDERS[:2]) == ["passed", "inaccurate"]


def test_a_backward_that_raises_does_not_spoil_the_next(records, outcomes):
    (result,) = records("paddle_kernels.no_double_gradient(x)", "3x5-normal-grad2")
    assert "erf_grad" in result["message"]
    assert outcomes("paddle.sin(x)", "3x5-normal-grad") == ["passed"]


def test_complex_gradients_follow_the_specs_convention(outcomes):
    assert outcomes("paddle.sin(x)", *ORDERS[:2], dtype="complex64") == ["passed"] * 2


def test_bfloat16_bits_survive(outcomes):
    keys = {"reference": "-x", "tolerance": "{accuracy: exact, keeps: [limits, signed_zero, subnormals]}"}
    cases = ("131x37-ladder", "131x37-subnormal", "131x37-pairs")
    assert outcomes("paddle_kernels.by_bits(x)", *cases, dtype="bfloat16", **keys) == ["passed"] * 3


@pytest.mark.parametrize("dtype", ["uint16", "uint32", "uint64"])
def test_unsigned_tensors_reach_the_kernel(outcomes, dtype):
    cases, keys = ("3x5-normal", "2x3x5-normal-transposed", "0-normal"), {"dtype": dtype, "grad": "[]"}
    kernel = "paddle.from_dlpack(x.numpy().copy()) if x.size else x"
    assert outcomes(kernel, *cases, reference="x", **keys) == ["passed"] * 3
    assert outcomes(kernel, reference="x + 1", **keys) == ["inaccurate"]


def test_a_wrong_dtype_does_not_break_the_backward(records):
    for result in records("paddle.sin(x).cast('float64')", *ORDERS):
        assert [each["kind"] for each in result["findings"]] == ["dtype"]


@pytest.mark.parametrize(
    ("kernel", "dtype", "expected"),
    [
        ("paddle.nn.functional.softmax(x)", "bfloat16", "unsupported"),
        ("paddle.erf(x)", "complex64", "unsupported"),
        ("x + x.T", "float32", "raised"),
        ("x @ x", "float32", "raised"),
        ("x.reshape([7])", "bfloat16", "raised"),
        ("paddle.concat([x, x.T])", "bfloat16", "raised"),
        ("paddle.dot(x, x.cast('float64'))", "float32", "raised"),
    ],
)
def test_only_a_refused_dtype_is_unsupported(outcomes, kernel, dtype, expected):
    assert outcomes(kernel, dtype=dtype) == [expected]


def test_the_kernel_sees_the_strides(outcomes):
    cases = ("3x5-normal", "2x3x5-normal-transposed")
    assert outcomes("paddle.sin(x)", *cases) == ["passed", "passed"]
    assert outcomes("paddle_kernels.ignoring_strides(x)", *cases) == ["passed", "inaccurate"]


def test_a_strided_upstream_gradient_is_skipped(outcomes):
    assert outcomes("paddle.sin(x)", "5x37-normal-transposed.upstream-grad") == ["skipped"]


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("paddle_kernels.scribbling(x, 0)", "modified"),
        ("paddle_kernels.scribbling(x, 15)", "out_of_bounds"),
        ("paddle_kernels.scribbling(x, -1)", "out_of_bounds"),
        ("paddle_kernels.rebinding(x)", "modified"),
    ],
)
def test_a_stray_write_shows(outcomes, kernel, expected):
    assert outcomes(kernel) == [expected]


def test_an_output_in_an_inputs_memory_shows(outcomes):
    assert outcomes("x.clone()", reference="x") == ["passed"]
    assert outcomes("x[:]", reference="x") == ["aliased"]


def test_an_op_in_place_must_write_into_its_input(outcomes):
    assert outcomes("x.fill_(value)", extends="fill") == ["passed"]
    assert outcomes("paddle.full_like(x, value)", extends="fill") == ["not_in_place"]


def test_an_unwritten_output_does_not_pass_as_zeros(records):
    (result,) = records("paddle.empty_like(x)", reference="0 * x")
    assert result["status"] == "failed"


@pytest.mark.parametrize(("by_version", "expected"), [(True, "passed"), (False, "inaccurate")])
def test_a_refilled_tensor_keeps_its_address_and_gets_a_new_version(outcomes, by_version, expected):
    assert outcomes(f"paddle_kernels.remembering(x, {by_version})", "3x5-normal", "3x5-refilled") == [
        "passed",
        expected,
    ]


def test_the_silent_fallback_to_the_cpu_is_off(outcomes):
    assert outcomes("paddle_kernels.without_fallback(x)") == ["passed"]


def test_a_missing_gpu_gets_one_line(run_optest):
    finished = run_optest("run", "relu", "--backend", "paddle", "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""})
    assert finished.code == 2
    (line,) = finished.output.strip().splitlines()
    assert "--device cpu" in line
