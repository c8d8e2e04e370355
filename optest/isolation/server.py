"""The fork server: imports a framework once, and forks a fresh worker after each one that dies.

It leads a process group of its own, so Ctrl-C does not reach it, and it kills that
group as soon as its parent is gone.
"""

import contextlib
import faulthandler
import gc
import os
import pickle
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

from optest.errors import OptestError, described
from optest.isolation.channel import Channel
from optest.isolation.host import Host, backend_class
from optest.isolation.shared_memory import SharedMemory


def _die_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # nothing is ever written: this returns when the parent's end closes
    os.killpg(0, signal.SIGKILL)


def serve(
    channel: Channel, backend: str, device: str | None, shared: SharedMemory | None = None, sanitized: bool = False
) -> None:
    """Answer messages until an empty one comes."""
    loads, dumps = (shared.loads, shared.dumps) if shared else (pickle.loads, pickle.dumps)
    faulthandler.enable(all_threads=False)
    host = None
    while message := channel.receive():
        try:
            host = host or Host(backend, device, sanitized=sanitized)
            method, arguments = _unpacked(message, loads)
            reply = getattr(host, method)(*arguments)
        except OptestError as error:
            reply = type(error)(str(error))
        except Exception:
            reply = OptestError(f"internal error in the {backend} backend:\n{traceback.format_exc()}")
        channel.send(dumps(reply))


def _unpacked(message: bytearray, loads: Callable[[bytearray], Any]) -> tuple[str, tuple[object, ...]]:
    try:
        return loads(message)
    except Exception as error:
        raise OptestError(f"cannot load the kernel in its own process: {described(error)}") from None


def main(control_descriptor: str, lifeline: str, memory: str, backend: str, device: str = "") -> None:
    threading.Thread(target=_die_with_parent, args=(int(lifeline),), daemon=True).start()
    control = socket.socket(fileno=int(control_descriptor))
    with contextlib.suppress(OptestError):  # the worker meets it again, and reports it
        backend_class(backend)
    gc.freeze()  # each collection would walk the framework's objects
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if not (worker := os.fork()):
            try:
                control.close()
                os.set_inheritable(descriptors[0], False)
                serve(Channel(socket.socket(fileno=descriptors[0])), backend, device or None, SharedMemory(int(memory)))
            finally:
                os._exit(1)
        os.close(descriptors[0])
        control.sendall(worker.to_bytes(4, "little"))
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        control.sendall(status.to_bytes(4, "little", signed=True))
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
