"""What the tests share: suites in temporary folders, the command line, a mock GPU and the `gpu` marker."""

import compileall
import functools
import gc
import importlib.util
import itertools
import json
import os
import signal
import subprocess
import sys
import textwrap
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import optest
from optest.ops.imports import LIBRARY
from optest.ops.specs.suites import Suite

MOCKS = Path(__file__).with_name("mocks")
RELU = {
    "inputs": "\n  x: {shape: any}",
    "dtypes": "[float32]",
    "reference": "np.maximum(x, 0)",
}

_spec = importlib.util.spec_from_file_location("fork_server", Path(__file__).with_name("fork_server.py"))
_spec.loader.exec_module(fork_server := importlib.util.module_from_spec(_spec))
_TURNS = itertools.cycle(range(2))  # of two servers, so that runs which must agree have different hash seeds


@dataclass(frozen=True)
class Finished:
    """One run of the command line. `document` is what --json wrote, or None."""

    code: int
    output: str
    document: dict | None = None

    @property
    def results(self):
        return self.document["results"]

    @property
    def statuses(self):
        return {result["status"] for result in self.results}


def _run_in_fork(arguments, cwd, environment, imported):
    turn = next(_TURNS) if imported == ["optest"] else 0  # a second server would import a framework again
    finished = fork_server.run(arguments, cwd, environment, imported, turn)
    return Finished(finished.returncode, finished.stdout.decode())


@functools.cache
def has_gpu():
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return listing.returncode == 0 and "GPU" in listing.stdout


def pytest_configure(config):
    # A shell's background job, such as this run may be, ignores SIGINT and passes that on to its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # With PYTHONDONTWRITEBYTECODE set, each of the tests' thousand processes would compile optest again.
    if not hasattr(config, "workerinput"):
        for folder in (Path(optest.__file__).parent, LIBRARY / "reference", LIBRARY / "bindings"):
            compileall.compile_dir(folder, quiet=2)
    # Idle threads would spin on the cores that the other tests need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    gc.set_threshold(fork_server.YOUNG_OBJECTS)
    config.add_cleanup((stack := ExitStack()).close)
    stack.enter_context(fork_server.available())
    config.addinivalue_line("markers", "gpu: needs an NVIDIA GPU; skipped where `nvidia-smi -L` finds none")
    config.addinivalue_line("markers", "slow: long, and more about a framework than optest; run with `-m slow`")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("no GPU")


@pytest.fixture(scope="session")
def cuda_mocks(tmp_path_factory):
    """A folder with a mock driver and a mock compute-sanitizer."""
    folder = tmp_path_factory.mktemp("mocks")
    compiler = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    subprocess.run([*compiler, MOCKS / "libcuda.c", "-o", folder / "libcuda.so.1"], check=True)
    sanitizer = folder / "compute-sanitizer"
    sanitizer.write_text(f"#!{sys.executable}\n{(MOCKS / 'compute_sanitizer.py').read_text()}")
    sanitizer.chmod(0o755)
    return folder


@pytest.fixture
def mock_driver(cuda_mocks, tmp_path, monkeypatch):
    """The driver that this test's processes load. What they build is cached in `tmp_path / "cache"`."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(cuda_mocks), prepend=":")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return cuda_mocks / "libcuda.so.1"


@pytest.fixture
def make_suite(tmp_path):
    """make_suite({"specs/relu.yaml": "...", ...}) writes the files, dedented, and returns their folder."""

    def make(files, folder=tmp_path):
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return folder

    return make


@pytest.fixture
def run_optest(tmp_path, tmp_path_factory):
    """run_optest("run", "relu", cwd=folder, env={...}) runs the command line in a process of its own.

    The folder defaults to `make_suite`'s. `run` gets a --json of its own, with no `jobs`, unless it is given one.
    `imported` saves time where the reference's module imports torch.
    """

    def run(*arguments, cwd=tmp_path, env=None, imported=()):
        words, results = ["-m", "optest", *arguments], tmp_path_factory.mktemp("results") / "results.json"
        environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
        if arguments[:1] == ("run",) and "--json" not in arguments:
            words += ["--json", results]
            environment[fork_server.ONLY_RECORDS] = "1"
        finished = _run_in_fork(words, cwd, environment, ["optest", *imported])
        document = json.loads(results.read_text()) | {"jobs": None} if results.exists() else None
        return replace(finished, document=document)

    return run


@pytest.fixture
def run_python(tmp_path):
    """run_python("-m", "pytest", cwd=folder) runs this Python in a process of its own.

    That has `imported` already, which by default is optest's engine for pytest and optest, and otherwise nothing.
    """

    def run(*arguments, cwd=tmp_path, imported=None):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        if imported is None:
            imported = ["optest"] * (arguments[:2] in (("-m", "pytest"), ("-m", "optest")))
        # These plugins are slow to load, and a plugin that is loaded cannot have its assertions rewritten.
        environment["PYTEST_ADDOPTS"] = "-p no:hypothesispytest -p no:anyio" + " --assert=plain" * bool(imported)
        return _run_in_fork(arguments, cwd, environment, imported)

    return run


@pytest.fixture
def numpy_suite(make_suite):
    """As `make_suite`, with a `numpy` backend for any `python -m` that runs in the folder."""
    backend = {
        "numpy_backend.py": Path(__file__).with_name("numpy_backend.py").read_bytes(),
        "numpy_backend-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: numpy-backend\nVersion: 1\n",
        "numpy_backend-1.dist-info/entry_points.txt": "[optest.backends]\nnumpy = numpy_backend:NumpyBackend\n",
        "pyproject.toml": '[tool.optest]\nbackends = ["numpy"]\n',
    }
    return lambda files: make_suite(backend | files)


@pytest.fixture
def make_spec(make_suite, tmp_path, monkeypatch):
    """make_spec(grad="[x]") loads relu's spec with these keys added, replaced or, for None, dropped.

    The inputs are on line 2, the dtypes on 3, the reference on 4, and the first new key on 5.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def make(text=None, files=None, **keys):
        lines = (f"{key}: {value}\n" for key, value in (RELU | keys).items() if value is not None)
        make_suite({"specs/op.yaml": "".join(lines).encode() if text is None else text, **(files or {})})
        return Suite(tmp_path / "specs").load("op")

    return make
