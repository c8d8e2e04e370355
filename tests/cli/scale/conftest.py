"""A suite of two ops whose kernel logs its calls, and whose reference can send a signal to its own process."""

import json

import pytest

SPEC = """
dims: {N: [7, 300]}
inputs: {x: {shape: [N], range: [-4, 4]}}
dtypes: [float32, float16]
reference: reference.exp(x)
kernels: {numpy: kernels.exp(x)}
"""
# The file `trap` holds a signal, and how many evaluations come before it. With `always`, it is never sprung.
REFERENCE = """
import contextlib, os, pathlib
import numpy as np

calls = 0

def exp(x):
    global calls
    calls += x.size == 300
    with contextlib.suppress(FileNotFoundError):
        signal, after, *always = pathlib.Path("trap").read_text().split()
        if x.size == 300 and calls > int(after):
            always or os.unlink("trap")
            os.kill(os.getpid(), int(signal))
    return np.exp(x)
"""
KERNELS = """
import os
import numpy as np
from widths import WIDE

def exp(x):
    with open("calls.log", "a") as log:
        print(os.environ.get("CUDA_VISIBLE_DEVICES"), file=log)
    if os.path.exists("crash"):
        os._exit(3)
    return np.exp(x.astype(WIDE)).astype(x.dtype)
"""
QUIET = ("-q", "-p", "no:hypothesispytest", "-p", "no:cacheprovider")


class Project:
    def __init__(self, numpy_suite, run_optest, run_python):
        self.write, self.optest, self.python = numpy_suite, run_optest, run_python
        modules = {"reference.py": REFERENCE, "kernels.py": KERNELS, "widths.py": "WIDE = float"}
        self.folder = self.write({"specs/a.yaml": SPEC, "specs/b.yaml": SPEC, **modules})

    def run(self, door, to, *flags):
        """`flags` are those of `optest run`."""
        if door == "optest":
            return self.optest("run", "--json", to, *flags)
        return self.pytest(f"--optest-json={to}", *(each.replace("--", "--optest-") for each in flags))

    def pytest(self, *flags):
        return self.python("-m", "pytest", *QUIET, *flags)

    def trap(self, *words):
        (self.folder / "trap").write_text(" ".join(map(str, words)))

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def calls(self):
        """Since this was last asked."""
        log = self.folder / "calls.log"
        found = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return found


@pytest.fixture
def project(numpy_suite, run_optest, run_python, monkeypatch):
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    return Project(numpy_suite, run_optest, run_python)
