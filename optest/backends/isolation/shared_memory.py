"""Messages whose large arrays cross in shared memory, and not through the socket."""

import mmap
import os
import pickle
import struct
from collections.abc import Iterator
from typing import Any

import cloudpickle

_BYTES = 2**26  # only the pages that are used take memory
_LEAST = 2**14
_LENGTH = struct.Struct("Q")


def new_descriptor() -> int:
    descriptor = os.memfd_create("optest")
    os.ftruncate(descriptor, _BYTES)
    return descriptor


class SharedMemory:
    """Holds the arrays of one message at a time. They are copied out, so a kernel cannot reach the engine's own."""

    def __init__(self, descriptor: int) -> None:
        self._memory = memoryview(mmap.mmap(descriptor, _BYTES))

    def dumps(self, value: Any) -> bytes:
        used = 0

        def stays_inline(buffer: pickle.PickleBuffer) -> bool:
            nonlocal used
            data, start = buffer.raw(), used + _LENGTH.size
            if not _LEAST <= len(data) <= _BYTES - start:
                return True
            _LENGTH.pack_into(self._memory, used, len(data))
            used = start + len(data)
            self._memory[start:used] = data
            return False

        return cloudpickle.dumps(value, 5, buffer_callback=stays_inline)

    def loads(self, message: bytes | bytearray) -> Any:
        return pickle.loads(message, buffers=self._buffers())

    def _buffers(self) -> Iterator[bytearray]:
        end = 0
        while True:
            start = end + _LENGTH.size
            end = start + _LENGTH.unpack_from(self._memory, end)[0]
            yield bytearray(self._memory[start:end])
