"""Starting Python as a fork of one that has done the imports, which would be most of a small test's time.

A server is started when first needed, for each list of modules and each value of the variables that are read as they
load. Kernels' processes, reproducers and xdist's workers start in the same way, except under a fresh Python.
"""

import atexit
import fcntl
import functools
import gc
import hashlib
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType, SimpleNamespace

MODULES = {
    "optest": [
        *(f"optest.cli.{each}" for each in ("api", "main", "run_command", "suite_commands", "pytest_suites")),
        *(f"optest.cli.{each}" for each in ("audit_command", "bench_command", "gate_commands", "replay_command")),
        *("optest.cli.pytest_plugin", "xdist.plugin", "xdist.dsession", "xdist.looponfail", "pdb", "unittest"),
        *("scipy.special", "numpy.random", "numpy.ma", "rich.progress"),
    ],
    "torch": ["torch", "torch.fx.experimental.symbolic_shapes"],  # as `TorchBackend.preload` leaves it
}
YOUNG_OBJECTS = 20_000  # between collections. Python's 700 would walk the frameworks' objects too often
ONLY_RECORDS = "OPTEST_TESTS_ONLY_RECORDS"  # set where no test will read the `jobs` of a run's results
_KERNELS = [*(f"optest.backends.isolation.{each}" for each in ("host", "progress", "shared_memory")), "cloudpickle"]
_FRAMEWORKS = ("torch", "jax", "paddle")
_FOLDER = "OPTEST_TESTS_SERVERS"  # names the folder of their sockets
_READ_EARLY = (
    *("LD_", "MALLOC_", "PYTHONHASHSEED", "PYTHONWARNINGS", "LC_", "LANG", "TMPDIR", "OMP_", "MKL_", "OPENBLAS_"),
    *("NVIDIA_", "TORCH", "TRITON_", "JAX_", "XLA_", "PJRT_", "FLAGS_", _FOLDER),
)
_FIRST_PASSED = 200  # a descriptor that no import has taken


class Forked:
    def __init__(self, connection):
        self._connection = connection
        self.pid = int(connection.recv(16))
        self._status = None

    def wait(self, timeout=None):
        if self._status is None:
            self._connection.settimeout(timeout)
            try:
                self._status = int(self._connection.recv(16))
            finally:
                self.kill()
                self._connection.close()
        return self._status

    def kill(self):
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def start(arguments, cwd, environment, descriptors, modules, turn=0):
    """`python *arguments`, in a session of its own. `descriptors` maps its numbers to this process's."""
    early = {name: value for name, value in environment.items() if name.startswith(_READ_EARLY)}
    connection = _connect(modules, early, turn)
    request = [[*map(str, arguments)], str(cwd), dict(environment), [*descriptors]]
    socket.send_fds(connection, [json.dumps(request).encode()], [*descriptors.values()])
    return Forked(connection)


