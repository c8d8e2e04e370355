"""A tensor as a kernel sees it: strided, between guard bands."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.formats.elements import Array, Shape

GUARD_BYTES = 1024  # a multiple of any alignment that a kernel may assume


@dataclass(frozen=True)
class Buffer:
    """A strided tensor inside guarded memory. `offset` and `strides` count elements."""

    dtype: str
    memory: Array  # flat, in the format's carrier
    offset: int
    shape: Shape
    strides: tuple[int, ...]
    layout: str = "contiguous"

    @property
    def resident(self) -> Any:
        """Its memory if that is no array but a `Resident`, which stays on the device in a model-sized call."""
        return None if isinstance(self.memory, np.ndarray) else self.memory

    def view(self, memory: Array | None = None) -> Array:
        """The tensor's elements, in its own memory or in another array of that length."""
        flat: Any = self.memory if memory is None else memory
        if self.resident:
            return flat.strided(self.shape, self.strides, self.offset)
        strides = tuple(stride * flat.itemsize for stride in self.strides)
        return np.ndarray(self.shape, flat.dtype, flat, self.offset * flat.itemsize, strides)
