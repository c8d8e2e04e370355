"""A failure that TF32 explains says so, and no other does."""

import pytest

SPEC = """
inputs: {x: {shape: [M, K]}, y: {shape: [K, N]}}
dtypes: [float32]
reference: x @ y
accumulates: K
kernels:
  rounded: {backend: numpy, forward: "mine.tf32(x) @ mine.tf32(y)"}
  scaled: {backend: numpy, forward: x @ y * 1.1}
"""
ROUNDING = "def tf32(x):\n    return ((x.view('uint32') + 0x1000) & 0xFFFFE000).view('float32')\n"


def test_only_an_error_of_its_size_is_laid_to_it(numpy_suite, run_optest):
    backend = numpy_suite({"specs/product.yaml": SPEC, "mine.py": ROUNDING}) / "numpy_backend.py"
    backend.write_text(backend.read_text().replace('"cpu"', '"cuda"'))
    results = run_optest("run", "--case", "5x37_37x4-positive").results
    said = {each["kernel"]: (each["status"], "TF32 would explain" in each["message"]) for each in results}
    assert said == {"rounded": ("failed", True), "scaled": ("failed", False)}


@pytest.mark.gpu
def test_the_variable_of_nvidias_containers_is_named(run_optest):
    command = ("run", "matmul", "--kernel", "x @ y", "--dtype", "float32", "--level", "quick")
    results = run_optest(*command, env={"TORCH_ALLOW_TF32_CUBLAS_OVERRIDE": "1"}).results
    messages = [each["message"] for each in results if each["status"] != "passed"]
    assert messages and [each for each in messages if "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1" not in each] == []
