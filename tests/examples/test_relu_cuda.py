"""The example passes, and copies with a bug put in fail with the right diagnosis: on the CPU twin and on a GPU."""

import json
import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "relu_cuda"
KERNELS = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
STORE = "if (i < n) out[i] = gated(x[i], values[i], slope);"
ROUNDING = "bits += 0x7fff + ((bits >> 16) & 1);"
# For each kernel: the file, what it says, and what the copy says instead.
BUGS = {
    "dropped tail": {
        "cpu": ("relu.c", "i < n;", "i < n / 8 * 8;"),
        "cuda": ("relu.cu", "(n + THREADS - 1) / THREADS", "n / THREADS"),
    },
    "store past the end": {"cpu": ("relu.c", "i < n;", "i <= n;"), "cuda": ("relu.cu", "if (i < n)", "if (i <= n)")},
    "truncation": dict.fromkeys(("cpu", "cuda"), ("bfloat16.h", ROUNDING, "")),
}
DIAGNOSES = {
    "dropped tail": ("unwritten", "never written"),
    "store past the end": ("out_of_bounds", "1 element past the end of out"),
    "truncation": ("bias", "truncat"),
}
# None of these changes a result, so only compute-sanitizer can see it. `sink` keeps the compiler from dropping it.
HIDDEN_BUGS = {
    "memcheck": ("if (i == 0) sink = x[n];", "Invalid __global__ read"),
    "initcheck": ("if (i == 0) sink = out[0];", "Uninitialized __global__ memory read"),
    "racecheck": (
        "__shared__ volatile uint16_t tile[THREADS]; tile[threadIdx.x] = i; sink = tile[(threadIdx.x + 64) % THREADS];",
        "Race reported",
    ),
}
THREE_CASES = ("--check", "forward", "--where", "700 < size < 704 and values == 'normal'")


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns(".*", "generated_tests"))


def edit(path, old, new):
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def misbehave_in_the_second_of_three_cases(folder, statement):
    edit(
        folder / "specs/relu.yaml",
        "kernels:",
        "cases: [{x: [701]}, {x: [702]}, {x: [703]}]\nkernels:",
    )
    edit(folder / "relu.cu", "__global__", "__device__ volatile uint16_t sink;\n__global__")
    edit(folder / "relu.cu", STORE, f"if (n == 702) {{ {statement} }}\n{STORE}")


@pytest.mark.parametrize("kernel", KERNELS)
def test_plain_pytest_passes(copy, kernel, tmp_path, run_python, monkeypatch):
    results = tmp_path / "results.json"
    if kernel == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    finished = run_python("-m", "pytest", f"--optest-json={results}", cwd=copy)
    assert finished.code == 0, finished.output
    passed = [each for each in json.loads(results.read_text())["results"] if each["status"] == "passed"]
    assert {each["device"] for each in passed} == {"cpu", kernel}
    checks = {each["check"] for each in passed if each["kernel"] == kernel}
    assert checks == {"forward", "special_values", "zero_size", "layout", "gradient", "execution", "large"}
    assert ("the kernel cuda needs cuda" in finished.output) == (kernel == "cpu")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_gets_its_diagnosis(copy, run_optest, kernel, bug):
    name, old, new = BUGS[bug][kernel]
    edit(copy / name, old, new)
    finished = run_optest("run", "leaky_relu", "--kernel", kernel, "--check", "forward", cwd=copy)
    assert finished.code == 1, finished.output
    kind, words = DIAGNOSES[bug]
    assert {finding["kind"] for each in finished.results for finding in each.get("findings", ())} == {kind}, (
        finished.output
    )
    assert words in finished.output, finished.output


@pytest.mark.gpu
def test_an_illegal_access_costs_one_case(copy, run_optest):
    misbehave_in_the_second_of_three_cases(copy, "out[i - (1LL << 40)] = 0;")
    finished = run_optest("run", "relu", "--kernel", "cuda", *THREE_CASES, cwd=copy)
    assert finished.code == 1, finished.output
    assert [each["status"] for each in finished.results] == ["passed", "crashed", "passed"], finished.output
    assert "illegal memory access" in finished.output, finished.output


@pytest.mark.gpu
def test_a_refused_launch_fails_its_case(copy, run_optest):
    misbehave_in_the_second_of_three_cases(copy, "")
    edit(copy / "relu.cu", "<<<blocks, THREADS>>>", "<<<blocks, n == 702 ? 4096 : THREADS>>>")
    finished = run_optest("run", "relu", "--kernel", "cuda", *THREE_CASES, cwd=copy)
    assert finished.code == 1, finished.output
    assert [each["status"] for each in finished.results] == ["passed", "failed", "passed"], finished.output
    assert "CudaError: invalid" in finished.output, finished.output


@pytest.mark.gpu
def test_the_sound_kernel_passes_the_sanitizer(copy, run_optest):
    checks = ("--check", "zero_size", "--check", "layout", "--check", "gradient", "--where", "size < 2000")
    finished = run_optest("run", "relu", "--sanitize", *checks, cwd=copy)
    assert finished.code == 0, finished.output
    assert all(
        "strides" in each["message"] or "bias" in each["message"]
        for each in finished.results
        if each["status"] != "passed"
    ), finished.output


@pytest.mark.gpu
@pytest.mark.parametrize("tool", HIDDEN_BUGS)
def test_the_sanitizer_finds_what_no_result_shows(copy, run_optest, tool):
    statement, words = HIDDEN_BUGS[tool]
    misbehave_in_the_second_of_three_cases(copy, statement)
    finished = run_optest("run", "relu", "--sanitize", *THREE_CASES, cwd=copy)
    assert finished.code == 1, finished.output
    assert [each["status"] for each in finished.results] == ["passed", "failed", "passed"], finished.output
    [finding] = finished.results[1]["findings"]
    assert finding["tool"] == tool and words in finished.results[1]["message"], finished.output