def _connect(modules, early, turn):
    import optest
    from optest.backends.isolation.loaded_files import unheard

    name = hashlib.sha256(repr((modules, sorted(early.items()), turn)).encode()).hexdigest()[:12]
    path = os.path.join(early[_FOLDER], name)
    with unheard(), open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not os.path.exists(path):
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
                listener.bind(path)
                listener.listen()
                others = {name: value for name, value in os.environ.items() if not name.startswith(_READ_EARLY)}
                others.pop("OPTEST_LOADED_FILES", None)
                environment = others | early | {"PYTHONPATH": os.path.dirname(optest.__path__[0])}
                options = {"stdin": listener, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": "/"}
                subprocess.run([sys.executable, "-u", __file__, *modules], env=environment, check=True, **options)
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    connection.connect(path)
    return connection


def _start_kernels_process(session, descriptors):
    """Stands in for `IsolatedSession._start`."""
    from optest.backends.isolation.session import child_environment

    modules = _KERNELS
    if session.backend in _FRAMEWORKS:
        modules = [*modules, *MODULES.get(session.backend, ()), f"optest.backends.{session.backend}.backend"]
    passed = dict(enumerate(descriptors, _FIRST_PASSED))
    arguments = ["-P", "-m", "optest.backends.isolation.server", session.backend, session.device or "", *passed]
    with open(os.devnull) as nothing:
        streams = {0: nothing.fileno(), 1: session._printed.writer, 2: session._printed.writer}
        forked = start(arguments, os.getcwd(), child_environment(), streams | passed, modules)
    return forked.pid, forked.wait


def _start_worker(arguments, **options):
    """Stands in for the `Popen` by which xdist starts a worker."""
    if arguments[0] != sys.executable:
        return subprocess.Popen(arguments, **options)
    (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
    worker = start(arguments[-2:], os.getcwd(), os.environ, {0: its_input, 1: its_output, 2: 2}, MODULES["optest"], 1)
    os.close(its_input)
    os.close(its_output)
    worker.stdin, worker.stdout = os.fdopen(our_input, "wb"), os.fdopen(our_output, "rb")
    return worker


def run(arguments, cwd, environment, imported, turn=0, timeout=600, stderr=subprocess.STDOUT):
    """As `subprocess.run`, with the output captured."""
    modules = [each for name in imported for each in MODULES.get(name, [name])]
    with open(os.devnull) as nothing, tempfile.TemporaryFile("a+b") as output, tempfile.TemporaryFile("a+b") as errors:
        streams = nothing, output, output if stderr == subprocess.STDOUT else errors
        descriptors = dict(enumerate(each.fileno() for each in streams))
        code = start(arguments, cwd, environment, descriptors, modules, turn).wait(timeout)
        for each in (output, errors):
            each.seek(0)
        return subprocess.CompletedProcess(arguments, code, output.read(), errors.read())


def _run_reproducer(command, timeout, **options):
    """Stands in for the `subprocess.run` that sees a new script fail."""
    text = Path(command[1]).read_text()
    imported = [each for each in _FRAMEWORKS if f"\nimport {each}" in text]
    return run(command[1:], os.getcwd(), os.environ, imported, timeout=timeout, stderr=subprocess.PIPE)


def _stand_in():
    from optest.backends.isolation.session import IsolatedSession
    from optest.report import digests, inventory, staleness
    from optest.report.reproducers import reproducing

    IsolatedSession._start = _start_kernels_process
    reproducing.subprocess = SimpleNamespace(**vars(subprocess) | {"run": _run_reproducer})
    # No test changes Python's own packages, so each is read once.
    own, kept = set(map(Path, sys.path)), functools.cache(digests.of_package)

    def of_package(path):
        return kept(path) if path.parent in own else digests.of_package(path)

    inventory.of_package = staleness.of_package = of_package


@contextmanager
def available():
    """The servers end with this, or with this process. xdist's workers share those of their controller."""
    _stand_in()
    if _FOLDER in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="optest-servers-") as folder:
        os.environ[_FOLDER] = folder
        os.mkfifo(lifeline := os.path.join(folder, "lifeline"))
        with open(lifeline, "r+b", buffering=0):
            yield


def _load(modules):
    gc.disable()
    for name in modules:
        with suppress(ImportError):  # the fork meets it again
            importlib.import_module(name)
    if "optest.cli.main" in modules:
        from execnet.gateway_base import ThreadExecModel

        from optest.report import contracts, fingerprints, inventory

        _stand_in()
        ThreadExecModel.subprocess = SimpleNamespace(Popen=_start_worker, PIPE=subprocess.PIPE)
        # To say whether it was whole, a run of a few cases would plan all the others.
        every_case = contracts._every_case
        contracts._every_case = lambda *job: {} if ONLY_RECORDS in os.environ else every_case(*job)
        fingerprints.of_optest()
        for name in ("numpy", "scipy", "torch", "torchgen", "sympy", "mpmath"):
            if found := importlib.util.find_spec(name):
                inventory.of_package(Path(found.origin).parent)
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()


def _serve(modules):
    """Returns in each fork, with its request and descriptors."""
    lifeline = os.open(os.path.join(os.environ[_FOLDER], "lifeline"), os.O_RDONLY | os.O_NONBLOCK)
    if os.fork():  # the server outlives the process that first needed it
        os._exit(0)
    os.setsid()
    _load(modules)
    listener, running = socket.socket(fileno=0), {}
    woken, waker = os.pipe2(os.O_NONBLOCK)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waker)
    while lifeline not in (ready := select.select([lifeline, listener, woken], [], [])[0]):
        if woken in ready:
            os.read(woken, 4096)
            while running and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with running.pop(ended[0]) as connection, suppress(OSError):
                    connection.send(b"%d" % os.waitstatus_to_exitcode(ended[1]))
        if listener in ready:
            connection, _ = listener.accept()
            request, received, _, _ = socket.recv_fds(connection, 2**18, 16)
            if not (child := os.fork()):
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for each in (lifeline, woken, waker, *(each.detach() for each in (connection, *running.values()))):
                    os.close(each)
                listener.detach()
                return json.loads(request), received
            for each in received:
                os.close(each)
            running[child] = connection
            with suppress(OSError):
                connection.send(b"%d" % child)
    for child in running:
        os.kill(child, signal.SIGKILL)
    os._exit(0)


def _become(arguments, cwd, environment, numbers, received):
    """Returns the first argument after Python's own options, and the rest."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, each in zip(numbers, received, strict=True):
        os.dup2(each, number)
        os.close(each)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = bool(os.getenv("PYTHONDONTWRITEBYTECODE"))
    first, *rest = arguments[(is_safe := arguments[0] == "-P") :]
    home = {"-m": cwd, "-c": ""}.get(first, os.path.dirname(os.path.abspath(first)))
    added = [home] * (not is_safe) + [os.path.abspath(each) for each in os.getenv("PYTHONPATH", "").split(":") if each]
    # Only a new Python would take another module in the place of one that is loaded.
    files = (os.listdir(each or ".") for each in added if each not in sys.path and os.path.isdir(each or "."))
    names = {name.removesuffix(".py") for each in files for name in each}
    if not sys.argv[1:] or names & {*sys.modules, "sitecustomize"}:
        os.execv(sys.executable, [sys.executable, *arguments])
    sys.path[:2] = added  # in the place of this file's folder and optest's
    sys.path[:] = dict.fromkeys(sys.path)
    if xdist := sys.modules.get("xdist.plugin"):
        xdist._sys_path[:] = sys.path  # which it gives its workers
    if log := sys.modules.get("optest.backends.isolation.loaded_files"):
        log._join()
    return first, rest


def _run(first, rest):
    """The exit status."""
    sys.argv[:] = [first, *rest[first in ("-m", "-c") :]]
    try:
        if first == "-m":
            runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
        elif first == "-c":
            sys.modules["__main__"] = main = ModuleType("__main__")
            exec(compile(rest[0], "<string>", "exec"), vars(main))
        else:
            runpy.run_path(os.path.abspath(first), run_name="__main__")
    except SystemExit as stop:
        if not isinstance(stop.code, str):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
    except Exception as error:
        traceback.print_exception(error.with_traceback(error.__traceback__.tb_next))  # or a manifest would list this
    else:
        return 0
    return 1


if __name__ == "__main__":
    request, received = _serve(sys.argv[1:])
    status = _run(*_become(*request, received))
    # As Python ends, but without taking each module apart.
    threading._shutdown()
    atexit._run_exitfuncs()
    os._exit(status)
