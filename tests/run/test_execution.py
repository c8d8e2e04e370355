"""The check `execution`: kernels that are right in a plain call, and wrong or unsteady in another."""

import importlib.util
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from optest.backends.calls import OUT_OF_MEMORY, Abort, Outcome, Request
from optest.ops.specs.suites import library
from optest.oracle.verdict import Verdict
from optest.run.execution import Execution

KERNELS = """
import os, threading
from concurrent.futures import ThreadPoolExecutor
import torch

POOL = ThreadPoolExecutor(1)

def in_thread(x, joined=False):
    out = torch.empty_like(x)
    (thread := threading.Thread(target=torch.sum, args=(x[None], 0), kwargs={"out": out})).start()
    thread.join(None if joined else 0.02)  # which is enough on an idle machine
    return out

def in_pool(x):
    out = torch.empty_like(x)
    task = POOL.submit(torch.sum, x[None], 0, out=out)
    try:
        task.result(0.02)
    except TimeoutError:
        pass
    return out

def racy_sum(x):
    order = torch.randperm(x.shape[-1], generator=torch.Generator().manual_seed(int.from_bytes(os.urandom(4))))
    return x[..., order.to(x.device)].sum(-1)

def steady_sum(x):
    return x.double().cumsum(-1)[..., -1].to(x.dtype)

def split_sum(x):
    return steady_sum(x) if len(x) > 4 else x[..., ::2].sum(-1) + x[..., 1::2].sum(-1)

def short_grid(x, crashes):
    if len(x) > 300 and crashes:
        os.abort()
    return torch.cat([x[:300], torch.zeros_like(x[300:])])

calls = 0
def sometimes_wrong(x):
    global calls
    calls += 1
    return steady_sum(x) + (calls == 9)

def custom(name, fake=torch.empty_like, body=torch.clone):
    def implementation(x: torch.Tensor) -> torch.Tensor:
        return body(x)
    op = torch.library.custom_op(f"mine::{name}", implementation, mutates_args=())
    if fake:
        op.register_fake(fake)
    return op

registered, without_fake = custom("registered"), custom("without_fake", None)
wrong_fake = custom("wrong_fake", lambda x: x.new_empty(7))
undeclared = custom("undeclared", body=lambda x: [x.clone(), x.zero_()][0])

def default_stream(x):
    with torch.cuda.stream(torch.cuda.default_stream()):
        return x * 1

def side_stream(x, joined=False):
    out, side = torch.empty_like(x), torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.mul(x, 1, out=out)
    if joined:
        torch.cuda.current_stream().wait_stream(side)
    return out

def waits(x):
    return x * (x.sum().item() != 12345)

seen = {}
def stale_in_a_graph(x):
    if not torch.cuda.is_current_stream_capturing():
        seen["x"] = x.clone()
    return seen["x"] * 1
"""
TUNED = """
import torch, triton, triton.language as tl

@triton.autotune(
    [triton.Config({"BLOCK": each}) for each in (4096, 8192, 16384)], key=[], do_bench=lambda call, **_: [1.0] * 3
)
@triton.jit
def copy(x, out, n, FAULT: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n), (at < n) & (tl.arange(0, BLOCK) < FAULT))

def launch(x, most):
    out = torch.empty_like(x)
    copy[lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)](x, out, x.numel(), most)
    return out
"""
CUDA = """
#include <cuda_runtime.h>
__global__ void copy_kernel(const float* x, float* out, long n) {
    long i = blockIdx.x * 256L + threadIdx.x;
    if (i < n) out[i] = x[i];
}
extern "C" void copy(const float* x, float* out, long n, cudaStream_t stream, int obeys) {
    copy_kernel<<<(n + 255) / 256, 256, 0, obeys ? stream : 0>>>(x, out, n);
}
"""
SPEC = "inputs: {{x: {{shape: [B, N]}}}}\ndtypes: [float32]\nreference: {}\n{}kernels: {}\n"


