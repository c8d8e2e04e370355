"""One request at a time through the c backend, in this process."""

import subprocess
import sys

import numpy as np
import pytest

from optest.backends.c.backend import CBackend
from optest.backends.calls import Request
from optest.backends.invocation import load
from optest.cases.layouts import LAYOUTS, changes, lay_out, poisoned, representable
from optest.checks.evidence import Evidence
from optest.checks.memory import judge_memory
from optest.errors import OptestError
from optest.formats.elements import FORMATS
from optest.ops.scopes import backward_names
from optest.ops.specs.suites import Suite

FLOAT = FORMATS["float32"]
X = np.arange(12.0).reshape(3, 4)
SOURCE = """
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
void numbers(float* out, float a, double b, int c, size_t d) { out[0] = a; out[1] = b; out[2] = c; out[3] = d; }
void arrays(float* out, const int* shape, const float* const* xs, const char* word, void* stream) {
    out[0] = shape[1]; out[1] = xs[1][5]; out[2] = strlen(word); out[3] = !stream;
}
void strided(const float* x, float* out, int64_t rows, int64_t columns, int64_t down, int64_t across) {
    for (int i = 0; i < rows * columns; i++) out[i] = x[i / columns * down + i % columns * across];
}
void poke(float* out, long at) { out[at] = 1; }
void bits(uint16_t* out) { *out = 0; }
void doubles(double* out) { *out = 0; }
int status(float* out, int code) { return code; }
void sum(float* out) { out[0] = 42; }
void halve(float* out, float a) { out[0] = a * out[1]; out[1] = expf(a); }
static void hidden(float* out) {}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "specs").mkdir()
    (folder / "a.c").write_text(SOURCE)
    (folder / "a.cpp").write_text("void mangled(float* out) {}\nvoid exp(float* out) {}\n")
    (folder / "broken.c").write_text("void broken(float* out) { nonsense; }\n")
    subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "plain.so", "-lm"], cwd=folder, check=True)
    return folder


@pytest.fixture
def call(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))

    def run(forward, source="a.c", layout="contiguous", keys=""):
        head = "inputs: {x: {shape: any}}\ndtypes: [float32]\nreference: x\ngrad: [x]\nkernels:\n  c:\n"
        (folder / "specs/op.yaml").write_text(f"{head}    forward: {forward}\n    source: {source}\n    {keys}\n")
        spec = Suite(folder / "specs").load("op")
        request = Request(
            "float32",
            {"x": lay_out(representable(X, layout), FLOAT, layout)},
            scalars={},
            dtype_attrs=(),
            output_names=("out",),
            expected={"out": ("float32", X.shape)},
            destinations={"out": poisoned(FLOAT, X.shape)},
        )
        return request, load(CBackend("cpu"), spec.kernels[0], set(backward_names(spec))).run(request)

    return run


@pytest.mark.parametrize(
    ("forward", "source", "expected"),
    [
        ("numbers(out, 0.5, 2, -3, x.size)", "a.c", [0.5, 2, -3, 12]),
        ("numbers(out, float32(0.5), float64(2), int32(-3), max(x.shape))", "a.c", [0.5, 2, -3, 4]),
        ("numbers(out, float32(0.5), float64(2), int32(-3), x.ndim)", "plain.so", [0.5, 2, -3, 2]),
        ("arrays(out, x.shape, [x, x], dtype, None)", "a.c", [4, 5, 7, 1]),
        ("sum(out) if dtype == 'float32' else doubles(out)", "a.c", [42]),
    ],
)
def test_arguments_arrive_as_the_function_declares_them(call, forward, source, expected):
    _, outcome = call(forward, source)
    assert outcome.outputs["out"].data[0, : len(expected)].tolist() == expected


@pytest.mark.parametrize(
    ("forward", "source", "words"),
    [
        ("numbers(out, float64(1), 2, 3, 4)", "a.c", r"argument 2 of numbers \(a\) is float32, but is given float64"),
        ("numbers(out, 1, 2, 0.5, 4)", "a.c", "is int32, which cannot hold 0.5"),
        ("numbers(out, 1, 2, 2**31, 4)", "a.c", "is int32, which cannot hold 2147483648"),
        ("numbers(out, 1, 2, 3, -1)", "a.c", "is uint64, which cannot hold -1"),
        ("numbers(out, 1, 2, x, 4)", "a.c", "is int32, but is given the float32 tensor x"),
        ("numbers(x.size, out, 2, 3, 4)", "a.c", "is a pointer to float32, but is given 12"),
        ("numbers(out, 1)", "a.c", r"takes 5 arguments \(out, a, b, c, d\), but is given 2"),
        ("numbers(out, 0.5, 2, 3, 4)", "plain.so", r"write float32\(...\) or float64"),
        ("bits(out)", "a.c", "is a pointer to uint16, but is given the float32 tensor out"),
        ("doubles(out)", "a.c", "is a pointer to float64"),
        ("poke(out, x.shape[2])", "a.c", "IndexError.*`where`"),
        ("pokes(out, 0)", "a.c", "unknown function 'pokes'; did you mean 'poke'"),
        ("hidden(out)", "a.c", "must not be static"),
        ("expf(out)", "a.c", "unknown function 'expf'"),
        ("mangled(out)", "a.cpp", 'mangled C\\+\\+ name .* declare it extern "C"'),
        ("exp(out)", "a.cpp", "mangled C"),
        ("broken(out)", "broken.c", "cannot build .*broken.c:1.*nonsense"),
        ("poke(out, 0)", "absent.so", "cannot load .*absent.so"),
        ("poke(x, 0)", "a.c", "pass `out` to the function"),
    ],
)
def test_a_call_that_does_not_fit_is_the_specs_fault(call, forward, source, words):
    with pytest.raises(OptestError, match=f"(?s)op.yaml:7: .*{words}"):
        call(forward, source)


@pytest.mark.parametrize(
    ("source", "keys", "words"),
    [
        ("absent.c", "", ":8: there is no file"),
        ("a.f90", "", ":8: 'a.f90' is not a source"),
        ("[]", "", ":6: the kernel 'c' needs a `source`"),
        ("[a.c, plain.so]", "", ":8: a library must be the only source"),
        ("plain.so", "flags: -O3", ":9: a library is already built"),
        ("a.c", "flags: -D'A", ":9: cannot split the flags"),
        ("a.c", "backend: torch", "unknown name 'poke'"),
        ("a.c", "backward: poke(grad_out, 0)", ":9: pass `grad_x` to the function"),
    ],
)
def test_wrong_keys_name_their_line(call, source, keys, words):
    with pytest.raises(OptestError, match=words):
        call("poke(out, 0)", source, keys=keys)


def test_a_status_other_than_zero_fails_the_case(call):
    assert call("status(out, 0)")[1].abort is None
    assert "status returned 3" in call("status(out, 3)")[1].abort.text


@pytest.mark.parametrize(
    ("strides", "reached"),
    [
        ("x.shape[1], 1", {"offset", "row"}),
        ("x.strides[0], 1", {"offset", "row", "padded", "chunk", "expanded"}),
        ("*x.strides", LAYOUTS),
    ],
)
def test_a_kernel_gets_only_the_layouts_that_its_strides_describe(call, strides, reached):
    for layout in (name for name in LAYOUTS if changes(X.shape, name)):
        _, outcome = call(f"strided(x, out, *x.shape, {strides})", layout=layout)
        if layout in reached:
            assert outcome.outputs["out"].data.tolist() == representable(X, layout).tolist()
        else:
            assert (outcome.abort.kind, outcome.outputs) == ("no_layout", {})


@pytest.mark.parametrize(("at", "side"), [(-1, "before"), (12, "after"), (500, "after")])
def test_a_write_outside_is_seen_even_beyond_the_guard_band(call, at, side):
    [finding] = judge_memory(Evidence(None, *call(f"poke(out, {at})"))).findings
    assert (finding.kind, finding.subject, finding.facts["side"]) == ("out_of_bounds", "out", side)


def test_fast_math_does_not_flush_the_subnormals_of_others(call):
    call("halve(out, 0.5)", keys="flags: -ffast-math")
    assert sys.float_info.min / 2 > 0
