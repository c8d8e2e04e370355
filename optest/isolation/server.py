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
from multiprocessing.connection import Connection

from optest.errors import OptestError, described
from optest.isolation.host import Host, backend_class


def _die_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # nothing is ever written: this returns when the parent's end closes
    os.killpg(0, signal.SIGKILL)


def serve(channel: Connection, backend: str, device: str | None, sanitized: bool = False) -> None:
    """Answer messages until an empty one comes."""
    faulthandler.enable(all_threads=False)
    host = None
    while message := channel.recv_bytes():
        try:
            host = host or Host(backend, device, sanitized=sanitized)
            method, arguments = _unpacked(message)
            reply = getattr(host, method)(*arguments)
        except OptestError as error:
            reply = type(error)(str(error))
        except Exception:
            reply = OptestError(f"internal error in the {backend} backend:\n{traceback.format_exc()}")
        channel.send(reply)


def _unpacked(message: bytes) -> tuple[str, tuple[object, ...]]:
    try:
        return pickle.loads(message)
    except Exception as error:
        raise OptestError(f"cannot load the kernel in its own process: {described(error)}") from None


def main(control_descriptor: str, lifeline: str, backend: str, device: str = "") -> None:
    threading.Thread(target=_die_with_parent, args=(int(lifeline),), daemon=True).start()
    control = socket.socket(fileno=int(control_descriptor))
    with contextlib.suppress(OptestError):  # the worker meets it again, and reports it
        backend_class(backend)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if not (worker := os.fork()):
            try:
                control.close()
                os.set_inheritable(descriptors[0], False)
                serve(Connection(descriptors[0]), backend, device or None)
            finally:
                os._exit(1)
        os.close(descriptors[0])
        control.sendall(worker.to_bytes(4, "little"))
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        control.sendall(status.to_bytes(4, "little", signed=True))
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