@pytest.fixture
def execute(make_suite, run_optest):
    def run(kernels, reference="x", keys="", device="cpu", env=None):
        spec = SPEC.format(reference, keys, json.dumps(kernels))
        make_suite(
            {
                "k.py": KERNELS,
                "tuned.py": TUNED,
                "copy.cu": CUDA,
                "specs/op.yaml": spec,
                "pyproject.toml": "[tool.optest]",
            }
        )
        finished = run_optest("run", "--check", "execution", "--level", "quick", "--device", device, env=env)
        return {each["kernel"]: each for each in finished.results}, finished

    return run


def torch_kernels(**calls):
    return {name: {"backend": "torch", "forward": call} for name, call in calls.items()}


def trials(record):
    return {each.get("trial", each["kind"]) for each in record.get("findings", ())}


def test_work_that_is_left_on_a_thread_fails(execute):
    found, _ = execute(torch_kernels(joined="k.in_thread(x, True)", thread="k.in_thread(x)", pool="k.in_pool(x)"))
    assert found["joined"]["status"] == "passed"
    assert found["thread"]["severity"] == found["pool"]["severity"] == "wrong"


def test_properties_are_measured_and_fail_only_where_they_are_promised(execute):
    kernels = torch_kernels(steady="k.steady_sum(x)", racy="k.racy_sum(x)", split="k.split_sum(x)")
    found, finished = execute(kernels, "x.sum(-1)")
    assert finished.code == 0
    assert found["steady"]["properties"] == {"batch_invariant": "kept", "deterministic": "kept"}
    assert found["racy"]["properties"]["deterministic"] == "broken"
    assert found["split"]["properties"] == {"batch_invariant": "broken", "deterministic": "kept"}
    assert "capturable: not measured" in finished.output
    found, finished = execute(kernels, "x.sum(-1)", "tolerance: {keeps: [deterministic]}\n")
    assert [found[name]["status"] for name in kernels] == ["passed", "failed", "passed"]
    assert "it does not keep `deterministic`" in finished.output


def test_an_op_whose_rows_depend_on_each_other_has_no_batch(execute):
    found, _ = execute(torch_kernels(scan="x.cumsum(0)"), "np.cumsum(x, 0)")
    assert found["scan"]["properties"] == {"deterministic": "kept"}


def test_each_result_of_a_repeated_call_is_judged(execute):
    found, _ = execute(torch_kernels(flaky="k.sometimes_wrong(x)"), "x.sum(-1)")
    assert trials(found["flaky"]) == {"repeats"}
    assert found["flaky"]["properties"]["deterministic"] == "rarely broken"


def test_a_wrong_result_or_a_crash_in_a_larger_batch_fails(execute):
    found, _ = execute(torch_kernels(wrong="k.short_grid(x, False)", crash="k.short_grid(x, True)"))
    assert [trials(found[name]) for name in ("wrong", "crash")] == [{"batch"}] * 2
    assert "batch_invariant" not in found["crash"]["properties"]


def test_a_wrong_shape_or_dtype_in_a_larger_batch_fails(execute):
    found, _ = execute(torch_kernels(shape="x[:300] * 1", dtype="x.half() if len(x) > 300 else x * 1"))
    for kind, record in found.items():
        assert [(each["kind"], each["trial"]) for each in record["findings"]] == [(kind, "batch")]
        assert "batch_invariant" not in record["properties"]


def test_a_trial_that_lacks_memory_leaves_the_case_unjudged():
    plain, lacking = Outcome(), Outcome(abort=Abort("out_of_memory", OUT_OF_MEMORY))
    op, session = library().load("relu"), SimpleNamespace(run=lambda request, timeout: lacking)
    job = SimpleNamespace(op=op, kernel=op.kernels[0], dtype="float32", timeout_of=lambda case: 1)
    request = Request("float32", {}, {}, (), (), {})
    verdict = Execution(job, None, request, plain, Verdict(judged=1), session, None, dict).verdict()
    assert (verdict.judged, verdict.skipped) == (0, OUT_OF_MEMORY)


