"""Calls put to sound and wrong kernels."""

import pytest

from optest.engine.jobs import Selection
from optest.engine.sessions import Sessions
from optest.replay import allowance
from optest.replay.model import Call, Operand
from optest.replay.replaying import Replayer
from optest.specs.suites import library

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
    found = replay("relu", {"x": (40,)}, "torch.relu(x).detach() + 0 * x", wrt=("x",), doubt="it is unusual")
    assert found["status"] == "skipped" and "grad_x" in found["message"]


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
    monkeypatch.setattr("optest.replay.replaying.judge_call", lambda trial: 1 / 0)
    found = replay("relu", {"x": (3,)})
    assert found["status"] == "skipped" and found["message"].startswith("a fault in optest")
