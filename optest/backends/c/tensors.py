"""What a tensor's name means in the call of a C function: a pointer that knows its shape."""

import math
from collections.abc import Sequence
from typing import Any

from optest.backends.base import LayoutUnavailable
from optest.formats.buffers import Buffer
from optest.ops.leaves import owner


class Strides(Sequence[int]):
    """In elements. It remembers which were read, as the kernel must assume the others."""

    def __init__(self, strides: tuple[int, ...]) -> None:
        self._strides = strides
        self.read: set[int] = set()

    def __len__(self) -> int:
        return len(self._strides)

    def __getitem__(self, index: Any) -> Any:
        found, axes = self._strides[index], range(len(self))[index]
        self.read.update(axes if isinstance(axes, range) else [axes])
        return found


class Pointer:
    def __init__(self, name: str, buffer: Buffer, base: int) -> None:
        self.name, self.buffer = name, buffer
        self.address = base + buffer.offset * buffer.memory.itemsize
        self.dtype, self.shape, self.strides = buffer.dtype, buffer.shape, Strides(buffer.strides)
        self.ndim, self.size = len(buffer.shape), math.prod(buffer.shape)

    def require_reachable(self) -> None:
        """An axis whose stride the kernel was not given must be packed against the axis after it."""
        if self.buffer.layout == "contiguous" or not self.size:
            return
        packed = 1
        for axis in reversed(range(self.ndim)):
            length, stride = self.shape[axis], self.buffer.strides[axis]
            if axis in self.strides.read:
                packed = stride
            elif length > 1 and stride != packed:
                given = "all the strides" if self.strides.read else "the strides"
                raise LayoutUnavailable(f"the kernel is not given {given} of {owner(self.name)}")
            packed *= length
