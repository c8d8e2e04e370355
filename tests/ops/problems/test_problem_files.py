import copy
import json
import sys
from pathlib import Path

import pytest

from optest.errors import OptestError
from optest.ops.problems.catalogue import submissions

torch = pytest.importorskip("torch")

from optest.ops.problems.guesses import guessed  # noqa: E402
from optest.ops.problems.loading import load_problem, load_solution  # noqa: E402
from optest.ops.problems.tolerances import BenchmarkRule  # noqa: E402

FILES = {
    "definition": {
        "name": "twice",
        "axes": {"n": {"type": "var"}, "m": {"type": "expr", "expression": "(n + 1) // 2 * 2**1"}},
        "inputs": {"x": {"shape": ["n", "m"], "dtype": "float16"}},
        "outputs": {"y": {"shape": ["n", "m"], "dtype": "float16"}},
        "reference": "def run(x): return 2 * x",
    },
    "workload": {"axes": {"n": 3}, "inputs": {"x": {"type": "random"}}, "tolerance": {"max_atol": 0.5}},
    "solution": {
        "definition": "twice",
        "sources": [{"path": "a.py", "content": "def f(x): return x + x"}],
        "spec": {"languages": ["pytorch"], "entry_point": "a.py::f"},
    },
}


def load(folder, path=(), value=None):
    """With one field changed, or for None, dropped."""
    files = owner = copy.deepcopy(FILES)
    for key in path[:-1]:
        owner = owner[key]
    if path and value is None:
        del owner[path[-1]]
    elif path:
        owner[path[-1]] = value
    for name, each in files.items():
        (folder / f"{name}.json{'l' * (name == 'workload')}").write_text(json.dumps(each))
    problem = load_problem(folder / "definition.json", "twice", None)
    inputs = problem.workloads[0].draw(0, "cpu")
    problem.build(0)(*inputs)
    return problem, inputs, load_solution(folder / "solution.json", problem, "cpu")


def test_a_definition_gives_its_inputs_and_its_rule(tmp_path):
    problem, (x,), program = load(tmp_path)
    assert (x.shape, x.dtype, program.fills_outputs) == ((3, 4), torch.float16, True)
    assert problem.workloads[0].rule == BenchmarkRule("SOL-ExecBench", 10, 0.5, 1e-2, 0.99)


def test_a_solution_for_tvm_ffi_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tvm_ffi", None)
    with pytest.raises(OptestError, match=r"`spec\.binding`.*pip install apache-tvm-ffi"):
        load(tmp_path, ("solution", "spec"), {"language": "cpp", "entry_point": "a.py::f"})


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("input_layernorm_weight", lambda x: (x == 1).all()),
        ("q_proj_weight", lambda x: 0.1 < x.std() < 0.15),
        ("rstd", lambda x: (x > 0).all()),
        ("A", lambda x: (x < 0).all()),
        ("causal_mask", lambda x: x[5, 5] == 0 > x[5, 6]),
        ("hidden", lambda x: 0.9 < x.std() < 1.1),
    ],
)
def test_sol_guesses_an_inputs_values_from_its_name(name, holds):
    assert holds(guessed(name, "", torch.randn(64, 64, generator=torch.Generator().manual_seed(0))))


