"""The engine's side of a backend, which runs in a process that is allowed to die."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from multiprocessing.connection import wait
from typing import Any, Literal

import cloudpickle

from optest.backends.calls import SPENT, Abort, Outcome, Request
from optest.backends.isolation import progress, shared_memory
from optest.backends.isolation.channel import Channel
from optest.backends.isolation.host import Host
from optest.backends.isolation.jax_imports import enable_64_bits, imports_in_64_bits
from optest.backends.isolation.printed import Printed
from optest.backends.isolation.progress import TICK_SECONDS, Progress
from optest.backends.isolation.shared_memory import SharedMemory
from optest.backends.substitutes import Parameter
from optest.errors import OptestError
from optest.ops.model import Kernel, Op
from optest.ops.scopes import backward_names

LOAD_SECONDS = 1800  # imports and builds
_FIRST_CALL_TIMEOUTS = 10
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
    def __init__(self, abort: Abort) -> None:
        self.abort = abort


class Session:
    """A backend in this process. A crash ends the run and nothing times out."""

    def __init__(self, backend: str, device: str | None, debug: bool = True) -> None:
        self.backend, self.device, self._debug = backend, device, debug
        self._host: Host | None = None
        self._kernel: tuple[Kernel, set[str]] | None = None
        self._sent: Request | None = None  # and not yet answered

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._host = self._host or Host(self.backend, self.device, debug=self._debug)
        return getattr(self._host, method)(*arguments)

    def environment(self) -> dict[str, Any]:
        return self._ask("environment")

    def loaded_files(self) -> set[str]:
        return self._ask("loaded_files")

    def parameters(self, function: Callable[..., Any] | str) -> list[Parameter] | None:
        return self._ask("parameters", function)

    def load(self, kernel: Kernel, op: Op) -> None:
        self._kernel, bound = None, set(backward_names(op))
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

    def restart(self) -> None:
        """Go on in a fresh process, as this one's heap may be damaged."""

    def close(self) -> None:
        self._host = None


