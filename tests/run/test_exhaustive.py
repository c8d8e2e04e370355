import shlex

import numpy as np
import pytest

from optest.cases.exhaustive import admitted_codes, carried, exhaustive_jobs
from optest.formats.elements import FORMATS
from optest.run.selection import Selection, Untried, jobs_of

SPEC = """
inputs: {x: {shape: [N]}}
dtypes: [float64, float32, float16]
reference: np.arctan(x)
kernels: {numpy: np.arctan(x.astype(float)).astype(dtype)}
"""
KERNELS = """
import os
import numpy as np

def sound(x):
    return np.arctan(x.astype(float)).astype(x.dtype)

def wrong_at(x, bits, by):
    return np.where(x.view(f"u{x.itemsize}") == bits, by(sound(x)), sound(x)).astype(x.dtype)

def one_value(x):
    return wrong_at(x, 0x3e01, lambda right: right * 1.01)

def one_nan(x):
    return wrong_at(x, 0x7c01, lambda right: np.inf)

def one_single(x):
    return wrong_at(x, 0x3f812345, lambda right: right * 1.0001)

def one_crash(x):
    return os._exit(1) if (x == 3).any() else sound(x)
"""


@pytest.fixture
def sweep(numpy_suite, run_optest):
    def run(*flags, spec=SPEC):
        numpy_suite({"specs/op.yaml": spec, "kernels.py": KERNELS})
        return run_optest("run", "op", "--exhaustive", *flags)

    return run


def test_a_sound_kernel_passes_with_its_true_worst_error(sweep):
    run = sweep("--dtype=float16,float64")
    assert (run.code, "float64 has too many inputs" in run.output) == (0, True), run.output
    x = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(float)
    exact = np.arctan(x)
    ulps = np.abs(exact.astype(np.float16) - exact) / 2.0 ** (np.maximum(np.frexp(exact)[1], -13) - 11)
    (found,) = run.results
    assert (found["judged"], found["worst"]["ulp"]) == (65536, pytest.approx(ulps.max()))
    assert found["worst"]["bits"] == f"0x{ulps.argmax():04x}"
    assert found["worst"]["bits"] in run.output


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        ("one_value", "1 of 65,536 elements over budget\n  worst at x = 1.501 (0x3e01)"),
        ("one_nan", "first at x = nan (0x7c01): got inf"),
        ("one_crash", "in the call with x from 0.0 (0x0000) to"),
    ],
)
def test_one_wrong_input_fails(sweep, kernel, words):
    run = sweep("--dtype=float16", f"--kernel=kernels:{kernel}")
    assert (run.code, words in run.output) == (1, True), run.output


def test_float32_goes_in_chunks_within_the_range_and_one_reruns(sweep, run_optest):
    spec = SPEC.replace("[N]}", "[N], range: [0.49, 0.51]}")
    run = sweep("--dtype=float32", "-n", "2", spec=spec)
    low, high = np.array([0.49, 0.51], np.float32).view(np.uint32).tolist()  # both round inward
    assert (run.code, len(run.results), sum(each["inputs"] for each in run.results)) == (0, 2, high - low + 1)
    flags = ("--dtype=float32", "--kernel=kernels:one_single", "--shard=1/2")
    run = sweep(*flags, spec=SPEC.replace("[N]}", "[N], range: [1, 1.02]}"))
    assert (run.code, "(0x3f812345)" in run.output) == (1, True), run.output
    again = run_optest(*shlex.split(run.output.partition("rerun: optest ")[2].splitlines()[0]))
    assert again.results == run.results


def test_every_setting_of_the_attrs_gets_the_largest_calls_that_the_kernel_takes(make_spec):
    kernels = "{torch: {forward: 'x * a + b', where: 'a < 3 or size < 5000'}}"
    spec = make_spec(attrs="{a: [1, 2, 3], b: [0, 1, 2]}", reference="x * a + b", kernels=kernels, dtypes="[float16]")
    forward = jobs_of(spec, spec.kernels[0], "cpu", Selection(checks=("forward",)), Untried())
    chunks = [job.cases[0] for job in exhaustive_jobs(list(forward), None).jobs]
    assert len({(each.attrs["a"], each.attrs["b"]) for each in chunks}) == len(chunks) == 9
    assert all(each.largest > 60_000 if each.attrs["a"] < 3 else 1000 < each.largest < 5000 for each in chunks)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("np.arctan(x)\n", "np.cumsum(x)\n", "it is not elementwise"),
        ("[N]}", "[N]}, y: {shape: [N]}", "exactly one tensor"),
        ("dtypes: [float64, float32, float16]", "dims: {N: {max: 9}}\ndtypes: [float32]", "too many calls of 9"),
    ],
)
def test_other_ops_are_refused(sweep, old, new, cause):
    run = sweep(spec=SPEC.replace(old, new))
    assert (run.code, cause in run.output) == (2, True), run.output


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8_e4m3fn", "int8", "uint8", "int16"])
def test_a_range_admits_just_the_codes_within_it(name):
    fmt, rng = FORMATS[name], np.random.default_rng(0)
    values = fmt.decode(carried(np.arange(256**fmt.itemsize), fmt))
    ends = [0.0, np.inf, -np.inf, 1.0, -1.0, *(rng.standard_normal(6) * 10.0 ** rng.integers(-6, 6, 6))]
    for low, high in np.sort(rng.choice(ends, (20, 2))).tolist():
        found = [code for codes in admitted_codes(fmt, (low, high)) for code in codes]
        assert found == np.flatnonzero((values >= low) & (values <= high)).tolist()
