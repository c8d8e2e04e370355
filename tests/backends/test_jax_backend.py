"""JAX is imported only in optest's own process."""

import importlib.util

import pytest

pytestmark = pytest.mark.skipif(importlib.util.find_spec("jax") is None, reason="jax is not installed")

BACKEND = "jax"
KERNELS = """
import ctypes

import jax
import jax.numpy as jnp
import numpy as np


def with_gradient(function, gradient):
    kernel = jax.custom_vjp(function)
    kernel.defvjp(lambda x: (function(x), x), lambda x, grad_out: (gradient(x) * grad_out,))
    return kernel


wrong_gradient = with_gradient(jnp.sin, lambda x: 1.02 * jnp.cos(x))
wrong_double_gradient = with_gradient(jnp.sin, with_gradient(jnp.cos, jnp.sin))


def by_bits(x):
    return (x.view(jnp.uint16) ^ jnp.uint16(0x8000)).view(jnp.bfloat16)


def untraceable(x):
    return jnp.sin(x) if x.sum() > -jnp.inf else x


def through_numpy(x):
    return jnp.asarray(np.sin(np.asarray(x)))


def through_callback(x):
    return jax.pure_callback(np.sin, jax.ShapeDtypeStruct(x.shape, x.dtype), x)


def scribbling(x, element):
    np.asarray(x)  # not under jit, where there is no buffer
    out = jnp.sin(x).block_until_ready()
    ctypes.memset(x.unsafe_buffer_pointer() + element * x.itemsize, 0, x.itemsize)
    return out


traces = 0


def traced_once(x):
    global traces
    traces += 1
    return jnp.sin(x) * traces


def cancelling(x):
    return (jax.lax.optimization_barrier(x + jnp.full(x.shape, 1e4, float)) - 1e4).astype(x.dtype)


def fresh_key():
    return jax.random.key(np.random.randint(2**31))
"""
ORDERS = ("3x5-normal", "3x5-normal-grad", "3x5-normal-grad2")


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("jax.numpy.sin(x)", ["passed", "passed", "passed"]),
        ("jax_kernels.untraceable(x)", ["passed", "passed", "passed"]),
        ("jax_kernels.wrong_gradient(x)", ["passed", "inaccurate", "inaccurate"]),
        ("jax_kernels.wrong_double_gradient(x)", ["passed", "passed", "inaccurate"]),
        ("jax_kernels.through_numpy(x)", ["passed", "no_backward", "no_backward"]),
        ("jax_kernels.through_callback(x)", ["passed", "no_backward", "no_backward"]),
        ("jax.numpy.sin(x).astype('float16')", ["dtype", "dtype", "dtype"]),
        ("jax.numpy.sin(x).T", ["shape", "shape", "shape"]),
        ("np.zeros(x.shape, x.dtype)", ["malformed", "malformed", "malformed"]),
    ],
)
def test_a_fault_shows_at_its_own_order(outcomes, kernel, expected):
    assert outcomes(kernel, *ORDERS) == expected


def test_complex_gradients_follow_the_specs_convention(outcomes):
    assert outcomes("jax.numpy.sin(x)", *ORDERS, dtype="complex64") == ["passed"] * 3


def test_an_explicit_backward_is_judged(outcomes):
    kernel = "{{forward: jax.numpy.sin(x), backward: grad_out * jax.numpy.{}(x)}}"
    assert outcomes(kernel.format("cos"), "3x5-normal-grad") == ["passed"]
    assert outcomes(kernel.format("sin"), "3x5-normal-grad") == ["inaccurate"]


def test_bfloat16_bits_survive(outcomes):
    keys = {"reference": "-x", "tolerance": "{accuracy: exact, keeps: [limits, signed_zero, subnormals]}"}
    cases = ("131x37-ladder", "131x37-subnormal", "131x37-pairs")
    assert outcomes("jax_kernels.by_bits(x)", *cases, dtype="bfloat16", **keys) == ["passed"] * 3


def test_float64_is_not_narrowed(outcomes):
    assert outcomes("jax.numpy.sin(x)", dtype="float64") == ["passed"]
    assert outcomes("jax_kernels.through_callback(x)", dtype="float64") == ["passed"]


def test_other_cases_run_in_32_bit_mode(outcomes):
    assert outcomes("x + jax.numpy.zeros(x.shape)", reference="x", dtype="float64") == ["passed"]
    assert outcomes("x + jax.numpy.zeros(x.shape)", reference="x") == ["passed"]
    assert outcomes("jax_kernels.cancelling(x)", reference="x") == ["inaccurate"]


def test_int32_stands_for_an_int64_index(outcomes):
    keys = {"outputs": "{a: {dtype: int32}, b: {}}", "reference": "(np.argsort(x, None),) * 2", "grad": "[]"}
    assert outcomes("(jax.numpy.argsort(x, None),) * 2", **keys) == ["passed"]
    assert outcomes("(jax.numpy.argsort(x, None), jax.numpy.argsort(-x, None))", **keys) == ["inaccurate"]
    assert outcomes("(jax.numpy.argsort(x, None), jax.numpy.argsort(x, None).astype('int16'))", **keys) == ["dtype"]
    assert outcomes("x.astype('int32')", reference="x", dtype="int64", grad="[]") == ["dtype"]


