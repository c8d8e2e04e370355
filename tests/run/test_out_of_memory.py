"""A GPU that others have filled says nothing about a kernel."""

import pytest

SPEC = """
inputs:
  x: {shape: [N]}
dtypes: [float32]
reference: x
cases: [{N: 701}, {N: 702}, {N: 703}]
kernels:
  numpy: {forward: hungry.copy(x), where: "700 < N < 704 and values == 'normal'"}
"""
KERNEL = """
import pathlib

def copy(x):
    tried = pathlib.Path("tried")
    if len(x) == 702 and {when}:
        tried.touch()
        raise RuntimeError("CUDA out of memory. Tried to allocate {amount}")
    return x.copy()
"""


@pytest.mark.parametrize(
    ("when", "amount", "status", "code"),
    [
        ("not tried.exists()", "20.00 MiB", "passed", 0),
        ("True", "20.00 MiB", "skipped", 2),
        ("True", "200.00 GiB", "failed", 1),
        ("True", "more than 1EB memory", "failed", 1),
        ("True", "16384.00 PiB", "failed", 1),
    ],
)
def test_it_is_tried_again_and_then_skipped_unless_the_size_is_absurd(
    numpy_suite, run_optest, when, amount, status, code
):
    numpy_suite({"specs/copy.yaml": SPEC, "hungry.py": KERNEL.format(when=when, amount=amount)})
    run = run_optest("run", "--check", "forward")
    assert (run.code, [each["status"] for each in run.results]) == (code, ["passed", status, "passed"])
    assert ("the GPU ran out of memory" in run.output) == (status == "skipped")


def test_a_resumed_run_tries_it_again(numpy_suite, run_optest):
    folder = numpy_suite(
        {"specs/copy.yaml": SPEC, "hungry.py": KERNEL.format(when="not pathlib.Path('room').exists()", amount="2 MiB")}
    )
    command = ("run", "--check", "forward", "--json", "results.json", "--resume")
    assert "2 passed, 1 skipped" in run_optest(*command).output
    (folder / "room").touch()
    assert "3 cases: 3 passed" in run_optest(*command).output
