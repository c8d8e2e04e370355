"""Streams and graphs for a CUDA kernel that takes its stream as an argument."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from ctypes import byref, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

from optest.backends.c.libraries import StatusError
from optest.backends.c.memory import HostMemory
from optest.backends.c.tensors import Pointer
from optest.backends.cuda_driver import CudaError, DeviceMemory, Gpu, delay_stream
from optest.backends.streams import Streams, Uncapturable, spoiled_byte
from optest.formats.elements import FORMATS

_NON_BLOCKING = 1


class DriverStreams(Streams):
    def __init__(self, gpu: Gpu, placed: Mapping[str, tuple[Pointer, HostMemory | DeviceMemory]]) -> None:
        self._gpu, self._placed = gpu, placed
        self.current = c_void_p()  # null is the default stream
        self.is_capturing = False
        self._copies: list[DeviceMemory] = []

    @contextmanager
    def other(self) -> Iterator[None]:
        self._gpu.call("cuStreamCreate", byref(self.current), _NON_BLOCKING)
        try:
            yield
        finally:
            with suppress(CudaError):  # after a fault, every call fails
                self._gpu.synchronize()
                self._gpu.call("cuStreamDestroy_v2", self.current)
            self.current.value = None
            while self._copies:
                self._copies.pop().free()

    def wait(self) -> None:
        if not self.is_capturing:
            self._gpu.call("cuStreamSynchronize", self.current)

    def arrive_late(self, names: Collection[str], seconds: float) -> None:
        moves = []
        for pointer, memory in (each for name, each in self._placed.items() if name in names):
            contents = memory.read()
            self._copies.append(copy := DeviceMemory(self._gpu, contents.nbytes))
            copy.write(0, contents)
            memory.write(0, np.full_like(contents, spoiled_byte(FORMATS[pointer.dtype].inexact)))
            moves.append((c_uint64(memory.address), c_uint64(copy.address), c_size_t(contents.nbytes)))
        self._gpu.synchronize()
        delay_stream(self.current.value or 0, seconds)
        for move in moves:
            self._gpu.call("cuMemcpyDtoDAsync_v2", *move, self.current)

    def capture(self, call: Callable[[], Any], reset: Callable[[], None]) -> tuple[Any, Callable[[], None]]:
        graph, executable = c_void_p(), c_void_p()
        self._gpu.synchronize()
        self._gpu.call("cuStreamBeginCapture_v2", self.current, 0)
        self.is_capturing = True
        try:
            try:
                returned = call()
            finally:
                self.is_capturing = False
                self._gpu.call("cuStreamEndCapture", self.current, byref(graph))
            self._gpu.call("cuGraphInstantiateWithFlags", byref(executable), graph, c_uint64(0))
        except (CudaError, StatusError) as error:
            raise Uncapturable(error, began=True) from None

        def replay() -> None:
            self._gpu.synchronize()
            self._gpu.call("cuGraphLaunch", executable, self.current)
            self.wait()
            self._gpu.call("cuGraphExecDestroy", executable)
            self._gpu.call("cuGraphDestroy", graph)

        return returned, replay
