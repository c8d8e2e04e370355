"""The c backend's CUDA path, against a mock driver. A real GPU is in examples/test_relu_cuda.py."""

import subprocess
import sys

import pytest

from optest.backends.c.builds import build
from optest.backends.c.libraries import Library
from optest.backends.cuda_toolkit import find_program
from optest.errors import OptestError

pytestmark = pytest.mark.usefixtures("mock_driver")
needs_nvcc = pytest.mark.skipif(not find_program("nvcc"), reason="no nvcc")
SPEC = """
inputs:
  x: {shape: [N]}
dtypes: [float32]
reference: np.maximum(x, 0)
cases: [{N: 701}, {N: 702}, {N: 703}, {N: 704}, {N: 705}]
kernels:
  c:
    forward: relu(x, out, N)
    where: 700 < N < 706 and values == 'normal' and check == 'forward'
"""
CUDA = """
__global__ void mangled_kernel(float* out) { *out = 0; }
extern "C" __global__ void plain_kernel(float* out) { *out = 0; }
extern "C" void relu(const float* x, float* out, int n) { mangled_kernel<<<1, 1>>>(out); }
"""


def test_launch_errors_faults_and_overruns_each_cost_one_case(mock_driver, make_suite, run_optest):
    source = """
    void mock_fault(void), mock_bad_launch(void);
    void relu(const float* x, float* out, int n) {
        for (int i = 0; i < n; i++) out[i] = x[i] < 0 ? 0 : x[i];
        if (n == 701) mock_bad_launch();
        if (n == 703) mock_fault();
        if (n == 705) out[n] = 0;
    }
    """
    keys = f'    source: relu.c\n    device: cuda\n    flags: ["{mock_driver}"]\n'
    make_suite({"specs/relu.yaml": SPEC + keys, "relu.c": source})
    finished = run_optest("run")
    results = sorted(finished.results, key=lambda each: each["case"])
    assert [each["status"] for each in results] == ["failed", "passed", "crashed", "passed", "failed"], finished.output
    assert "invalid configuration argument" in results[0]["message"]
    assert "illegal memory access" in results[2]["message"]
    assert "1 element past the end of out" in results[4]["message"]
    assert finished.document["environment"]["backends"]["c-cuda"]["architecture"] == "sm_90"


def test_with_no_gpu_a_cuda_kernel_is_untried(make_suite, run_optest):
    make_suite({"specs/relu.yaml": SPEC + "    source: relu.cu\n", "relu.cu": CUDA})
    finished = run_optest("run", env={"MOCK_NO_DEVICE": "1"})
    assert (finished.code, finished.document) == (2, None)
    assert "the kernel c needs cuda" in finished.output


@needs_nvcc
def test_a_real_runtime_reports_its_failed_launch(make_suite, run_optest, tmp_path):
    make_suite({"specs/relu.yaml": SPEC + "    source: relu.cu\n", "relu.cu": CUDA})
    finished = run_optest("run")
    assert finished.code == 1, finished.output
    assert all("CudaError: CUDA driver" in each["message"] for each in finished.results), finished.output

    library = Library(build([tmp_path / "relu.cu"], [], tmp_path, "sm_90"), "relu.cu")
    assert len(list((tmp_path / "cache").rglob("*.so"))) == 1
    assert "is a __global__ function" in library.obstacle("mangled_kernel")
    assert "is a __global__ function" in library.obstacle("plain_kernel")
    assert library.obstacle("relu") is None
    assert type(library.arguments("relu", [None, None, 3])[2]).__name__ == "c_int"


def test_nvcc_is_never_given_what_its_shell_would_expand(tmp_path):
    with pytest.raises(OptestError, match="hands its arguments to a shell"):
        build([tmp_path / "relu.cu"], ["-DHOME=$HOME"], tmp_path, "sm_90")


def test_importing_the_backend_leaves_cuda_alone():
    code = "import optest.backends.c.backend; print('libcuda' in open('/proc/self/maps').read())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
