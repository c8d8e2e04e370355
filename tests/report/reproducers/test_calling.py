"""Scripts for the calls that are more than tensors in and tensors out: earlier calls, two backwards, Python numbers."""

import importlib.util
import re
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SUITE = HERE.parents[1] / "run/histories"
MORE_KERNELS = """
SEEN = []


def truncating(x, y):
    return x * (int(y) if FAULTY and isinstance(y, float) else y)


def forward(x, w, scale):
    SEEN[:] = [w * scale]
    return x * w * scale


def backward(grad):
    result = grad * SEEN[0]
    SEEN[0] = SEEN[0] * (0 if FAULTY else 1)
    return result


def last_scale(x, w, scale):
    '''A JAX array can carry nothing, so this remembers the scale of every other call.'''
    SEEN[:] = [*SEEN, scale] if len(SEEN) == 1 and isinstance(SEEN[0], float) else [scale]
    return x * w * (SEEN[0] if FAULTY else scale)
"""
PRODUCT = """
inputs: {x: {shape: any, broadcast: true}, y: {shape: any, broadcast: true}}
dtypes: [float32]
reference: x * y
kernels:
  truncating: {backend: %s, forward: "remembering.truncating(x, y)", accepts: [python_scalars]}
"""
OWN_BACKWARD = """
kernels:
  own: {backend: %s, forward: "remembering.forward(x, w, scale)", backward: remembering.backward(grad_out)}
"""
EVERYWHERE = ["product/truncating/3x5_scalar-normal-y=number"]
IN_PLACE = [
    "scaled/remembering:refilled/3x5_5-refilled.w",
    "scaled/remembering:refilled/3x5_5-refilled-grad",
    "scaled/remembering:refilled/3x5_5-refilled-transposed",
    "scaled/remembering:grown/4x5_5-grown.M",
    "scaled/remembering:reconfigured/3x5_5-reconfigured.scale",
    "scaled/remembering:backward_twice/3x5_5-backward_twice-grad",
    "scaled/own/3x5_5-backward_twice-grad",
]
CASES = {"torch": IN_PLACE, "paddle": IN_PLACE, "jax": ["scaled/remembering:last_scale/3x5_5-reconfigured.scale"]}


@pytest.mark.parametrize("backend", CASES)
def test_a_script_fails_with_the_fault_and_passes_without(backend, make_suite, run_python, tmp_path):
    if not importlib.util.find_spec(backend):
        pytest.skip(f"needs {backend}")
    shutil.copytree(SUITE, tmp_path, dirs_exist_ok=True)
    make_suite({"specs/product.yaml": PRODUCT % backend})
    for name, text in {"specs/scaled.yaml": OWN_BACKWARD % backend, "remembering.py": MORE_KERNELS}.items():
        (tmp_path / name).write_text((SUITE / name).read_text() + text)
    cases = [*EVERYWHERE, *CASES[backend]]
    finished = run_python(HERE / "scripted.py", backend, "remembering", *cases, imported=["optest", backend])
    endings = dict(re.findall(r"^ends (\S+) (.*)", finished.output, re.MULTILINE))
    assert endings == dict.fromkeys(cases, "fails fails passes passes 0"), finished.output


C_SPEC = """
kernels:
  packed: {backend: c, source: k.c, forward: "packed(x, w, out, M, N, scale)", where: N < 9}
  sized: {backend: c, source: k.c, forward: "sized(x, w, out, M, N, scale)", where: N < 9}
"""
C_SOURCE = """
    void packed(const float* x, const float* w, float* out, long m, long n, float scale) {
        static const float* seen;
        static float copy[8];
        for (long j = 0; j < n && !(FAULTY && w == seen); j++) copy[j] = w[j];
        seen = w;
        for (long i = 0; i < m * n; i++) out[i] = x[i] * copy[i % n] * scale;
    }
    void sized(const float* x, const float* w, float* out, long m, long n, float scale) {
        static long rows;
        if (!rows || rows > m || !FAULTY) rows = m;
        for (long i = 0; i < m * n; i++) out[i] = i < rows * n ? x[i] * w[i % n] * scale : 0;
    }
"""


def test_a_fault_that_needs_an_earlier_call_keeps_it_while_it_shrinks(make_suite, run_optest, run_python, tmp_path):
    spec = (SUITE / "specs/scaled.yaml").read_text() + C_SPEC
    make_suite({"specs/scaled.yaml": spec, "k.c": C_SOURCE.replace("FAULTY", "1")})
    flags = ["--device", "cpu", "--check", "forward", "--where", "x.size < 50", "--reproduce", "scripts"]
    finished = run_optest("run", *flags, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    scripts = dict(re.findall(r"^  scripts/scaled_(\w+)_float32_inaccurate\.py\n    (.*)", finished.output, re.M))
    assert scripts == {
        "packed": "x = [[1.0]], w = [1.0], after an earlier call",
        "sized": "x = [[1.0], [1.0]], w = [1.0], after an earlier call",
    }, finished.output
    make_suite({"k.c": C_SOURCE.replace("FAULTY", "0")})
    assert [run_python(f"scripts/scaled_{name}_float32_inaccurate.py").code for name in scripts] == [0, 0]
