"""From the kernel's call to its reproducer, a known fault hides no other."""

import importlib.util

import pytest

ISSUE = "issues:\n  slip: {{ops: op, findings: {}, versions: '>=1', cause: Slips.}}\n"
SPEC = "inputs: {x: {shape: any}}\ndtypes: [float32]\n"


@pytest.mark.parametrize(
    ("known", "kernel", "hidden"),
    [("malformed", "(None, 7 + 0 * x)", "inaccurate"), ("raised", "(x.fill(7), 1 / 0)", "modified")],
)
def test_what_the_forward_did_beside_a_known_fault_fails(numpy_suite, run_optest, known, kernel, hidden):
    spec = f"{SPEC}outputs: {{a: {{}}, b: {{}}}}\nreference: (x, x)\nkernels:\n  numpy: {kernel}\n"
    numpy_suite({"specs/op.yaml": spec, "known_issues/numpy.yaml": ISSUE.format(known)})
    (result,) = run_optest("run", "--case", "3x5-normal").results
    assert (result["status"], [each["kind"] for each in result["findings"]]) == ("failed", [hidden])


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="torch is not installed")
def test_the_backward_behind_a_known_shape_is_judged(make_suite, run_optest):
    kernels = "  torch: (2 * x).flatten()\n  wrong: {backend: torch, forward: (x + x.detach()).flatten()}\n"
    issue = ISSUE.format("shape, kernels: [torch, wrong]")
    make_suite(
        {"specs/op.yaml": f"{SPEC}reference: 2 * x\ngrad: [x]\nkernels:\n{kernels}", "known_issues/torch.yaml": issue}
    )
    results = run_optest("run", "--device", "cpu", "--case", "3x5-normal-grad").results
    assert {each["kernel"]: each["status"] for each in results} == {"torch": "known", "wrong": "failed"}


@pytest.mark.skipif(importlib.util.find_spec("jax") is None, reason="jax is not installed")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_jax_reproducer_is_in_its_cases_mode(run_optest, tmp_path, dtype):
    choice = ("--backend", "jax", "--device", "cpu", "--dtype", dtype, "--case", "5-normal")
    run_optest("run", "sin", *choice, "--kernel", "jax.numpy.cos(x)", "--reproduce", "scripts")
    (script,) = (tmp_path / "scripts").glob("*.py")
    assert ("jax_enable_x64" in script.read_text()) == (dtype == "float64")


def test_an_exhaustive_run_goes_on_past_a_known_dtype(numpy_suite, run_optest):
    spec = "inputs: {x: {shape: any}}\ndtypes: [float16]\nreference: -x\n"
    kernel = "kernels:\n  numpy: np.where(x == -1000, 7, -x).astype('float32')\n"
    numpy_suite({"specs/op.yaml": spec + kernel, "known_issues/numpy.yaml": ISSUE.format("dtype")})
    finished = run_optest("run", "--exhaustive")
    assert finished.code == 1
    assert "got 7.0" in finished.output