STORED = {"type": "safetensors", "tensor_key": "x"}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("definition", "axes"), None, "definition.json: `axes` is missing"),
        (("definition", "axes", "n", "type"), "vary", "`axes.n.type`: unknown type of axis 'vary'; did you mean 'var'"),
        (("definition", "axes", "m", "expression"), "open('x')", "`axes.m.expression`: only axes, numbers and"),
        (("definition", "axes", "m", "expression"), "m + 1", "`axes.m.expression`: 'm' is no axis, or is defined by"),
        (("definition", "axes", "m", "expression"), "9**9**9**9", "`axes.m.expression`: it cannot be evaluated"),
        (("definition", "axes", "m", "expression"), "n / 2", "`axes.m.expression`: it gives 1.5"),
        (("definition", "inputs", "x", "shape"), ["n", "k"], "`inputs.x.shape[1]`: unknown axis 'k'"),
        (("definition", "inputs", "x", "shape"), "n", '`inputs.x.shape`: expected a list, found "n"'),
        (("definition", "inputs", "x", "dtype"), "float6", "`inputs.x.dtype`: unknown dtype"),
        (("definition", "inputs", "x"), {"shape": [], "dtype": "float4_e2m1"}, "`inputs.x.shape`: float4 comes in"),
        (("definition", "inputs", "x"), {"shape": ["n"], "dtype": "float4_e2m1"}, "`inputs.x.shape`: float4 comes in"),
        (("definition", "reference"), "def run(): pass", "`inputs`: the reference is called with (x), and takes ()"),
        (("definition", "custom_inputs_entrypoint"), "run", "`custom_inputs_entrypoint`: the reference is called"),
        (("definition", "outputs", "z"), {"shape": [], "dtype": "bool"}, "`outputs`: it lists 2"),
        (("definition", "reference"), "def run(", "`reference` raised SyntaxError"),
        (("definition", "reference"), "x = 1", "`reference`: the reference defines no function 'run'"),
        (("definition", "custom_inputs_entrypoint"), "make", "`custom_inputs_entrypoint`: the reference defines no"),
        (("workload", "axes", "n"), None, "workload.jsonl:1: `axes.n` is missing"),
        (("workload", "axes", "n"), -1, "`axes.n`: expected a whole number"),
        (("workload", "axes", "n"), 2**40, "`axes`: the inputs would have"),
        (("workload", "inputs", "w"), {"type": "random"}, "`inputs.w`: the definition has no such input"),
        (("workload", "inputs", "x"), {"type": "custom"}, "`inputs.x.type`: the definition has no `custom_inputs"),
        (("workload", "inputs", "x"), {"type": "scalar"}, "`inputs.x.value` is missing"),
        (("workload", "inputs", "x"), STORED | {"path": "none"}, "`inputs.x.path`: there is no none"),
        (("workload", "inputs", "x"), STORED | {"path": "solution.json"}, "solution.json is no safetensors file"),
        (("workload", "tolerance", "max_atol"), "big", "`tolerance.max_atol`: expected a number"),
        (("solution", "sources", 0, "path"), "../a.py", "`sources[0].path`: expected a relative path"),
        (("solution", "sources", 0, "content"), None, "`sources[0].content` is missing"),
        (("solution", "spec", "entry_point"), "b.py::f", "`spec.entry_point`: expected FILE::FUNCTION"),
        (("solution", "spec", "languages"), ["rust"], "`spec.languages[0]`: unknown language"),
        (("solution", "spec", "binding"), "ctypes", "`spec.binding`: unknown binding"),
        (("solution",), [], "solution.json: expected an object"),
    ],
)
def test_a_malformed_file_is_refused_by_its_field(tmp_path, path, value, message):
    with pytest.raises(OptestError) as raised:
        load(tmp_path, path, value)
    assert message in str(raised.value)


def test_inputs_in_another_order_than_the_references_are_refused(tmp_path):
    inputs = dict.fromkeys("xw", FILES["definition"]["inputs"]["x"])
    with pytest.raises(OptestError, match=r"`inputs`: the reference is called with \(x, w\), and takes \(w, x\)"):
        load(tmp_path, ("definition",), FILES["definition"] | {"inputs": inputs, "reference": "run = lambda w, x: x"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class Model: pass", "`get_inputs` is missing"),
        ("\n1 / 0", "problem.py:2: the problem raised ZeroDivisionError"),
        ("Model = get_init_inputs = list\ndef get_inputs(): return 1", "`get_inputs` must return a list, not int"),
    ],
)
def test_a_malformed_kernelbench_problem_is_refused(tmp_path, text, message):
    (tmp_path / "problem.py").write_text(text)
    with pytest.raises(OptestError) as raised:
        load_problem(tmp_path / "problem.py", "problem", None).workloads[0].draw(0, "cpu")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("rule", "accepts"),
    [
        (BenchmarkRule("KernelBench", 1), True),  # the two tolerances add up
        (BenchmarkRule("FlashInfer-Bench", 1), False),  # either must do alone
        (BenchmarkRule("SOL-ExecBench", 1, 1e-3, 0, matched=0.5), True),
        (BenchmarkRule("SOL-ExecBench", 1, 1e-3, 0, matched=0.5, cap=0.01), False),
    ],
)
def test_each_benchmark_has_its_own_rule(rule, accepts):
    assert rule.accepts(torch.tensor([1.015, 1.0, 1.0]), torch.ones(3)) is accepts


def test_solutions_find_their_problems_by_name(make_suite, tmp_path, monkeypatch):
    problems = ["bench/level1/1_Relu.py", "bench/level1/1_Relu_Add.py", "bench/level2/1_Conv.py"]
    solutions = ["runs/1_Relu_Add_v2.py", "runs/1_Relu/a b.py", "runs/level_2_problem_1_sample_0_kernel.py"]
    files = dict.fromkeys(problems, "class Model: pass") | dict.fromkeys(solutions, "class ModelNew: pass")
    monkeypatch.chdir(make_suite(files | {"runs/1_Conv_cut.py": "clas", "runs/setup.py": ""}))
    assert [(each.problem_name, each.name) for each in submissions(Path("bench"), [Path("runs")])] == [
        ("1_Conv", "1_Conv_cut"),
        ("1_Conv", "level_2_problem_1_sample_0_kernel"),
        ("1_Relu", "a_b"),
        ("1_Relu_Add", "1_Relu_Add_v2"),
    ]
