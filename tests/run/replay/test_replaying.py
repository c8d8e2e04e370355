"""Calls put to sound and wrong kernels."""

import json

import pytest

from optest.backends.sessions import Sessions
from optest.cli.replay_sources import numbered_lines
from optest.cli.replayer import Replayer
from optest.errors import OptestError
from optest.ops.specs.suites import library
from optest.run.replay import allowance
from optest.run.replay.model import Call, Operand
from optest.run.selection import Selection

pytest.importorskip("torch")
CRASH = "os.abort() or x"


@pytest.fixture(scope="module")
def replay():
    with Sessions() as sessions:

        def run(op, operands, kernel=None, **fields):
            operands = {
                leaf: each if isinstance(each, Operand) else Operand("float32", each) for leaf, each in operands.items()
            }
            replayer = Replayer(Selection(device="cpu", kernel=kernel), sessions)
            return replayer.record(Call(1, library().load(op), operands, **fields), "torch")

        yield run


def test_the_kernel_gets_the_calls_strides(replay):
    x = Operand("float32", (4, 3, 5), (1, 0, 8))
    assert replay("relu", {"x": x}, "torch.relu(x) * (x.stride() == (1, 0, 8))")["status"] == "passed"
    assert replay("relu", {"x": x}, "torch.relu(x.as_strided(x.shape, (8, 0, 1)))")["status"] == "failed"


def test_the_kernel_gets_the_calls_attrs_values_and_dtypes(replay):
    kernel = "torch.nn.functional.leaky_relu(x, negative_slope) * (negative_slope == 0.375)"
    assert replay("leaky_relu", {"x": (9,)}, kernel, attrs={"negative_slope": 0.375})["status"] == "passed"
    operands = {"x": Operand("bfloat16", (9,)), "y": Operand("float32", (1,), values=2.5)}
    found = replay("add", operands, "(x.float() + 2.5) * (x.dtype == torch.bfloat16)")
    assert (found["status"], found["dtype"]) == ("passed", "float32")


def test_an_attr_that_the_kernel_does_not_name_is_not_ignored(replay):
    found = replay("leaky_relu", {"x": (9,)}, "torch.nn.functional.leaky_relu(x)", attrs={"negative_slope": 0.5})
    assert (found["status"], found["message"]) == ("skipped", "the kernel does not name negative_slope")


def test_only_the_gradients_asked_for_are_judged(replay):
    kernel, operands = "x * y.detach() + 0 * y", {"x": (4, 5), "y": (5,)}
    sound, wrong = (replay("multiply", operands, kernel, wrt=wrt) for wrt in (("x",), ("x", "y")))
    assert (sound["status"], sound["gradients"]) == ("passed", True)
    assert (wrong["status"], wrong["check"], wrong["findings"][0]["subject"]) == ("failed", "gradient", "grad_y")


@pytest.mark.parametrize(("kernel", "status"), [(None, "passed"), ("x.clone()", "failed"), (CRASH, "crashed")])
def test_an_invalid_call_must_raise(replay, kernel, status):
    assert replay("add", {"x": (2, 3), "y": (0,)}, kernel, vetted=False)["status"] == status


def test_a_call_that_a_program_made_is_never_taken_for_invalid(replay):
    found = replay("det", {"x": (2, 3)})
    assert found["status"] == "skipped" and "does not cover" in found["message"]


@pytest.mark.parametrize(("kernel", "status"), [("x.clone()", "skipped"), (CRASH, "crashed")])
def test_outside_the_spec_only_a_crash_is_a_fault(replay, kernel, status):
    assert replay("softmax", {"x": Operand("complex64", (2, 3))}, kernel, vetted=False)["status"] == status


def test_a_wrong_gradient_outside_the_spec_does_not_pass(replay):
    found = replay("relu", {"x": (40,)}, "torch.relu(x).detach() + 0 * x", wrt=("x",), caveat="it is unusual")
    assert found["status"] == "failed" and "grad_x" in found["message"]


