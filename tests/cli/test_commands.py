import json
import re
import shlex

import pytest

RELU = """\
inputs:
  x: {shape: any}                 # the engine sweeps ranks, tails, 0-size and layouts
dtypes: [float64, float32, float16, bfloat16]
reference: np.maximum(x, 0)
tolerance: exact
grad: [x]
kernels:
  torch: torch.relu(x)
  paddle: paddle.nn.functional.relu(x)
  jax: jax.nn.relu(x)
"""
SCALED_MATMUL = """\
inputs:
  x: {shape: [M, K]}
  w: {shape: [K, N], range: [-1, 1]}
attrs:
  scale: [1.0, 0.125]             # the first value is the default
dtypes: [float32, float16, bfloat16]
reference: reference.products.scaled_matmul(x, w, scale)
accumulates: K                    # terms summed into one output; optional
tolerance:                        # optional: the default is derived
  float16: {rtol: 1e-2, atol: 1e-2, reason: partial sums are kept in float16}
cases:                            # in addition to the engine's sweep
  - {M: 3, K: 4099, N: 5}
zero_size:                        # likewise; `raises: true` where an error is right
  - {M: 3, K: 0, N: 5}
grad: [x, w]
kernels:
  torch: my_kernels.scaled_matmul(x, w, scale)
"""
DOUBLE = """\
aliases: [twice]
inputs: {x: {shape: [N]}}
dims: {N: {max: 9}}
dtypes: [float32, float16]
reference: 2 * x
kernels:
  numpy: x + x
"""
KERNELS = "def sound(x): return x + x\ndef tail(x): return x * (2 if x.size < 9 else 3)\n"


@pytest.fixture
def suite(numpy_suite):
    return numpy_suite({"specs/simple/double.yaml": DOUBLE, "mine.py": KERNELS})


def test_a_users_suite_on_torch(make_suite, run_optest):
    product = "def scaled_matmul(x, w, scale):\n    return x @ w * scale\n"
    specs = {"specs/activation/relu.yaml": RELU, "specs/scaled_matmul.yaml": SCALED_MATMUL}
    make_suite(specs | {"reference/products.py": product, "my_kernels.py": product})
    where = "values == 'normal' and (x.size < 20 and size < 20 or x.shape == (3, 4099))"
    run = run_optest("run", "--backend", "torch", "--device", "cpu", "--dtype", "bf16", "--where", where)
    assert (run.code, run.statuses - {"skipped"}) == (0, {"passed"}), run.output
    ids = {each["id"] for each in run.results}
    assert "relu/torch/bfloat16/double_gradient/3x5-normal-grad2" in ids
    assert "scaled_matmul/torch/bfloat16/forward/3x4099_4099x5-normal" in ids
    assert "scaled_matmul/torch/bfloat16/zero_size/3x0_0x5-normal" in ids
    assert "--backend paddle (relu)" in run.output


def test_results_are_strict_json_with_a_status_for_every_planned_case(suite, run_optest):
    run = run_optest("run", "twice", "--kernel", "x * np.inf", "--json", "out.json")
    document = json.loads((suite / "out.json").read_text(), parse_constant=pytest.fail)
    assert run.code == 1
    assert (document["version"], document["environment"]["backends"]["numpy-cpu"]["version"]) == (1, "1.5.2")
    assert document["planned"] == len({each["id"] for each in document["results"]}) > 100
    fields = {"id", "op", "backend", "kernel", "device", "dtype", "check", "status", "message"}
    assert all(each.keys() >= fields and each["op"] == "double" for each in document["results"])


def test_every_rerun_line_reruns_its_case(suite, run_optest):
    run = run_optest("run", "double", "--kernel", "mine:tail", "--seed", "7", "--where", "N != 2 and dtype != 'bool'")
    lines = [line.partition("rerun: optest ")[2] for line in run.output.splitlines() if "rerun:" in line]
    assert (run.code, bool(lines)) == (1, True)
    for line in lines:
        again = run_optest(*shlex.split(line))
        (result,) = again.results
        assert (again.code, result in run.results) == (1, True)


def test_narrowing(suite, run_optest):
    run = run_optest("run", "--dtype", "HALF", "--check", "zero-size,forward", "--where", "N < 3")
    assert run.code == 0
    assert {(each["dtype"], each["check"]) for each in run.results} == {
        ("float16", "zero_size"),
        ("float16", "forward"),
    }
    assert "outside `N < 3` (double: " in run.output
    assert run_optest("run", "--case", run.results[0]["id"]).results == run.results[:1]