class IsolatedSession(Session):
    load_limits: tuple[float, float] = LOAD_SECONDS, 0  # for what is no call: its seconds, and more for compiling

    def __init__(self, backend: str, device: str | None) -> None:
        super().__init__(backend, device)
        self._printed = Printed()
        self._control, remote = socket.socketpair()
        lifeline, self._lifeline = os.pipe()
        memory, progress_memory = shared_memory.new_descriptor(), progress.new_descriptor()
        self._shared, self._progress = SharedMemory(memory), Progress(progress_memory)
        descriptors = remote.detach(), lifeline, memory, progress_memory
        self._server, self._reap = self._start(descriptors)
        self._printed.start()
        for descriptor in descriptors:
            os.close(descriptor)
        self._worker: tuple[int, Channel] | None = None
        self._called: set[Hashable] = set()  # each kernel, dtype and direction that has had its first call
        self._building: set[Hashable] = set()  # the kernels that have needed more time, and may again
        self._in_64_bits = False
        self._hung: set[Hashable] = set()  # the kernels that more time did not help

    def _start(self, descriptors: Sequence[int]) -> tuple[int, Callable[[], object]]:
        """The fork server's id, and a function that waits for its end."""
        arguments = [self.backend, self.device or "", *map(str, descriptors)]
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "optest.backends.isolation.server", *arguments],
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            stdout=self._printed.writer,
            stderr=self._printed.writer,
            env=child_environment(),
            start_new_session=True,
        )
        return server.pid, server.wait

    def _set_up(self) -> None:
        """Bring a fresh worker to where the last one was."""
        if self._in_64_bits:
            self._ask("call", enable_64_bits)
        if self._kernel:
            self._ask("load", *self._kernel)

    def _number(self) -> int:
        try:
            received = self._control.recv(4, socket.MSG_WAITALL)
        except OSError:
            received = b""
        if not received:
            raise OptestError(f"the {self.backend} process ended while it was starting{self._printed.last_words()[0]}")
        return int.from_bytes(received, "little", signed=True)

    def _channel(self) -> Channel:
        if self._worker is None:
            local, remote = socket.socketpair()
            with remote, contextlib.suppress(OSError):
                socket.send_fds(self._control, [b"."], [remote.fileno()])
            self._worker = self._number(), Channel(local)
            self._set_up()
        return self._worker[1]

    def _post(self, message: Callable[[], bytes]) -> None:
        if self._sent:  # the caller gave up on the last call, which may still be running
            self.restart()
        channel = self._channel()
        self._printed.clear()
        with contextlib.suppress(OSError):  # `_reply` finds out why
            channel.send(message())

    def _reply(self, timeout: float, building: float = 0) -> tuple[Any, float]:
        """The reply and the seconds that it took, which leave out up to `building` of compiling and autotuning."""
        channel, spent = self._channel(), 0.0
        while not (ready := wait([channel.fileno(), self._control], TICK_SECONDS)):
            if self._progress.building and building > 0:
                building -= TICK_SECONDS
            elif (spent := spent + TICK_SECONDS) >= timeout:
                self._bury(signal.SIGABRT)  # faulthandler then says where it was
                raise self._lost("timeout", "")
        try:
            if channel.fileno() not in ready:
                raise EOFError
            reply = self._shared.loads(channel.receive())
        except (EOFError, OSError):
            status = self._bury(None)
            killed = -status in set(signal.Signals)
            cause = f"killed by {signal.Signals(-status).name}" if killed else f"exited with {status}"
            raise self._lost("crashed", cause) from None
        if isinstance(reply, OptestError):
            raise reply
        return reply, spent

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

    def _lost(self, kind: Literal["crashed", "timeout"], cause: str) -> _Lost:
        words, frame = self._printed.last_words()
        return _Lost(Abort(kind, cause + words, self._progress.stage, frame))

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            self._post(lambda: cloudpickle.dumps((method, arguments)))
            return self._reply(*self.load_limits)[0]
        except _Lost as lost:
            cause = f"no result after {self.load_limits[0]:g} s" * (lost.abort.kind == "timeout") + lost.abort.text
            message = f"the {self.backend} process was lost while loading: {cause}\n{lost.abort.origin}"
            raise OptestError(message.strip()) from None

    def send(self, request: Request) -> None:
        assert self._kernel
        if imports_in_64_bits(self._kernel[0], request.dtype) != self._in_64_bits:
            self._in_64_bits = not self._in_64_bits
            self.restart()
        self._post(lambda: self._shared.dumps(("run", (request,))))
        self._sent = request

    def receive(self, timeout: float) -> Outcome:
        request = self._sent
        assert request and self._kernel
        kernel = self._kernel[0].forward.place, self._kernel[0].name
        call = kernel, request.dtype, bool(request.wrt)
        # A kernel may build or tune itself in ways that `Progress` does not know.
        may_build = (call not in self._called or kernel in self._building) and kernel not in self._hung
        limit = _FIRST_CALL_TIMEOUTS * timeout if may_build else timeout
        self._called.add(call)
        outcome, seconds = self._outcome(kernel, timeout, limit)
        if outcome.abort and outcome.abort.kind == "out_of_memory":
            self.send(request)  # to a fresh process, with nothing cached
            return self._outcome(kernel, timeout, limit)[0]
        if seconds >= timeout and not outcome.abort:  # what was built is now cached, but a slow kernel stays slow
            self.send(request)
            again = self._outcome(kernel, timeout, timeout)[0]
            if again.abort:
                return again
            self._building.add(kernel)
        return outcome

    def _outcome(self, kernel: Hashable, timeout: float, limit: float) -> tuple[Outcome, float]:
        try:
            outcome, seconds = self._reply(limit, 0 if kernel in self._hung else LOAD_SECONDS)
        except _Lost as lost:
            abort = lost.abort
            if abort.kind == "timeout":
                longer = f", nor in the {limit:g} s that it had for compiling" * (limit > timeout)
                abort = replace(abort, text=f"no result after {timeout:g} s{longer}{abort.text}")
                if longer or self._progress.building:
                    self._hung.add(kernel)
            return Outcome(abort=abort), limit
        request, self._sent = self._sent, None
        if outcome.abort and outcome.abort.kind in SPENT:
            self.restart()  # a CUDA fault ruins the context for good
        elif request and request.resident:
            self._ask("release")
        return outcome, seconds

    def restart(self) -> None:
        if self._worker:
            self._bury(signal.SIGKILL)

    def close(self) -> None:
        if self._control.fileno() < 0:
            return
        for kill in (os.killpg, os.kill):  # a fork may not lead its group yet
            with contextlib.suppress(ProcessLookupError):
                kill(self._server, signal.SIGKILL)
        self._reap()
        os.close(self._lifeline)
        self._control.close()
        self._shared.close()
        if self._worker:
            self._worker[1].close()