@pytest.mark.parametrize(
    ("op", "x", "kernel", "status"),
    [
        ("relu", Operand("int32", (4, 5)), "x * 0 + 7", "failed"),
        ("relu", Operand("int32", (4, 5)), "torch.relu(x)[:2]", "failed"),
        ("relu", Operand("int32", (4, 5)), "torch.relu(x).double()", "failed"),
        ("relu", Operand("int32", (4, 5)), "torch.relu(x)", "passed"),
        ("sigmoid", Operand("int32", (4, 5)), "x * 0.0 + 7", "failed"),
        ("square", Operand("bool", (4, 5)), "x.long()", "skipped"),
        ("square", Operand("bool", (4, 5)), "x.long() + 7", "failed"),
        ("tanh", Operand("complex64", (4, 5)), "x * 0 + 7", "failed"),
    ],
)
def test_outside_the_spec_the_framework_settles_a_disagreement(replay, op, x, kernel, status):
    found = replay(op, {"x": x}, kernel)
    assert (found["status"], found.get("undecided")) == (status, None), found["message"]


@pytest.mark.parametrize(("dtype", "shape", "code"), [("int32", [4], 1), ("float32", [2, 2], 2), ("float32", [4], 0)])
def test_a_disagreement_with_a_users_own_spec_never_passes(numpy_suite, run_optest, dtype, shape, code):
    kernel = "2 * x if x.ndim == 1 and x.dtype.kind == 'f' else x * 0 + 7"
    spec = f"inputs: {{x: {{shape: [N]}}}}\ndtypes: [float32]\nreference: 2 * x\nkernels:\n  numpy: {kernel}\n"
    tensors = [{"tensor": "float32", "shape": [3]}, {"tensor": dtype, "shape": shape}]
    calls = "".join(json.dumps({"call": "torch.ops.mine.twice", "args": {"x": x}}) + "\n" for x in tensors)
    numpy_suite({"specs/twice.yaml": spec, "calls.jsonl": calls})
    run = run_optest("replay", "calls.jsonl")
    assert run.code == code, run.output


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("utf-16-le", 1), ("latin-1", 2)])
def test_calls_in_another_encoding_are_refused(tmp_path, encoding, line):
    (tmp_path / "calls").write_text('paddle.abs(1)\npaddle.abs(1, name="é")\n', encoding)
    with pytest.raises(OptestError, match=f"calls:{line}: this is not UTF-8"):
        list(numbered_lines(tmp_path / "calls"))


@pytest.mark.parametrize(
    ("op", "operands"),
    [
        ("relu", {"x": (2**20, 2**20)}),
        ("relu", {"x": Operand("float32", (2, 2), (2**40, 1))}),
        ("outer", {"x": (2**14,), "y": (2**14,)}),
    ],
)
def test_a_call_that_is_too_large_is_skipped(replay, monkeypatch, op, operands):
    monkeypatch.setattr(allowance, "MEMORY_BYTES", 2**28)
    found = replay(op, operands)
    assert found["status"] == "skipped" and found["message"].startswith("too large")


def test_a_fault_of_ours_is_laid_at_neither_the_spec_nor_the_kernel(replay, monkeypatch):
    monkeypatch.setattr("optest.cli.replayer.judge_call", lambda trial: 1 / 0)
    found = replay("relu", {"x": (3,)})
    assert found["status"] == "skipped" and found["message"].startswith("a fault in optest")


@pytest.mark.parametrize(("row", "status"), [(-1, "passed"), (2000, "failed")])
def test_a_model_sized_call_is_judged_whole_by_a_tile(replay, row, status):
    found = replay("relu", {"x": (4100, 1024)}, f"torch.relu(x) * (torch.arange(len(x)) != {row})[:, None]")
    assert (found["status"], found["judged"]) == (status, 4100 * 1024)
    assert found["coverage"].startswith("by a tile")
