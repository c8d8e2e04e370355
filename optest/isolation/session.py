"""The engine's side of a backend, which runs in a process that is allowed to die."""

import contextlib
import fcntl
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any

import cloudpickle

from optest.backends.substitutes import Parameter
from optest.calls import Outcome, Request, Trouble
from optest.errors import OptestError, described
from optest.isolation.channel import Channel
from optest.isolation.host import Host
from optest.isolation.shared_memory import SharedMemory, new_descriptor
from optest.specs.kernels import backward_names
from optest.specs.model import Kernel, Spec

LOAD_SECONDS = 1800  # imports and builds
_CHILD_ENVIRONMENT = {
    # glibc then fills fresh memory, so C++ code that leaves an element unwritten cannot pass by luck.
    "MALLOC_PERTURB_": "1",
    "PYTHONUNBUFFERED": "1",
    # Idle OpenMP threads would spin on the cores that the reference needs.
    "OMP_WAIT_POLICY": "PASSIVE",
}


def child_environment() -> dict[str, str]:
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
    return {**_CHILD_ENVIRONMENT, **os.environ, "PYTHONPATH": search_path}


class _Lost(Exception):
    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


class Session:
    """A backend in this process, for a debugger. A crash ends the run and nothing times out."""

    def __init__(self, backend: str, device: str | None) -> None:
        self.backend, self.device = backend, device
        self._host: Host | None = None
        self._kernel: tuple[Kernel, set[str]] | None = None
        self._sent: Request | None = None  # and not yet answered

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._host = self._host or Host(self.backend, self.device, debug=True)
        return getattr(self._host, method)(*arguments)

    def environment(self) -> dict[str, Any]:
        return self._ask("environment")

    def loaded_files(self) -> set[str]:
        return self._ask("loaded_files")

    def parameters(self, function: Callable[..., Any] | str) -> list[Parameter] | None:
        return self._ask("parameters", function)

    def load(self, kernel: Kernel, spec: Spec) -> None:
        self._kernel, bound = None, set(backward_names(spec))
        self._ask("load", kernel, bound)
        self._kernel = kernel, bound

    def send(self, request: Request) -> None:
        """Start a call, so that the engine can work while it runs."""
        self._sent = request

    def receive(self, timeout: float) -> Outcome:
        request, self._sent = self._sent, None
        return self._ask("run", request)

    def run(self, request: Request, timeout: float) -> Outcome:
        self.send(request)
        return self.receive(timeout)

    def prepare(self, number: int, request: Request) -> None:
        """Keep this call of the loaded kernel for `time`."""
        self._ask("prepare", number, request)

    def time(self, number: int, timeout: float) -> float | Trouble:
        return self._ask("time", number)

    def restart(self) -> None:
        """Go on in a fresh process, as this one's heap may be damaged."""

    def close(self) -> None:
        self._host = None


