"""A function in a shared library, or in a C, C++ or CUDA source, with no framework in between."""

import builtins
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from optest.backends.base import CACHE_BYTES, Backend, LayoutUnavailable
from optest.backends.c.arguments import CASTS, ArgumentError
from optest.backends.c.builds import build
from optest.backends.c.libraries import Library, StatusError
from optest.backends.c.memory import HostMemory
from optest.backends.c.streams import DriverStreams
from optest.backends.c.tensors import Pointer
from optest.backends.calls import Request, Tensor
from optest.backends.cuda_driver import CudaError, DeviceMemory, Gpu, NoGpuError
from optest.backends.streams import Streams
from optest.cases.model import Stretch
from optest.errors import OptestError, described, shortened
from optest.formats.buffers import Buffer
from optest.formats.elements import Array
from optest.ops.expressions import GIVEN, Expression
from optest.ops.model import Kernel
from optest.ops.specs.c_kernels import is_library

# Python's, unless the library has its own. Any other name that is called must be the library's.
BUILTINS = ("abs", "bool", "float", "int", "len", "list", "max", "min", "range", "tuple")


class CBackend(Backend):
    def __init__(self, device: str | None) -> None:
        try:
            self._gpu = None if device == "cpu" else Gpu()
        except NoGpuError:
            if device:
                raise
            self._gpu = None
        self.device = "cuda" if self._gpu else "cpu"
        self._libraries: dict[tuple[object, ...], Library] = {}
        self._placed: dict[str, tuple[Pointer, HostMemory | DeviceMemory]] = {}
        self._streams = DriverStreams(self._gpu, self._placed) if self._gpu else None
        self._blank: frozenset[str] = frozenset()
        self._stretched: frozenset[str] = frozenset()

    def environment(self) -> dict[str, Any]:
        hardware = self._gpu.environment() if self._gpu else {"hardware": platform.machine()}
        return {"version": version("optest"), **hardware}

    def load(self, kernel: Kernel, expression: Expression, bound: set[str]) -> dict[str, Any]:
        if not kernel.sources:
            raise expression.place.error("a c kernel needs a `source`, so it must be written in a spec")
        try:
            library = self._library(kernel, expression.root)
        except OptestError as error:
            raise type(error)(f"{expression.place}: {error}") from None
        names: dict[str, Any] = {}
        for name in sorted(expression.called - bound):
            if name in CASTS:
                names[name] = CASTS[name]
            elif obstacle := library.obstacle(name):
                raise expression.place.error(obstacle)
            elif library.defines(name):
                names[name] = partial(self._call, library, name)
            elif name in BUILTINS or name in GIVEN:
                names[name] = GIVEN.get(name) or getattr(builtins, name)
            else:
                raise expression.place.error(library.absence(name))
        return super().load(kernel, expression, bound) | names

    def _library(self, kernel: Kernel, root: Path) -> Library:
        key = kernel.sources, kernel.flags, root
        if key not in self._libraries:
            path = kernel.sources[0]
            if not is_library(path):
                path = build(kernel.sources, kernel.flags, root, self._gpu.architecture if self._gpu else None)
            self._libraries[key] = Library(path, ", ".join(map(shortened, kernel.sources)))
        return self._libraries[key]

    def evaluate(self, expression: Expression, scope: Mapping[str, Any]) -> None:
        # The strides that the forward read say nothing about the backward.
        for pointer, _ in self._placed.values():
            pointer.strides.read.clear()
        try:
            expression.run(scope)
        except (OptestError, LayoutUnavailable, StatusError, CudaError):
            raise
        except ArgumentError as error:
            raise expression.place.error(str(error)) from None
        except Exception as error:  # C raises nothing, so the spec did
            hint = "; a `where`, such as `ndim == 2`, keeps other ranks away" if isinstance(error, IndexError) else ""
            raise expression.place.error(f"{expression.text} raised {described(error)}{hint}") from None

    def _call(self, library: Library, name: str, *values: Any) -> None:
        arguments = library.arguments(name, values)
        if not (self._gpu and self._streams):
            library.call(name, arguments)
            return
        # In a trial, only the stream that it was given orders the kernel.
        if not (is_ordered := bool(self._streams.current)):
            self._gpu.synchronize()  # the kernel may use a stream that does not wait for the copies
        try:
            library.call(name, arguments)
        finally:
            refused = library.launch_error()
        (self._streams.wait if is_ordered else self._gpu.synchronize)()
        if refused:
            raise CudaError(refused)

    def streams(self, kernel: Kernel) -> Streams | None:
        calls = filter(None, (kernel.forward, kernel.backward))
        return self._streams if all("stream" in each.variables for each in calls) else None

    def stream(self) -> c_void_p:
        return self._streams.current if self._streams else c_void_p()

    def dtype(self, name: str) -> str:
        return name

    def place(self, name: str, buffer: Buffer) -> Pointer:
        pointer, memory = self._allocate(name, buffer, buffer.memory.nbytes)
        if name not in self._blank:
            memory.write(0, buffer.memory)
        if self._gpu and self._streams and self._streams.current:
            self._gpu.synchronize()  # that stream does not wait for the copy
        return pointer

    def refill(self, name: str, tensor: Pointer, buffer: Buffer) -> Pointer:
        self._placed[name][1].write(0, buffer.memory)
        return tensor

    def place_stretched(self, name: str, buffer: Buffer, stretch: Stretch) -> Pointer:
        tiles, whole = buffer.view().reshape(3, -1), replace(buffer, shape=stretch.shape(name, buffer.shape), offset=0)
        pointer, memory = self._allocate(name, whole, stretch.tiles * tiles[0].nbytes)
        for number, tile in enumerate(stretch.order().tolist()):
            memory.write(number * tiles[tile].nbytes, tiles[tile])
        return pointer

    def _allocate(self, name: str, buffer: Buffer, size: int) -> tuple[Pointer, HostMemory | DeviceMemory]:
        memory = DeviceMemory(self._gpu, size) if self._gpu else HostMemory(size)
        if name in self._placed:  # only now, so that the new one has another address
            self._placed[name][1].free()
        self._placed[name] = Pointer(name, buffer, memory.address), memory
        return self._placed[name]

    def rows(self, value: Any, start: int, stop: int) -> Tensor:
        carrier = value.buffer.memory.dtype
        row = value.size // value.shape[0] * carrier.itemsize
        data = self._placed[value.name][1].part(start * row, stop * row).view(carrier)
        return Tensor(value.dtype, data.reshape(stop - start, *value.shape[1:]), self.device)

    def _contents(self, name: str) -> Array:
        pointer, memory = self._placed[name]
        return memory.read().view(pointer.buffer.memory.dtype)

    def read(self, value: Any) -> Tensor:
        if not isinstance(value, Pointer):
            raise TypeError
        return Tensor(value.dtype, value.buffer.view(self._contents(value.name)).copy(), self.device, (value.name,))

    def memory(self) -> dict[str, Array]:
        return {name: self._contents(name) for name in self._placed if name not in self._stretched}

    @contextmanager
    def call(self, request: Request) -> Iterator[None]:
        self._blank = frozenset(request.destinations if self.sanitized else ())
        self._stretched = request.stretch.leaves if request.stretch else frozenset()
        try:
            yield
        finally:
            while self._placed:
                self._placed.popitem()[1][1].free()

    def evict(self) -> None:
        if self._gpu:
            ballast = DeviceMemory(self._gpu, CACHE_BYTES)
            ballast.write(0, np.zeros(CACHE_BYTES, np.uint8))
            ballast.free()
        else:
            super().evict()

    def fault(self) -> str | None:
        try:
            if self._gpu:
                self._gpu.synchronize()
        except CudaError as error:
            return str(error)
        return None
