"""What the command line and pytest do about the system and its cores."""

import pytest

SPEC = """\
inputs: {x: {shape: [N]}}
dims: {N: {max: 3}}
dtypes: [float32]
reference: 2 * x
kernels:
  numpy: int(os.environ["OMP_NUM_THREADS"]) * x
"""
TWO_CORES = "import os\nos.sched_getaffinity = lambda pid: {0, 1}\n"
PYTEST = ("-q", "-p", "no:hypothesispytest", "-p", "no:cacheprovider")
AS_WINDOWS = """
import asyncio, os, sys, pytest  # other plugins import asyncio, which would look for the real Windows
sys.platform = "win32"
sys.modules.update(fcntl=None, resource=None)
del os.fork, os.sched_getaffinity
"""


@pytest.mark.parametrize("command", [("optest", "run"), ("pytest", *PYTEST, "-k", "forward")])
def test_workers_share_the_cores(numpy_suite, run_python, monkeypatch, command):
    root = numpy_suite({"specs/double.yaml": SPEC, "sitecustomize.py": TWO_CORES})
    monkeypatch.setenv("PYTHONPATH", str(root))
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    run = run_python("-m", *command, "-n", "2")
    assert run.code == 0, run.output


def test_pytests_auto_is_bounded_in_a_suite(numpy_suite, run_python):
    plugin = "import optest.run.capacity\noptest.run.capacity.WORKER_BYTES = 2**60\n"
    numpy_suite({"specs/double.yaml": SPEC, "little_memory.py": plugin, "test_own.py": "def test_own(): assert True"})
    run = run_python("-m", "pytest", *PYTEST[1:], "-p", "little_memory", "-n", "auto", "-k", "own")
    assert "1 worker [" in run.output, run.output


@pytest.mark.parametrize(
    "call",
    [
        "from optest.cli.main import main; sys.exit(main(['run', '-n', 'auto']))",
        "from optest.cli.main import main; sys.exit(main(['record', '-o', 'calls', '--', 'true']))",
        "from optest import *\ntry: check('relu', abs)\nexcept OptestError as error: sys.exit(str(error))",
        f"sys.exit(pytest.main(['-s', *{PYTEST}]))",
    ],
)
def test_on_windows_it_says_that_linux_is_needed(numpy_suite, run_python, call):
    numpy_suite({"specs/double.yaml": SPEC})
    run = run_python("-c", AS_WINDOWS + call)
    assert run.code and "Linux is needed" in run.output and "Traceback" not in run.output, run.output


def test_on_windows_other_projects_tests_still_run(make_suite, run_python):
    make_suite({"test_own.py": "def test_own(): assert True"})
    run = run_python("-c", f"{AS_WINDOWS}sys.exit(pytest.main(['-s', *{PYTEST}]))")
    assert run.code == 0, run.output
