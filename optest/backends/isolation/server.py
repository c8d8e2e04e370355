"""The fork server: imports a framework once, and forks a fresh worker after each one that dies.

It leads a process group of its own, so Ctrl-C does not reach it, and it kills that
group as soon as its parent is gone.
"""

import contextlib
import faulthandler
import os
import pickle
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from optest.backends.invocation import without_forks
from optest.backends.isolation.channel import Channel
from optest.backends.isolation.host import Host, backend_class
from optest.backends.isolation.progress import Progress
from optest.backends.isolation.shared_memory import SharedMemory
from optest.errors import OptestError, described
from optest.ops.imports import kept_for_good


def _die_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # nothing is ever written: this returns when the parent's end closes
    os.killpg(0, signal.SIGKILL)


def serve(channel: Channel, host: Host, shared: SharedMemory | None = None) -> None:
    """Answer messages until an empty one comes."""
    loads, dumps = (shared.loads, shared.dumps) if shared else (pickle.loads, pickle.dumps)
    faulthandler.enable(all_threads=False)
    while message := channel.receive():
        reply: Any = None  # the last one has been read, and may hold gigabytes on a GPU
        try:
            with without_forks():
                method, arguments = _unpacked(message, loads)
                reply = getattr(host, method)(*arguments)
        except OptestError as error:
            reply = type(error)(str(error))
        except Exception:
            reply = OptestError(f"internal error in the kernel's process:\n{traceback.format_exc()}")
        channel.send(dumps(reply))


def _unpacked(message: bytearray, loads: Callable[[bytearray], Any]) -> tuple[str, tuple[object, ...]]:
    try:
        return loads(message)
    except Exception as error:
        raise OptestError(f"cannot load the kernel in its own process: {described(error)}") from None


def main(backend: str, device: str | None, descriptors: Sequence[int]) -> None:
    control_descriptor, lifeline, memory, progress_memory = descriptors
    threading.Thread(target=_die_with_parent, args=(lifeline,), daemon=True).start()
    control = socket.socket(fileno=control_descriptor)
    with kept_for_good(), contextlib.suppress(OptestError):  # the worker meets it again, and reports it
        backend_class(backend)
    while received := socket.recv_fds(control, 1, 1)[1]:
        if not (worker := os.fork()):
            try:
                control.close()
                os.set_inheritable(received[0], False)
                progress = Progress(progress_memory)
                progress.watch()
                host = Host(backend, device, progress.enter)
                serve(Channel(socket.socket(fileno=received[0])), host, SharedMemory(memory))
            finally:
                os._exit(1)
        os.close(received[0])
        control.sendall(worker.to_bytes(4, "little"))
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        control.sendall(status.to_bytes(4, "little", signed=True))
        with contextlib.suppress(OptestError):  # not before, as most runs never need a second worker
            backend_class(backend).preload()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2] or None, [int(each) for each in sys.argv[3:]])
