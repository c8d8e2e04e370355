"""A GPU and its memory, through the driver's API. Importing this does not touch CUDA."""

import contextlib
import ctypes
import os
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

from optest.errors import UnavailableError
from optest.formats.elements import Array

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76
_BLOCKING_SYNC = 4


class CudaError(Exception):
    pass


class NoGpuError(UnavailableError):
    """As opposed to a GPU that is there and does not work."""


def sleep_while_waiting() -> None:
    """By default a process spins while it waits for the first visible device, on a core that a reference could use."""
    with contextlib.suppress(OSError):  # torch for ROCm calls its device cuda too
        driver = ctypes.CDLL("libcuda.so.1")
        driver.cuInit(0)
        driver.cuDevicePrimaryCtxSetFlags_v2(0, _BLOCKING_SYNC)


class _Driver:
    _driver: ctypes.CDLL

    def call(self, function: str, *arguments: Any) -> None:
        if status := getattr(self._driver, function)(*arguments):
            raise CudaError(self._explained(status))

    def _explained(self, status: int) -> str:
        text = c_char_p()
        self._driver.cuGetErrorString(status, byref(text))
        return f"{(text.value or b'unknown error').decode()} (CUDA error {status})"


class Gpu(_Driver):
    """The first visible device, in its primary context: the one that a kernel's CUDA runtime will use too."""

    def __init__(self) -> None:
        try:
            self._driver = ctypes.CDLL("libcuda.so.1")
        except OSError:
            raise NoGpuError("there is no GPU here: the CUDA driver, libcuda.so.1, is not installed") from None
        if status := self._driver.cuInit(0):
            raise NoGpuError(f"there is no GPU here: {self._explained(status)}")
        self._device, context = c_int(), c_void_p()
        try:
            self.call("cuDeviceGet", byref(self._device), 0)
            self.call("cuDevicePrimaryCtxRetain", byref(context), self._device)
            self.call("cuCtxSetCurrent", context)
        except CudaError as error:
            raise UnavailableError(f"the GPU cannot be used: {error}") from None

    def _number(self, function: str, *arguments: Any) -> int:
        number = c_int()
        self.call(function, byref(number), *arguments)
        return number.value

    @property
    def architecture(self) -> str:
        parts = (_CAPABILITY_MAJOR, _CAPABILITY_MINOR)
        return "sm_" + "".join(str(self._number("cuDeviceGetAttribute", part, self._device)) for part in parts)

    def environment(self) -> dict[str, str]:
        name = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), self._device)
        major, minor = divmod(self._number("cuDriverGetVersion") // 10, 100)
        return {"hardware": name.value.decode(), "architecture": self.architecture, "cuda": f"{major}.{minor}"}

    def synchronize(self) -> None:
        self.call("cuCtxSynchronize")


class DeviceMemory:
    def __init__(self, gpu: Gpu, size: int) -> None:
        self._gpu, self._size, self._pointer = gpu, size, c_uint64()
        gpu.call("cuMemAlloc_v2", byref(self._pointer), c_size_t(self._size or 1))
        self.address = self._pointer.value

    def write(self, start: int, contents: Array) -> None:
        if size := contents.nbytes:
            target = c_uint64(self.address + start)
            self._gpu.call("cuMemcpyHtoD_v2", target, c_void_p(contents.ctypes.data), c_size_t(size))

    def part(self, start: int, stop: int) -> Array:
        found = np.empty(stop - start, np.uint8)
        if size := found.nbytes:
            source = c_uint64(self.address + start)
            self._gpu.call("cuMemcpyDtoH_v2", c_void_p(found.ctypes.data), source, c_size_t(size))
        return found

    def read(self) -> Array:
        return self.part(0, self._size)

    def free(self) -> None:
        with contextlib.suppress(CudaError):  # after a fault, every call fails
            self._gpu.call("cuMemFree_v2", self._pointer)


def has_started() -> bool:
    """Whether this process has initialised CUDA, which a fork of it then cannot use."""
    try:
        driver = ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
    except OSError:
        return False
    return not driver.cuDeviceGetCount(byref(c_int()))  # which fails until then


def delay_stream(stream: int, seconds: float) -> None:
    """The wait is on the host, so the device stays free for other processes."""
    sleep = ctypes.cast(ctypes.CDLL(None).usleep, c_void_p)
    if status := ctypes.CDLL("libcuda.so.1").cuLaunchHostFunc(c_void_p(stream), sleep, c_void_p(int(seconds * 1e6))):
        raise CudaError(f"a stream cannot be delayed (CUDA error {status})")


class WholeContext(_Driver):
    """Events that all of the current context's streams take part in."""

    def __init__(self, driver: ctypes.CDLL) -> None:
        self._driver, self._context = driver, c_void_p()
        self.call("cuCtxGetCurrent", byref(self._context))

    def wait_for(self, event: int) -> None:
        self.call("cuCtxWaitEvent", self._context, c_void_p(event))

    def record(self, event: int) -> None:
        self.call("cuCtxRecordEvent", self._context, c_void_p(event))


def whole_context() -> WholeContext | None:
    """None where the driver is not NVIDIA's, or is older than CUDA 12.5."""
    with contextlib.suppress(OSError):
        if hasattr(driver := ctypes.CDLL("libcuda.so.1"), "cuCtxRecordEvent"):
            return WholeContext(driver)
    return None