@pytest.mark.parametrize(("bounds", "expected"), [("[0, 9]", "inaccurate"), ("[5000000000, 6000000000]", "passed")])
def test_an_int64_input_needs_64_bit_mode_only_if_its_values_do(outcomes, bounds, expected):
    inputs = f"{{x: {{shape: any}}, i: {{shape: any, dtype: int64, range: {bounds}}}}}"
    keys = {"inputs": inputs, "reference": "x * (i >= 0)", "tolerance": "{floor: 1}"}
    assert outcomes("x * (i >= 0)", **keys) == ["passed"]
    assert outcomes("jax_kernels.cancelling(x) * (i >= 0)", **keys) == [expected]


def test_a_float64_output_needs_64_bit_mode(outcomes):
    assert outcomes("x.astype('float64')", reference="x", outputs="{out: {dtype: float64}}") == ["passed"]


def test_the_users_own_64_bit_mode_is_kept(make_suite, run_optest):
    kernel = "x + jax.numpy.zeros(x.shape)"
    make_suite(
        {"specs/op.yaml": f"inputs: {{x: {{shape: any}}}}\ndtypes: [float32]\nreference: x\nkernels:\n  jax: {kernel}"}
    )
    finished = run_optest("run", "--device", "cpu", "--case", "3x5-normal", env={"JAX_ENABLE_X64": "1"})
    assert "out has dtype float64, expected float32" in finished.output


def test_a_wrong_dtype_or_shape_does_not_break_the_backward(records):
    for result in records("jax.numpy.sin(x).astype('float32')", *ORDERS[:2], dtype="bfloat16"):
        assert [each["kind"] for each in result["findings"]] == ["dtype"]


@pytest.mark.parametrize(
    ("kernel", "dtype", "expected"),
    [
        ("jax.lax.erf(x)", "complex64", "unsupported"),
        ("jax.numpy.linalg.cholesky(x @ x.T)", "bfloat16", "unsupported"),
        ("jax.scipy.special.xlogy(x, jax.scipy.special.rel_entr(x, x))", "complex64", "unsupported"),
        ("x + x.T", "bfloat16", "raised"),
        ("x @ x", "bfloat16", "raised"),
        ("x + None", "bfloat16", "raised"),
        ("x.reshape(7)", "bfloat16", "raised"),
        ("jax.lax.add(x, x.astype('float32'))", "bfloat16", "raised"),
    ],
)
def test_only_a_refused_dtype_is_unsupported(outcomes, kernel, dtype, expected):
    assert outcomes(kernel, dtype=dtype) == [expected]


def test_a_layout_is_skipped(outcomes):
    assert outcomes("jax.numpy.sin(x)", "2x3x5-normal-transposed") == ["skipped"]


@pytest.mark.parametrize(("element", "expected"), [(0, "modified"), (15, "out_of_bounds"), (-1, "out_of_bounds")])
def test_a_write_through_an_inputs_pointer_shows(outcomes, element, expected):
    assert outcomes(f"jax_kernels.scribbling(x, {element})") == [expected]


def test_cases_of_one_shape_share_a_program(outcomes):
    assert outcomes("jax_kernels.traced_once(x)", "3x5-normal", "3x5-small") == ["passed", "passed"]


def test_a_program_is_not_shared_between_attrs(outcomes):
    keys = {"attrs": "{scale: [2.0, 4.0]}", "reference": "x * scale"}
    assert outcomes("x * scale", "5-normal", "5-normal-scale=4.0", **keys) == ["passed", "passed"]


def test_nor_with_an_earlier_call_or_another_python_number(outcomes):
    keys = {"attrs": "{scale: [2.0, 4.0]}", "reference": "x * scale"}
    assert outcomes("x * scale", "5-reconfigured.scale", "6-grown.0", **keys) == ["passed", "passed"]
    keys = {"inputs": "{x: {shape: any, broadcast: true}, y: {shape: any, broadcast: true}}", "reference": "x * y"}
    cases = ("5_scalar-normal-y=number", "5_scalar-x8-y=number")
    assert outcomes("{forward: x * y, accepts: [python_scalars]}", *cases, **keys) == ["passed", "passed"]


def test_a_random_op_gets_a_new_key_for_each_draw(outcomes):
    kernel = "jax.random.bernoulli({}, x).astype(dtype)"
    assert outcomes(kernel.format("jax_kernels.fresh_key()"), "4099-normal", extends="bernoulli") == ["passed"]
    assert outcomes(kernel.format("jax.random.key(0)"), "4099-normal", extends="bernoulli") == ["distribution"]


def test_a_missing_gpu_gets_one_line(run_optest):
    finished = run_optest("run", "relu", "--backend", "jax", "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""})
    assert finished.code == 2
    (line,) = [line for line in finished.output.splitlines() if "GPU" in line]
    assert "--device cpu" in line


def test_a_jax_modules_constants_have_the_precision_of_the_case(make_suite, run_optest):
    kernel = "import jax.numpy as jnp\nTHIRD = 1 / jnp.array(3.0)\ndef third(x):\n    return x * THIRD\n"
    spec = "inputs: {x: {shape: any}}\ndtypes: [float64, float32]\nreference: x / 3\nkernels:\n  jax: mine.third(x)"
    make_suite({"specs/op.yaml": spec, "mine.py": kernel})
    run = run_optest("run", "--case", "3x5-normal")
    assert [each["status"] for each in run.results] == ["passed"] * 2, run.output
