"""Whole messages over a socket."""

import socket
import struct
from typing import Self

_LENGTH = struct.Struct("Q")


class Channel:
    """Reads a message into one buffer.

    `multiprocessing.Connection` allocates all that remains for each piece that it reads. Where glibc poisons fresh
    memory, as it does for a kernel, that takes quadratic time.
    """

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, message: bytes) -> None:
        self._socket.sendall(_LENGTH.pack(len(message)) + message)

    def receive(self) -> bytearray:
        """Raise EOFError if the other end is closed."""
        return self._read(*_LENGTH.unpack(self._read(_LENGTH.size)))

    def _read(self, size: int) -> bytearray:
        left = memoryview(message := bytearray(size))
        while left:
            if not (count := self._socket.recv_into(left)):
                raise EOFError
            left = left[count:]
        return message

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
