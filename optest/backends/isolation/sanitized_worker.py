"""The process that compute-sanitizer starts. It reaches the engine by name, as descriptors may not survive the tool."""

import os
import select
import socket
import sys
import threading

from optest.backends.isolation.channel import Channel
from optest.backends.isolation.host import Host
from optest.backends.isolation.server import serve


def socket_path(folder_descriptor: int) -> str:
    """Short, however deep the folder lies: a socket's path is limited to 107 bytes."""
    return f"/proc/self/fd/{folder_descriptor}/socket"


def _die_with_engine(channel: socket.socket) -> None:
    watch = select.poll()
    watch.register(channel, select.POLLRDHUP)
    watch.poll()
    os._exit(1)


def main(folder: str, backend: str) -> None:
    channel = socket.socket(socket.AF_UNIX)
    channel.connect(socket_path(os.open(folder, os.O_RDONLY)))
    threading.Thread(target=_die_with_engine, args=(channel,), daemon=True).start()
    serve(Channel(channel.dup()), Host(backend, "cuda", sanitized=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
