"""Whether a program may know what its tensors hold, and which of its numbers can be written all the same."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from numbers import Number
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

_REMEMBERED = 10_000
_COMMONPLACE = (-1, 0, 1, 2)
# These hand Python the elements, their text or their memory.
_READOUTS = frozenset(
    (
        *("item", "tolist", "numpy", "__array__", "__float__", "__int__", "__index__", "__complex__", "__bool__"),
        *("is_nonzero", "__contains__", "__repr__", "__str__", "__format__", "apply_", "map_", "map2_"),
        *("__dlpack__", "__cuda_array_interface__", "__reduce_ex__", "data_ptr", "const_data_ptr"),
        *("storage", "untyped_storage", "_typed_storage", "_local_scalar_dense"),
    )
)
# Any other function that gives a Python number may have computed it from elements.
_METADATA = re.compile(
    r"_.*|(is|has|sym|can)_.*|.*dim(ension|_order)?|size|stride|numel|nelement|element_size|storage_offset|get_device"
)


def is_readout(function: Any, result: Any = None) -> bool:
    """Without `result`, by the function's name alone."""
    name = getattr(function, "__name__", "").partition(".")[0]  # an overload is `item.default`
    if name == "__get__":
        name = getattr(getattr(function.__self__, "fget", function.__self__), "__name__", "")
        return name in _READOUTS
    members = result if isinstance(result, list | tuple) else (result,)
    return name in _READOUTS or (any(isinstance(each, Number) for each in members) and not _METADATA.fullmatch(name))


class Readouts:
    """Arithmetic on Python numbers cannot be followed, so after one readout any new number may come from a tensor."""

    def __init__(self, folder: str) -> None:
        self._flag = Path(folder, "read-out")  # a file, as one process can hand a number to another
        self.happened = False
        self._constants: set[Any] = set()  # the numbers from before that

    def note(self) -> None:
        if not self.happened:
            self.happened = True
            with suppress(OSError):
                self._flag.touch()

    def may_give(self, number: int | float, is_geometry: Callable[[int], bool], is_operand: bool) -> bool:
        """Whether `number` may have been computed from a tensor's elements."""
        self.happened = self.happened or os.path.exists(self._flag)
        key = repr(number)  # NaN does not equal itself
        if not self.happened and len(self._constants) < _REMEMBERED:
            self._constants.add(key)
        if not self.happened or key in self._constants:
            return False
        if isinstance(number, int):
            return number not in _COMMONPLACE and (is_operand or not is_geometry(number))
        return is_operand or not _is_literal(number)


def _is_literal(number: float) -> bool:
    """Whether this very object is a constant in the source of a caller, as in `LayerNorm(8, eps=1e-6)`."""
    frame: FrameType | None = sys._getframe()
    while frame and not any(each is number for each in _floats_in(frame.f_code, id(frame.f_code))):
        frame = frame.f_back
    return frame is not None


@lru_cache(maxsize=4096)
def _floats_in(code: CodeType, identity: int) -> tuple[float, ...]:
    """Equal code objects have constants of their own, so `identity` tells them apart."""
    inner = (found for each in code.co_consts if isinstance(each, CodeType) for found in _floats_in(each, id(each)))
    return (*(each for each in code.co_consts if isinstance(each, float)), *inner)
