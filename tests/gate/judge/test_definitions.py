import gc
import json
import weakref

import pytest

REFERENCE = """
import torch
def run(table, rows, scale):
    picked = table[rows.long()].float() * scale
    return picked.to(table.dtype), picked.logsumexp(1)
"""
GATHER = {
    "name": "gather",
    "axes": {"n": {"type": "var"}, "v": {"type": "const", "value": 9}, "d": {"type": "const", "value": 16}},
    "inputs": {
        "table": {"shape": ["v", "d"], "dtype": "bfloat16"},
        "rows": {"shape": ["n"], "dtype": "int32"},
        "scale": {"shape": None, "dtype": "float32"},
    },
    "outputs": {"picked": {"shape": ["n", "d"], "dtype": "bfloat16"}, "lse": {"shape": ["n"], "dtype": "float32"}},
    "reference": REFERENCE,
}
FILLING = """
from .parts.scaling import scaled
def entry(table, rows, scale, picked, lse):
    values = scaled(table[rows.long()], scale)
    picked.copy_(values)
    {}
"""
GATE = {
    "name": "gate",
    "axes": {"b": {"type": "var"}, "h": {"type": "const", "value": 4100}, "w": {"type": "expr", "expression": "2 * h"}},
    "inputs": {"x": {"shape": ["b", "w"], "dtype": "float32"}},
    "outputs": {"y": {"shape": ["b", "h"], "dtype": "float32"}},
    "custom_inputs_entrypoint": "inputs",
    "reference": """
import torch
def inputs(axes, device): return {"x": torch.randn(axes["b"], axes["w"], device=device)}
def run(x): return x.chunk(2, 1)[0] * x.chunk(2, 1)[1]
""",
}
NVFP4 = {
    "name": "nvfp4",
    "axes": {"m": {"type": "var"}},
    "inputs": {"x": {"shape": ["m", "64"], "dtype": "bfloat16"}, "w": {"shape": ["8", "64"], "dtype": "float4_e2m1"}},
    "outputs": {"y": {"shape": ["m", "8"], "dtype": "bfloat16"}},
    "reference": """
import torch
def run(x, w):
    signs = (2 + 8 * (x < 0)).to(torch.uint8)
    codes = (signs[:, ::2] + 16 * signs[:, 1::2]).view(torch.float4_e2m1fn_x2)
    ones = torch.ones(512, device=x.device).to(torch.float8_e4m3fn)
    return torch._scaled_mm(codes, w.T, ones, ones, out_dtype=torch.bfloat16)
""",
}
LAYER = {
    "name": "layer",
    "axes": {"m": {"type": "var"}, "n": {"type": "const", "value": 2100}},
    "inputs": {name: {"shape": [rows, "n"], "dtype": "float32"} for name, rows in (("w", "n"), ("x", "m"))},
    "outputs": {"y": {"shape": ["m", "n"], "dtype": "float32"}},
    "reference": "def run(w, x):\n    assert len(w) == 2100\n    return x + w[7]",
}
DECODING = """
import torch
def entry(x, w, y):
    assert w.dtype == torch.float4_e2m1fn_x2
    pairs, grid = w.view(torch.uint8).long(), torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    y.copy_(torch.where(x < 0, -1.0, 1.0) @ torch.cat([grid, -grid])[torch.stack([{}], -1).flatten(1)].T)
"""
REORDERING = "def entry(w, x, y): y.copy_(x + w[7]); w[:2] = w[:2].flip(0)"
REMEMBERING = "rows = {}\ndef entry(w, x, y): y.copy_(x + rows.setdefault(w.data_ptr(), w[7] + 0))"
TVM_FFI = """
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>
void entry(tvm::ffi::TensorView x, tvm::ffi::TensorView y) {
  auto in = static_cast<float*>(x.data_ptr()), out = static_cast<float*>(y.data_ptr());
  for (int64_t at = 0, h = y.size(1); at < y.numel(); at++) out[at] = in[at + at / h * h] * in[at + at / h * h + h];
}
TVM_FFI_DLL_EXPORT_TYPED_FUNC(entry, entry);
"""


def solution(name, definition, sources, **spec):
    files = [{"path": path, "content": text} for path, text in sources.items()]
    return {"name": name, "definition": definition, "sources": files, "spec": {"entry_point": "main.py::entry", **spec}}


def trace(count):
    stored = {"type": "safetensors", "path": "./blob/rows.safetensors", "tensor_key": f"rows{count}"}
    inputs = {"table": {"type": "random"}, "rows": stored, "scale": {"type": "scalar", "value": 0.5}}
    return json.dumps(
        {"definition": "gather", "workload": {"uuid": f"u{count}", "axes": {"n": count}, "inputs": inputs}}
    )


