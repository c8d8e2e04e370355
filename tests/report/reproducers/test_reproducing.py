"""Each script fails while its fault is there, and passes once that is fixed."""

import re
from functools import partial

import pytest

# Run together, as importing a framework costs far more than a script does.
RUN_SCRIPTS = """
import pathlib, runpy, sys
sys.modules["optest"] = sys.modules["reference"] = sys.modules["bindings"] = None
for path in sorted(pathlib.Path("scripts").glob("*.py")):
    try:
        runpy.run_path(str(path))
        print("passes", path.stem)
    except (AssertionError, IndexError):  # the latter from top-k's invariant
        print("fails", path.stem)
"""

C_FAULTS = {
    "tail": "if (i < n / 8 * 8 || n < 8) out[i] = 2 * x[i];",
    "overrun": "out[i] = 2 * x[i]; out[n] = 1;",
    "clobber": "out[i] = 2 * x[i]; x[i] = 5;",
    "zero": "out[i] = x[i] == 0 ? 0 : 2 * x[i];",
    "overread": "out[i] = 2 * x[i] + 0 * x[i + (i == n - 1)];",
    "crash": "if (n > 4) abort(); out[i] = 2 * x[i];",
}


def c_source(bodies):
    loop = "void {}(float* x, float* out, long n) {{ for (long i = 0; i < n; i++) {{ {} }} }}\n"
    return "#include <stdlib.h>\n" + "".join(loop.format(*each) for each in bodies.items())


def scripts_in(output):
    """What the run says of each script, by its name."""
    return dict(re.findall(r"^  scripts/(\w+)\.py\n    (.*)", output, re.MULTILINE))


