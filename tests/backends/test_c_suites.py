"""Whole runs of C kernels, for what the examples do not show."""

import pytest

SCALE = """
void scale(const float* x, const float* w, float* out, int n) {
    for (int i = 0; i < n; i++) out[i] = w ? x[i] * w[i] : x[i];
}
void back(const float* g, const float* x, const float* w, float* gx, float* gw, int n) {
    for (int i = 0; i < n; i++) {
        gx[i] = w ? g[i] * w[i] : g[i];
        if (gw) gw[i] = g[i] * x[i];
    }
}
"""
SPEC = """
inputs:
  x: {shape: [N]}
  w: {shape: [N], optional: true}
dtypes: [float32]
reference: x * (1 if w is None else w)
grad: [x, w]
kernels:
  c:
    source: scale.c
    accepts: [omitted_inputs]
    where: N < 200
    forward: scale(x, w, out, N)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_a_backward_with_an_optional_input_passes(make_suite, run_optest):
    backward = "    backward: back(grad_out, x, w, grad_x, grad_w, N)\n"
    make_suite({"specs/scale.yaml": SPEC + backward, "scale.c": SCALE})
    finished = run_optest("run", "--check", "gradient", "--check", "layout")
    assert finished.code == 0, finished.output
    assert any("no_w" in each["case"] and each["status"] == "passed" for each in finished.results)
    # The forward of these cases runs, and that must not pass them.
    unreached = [each for each in finished.results if "strides of grad_out" in each["message"]]
    assert {each["status"] for each in unreached} == {"skipped"}


def test_a_missing_backward_fails_and_says_how_to_declare_it(make_suite, run_optest):
    make_suite({"specs/scale.yaml": SPEC, "scale.c": SCALE})
    finished = run_optest("run", "--check", "gradient")
    assert (finished.code, finished.statuses) == (1, {"failed"}), finished.output
    assert "`--write-spec FILE` writes a spec that accepts them" in finished.output
    assert "say `backward: none`" in finished.results[0]["message"]


def test_a_compiler_error_is_no_verdict(make_suite, run_optest):
    make_suite({"specs/scale.yaml": SPEC, "scale.c": SCALE.replace("x[i] * w[i]", "x[i] * weight[i]")})
    finished = run_optest("run", "--check", "forward")
    assert (finished.code, finished.document) == (2, None)
    assert "scale.c:2" in finished.output and "weight" in finished.output and "Traceback" not in finished.output


def test_a_template_serves_each_dtype_in_place(make_suite, run_optest):
    source = """
    #include <cstdint>
    template <class T> static void negate(T* x, std::size_t n) { while (n--) x[n] = -x[n]; }
    extern "C" void negate_f64(double* x, std::size_t n) { negate(x, n); }
    extern "C" void negate_i8(std::int8_t* x, std::size_t n) { negate(x, n); }
    """
    spec = """
    inputs:
      x: {shape: any}
    outputs:
      out: {in_place: x}
    dtypes: [float64, int8]
    reference: -x
    kernels:
      c:
        source: negate.cpp
        forward: negate_f64(x, x.size) if dtype == 'float64' else negate_i8(x, x.size)
    """
    make_suite({"specs/negate.yaml": spec, "negate.cpp": source})
    finished = run_optest("run", "--check", "forward", "--check", "zero_size")
    assert (finished.code, finished.statuses) == (0, {"passed"}), finished.output
    assert {each["dtype"] for each in finished.results} == {"float64", "int8"}
