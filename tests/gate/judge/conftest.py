"""Runs of `optest judge` on small problems. One run serves many tests, as starting torch is most of its cost."""

import gc
import json
import os
import signal
import textwrap
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest

from optest.cli.main import main


@dataclass(frozen=True)
class Judged:
    code: int
    output: str
    document: dict | None

    def __getitem__(self, solution):
        (found,) = (each for each in self.document["solutions"] if each["solution"].split("__")[-1] == solution)
        return found

    def records(self, solution):
        return [each for each in self.document["results"] if each["kernel"] == self[solution]["solution"]]

    def failures(self, solution):
        return [each for each in self.records(solution) if each["status"] not in ("passed", "skipped")]


@dataclass(frozen=True)
class Folder:
    path: Path

    def write(self, files):
        for name, content in files.items():
            (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(content) if isinstance(content, str) else json.dumps(content))
        return self

    def optest(self, *words, **variables):
        """In this process, which has torch already, and which no solution may reach."""
        variables |= {"XDG_CACHE_HOME": str(self.path / ".cache"), "OMP_NUM_THREADS": "1"}
        torch = pytest.importorskip("torch")
        with ExitStack() as stack:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)  # more would spin on the cores that the solution needs
            # The judge collects garbage for each problem, which would walk all that the other tests have left.
            gc.freeze()
            stack.callback(gc.unfreeze)
            stack.enter_context(patch("gc.unfreeze", lambda: None))
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
            for each in (chdir(self.path), patch.dict(os.environ, variables), redirect_stdout(output := StringIO())):
                stack.enter_context(each)
            stack.enter_context(redirect_stderr(output))
            code = main([*map(str, words)])
        assert "Traceback" not in output.getvalue(), output.getvalue()
        return Judged(code, output.getvalue(), None)

    def judge(self, *words, results="results.json", device="cpu", **variables):
        finished = self.optest("judge", *words, "--device", device, "--json", results, **variables)
        return replace(finished, document=json.loads((self.path / results).read_text()))


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    pytest.importorskip("torch")
    return lambda files: Folder(tmp_path_factory.mktemp("judge")).write(files)


@pytest.fixture(scope="session")
def model_file():
    """model_file("return x", ...) is the text of a solution, or with `inputs`, of a problem."""

    def text(forward, init="pass", inputs=None, before=""):
        lines = ["import os, sys, threading, time", "import torch", "from torch import nn", textwrap.dedent(before)]
        lines += [f"class {'Model' if inputs else 'ModelNew'}(nn.Module):", "    def __init__(self):"]
        lines += [textwrap.indent(f"super().__init__()\n{textwrap.dedent(init)}", " " * 8), "    def forward(self, x):"]
        lines += [textwrap.indent(textwrap.dedent(forward), " " * 8)]
        lines += [f"def get_inputs(): return [{inputs}]", "def get_init_inputs(): return []"] * bool(inputs)
        return "\n".join(lines) + "\n"

    return text