def test_stopping_at_the_first_failure_says_what_did_not_run(suite, run_optest):
    run = run_optest("run", "double", "--kernel", "mine:tail", "-x")
    assert (run.code, run.results[-1]["status"]) == (1, "failed")
    assert f"1 failed, {run.document['planned'] - len(run.results)} not run" in run.output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("doubel", "unknown op 'doubel'; did you mean 'double'?"),
        ("--dtype flaot32", "did you mean 'float32'?"),
        ("--dtype int8", "double does not declare int8"),
        ("--check froward", "did you mean 'forward'?"),
        ("--check gradient", "nothing to run"),
        ("--backend torch", "nothing to run: no torch kernel"),
        ("--case 3-nromal", "did you mean '3-normal'?"),
        ("--case 10-normal", "unknown case '10-normal'"),  # past the spec's `dims`
        ("--case ''", "unknown case ''"),
        ("--where 'N > 9'", "nothing to run: outside `N > 9`"),
        ("--where 'n > 1'", "--where: unknown name 'n'; did you mean 'N'?"),
        ("--kernel mine:sond", "did you mean 'sound'?"),
        ("--kernel 'mine.sond(x)'", "did you mean 'sound'?"),
        ("--json missing/out.json", "there is no folder missing"),
    ],
)
def test_a_wrong_flag_is_one_line_and_exit_2(suite, run_optest, arguments, cause):
    run = run_optest("run", *shlex.split(arguments))
    assert (run.code, run.document, run.output.count("\n")) == (2, None, 1), run.output
    assert cause in run.output


def test_a_reference_that_raises_late_is_no_verdict_and_the_results_so_far_are_kept(numpy_suite, run_optest):
    reference = "def double(x):\n    assert x.size, 'empty'\n    return 2 * x\n"
    numpy_suite({"specs/op.yaml": DOUBLE.replace("2 * x", "reference.m.double(x)"), "reference/m.py": reference})
    run = run_optest("run")
    assert (run.code, run.statuses) == (2, {"passed"})
    assert "specs/op.yaml:5: reference.m.double(x) raised AssertionError: empty (at reference/m.py:2)" in run.output
    assert "Traceback" not in run.output


def test_a_run_that_judged_nothing_does_not_pass(numpy_suite, run_optest):
    numpy_suite({"specs/op.yaml": DOUBLE + "outputs: {out: {ignore: True}}"})
    run = run_optest("run", "--check", "forward")
    assert (run.code, run.statuses) == (2, {"skipped"})


def test_list(suite, run_optest):
    listed = {"op": "double", "aliases": ["twice"], "family": "simple", "dtypes": ["float32", "float16"]}
    assert json.loads(run_optest("list", "--json").output) == [listed | {"backends": ["numpy"]}]
    assert run_optest("list", "softmax").output.splitlines()[1].split()[:2] == ["softmax", "activation"]


@pytest.mark.parametrize("workers", [1, 2])
def test_lint_reports_every_file(suite, make_suite, run_optest, workers):
    assert (run_optest("lint").code, (suite / "generated_tests").exists()) == (0, False)
    make_suite({"specs/a.yaml": "input: 1", "specs/b.yaml": "a:\n\tb: 1", "pyproject.toml": "[tool.optest]\nsed = 1"})
    run = run_optest("lint", "-n", workers)
    assert run.code == 2
    places = sorted(line.partition(": ")[0] for line in run.output.splitlines())
    assert places == ["3 specs, 3 problems", "pyproject.toml:2", "specs/a.yaml:1", "specs/b.yaml:2"]


def test_lint_lists_the_pairs_that_are_met_and_those_that_the_spec_rules_out(numpy_suite, run_optest):
    numpy_suite({"specs/op.yaml": DOUBLE + "attrs: {a: [0, 1], b: [0, 1]}\nrequires: not (a and b)\n"})
    run = run_optest("lint", "--coverage", "op")
    assert run.code == 0, run.output
    forward = run.output.partition("op float32 special_values")[0]
    assert re.match(r"op float32 forward: \d+ cases meet \d+ levels, \d+ pairs", forward), forward
    assert "  met: choice of a #1 (0) with choice of b: #1 (0); #2 (1)\n" in forward
    assert "  ruled out: choice of a #2 (1) with choice of b: #2 (1)\n" in forward


def test_a_case_that_was_never_planned_runs_by_its_name(suite, run_optest):
    assert not [each for each in run_optest("run").results if each["case"] == "7-ascending-column"]
    for kernel, status in {"numpy": "passed", "x + x * (N != 7)": "failed"}.items():
        run = run_optest("run", "double", "--kernel", kernel, "--dtype", "float32", "--case", "7-ascending-column")
        assert [(each["check"], each["status"]) for each in run.results] == [("layout", status)], run.output


def test_generate(suite, run_optest):
    run = run_optest("generate")
    assert (run.code, run.output) == (0, "1 test file in generated_tests\n")
    assert (suite / "generated_tests/test_double.py").is_file()
