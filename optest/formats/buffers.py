"""A tensor as a kernel sees it: strided, between guard bands."""

from dataclasses import dataclass

import numpy as np

from optest.formats.elements import Array, Shape

GUARD_BYTES = 1024  # a multiple of any alignment that a kernel may assume


@dataclass(frozen=True)
class Buffer:
    """A strided tensor inside guarded memory. `offset` and `strides` count elements."""

    dtype: str
    memory: Array  # flat, in the format's carrier. In a model-sized call, it may be a `Resident` on the device
    offset: int
    shape: Shape
    strides: tuple[int, ...]
    layout: str = "contiguous"

    def view(self, memory: Array | None = None) -> Array:
        """The tensor's elements, in its own memory or in another array of that length."""
        memory = self.memory if memory is None else memory
        if not isinstance(memory, np.ndarray):
            return memory.strided(self.shape, self.strides, self.offset)
        strides = tuple(stride * memory.itemsize for stride in self.strides)
        return np.ndarray(self.shape, memory.dtype, memory, self.offset * memory.itemsize, strides)
