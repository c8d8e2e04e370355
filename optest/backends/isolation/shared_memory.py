"""Messages whose large arrays cross in shared memory, and not through the socket."""

import os
import pickle
import struct
from collections.abc import Callable, Iterator
from typing import Any

import cloudpickle
import numpy as np

_LEAST = 2**14
_MOST_KEPT = 2**26  # bytes that stay allocated between messages
_LENGTH = struct.Struct("Q")


def new_descriptor() -> int:
    return os.memfd_create("optest")


class SharedMemory:
    """Holds the arrays of one message at a time. They are copied out, so a kernel cannot reach the engine's own."""

    def __init__(self, descriptor: int) -> None:
        self._file = open(os.dup(descriptor), "r+b", buffering=0)  # noqa: SIM115 - until `close`
        self._end = 0

    def dumps(self, value: Any) -> bytes:
        def stays_inline(buffer: pickle.PickleBuffer) -> bool:
            if len(data := buffer.raw()) < _LEAST:
                return True
            self._move(os.pwritev, memoryview(_LENGTH.pack(len(data))))
            self._move(os.pwritev, data)
            return False

        self._end = 0
        return cloudpickle.dumps(value, 5, buffer_callback=stays_inline)

    def loads(self, message: bytes | bytearray) -> Any:
        self._end = 0
        value = pickle.loads(message, buffers=self._buffers())
        if self._end > _MOST_KEPT:
            self._file.truncate(0)
        return value

    def _buffers(self) -> Iterator[memoryview]:
        while True:
            self._move(os.preadv, memoryview(header := bytearray(_LENGTH.size)))
            self._move(os.preadv, data := np.empty(_LENGTH.unpack(header), np.uint8).data)
            yield data

    def _move(self, transfer: Callable[[int, Any, int], int], left: memoryview) -> None:
        while left:  # one call moves at most 2 GiB
            if not (count := transfer(self._file.fileno(), [left], self._end)):
                raise EOFError
            self._end, left = self._end + count, left[count:]

    def close(self) -> None:
        self._file.close()
