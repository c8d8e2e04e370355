"""Each known issue's cause is confirmed by a few lines that fail without optest."""

import importlib.metadata
import importlib.util
import json
import re
import subprocess
import sys

import pytest

from optest.ops.imports import LIBRARY
from optest.ops.specs.known_issues import known_issues

# Imports the framework once and forks for each repro, as some of them crash.
RUNNER = """
import importlib, json, os, signal, sys
getattr(importlib.import_module(sys.argv[1]), "disable_signal_handler", int)()  # Paddle's hangs on a damaged heap
endings = {}
for name, repro in json.load(sys.stdin).items():
    if not (child := os.fork()):
        os.dup2(2, 1)
        signal.alarm(60)
        try:
            exec(repro, {})
        except AssertionError:
            os._exit(10)
        except (NameError, SyntaxError, ImportError):
            sys.excepthook(*sys.exc_info())
            os._exit(12)
        except Exception:
            sys.excepthook(*sys.exc_info())
            os._exit(11)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    endings[name] = {0: "passed", 10: "assertion", 11: "exception", 12: "broken"}.get(status, "crash")
print(json.dumps(endings))
"""
TROUBLES = {"raised", "crashed", "no_backward", "no_gradient", "unsupported", "timeout"}
FILES = [
    pytest.param(backend, device, marks=[pytest.mark.gpu] * (device == "cuda"))
    for backend, device in known_issues(LIBRARY)
]


@pytest.mark.parametrize("step", [pytest.param(40, id="some"), pytest.param(1, id="all", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("backend", "device"), FILES)
def test_each_repro_fails_without_optest(backend, device, step):
    issues = [issue for issue in known_issues(LIBRARY)[backend, device] if issue.findings != ("unsupported",)]
    assert [issue.name for issue in issues if not issue.repro or "optest" in issue.repro] == []
    if not importlib.util.find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    version = importlib.metadata.version({"paddle": "paddlepaddle"}.get(backend, backend)).partition("+")[0]
    issues = [issue for issue in issues if issue.versions.contains(version)]
    issues = [issue for issue in issues if "torchvision" not in issue.repro or importlib.util.find_spec("torchvision")]
    issues = issues[::step]
    repros = json.dumps({issue.name: issue.repro for issue in issues})
    run = subprocess.run([sys.executable, "-c", RUNNER, backend], input=repros, capture_output=True, text=True)
    endings = json.loads(run.stdout.splitlines()[-1])
    print(run.stderr, *(f"{name}: {ending}" for name, ending in endings.items()), sep="\n")

    def fits(issue):
        fitting = {"assertion", *["passed"] * issue.sometimes}
        return endings[issue.name] in fitting | ({"exception", "crash"} if TROUBLES & set(issue.findings) else set())

    assert {issue.name: endings[issue.name] for issue in issues if not fits(issue)} == {}


def snippets():
    """Those of the frameworks' own ops, and those of other kernels."""
    parts = (LIBRARY / "docs/faults.md").read_text().split("\n## Liger")
    return [re.findall(r"```python\n(.*?)```", each, re.DOTALL) for each in parts]


@pytest.mark.gpu
@pytest.mark.skipif(not importlib.util.find_spec("liger_kernel"), reason="liger-kernel is not installed")
@pytest.mark.parametrize("snippet", snippets()[1], ids=range(len(snippets()[1])))
def test_the_manuals_faults_of_other_kernels_show_without_optest(snippet):
    errors = subprocess.run([sys.executable, "-c", snippet], capture_output=True, text=True).stderr
    assert "AssertionError" in errors or "CUDA error" in errors


def test_the_manual_shows_only_repros_that_are_run_here():
    shown = snippets()[0]
    repros = {issue.repro.strip() for issues in known_issues(LIBRARY).values() for issue in issues}
    assert shown
    assert [each for each in shown if each.strip() not in repros] == []
