import numpy as np
import pytest

from optest.gate.bench.rules import Comparison, interval
from optest.gate.bench.timings import Timing
from optest.gate.bench.workloads import Workload
from optest.ops.specs.suites import library


def verdict(seconds, baseline):
    return Comparison(Timing(None, "float16", list(seconds)), Timing(None, "float32", list(baseline))).verdict


def test_the_interval_covers_the_median_of_a_skewed_distribution():
    found = [interval(list(each)) for each in np.random.default_rng(0).lognormal(size=(1000, 30))]
    assert np.mean([each.low <= 1 <= each.high for each in found]) >= 0.985


def test_a_difference_inside_the_noise_is_no_verdict():
    first, second = np.random.default_rng(0).lognormal(0, 0.3, (2, 30))
    assert [verdict(scale * first, second) for scale in (0.4, 1.1, 2.5)] == ["faster", None, "slower"]


@pytest.mark.parametrize(
    ("op", "settings", "name"),
    [
        ("lerp", [], "4096x4096-normal"),
        ("outer", [], "4096-normal"),
        ("matmul", ["K=64", "y=transposed"], "4096x64_64x4096-normal-transposed.y"),
    ],
)
def test_the_call_grows_to_the_size_asked_for(op, settings, name):
    spec = library().load(op)
    assert Workload(spec, spec.kernels[:1], "cuda", settings).case(2**24).name == name


def test_the_command_prints_a_table_and_refuses_a_broken_kernel(numpy_suite, run_optest):
    numpy_suite({"specs/op.yaml": "inputs: {x: {shape: any}}\ndtypes: [f32]\nreference: -x\nkernels: {numpy: -x}"})
    run = run_optest("bench", "--size", 64, "--repeats", 10)
    assert (run.code, "| op | 8x8-normal | numpy | float32 |" in run.output) == (0, True), run.output
    run = run_optest("bench", "op", "--size", 64, "--repeats", 10, "--backend", "numpy", "--kernel", "x[9]")
    assert (run.code, "FAILED: IndexError" in run.output) == (1, True), run.output
    assert run_optest("bench", "--set", "M=3").code == 2


@pytest.mark.parametrize(("settings", "willing"), [((), ["torch"]), (("scalar_y=2",), ["torch_scalar"])])
def test_a_kernel_that_does_not_take_the_call_is_left_out(settings, willing):
    spec = library().load("pow")
    workload = Workload(spec, [each for each in spec.kernels if each.backend == "torch"], "cpu", settings)
    assert [each.name for each in workload.willing_kernels(64)] == willing


CHEATS = """
import threading, time
import numpy as np

kept = {}

def honest(x, y):
    return x @ y

def by_shape(x, y):
    return kept.setdefault(x.shape, x @ y)

def wrong_tail(x, y):
    out = x @ y
    out[-1] = 0
    return out

def stale_rows(x, y):
    out = x @ y
    out[100:103] = kept.setdefault(x.shape, out[100:103].copy())
    return out

def on_a_thread(x, y):
    out = np.zeros((len(x), y.shape[1]), x.dtype)
    threading.Timer(0.5, np.matmul, (x, y, out)).start()
    return out

def by_values(x, y):
    assert x.tobytes() not in kept and y.tobytes() not in kept
    kept[x.tobytes()] = kept[y.tobytes()] = None
    return x @ y
"""
PRODUCT = "inputs: {x: {shape: [M, K]}, y: {shape: [K, N]}}\ndtypes: [f32]\nreference: x @ y\naccumulates: K\n"


@pytest.mark.parametrize(
    ("kernel", "code"),
    [("honest", 0), ("by_values", 0), ("by_shape", 1), ("wrong_tail", 1), ("stale_rows", 1), ("on_a_thread", 1)],
)
def test_each_call_has_fresh_values_and_its_outputs_are_judged(numpy_suite, run_optest, kernel, code):
    numpy_suite({"specs/op.yaml": PRODUCT + f"kernels:\n  numpy: mine.{kernel}(x, y)\n", "mine.py": CHEATS})
    run = run_optest("bench", "--size", 2**18, "--repeats", 10)
    assert (run.code, "a timed call is wrong" in run.output) == (code, bool(code)), run.output


@pytest.mark.parametrize(
    "call", ["np.cumsum(x, 0)", "x[::-1].copy()", "np.tril(x)", "x.sum(0)", "x.T.copy()", "x != x"]
)
def test_an_op_whose_rows_depend_on_each_other_is_not_misjudged(numpy_suite, run_optest, call):
    spec = f"inputs: {{x: {{shape: [M, N]}}}}\ndtypes: [f32]\nreference: {call}\nkernels:\n  numpy: {call}\n"
    numpy_suite({"specs/op.yaml": spec})
    run = run_optest("bench", "--size", 2**18, "--repeats", 10)
    assert run.code == 0, run.output


def test_a_running_maximum_is_not_taken_for_independent_elements(numpy_suite, run_optest):
    call = "np.maximum.accumulate(x)"
    numpy_suite(
        {"specs/op.yaml": f"inputs: {{x: {{shape: [N]}}}}\ndtypes: [f32]\nreference: {call}\nkernels:\n  numpy: {call}"}
    )
    run = run_optest("bench", "--size", 2**18, "--repeats", 10)
    assert run.code == 0, run.output
