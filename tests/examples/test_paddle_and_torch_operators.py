"""examples/jit_operators, run as its README says."""

import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "jit_operators"


def test_its_specs_are_sound(run_optest):
    finished = run_optest("lint", cwd=EXAMPLE)
    assert finished.code == 0, finished.output


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("c++"), reason="no C++ compiler")
@pytest.mark.parametrize("backend", ["torch", "paddle"])
def test_the_operators_pass(backend, tmp_path):
    if importlib.util.find_spec(backend) is None:
        pytest.skip(f"{backend} is not installed")
    flags = ["--optest-backend", backend, "--optest-json", tmp_path / "results.json"]
    finished = subprocess.run([sys.executable, "-m", "pytest", *flags], cwd=EXAMPLE, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    passed = {(each["op"], each["check"]) for each in results if each["status"] == "passed"}
    assert {("relu", "double_gradient"), ("linear", "forward"), ("linear", "gradient")} <= passed
    # Only torch lets a custom operator see strides.
    transposed = {each["status"] for each in results if each["case"].endswith("-transposed")}
    assert transposed == {"passed" if backend == "torch" else "skipped"}