@pytest.mark.parametrize(("op", "dtype"), [("roll", "bool"), ("adamw", "float32")])
def test_other_batches_do_not_blame_rows_that_agreed_by_chance_or_an_update_in_place(run_optest, op, dtype):
    finished = run_optest("run", op, "--dtype", dtype, "--check", "execution", "--device", "cpu")
    assert (finished.code, finished.statuses) == (0, {"passed"}), finished.output


def test_a_wrong_registration_fails_and_a_missing_one_does_not(execute):
    names = ("registered", "without_fake", "wrong_fake", "undeclared")
    found, _ = execute(torch_kernels(**{name: f"k.{name}(x.clone())" for name in names}))
    assert [trials(found[name]) for name in names] == [set(), set(), {"registration"}, {"registration"}]
    assert "fake tensor registration of the op mine::wrong_fake" in found["wrong_fake"]["message"]
    assert "schema registration of the op mine::undeclared" in found["undeclared"]["message"]


@pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="Triton is not installed")
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_wrong_configuration_that_the_autotuner_does_not_pick_is_named(execute, device):
    kernels = torch_kernels(sound="tuned.launch(x, 16384)", faulty="tuned.launch(x, 8192)")
    found, _ = execute(kernels, device=device, env={"TRITON_INTERPRET": int(device == "cpu")})
    assert found["sound"]["status"] == "passed"
    assert trials(found["faulty"]) == {"autotune"}
    assert "in copy with BLOCK=16384" in found["faulty"]["message"]
    assert "BLOCK=8192" not in found["faulty"]["message"]


@pytest.mark.gpu
def test_streams_and_graphs_of_torch_kernels(execute):
    names = ("default_stream", "side_stream", "waits", "stale_in_a_graph")
    kernels = torch_kernels(plain="x * 1", joined="k.side_stream(x, True)", **{name: f"k.{name}(x)" for name in names})
    found, _ = execute(kernels, device="cuda")
    for name, capturable in {"plain": "kept", "joined": "kept", "waits": "broken"}.items():
        assert (found[name]["status"], found[name]["properties"]["capturable"]) == ("passed", capturable)
    assert "stream" in trials(found["default_stream"])
    assert "unjoined" in trials(found["side_stream"])
    assert trials(found["stale_in_a_graph"]) == {"graph"}


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("name", "trial"), [("torch.clone", None), ("k.default_stream", "stream"), ("k.stale_in_a_graph", "graph")]
)
def test_streams_and_graphs_of_a_model_sized_example(make_suite, name, trial):
    script = f"""
import k, optest, torch
def kernel(x):
    assert x.shape == (2048, 4096)
    return {name}(x)
if __name__ == "__main__":
    x = torch.randn(2048, 4096, device="cuda")
    optest.check(kernel, reference=torch.clone, inputs=(x,), checks=["execution"], json="results.json")
"""
    folder = make_suite({"k.py": KERNELS, "script.py": script})
    subprocess.run([sys.executable, "script.py"], cwd=folder, check=not trial)
    (record,) = json.loads((folder / "results.json").read_text())["results"]
    assert trial in trials(record) if trial else record["properties"] == {"capturable": "kept", "deterministic": "kept"}


@pytest.mark.gpu
def test_a_cuda_kernel_that_takes_the_stream_must_launch_on_it(execute):
    calls = {"obeys": "copy(x, out, x.size, stream, 1)", "ignores": "copy(x, out, x.size, stream, 0)"}
    found, _ = execute(
        {name: {"backend": "c", "source": "copy.cu", "forward": each} for name, each in calls.items()}, device="cuda"
    )
    assert (found["obeys"]["status"], found["obeys"]["properties"]["capturable"]) == ("passed", "kept")
    assert "stream" in trials(found["ignores"])
