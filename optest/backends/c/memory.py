"""Host memory for a C kernel, fenced so that a wild access ends this case and cannot spoil a later one."""

import ctypes
import mmap

import numpy as np

from optest.formats.elements import Array

_FENCE_BYTES = 2**20
_SLACK = 0x5A  # fills the rest of the last page
_libc = ctypes.CDLL(None, use_errno=True)


class HostMemory:
    def __init__(self, size: int) -> None:
        self._size = size
        pages = -(-self._size // mmap.PAGESIZE) * mmap.PAGESIZE
        mapping = np.frombuffer(mmap.mmap(-1, pages + 2 * _FENCE_BYTES, mmap.MAP_PRIVATE), np.uint8)
        self._pages = mapping[_FENCE_BYTES:-_FENCE_BYTES]
        self._pages[self._size :] = _SLACK
        self.address = mapping.ctypes.data + _FENCE_BYTES
        for fence in (self.address - _FENCE_BYTES, self.address + pages):
            if _libc.mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(_FENCE_BYTES), 0):
                raise OSError(ctypes.get_errno(), "cannot protect the memory around a tensor")

    def write(self, start: int, contents: Array) -> None:
        self._pages[start : start + contents.nbytes] = contents.view(np.uint8)

    def part(self, start: int, stop: int) -> Array:
        return self._pages[start:stop].copy()

    def read(self) -> Array:
        found = self.part(0, self._size)
        slack = self._pages[self._size :]
        if (slack != _SLACK).any():
            found[-1] = _SLACK  # a write that leapt the guard band counts as one to the band's last element
        return found

    def free(self) -> None:
        del self._pages
