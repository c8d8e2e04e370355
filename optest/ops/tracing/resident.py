"""Model-sized tensors that stay on their device, also on their way between processes.

Gigabytes take seconds to cross the host, and milliseconds through CUDA's interprocess handles.
"""

import ctypes
import zlib
from ctypes import byref, c_size_t, c_uint64
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch

from optest.formats.buffers import GUARD_BYTES, Buffer
from optest.formats.elements import Array, Format, Shape
from optest.ops.traces import ordered_strides
from optest.ops.tracing.pieces import BITS, differences

LEAST_BYTES = 2**22
_COLUMNS = 4093  # of a checksum. A prime, so that no tile or row is a multiple
_LAZY_PEER_ACCESS = 1
_PAGE = 2**21  # bytes. Smaller allocations share one, and so its handle


@dataclass(frozen=True, eq=False)
class Resident:
    """Stands for an array in a format's carrier. A slice of it stays on the device, and chosen elements come over."""

    bits: torch.Tensor
    dtype: np.dtype[Any]
    is_lent: bool = False  # its owner keeps it while the other process works, so that one needs no copy

    @property
    def shape(self) -> Shape:
        return tuple(self.bits.shape)

    @property
    def size(self) -> int:
        return self.bits.numel()

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self.bits.cpu().numpy().view(self.dtype)

    def __getitem__(self, index: tuple[Any, ...]) -> Any:
        if all(isinstance(each, slice) for each in index):
            return Resident(self.bits[index], self.dtype)
        return np.asarray(Resident(self.bits[tuple(map(self._places, index))], self.dtype))

    def take(self, places: Array, axis: int) -> "Resident":
        return Resident(self.bits.index_select(axis, self._places(places)), self.dtype)

    def _places(self, places: Array) -> torch.Tensor:
        return torch.tensor(places, device=self.bits.device)

    def strided(self, shape: Shape, strides: tuple[int, ...], offset: int) -> "Resident":
        return Resident(self.bits.as_strided(shape, strides, offset), self.dtype)

    def differences(self, other: "Resident") -> int:
        return differences(self.bits, other.bits)

    def checksum(self) -> int:
        """A hash of many sums, as one would miss a reordering, or two changed signs."""
        data = self.bits.reshape(-1).view(torch.uint8)
        data = data.clone() if data.storage_offset() % 8 else data  # a kernel may return a slice
        rows = data[: (whole := self.nbytes - self.nbytes % (8 * _COLUMNS))].view(torch.int64).view(-1, _COLUMNS)
        sums = torch.cat([rows.sum(0), data[whole:].long()])
        return zlib.crc32(sums.cpu().numpy().tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        """It must stay alive until the other process has read the message."""
        if place := _exported(self.bits):
            return _imported, (*place, self.shape, self.dtype, self.is_lent)
        return _uploaded, (np.ascontiguousarray(self), self.bits.device.type)


def resident(tensor: torch.Tensor, fmt: Format) -> Array:
    """It shares the tensor's memory."""
    bits = tensor.detach().resolve_conj().resolve_neg().view(BITS[fmt.itemsize])
    return cast(Array, Resident(bits, np.dtype(fmt.carrier)))


def guarded(shape: Shape, fmt: Format, filler: bytes, device: torch.device | str) -> Buffer:
    """A contiguous buffer whose elements and guard bands are all `filler`."""
    guard, bits = GUARD_BYTES // fmt.itemsize, BITS[fmt.itemsize]
    count, word = int(np.prod(shape)) + 2 * guard, torch.frombuffer(bytearray(filler), dtype=bits).to(device)
    if word.is_cuda and torch.version.cuda:
        whole = torch.as_tensor(_Allocation(count * fmt.itemsize), device=word.device).view(bits)
        memory = whole.copy_(word.expand_as(whole))[:count]
    else:
        memory = word.repeat(count)
    held = cast(Array, Resident(memory, np.dtype(fmt.carrier), is_lent=True))
    return Buffer(fmt.name, held, guard, shape, ordered_strides(shape, range(len(shape))))


class _Allocation:
    """Another process maps a whole allocation, and one of torch's may also hold the reference's results."""

    def __init__(self, size: int) -> None:
        torch.cuda.synchronize()  # which makes the context current
        self._driver, self._base, size = ctypes.CDLL("libcuda.so.1"), c_uint64(), size + -size % _PAGE
        if self._driver.cuMemAlloc_v2(byref(self._base), c_size_t(size)):
            torch.cuda.empty_cache()
            if self._driver.cuMemAlloc_v2(byref(self._base), c_size_t(size)):
                raise torch.OutOfMemoryError(f"CUDA out of memory. Tried to allocate {size / 2**30:.2f} GiB")
        self.__cuda_array_interface__ = _bytes_at(self._base.value, size)

    def __del__(self) -> None:
        if self._base:
            self._driver.cuCtxSynchronize()
            self._driver.cuMemFree_v2(self._base)


def _bytes_at(address: int, size: int) -> dict[str, Any]:
    return {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}


class _Handle(ctypes.Structure):
    _fields_ = (("words", c_uint64 * 8),)


def _exported(bits: torch.Tensor) -> tuple[bytes, int] | None:
    """The handle of its allocation, and its place in that. Some allocators and drivers have none to give."""
    if not (bits.is_cuda and bits.is_contiguous() and torch.version.cuda):
        return None
    torch.cuda.synchronize()
    driver, base, handle = ctypes.CDLL("libcuda.so.1"), c_uint64(), _Handle()
    if driver.cuMemGetAddressRange_v2(byref(base), byref(c_size_t()), c_uint64(bits.data_ptr())):
        return None
    return None if driver.cuIpcGetMemHandle(byref(handle), base) else (bytes(handle), bits.data_ptr() - base.value)


class _Mapping:
    """Of another process's memory, for as long as a tensor has it."""

    def __init__(self, handle: bytes, offset: int, size: int) -> None:
        torch.cuda.synchronize()  # which makes the context current
        self._driver, self._base = ctypes.CDLL("libcuda.so.1"), c_uint64()
        opened = _Handle.from_buffer_copy(handle)
        if status := self._driver.cuIpcOpenMemHandle_v2(byref(self._base), opened, _LAZY_PEER_ACCESS):
            raise RuntimeError(f"another process's GPU memory cannot be opened (CUDA error {status})")
        self.__cuda_array_interface__ = _bytes_at(self._base.value + offset, size)

    def __del__(self) -> None:
        if self._base:
            self._driver.cuCtxSynchronize()
            self._driver.cuIpcCloseMemHandle(self._base)


def _imported(handle: bytes, offset: int, shape: Shape, dtype: np.dtype[Any], is_lent: bool) -> Resident:
    mapped = torch.as_tensor(_Mapping(handle, offset, int(np.prod(shape)) * dtype.itemsize), device="cuda")
    return Resident((mapped if is_lent else mapped.clone()).view(BITS[dtype.itemsize]).view(shape), dtype)


def _uploaded(array: Array, device: str) -> Resident:
    flat = torch.from_numpy(np.require(array, requirements="W").reshape(-1).view(np.uint8))
    return Resident(flat.to(device).view(BITS[array.itemsize]).view(array.shape), array.dtype)
