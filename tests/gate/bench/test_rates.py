import numpy as np
import pytest

from optest.backends.calls import Outcome, Request, Tensor
from optest.cases.layouts import lay_out
from optest.formats.elements import FORMATS
from optest.gate.bench import wording
from optest.gate.bench.rates import bytes_moved
from optest.gate.bench.timings import Timing
from optest.ops.specs.suites import library

SQUARE = """
    inputs: {x: {shape: any}}
    dtypes: [f32]
    reference: x * x
    grad: [x]
    kernels:
      right: {backend: numpy, forward: x * x, backward: 2 * x * grad_out}
      wrong: {backend: numpy, forward: x * x, backward: x * grad_out}
"""


def test_each_stored_element_counts_once():
    inputs = {at: lay_out(np.ones((4, 8)), FORMATS["float16"], at) for at in ("strided", "expanded")}
    outcome = Outcome({"out": Tensor("float32", np.ones((4, 8), np.float32), "cpu")})
    assert bytes_moved(Request("float16", inputs, {}, (), ("out",), {}), outcome) == 2 * 32 + 2 * 8 + 4 * 32


def test_a_row_has_both_rates():
    timing = Timing(library().load("matmul").kernels[0], "float32", [0.002] * 10, bytes=10**9)
    (row,) = wording.rows("matmul", "case", [timing], [], flops=5e9)
    cells = dict(zip(wording.HEADER, row, strict=True))
    assert (cells["GB/s"], cells["TFLOP/s"]) == ("500", "2.5")


def test_the_backward_is_timed_and_its_gradients_are_judged(numpy_suite, run_optest):
    numpy_suite({"specs/op.yaml": SQUARE})
    run = run_optest("bench", "--backward", "--size", 64, "--repeats", 10, "--flops", "2 * x.size")
    right, wrong = (line.split(" | ") for line in run.output.splitlines() if line.startswith("| op "))
    assert (run.code, float(right[5]) > 0, float(right[6]) > 0) == (1, True, True), run.output
    assert "a timed call is wrong" in wrong[-1] and "grad_x" in wrong[-1]


@pytest.mark.parametrize("formula", ["'many'", "2 * N +"])
def test_a_wrong_formula_is_refused(numpy_suite, run_optest, formula):
    numpy_suite({"specs/op.yaml": SQUARE})
    run = run_optest("bench", "--size", 64, "--flops", formula)
    assert (run.code, run.output.startswith("optest: --flops: ")) == (2, True), run.output