class IsolatedSession(Session):
    def __init__(self, backend: str, device: str | None) -> None:
        super().__init__(backend, device)
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 - closed with the session
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)  # else the child leaves a hole when it is emptied
        self._control, remote = socket.socketpair()
        lifeline, self._lifeline = os.pipe()
        memory = new_descriptor()
        self._shared = SharedMemory(memory)
        descriptors = remote.fileno(), lifeline, memory
        self._server = subprocess.Popen(
            [sys.executable, "-P", "-m", "optest.isolation.server", *map(str, descriptors), backend, device or ""],
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=child_environment(),
            start_new_session=True,
        )
        remote.close()
        os.close(lifeline)
        os.close(memory)
        self._worker: tuple[int, Channel] | None = None

    def _number(self) -> int:
        try:
            received = self._control.recv(4, socket.MSG_WAITALL)
        except OSError:
            received = b""
        if not received:
            raise OptestError(f"the {self.backend} process ended while it was starting{self._last_words()}")
        return int.from_bytes(received, "little", signed=True)

    def _channel(self) -> Channel:
        if self._worker is None:
            local, remote = socket.socketpair()
            with remote, contextlib.suppress(OSError):
                socket.send_fds(self._control, [b"."], [remote.fileno()])
            self._worker = self._number(), Channel(local)
            if self._kernel:
                self._ask("load", *self._kernel)
        return self._worker[1]

    def _post(self, message: Callable[[], bytes]) -> None:
        if self._sent:  # the caller gave up on the last call, which may still be running
            self.restart()
        channel = self._channel()
        self._log.truncate(0)
        with contextlib.suppress(OSError):  # `_reply` finds out why
            channel.send(message())

    def _reply(self, timeout: float) -> Any:
        channel = self._channel()
        try:
            ready = wait([channel.fileno(), self._control], min(timeout, 2**20))
            if channel.fileno() not in ready:
                raise EOFError if ready else TimeoutError
            reply = self._shared.loads(channel.receive())
        except TimeoutError:
            self._bury(signal.SIGABRT)  # faulthandler then says where it was
            raise _Lost(Trouble("timeout", f"no result after {timeout:g} s{self._last_words()}")) from None
        except (EOFError, OSError):
            status = self._bury(None)
            cause = (
                f"killed by {signal.Signals(-status).name}"
                if -status in set(signal.Signals)
                else f"exited with {status}"
            )
            raise _Lost(Trouble("crashed", cause + self._last_words())) from None
        if isinstance(reply, OptestError):
            raise reply
        return reply

    def _bury(self, first: signal.Signals | None) -> int:
        """End the worker, and return its exit status."""
        assert self._worker is not None
        (worker, channel), self._worker, self._sent = self._worker, None, None
        with contextlib.suppress(ProcessLookupError):
            if first:
                os.kill(worker, first)
            if not wait([self._control], 2):
                os.kill(worker, signal.SIGKILL)
        channel.close()
        return self._number()

    def _last_words(self) -> str:
        """The end of what the kernel printed, and the innermost frame of its stack."""
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 20_000))
        printed, _, stack = self._log.read().decode(errors="replace").partition("Fatal Python error")
        frames = [line for line in stack.splitlines() if line.startswith("  File") and "<spec>" not in line]
        lines = [line.strip()[:300] for line in (*printed.strip().splitlines()[-4:], *frames[:1])]
        return "".join(f"\n{line}" for line in lines if not re.search(r"optest/(specs|backends)/", line))

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            message = cloudpickle.dumps((method, arguments))
        except Exception as error:
            cause = f"cannot send the kernel to its own process ({described(error)})"
            raise OptestError(f"{cause}: define it at the top of a module, or pass in_process=True") from None
        try:
            self._post(lambda: message)
            return self._reply(LOAD_SECONDS)
        except _Lost as lost:
            raise OptestError(f"the {self.backend} process was lost while loading: {lost.trouble.text}") from None

    def send(self, request: Request) -> None:
        self._post(lambda: self._shared.dumps(("run", (request,))))
        self._sent = request

    def receive(self, timeout: float) -> Outcome:
        request, outcome = self._sent, self._outcome(timeout)
        if request and outcome.trouble and outcome.trouble.kind == "out_of_memory":
            self.send(request)  # to a fresh process, with nothing cached
            return self._outcome(timeout)
        return outcome

    def _outcome(self, timeout: float) -> Outcome:
        try:
            outcome = self._reply(timeout)
        except _Lost as lost:
            return Outcome(trouble=lost.trouble)
        self._sent = None
        if outcome.trouble and outcome.trouble.kind in ("crashed", "out_of_memory"):
            self.restart()  # a CUDA fault ruins the context for good
        return outcome

    def time(self, number: int, timeout: float) -> float | Trouble:
        try:
            self._post(lambda: pickle.dumps(("time", (number,))))
            return self._reply(timeout)
        except _Lost as lost:
            return lost.trouble

    def restart(self) -> None:
        if self._worker:
            self._bury(signal.SIGKILL)

    def close(self) -> None:
        if self._log.closed:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._server.pid, signal.SIGKILL)
        self._server.wait()
        os.close(self._lifeline)
        self._control.close()
        self._log.close()
        if self._worker:
            self._worker[1].close()