def test_faults_in_c(make_suite, run_optest, run_python, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    kernels = "".join(
        f"  {name}: {{backend: c, source: k.c, forward: '{name}(x, out, x.size)'}}\n" for name in C_FAULTS
    )
    spec = "inputs:\n  x: {shape: any}\ndtypes: [float32]\nreference: 2 * x\n"
    spec += f"tolerance: {{keeps: [signed_zero]}}\nkernels:\n{kernels}"
    make_suite({"specs/twice.yaml": spec, "k.c": c_source(C_FAULTS)})
    where = "values == 'normal' and size <= 15 or values == 'signed_zeros'"
    finished = run_optest("run", "--check", "forward,special_values", "--where", where, "--reproduce", "scripts")
    scripts = scripts_in(finished.output)
    assert finished.code == 1
    assert "no script" not in finished.output
    assert scripts["twice_tail_float32_unwritten"] == "x of shape [9]"
    assert scripts["twice_crash_float32_crashed"] == "x of shape [5]"
    assert scripts["twice_zero_float32_zero_sign"] == "x = [-0.0]"
    for name in ("overrun_float32_out_of_bounds", "clobber_float32_x_modified", "overread_float32_non_finite"):
        assert scripts[f"twice_{name}"] in ("x = 1.0", "x = [1.0]")
    assert all(run_python(f"scripts/{name}.py").code for name in scripts)
    make_suite({"k.c": c_source(dict.fromkeys(C_FAULTS, "out[i] = 2 * x[i];"))})
    assert run_python("-c", RUN_SCRIPTS).output.splitlines() == [f"passes {name}" for name in sorted(scripts)]


TORCH_SPECS = {
    "specs/product.yaml": """
        inputs:
          x: {shape: [M, N]}
          w: {shape: [N], range: [2, 4]}
        attrs:
          max: [1.0, 0.5]
        dtypes: [bfloat16]
        reference: x * w * max
        grad: [x, w]
        kernels:
          torch:
            forward: kernels.forward(x, w, max)
            backward: kernels.backward(grad_out, x, w, max)
            where: layout == 'contiguous' and values == 'normal' and 0 < x.size < 200
    """,
    "specs/largest.yaml": """
        extends: topk
        dtypes: [float32]
        kernels:
          torch:
            forward: kernels.largest(x, k)
            where: not grad and values == 'normal' and layout == 'contiguous' and x.ndim == 1 and size > 1
    """,
    "specs/copy.yaml": """
        inputs:
          x: {shape: [M, N]}
        dtypes: [float32]
        reference: x
        kernels:
          torch: {forward: kernels.copy(x), where: "layout == 'transposed'"}
    """,
}
TORCH_KERNELS = """
    FAULTY = {}

    def forward(x, w, factor):
        return (x.float() * w.float() * factor).to(x.dtype)

    def backward(g, x, w, factor):
        terms = g.float() * x.float() * factor
        return forward(g, w, factor), (terms[:2] if FAULTY else terms).sum(0).to(x.dtype)

    def largest(x, k):
        values, indices = x.topk(k)
        return values, indices * (not FAULTY)

    def copy(x):
        return (x.as_strided(x.shape, (x.shape[1], 1)) if FAULTY else x).clone()
"""


def test_faults_in_torch(make_suite, run_optest, run_python):
    pytest.importorskip("torch")
    make_suite({**TORCH_SPECS, "kernels.py": TORCH_KERNELS.format(True)})
    finished = run_optest("run", "--device", "cpu", "--check", "forward,layout,gradient", "--reproduce", "scripts")
    scripts = scripts_in(finished.output)
    assert scripts["copy_torch_float32_inaccurate"] == "x = [[1.0, 2.0], [3.0, 4.0]] (transposed)"
    assert scripts["product_torch_bfloat16_grad_w_inaccurate"] == "x = [[1.0], [2.0], [3.0]], w = [3.0]"
    assert any(name.startswith("largest_torch_float32_indices") for name in scripts)
    run_scripts = partial(run_python, "-c", RUN_SCRIPTS, imported=["torch"])
    assert run_scripts().output.splitlines() == [f"fails {name}" for name in sorted(scripts)]
    make_suite({"kernels.py": TORCH_KERNELS.format(False)})
    assert run_scripts().output.splitlines() == [f"passes {name}" for name in sorted(scripts)]


@pytest.mark.parametrize(
    ("backend", "square"),
    [("jax", "x * (jax.lax.stop_gradient(x) if {} else x)"), ("paddle", "x * (x.detach() if {} else x)")],
)
def test_a_wrong_gradient_in_the_other_frameworks(backend, square, make_suite, run_optest, run_python):
    pytest.importorskip(backend)
    source = f"import {backend}\ndef square(x):\n    return {square}\n"
    make_suite({"mine.py": source.format(True)})
    flags = ["--backend", backend, "--device", "cpu", "--dtype", "float32", "--case", "3x5-normal-grad"]
    finished = run_optest("run", "square", "--kernel", "mine:square", *flags, "--reproduce", "scripts")
    assert scripts_in(finished.output) == {"square_float32_grad_x_inaccurate": "x = [1.0]"}
    make_suite({"mine.py": source.format(False)})
    assert run_python("scripts/square_float32_grad_x_inaccurate.py", imported=[backend]).code == 0


BOUNDED = """
    dims:
      M: [4, 64]
      N: {min: 3}
    inputs:
      x: {shape: [M, N], range: [2, 9]}
      order: {dtype: int64, make: rng.permutation(N)}
    requires: N % 2 == 0
    dtypes: [float32]
    reference: x[:, order]
    kernels:
      numpy: {forward: "x[:, order] + 1", where: N != 4}
"""


def test_a_smaller_case_is_one_that_the_spec_the_kernel_and_the_run_allow(numpy_suite, run_optest):
    numpy_suite({"specs/shuffle.yaml": BOUNDED})
    finished = run_optest("run", "--where", "N != 6", "-x", "--reproduce", "scripts")
    assert finished.code == 1
    assert "and not for numpy\n    x of shape [4, 8], order of shape [8]\n" in finished.output


def test_nothing_is_written_for_a_sound_kernel(numpy_suite, run_optest):
    folder = numpy_suite({"specs/shuffle.yaml": BOUNDED.replace(" + 1", " + 0")})
    finished = run_optest("run", "--check", "forward", "--reproduce", "scripts")
    assert finished.code == 0
    assert "nothing to reproduce" in finished.output
    assert not (folder / "scripts").exists()


def test_a_file_in_place_of_the_folder_is_refused(numpy_suite, run_optest):
    folder = numpy_suite({"specs/shuffle.yaml": BOUNDED, "scripts": "kept"})
    finished = run_optest("run", "-x", "--reproduce", "scripts")
    assert finished.code == 2
    assert "cannot make the folder scripts" in finished.output
    assert (folder / "scripts").read_text() == "kept"