@pytest.fixture(scope="module")
def run(new_folder):
    parts = {"parts/scaling.py": "def scaled(x, scale): return x.float() * scale"}
    returning = REFERENCE.replace("def run", "def entry")
    product = "def entry(x, y): y.copy_(x.chunk(2, 1)[0] * x.chunk(2, 1)[1]){}"
    solutions = [
        solution(
            "fills", "gather", {"main.py": FILLING.format("lse.copy_(values.logsumexp(1))"), **parts}, language="python"
        ),
        solution("forgets", "gather", {"main.py": FILLING.format(""), **parts}, language="python"),
        solution("returns", "gather", {"main.py": returning}, language="triton", destination_passing_style=False),
        solution("gpu", "gather", {"main.py": ""}, language="cuda", binding="torch"),
        solution("product", "gate", {"main.py": product.format("")}, languages=["pytorch"]),
        solution("last_wrong", "gate", {"main.py": product.format("; y[:, -1] = 0")}, languages=["pytorch"]),
        solution("low_first", "nvfp4", {"main.py": DECODING.format("pairs & 15, pairs >> 4")}, language="python"),
        solution("high_first", "nvfp4", {"main.py": DECODING.format("pairs >> 4, pairs & 15")}, language="python"),
        solution("reads", "layer", {"main.py": "def entry(w, x, y): y.copy_(x + w[7])"}, language="python"),
        solution("writes", "layer", {"main.py": "def entry(w, x, y): y.copy_(x + w[7]); w[0] = 0"}, language="python"),
        solution("reorders", "layer", {"main.py": REORDERING}, language="python"),
        solution("remembers", "layer", {"main.py": REMEMBERING}, language="python"),
        solution("tvm_ffi", "gate", {"main.cc": TVM_FFI}, language="cpp", entry_point="main.cc::entry"),
    ]
    files = {f"solutions/{each['name']}.json": each for each in solutions}
    files |= {"definitions/misc/gather.json": GATHER, "workloads/misc/gather.jsonl": f"{trace(5)}\n{trace(12)}\n"}
    files["gate/definition.json"] = GATE
    files["gate/workload.jsonl"] = {"uuid": "u", "axes": {"b": 130}, "inputs": {"x": {"type": "custom"}}}
    files |= {"nvfp4/definition.json": NVFP4, "nvfp4/workload.jsonl": {"axes": {"m": 5}, "inputs": {}}}
    files |= {"layer/definition.json": LAYER, "layer/workload.jsonl": {"axes": {"m": 2}, "inputs": {}}}
    folder = new_folder(files)
    safetensors, torch = pytest.importorskip("safetensors.torch"), pytest.importorskip("torch")
    (folder.path / "blob").mkdir()
    rows = {f"rows{count}": (torch.arange(count, dtype=torch.int32) * 4 + 1) % 9 for count in (5, 12)}
    safetensors.save_file(rows, folder.path / "blob/rows.safetensors")
    return folder.judge(".", "solutions", "--seed", 2)


@pytest.mark.parametrize("name", ["fills", "returns"])
def test_a_flashinfer_solution_passes_in_each_workload(run, name):
    found = run[name]
    assert (found["verdict"], found["benchmark"], found["benchmark_accepts"]) == ("passed", "FlashInfer-Bench", True)
    assert {each["case"].rpartition("-")[2] for each in run.records(name)} == {"workload1", "workload2"}


def test_an_output_that_is_not_filled_fails(run):
    assert (run["forgets"]["verdict"], run["forgets"]["benchmark_accepts"]) == ("failed", False)
    assert "out_lse never written" in run["forgets"]["cause"]


def test_a_solution_that_needs_a_gpu_gets_no_verdict_without_one(run):
    assert (run["gpu"]["verdict"], "`spec.language`: cuda needs a GPU" in run["gpu"]["cause"]) == ("none", True)


def test_float4_inputs_and_products_are_judged(run):
    assert [run[name]["verdict"] for name in ("low_first", "high_first")] == ["passed", "failed"], run.output


def test_a_large_weight_is_sent_once_and_may_not_be_changed(run):
    assert (run["reads"]["verdict"], "1 large weight" in run["reads"]["notes"][0]) == ("passed", True), run.output
    assert all("it has changed its argument 1" in run[name]["cause"] for name in ("writes", "reorders"))


def test_a_large_weight_gets_new_values_in_its_memory(run):
    assert [each["case"].rpartition("-")[2] for each in run.failures("remembers")] == ["other_weights"], run.output


def test_a_large_weight_of_ones_is_redrawn():
    torch, weights = pytest.importorskip("torch"), pytest.importorskip("optest.ops.problems.weights")
    assert [*weights.to_hold({0: torch.ones(2**16), 1: torch.rand(2**22 + 1)}, lambda: None)] == [1]


def test_a_solution_is_built_with_tvm_ffi(run):
    pytest.importorskip("tvm_ffi")
    assert run["tvm_ffi"]["verdict"] == "passed", run.output


def test_sols_rule_forgives_one_element_in_a_hundred(run):
    assert run["product"]["verdict"] == "passed", run.output
    found = run["last_wrong"]
    assert (found["verdict"], found["benchmark"], found["benchmark_accepts"]) == ("failed", "SOL-ExecBench", True)


def test_a_workloads_weights_are_freed_before_the_next_are_drawn(new_folder, monkeypatch):
    from optest.backends.solutions.sessions import SolutionSessions
    from optest.gate.judge.model import Options
    from optest.gate.judge.referee import Referee
    from optest.ops.problems.loading import load_problem

    monkeypatch.setattr("optest.ops.tracing.weights.LEAST_ELEMENTS", 2**20)
    monkeypatch.setattr("gc.unfreeze", lambda: None)
    gc.freeze()  # as in `Folder.optest`
    folder = new_folder({"definition.json": LAYER, "workload.jsonl": {"axes": {"m": 2}, "inputs": {}}})
    problem = load_problem(folder.path / "definition.json", "layer", None)
    with Referee(Options("cpu", 0), SolutionSessions()) as referee:
        first = weakref.ref(referee.reading(problem, 0, frozenset()).reader.held[0].untyped_storage())
        referee.reading(problem, 1, frozenset())
        is_freed = first() is None
    monkeypatch.undo()
    gc.unfreeze()
    assert is_freed
