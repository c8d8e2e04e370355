"""One process under one of compute-sanitizer's tools."""

import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Self

import cloudpickle

from optest.backends.calls import Abort, Request
from optest.backends.cuda_toolkit import find_program
from optest.backends.isolation.channel import Channel
from optest.backends.isolation.printed import Printed
from optest.backends.isolation.sanitized_worker import socket_path
from optest.backends.isolation.sanitizer_log import read_log
from optest.backends.isolation.session import LOAD_SECONDS, child_environment
from optest.errors import OptestError, UnavailableError
from optest.formats.buffers import GUARD_BYTES
from optest.ops.model import Kernel

TOOLS = {
    # Without padding, an overrun can land in the next allocation.
    "memcheck": ("--padding", str(GUARD_BYTES)),
    # Copying back an element that the spec ignores is not the kernel's read.
    "initcheck": ("--check-api-memory-access", "no"),
    "racecheck": (),
}
_OPTIONS = (
    *("--report-api-errors", "no"),  # frameworks probe the driver with calls that fail
    *("--target-processes", "application-only"),  # not the compilers that it starts
    *("--show-backtrace", "device"),
    *("--launch-timeout", "0"),  # importing a framework can take longer than the default
    *("--max-connections", "128"),  # for -n
)
# A caching allocator makes one valid, initialised block of all tensors.
_NO_CACHING = {
    "PYTORCH_NO_CUDA_MEMORY_CACHING": "1",
    "XLA_PYTHON_CLIENT_ALLOCATOR": "platform",
    "FLAGS_use_system_allocator": "1",
}
_EXIT_SECONDS = 60


def find_sanitizer() -> str:
    if program := find_program("compute-sanitizer"):
        return program
    raise UnavailableError("--sanitize needs compute-sanitizer: install the CUDA toolkit, or set CUDA_HOME")


class SanitizedProcess:
    def __init__(self, tool: str, kernel: Kernel, bound: set[str]) -> None:
        self._tool, self._load = tool, (kernel, bound)
        self._backend = kernel.backend
        self._alive = True

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="optest-")))
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            descriptor = os.open(self._folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            listener.bind(socket_path(descriptor))
            listener.listen()
            self._process = self._start()
            stack.callback(self._kill)
            try:
                self._await(listener, LOAD_SECONDS)
                self._channel = stack.enter_context(Channel(listener.accept()[0]))
                self._exchange(cloudpickle.dumps(("load", self._load)), LOAD_SECONDS)
            except (EOFError, OSError):
                self._wait()
                raise self._broken("it ended before the first case") from None
            except OptestError as error:
                self._stop()
                raise self._broken(str(error)) from None
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def _start(self) -> subprocess.Popen[bytes]:
        log = str(self._folder / "log").replace("%", "%%")
        tool = [find_sanitizer(), "--tool", self._tool, *TOOLS[self._tool], *_OPTIONS, "--log-file", log]
        worker = [
            sys.executable,
            "-P",
            "-m",
            "optest.backends.isolation.sanitized_worker",
            str(self._folder),
            self._backend,
        ]
        self._output = Printed()
        try:
            return subprocess.Popen(
                [*tool, *worker],
                stdin=subprocess.DEVNULL,
                stdout=self._output.writer,
                stderr=self._output.writer,
                env=child_environment() | _NO_CACHING,
                start_new_session=True,
            )
        except OSError as error:
            raise UnavailableError(f"cannot run {tool[0]}: {error.strerror}") from None
        finally:
            self._output.start()

    def _await(self, readable: socket.socket | Channel, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not wait([readable.fileno()], 0.1):
            if self._process.poll() is not None:
                raise EOFError
            if time.monotonic() > deadline:
                raise TimeoutError

    def _exchange(self, message: bytes, timeout: float) -> Any:
        self._channel.send(message)
        self._await(self._channel, timeout)
        if isinstance(reply := pickle.loads(self._channel.receive()), OptestError):
            raise reply
        return reply

    def run(self, request: Request, timeout: float) -> Abort | None:
        """After a crash or a timeout, only `finish` is left."""
        try:
            return self._exchange(cloudpickle.dumps(("run", (request,))), timeout).abort
        except TimeoutError:
            self._alive = False
            self._channel.close()  # on which the worker exits
            return Abort("timeout", f"no result after {timeout:g} s")
        except (EOFError, OSError):
            self._alive = False
            return Abort("crashed", f"under {self._tool}{self._printed()}")

    def has_spoken(self) -> bool:
        """Whether the log has anything to say so far. It may lag behind the calls."""
        log = read_log(self._text("log"))
        return bool(log.reports or log.complaints)

    def finish(self) -> tuple[str, ...]:
        """End the process and return all reports. None at all means that the tool watched, and found nothing."""
        self._stop()
        log = read_log(self._text("log"))
        if not log.reports and (log.complaints or log.count or (self._alive and log.count is None)):
            raise self._broken("its log does not end in a clean summary")
        if log.reports and log.count == 0:  # words that it does not count as an error are no finding
            raise self._broken(log.reports[0])
        return log.reports

    def _stop(self) -> None:
        with contextlib.suppress(OSError):
            self._channel.send(b"")
        self._wait()

    def _wait(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _text(self, name: str) -> str:
        path = self._folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def _printed(self) -> str:
        return self._output.last_words()[0]

    def _broken(self, otherwise: str) -> OptestError:
        complaints = read_log(self._text("log")).complaints
        cause = complaints[0].partition("\n")[0] if complaints else otherwise
        return UnavailableError(f"compute-sanitizer's {self._tool} did not work: {cause}{self._printed()}")
