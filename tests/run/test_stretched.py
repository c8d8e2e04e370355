"""Which calls are stretched, and each backend's part in it, at a size that a test can afford."""

import importlib.util

import pytest

from optest.cases.huge import huge_jobs
from optest.ops.specs.suites import library
from optest.run.selection import Selection, Untried, jobs_of

MATRIX = "\n  x: {shape: [M, N]}"
SMALLER = """
    import sys
    from dataclasses import replace
    from optest.cases import huge
    from optest.cli.main import main

    huge.SIZE = replace(huge.SIZE, elements=2**20)
    sys.exit(main())
"""


@pytest.fixture
def planned(make_spec):
    def plan(**keys):
        spec = make_spec(kernels="{torch: x}", **keys)
        forward = jobs_of(spec, spec.kernels[0], "cpu", Selection(checks=("forward",)), Untried())
        return [job.cases[0] for job in huge_jobs(list(forward), None)[0]]

    return plan


@pytest.mark.parametrize(
    ("reference", "huge"),
    [
        ("np.exp(x)", {"x", "out"}),
        ("x / np.abs(x).sum(-1, keepdims=True)", {"x", "out"}),
        ("x.sum(-1)", {"x", "out"}),
    ],
)
def test_an_op_with_independent_rows_grows(planned, reference, huge):
    (case,) = planned(inputs=MATRIX, reference=reference)
    assert (case.largest > 2**31, case.small.largest < 2**18, case.stretch.leaves) == (True, True, huge)


@pytest.mark.parametrize(
    "reference", ["x.sum()", "x.max()", "np.cumsum(x, 0)", "x - x.mean(0)", "x / max(np.linalg.norm(x) / 1000, 1)"]
)
def test_an_op_whose_rows_meet_does_not(planned, reference):
    assert planned(inputs=MATRIX, reference=reference) == []


def test_nor_does_one_with_an_empty_result(planned):
    assert planned(inputs=MATRIX, reference="x[:, :0]") == []


@pytest.mark.parametrize("backend", ["torch", "paddle", "jax"])
def test_a_framework_passes_in_each_kind_of_op(backend, make_suite, run_python):
    if not importlib.util.find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    make_suite({"smaller.py": SMALLER})
    flags = "--huge", "--backend", backend, "--device=cpu", "--dtype=float32"
    finished = run_python("smaller.py", "run", "add", "softmax", "index_select", *flags, imported=["optest"])
    assert finished.code == 0, finished.output
    assert finished.output.endswith("5 cases: 5 passed\n")


def test_a_gather_is_asked_for_the_last_rows(make_suite, run_python):
    spec = """
        inputs: {x: {shape: [M, N]}, rows: {shape: [K], dtype: int64, index_into: M}}
        dtypes: [float32]
        reference: x[rows]
        kernels:
          torch: x[rows % (2**19 // N)]
    """
    make_suite({"smaller.py": SMALLER, "specs/op.yaml": spec})
    finished = run_python("smaller.py", "run", "--huge", "--device=cpu", imported=["optest"])
    assert finished.code == 1, finished.output
    assert "over budget" in finished.output


def test_tiles_that_were_not_judged_do_not_pass(make_suite, run_python):
    spec = """
        inputs: {x: {shape: [N]}}
        dtypes: [float32]
        reference: np.exp(x)
        kernels:
          torch: torch.exp(x.double() + 1e-8 * torch.rand(N)).float()
    """
    fewer = "\n    import optest.backends.stretching\n    optest.backends.stretching._KEPT_ELEMENTS = 0"
    make_suite({"smaller.py": fewer + SMALLER.replace("2**20", "2**22"), "specs/op.yaml": spec})
    finished = run_python("smaller.py", "run", "--huge", "--device=cpu", "--in-process", imported=["optest", "torch"])
    assert (finished.code, "too many different results" in finished.output) == (2, True), finished.output


@pytest.mark.parametrize("op", ["lu_unpack", "masked_scatter"])
def test_an_input_that_make_shapes_is_not_stretched(op):
    spec = library().load(op)
    chosen = Selection(dtypes=("float32",), checks=("forward",))
    jobs, untried = huge_jobs(list(jobs_of(spec, spec.kernels[0], "cpu", chosen, Untried())), None)
    assert jobs or [op] in untried.values()
    assert not any({"pivots", "value"} & job.cases[0].stretch.leaves for job in jobs)
