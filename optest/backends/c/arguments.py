"""From the values in a spec's call to C arguments. Whatever could be misread is refused."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from optest.backends.c.prototypes import CType
from optest.backends.c.tensors import Pointer
from optest.formats.elements import FORMATS, Format

_NUMBERS: dict[str, Any] = {
    **{f"{sign}int{bits}": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float32": ctypes.c_float,
    "float64": ctypes.c_double,
}
_WHOLE = int | np.integer | np.bool_
_REAL = _WHOLE | float | np.floating


class ArgumentError(Exception):
    """The spec's call does not fit the function."""


@dataclass(frozen=True)
class _Cast:
    dtype: str
    value: Any


CASTS: dict[str, Callable[[Any], object]] = {name: partial(_Cast, name) for name in _NUMBERS}


def c_argument(value: Any, declared: CType | None) -> Any:
    """`declared` is None where the library does not say what the function takes."""
    if declared and declared.kind != "pointer":
        return _number(value, declared)
    target = declared.target if declared else None
    if value is None or (declared and isinstance(value, int) and value == 0):
        return ctypes.c_void_p()
    if isinstance(value, ctypes.c_void_p):  # the stream
        return value
    if isinstance(value, Pointer):
        return _tensor(value, target)
    if isinstance(value, str):
        return ctypes.c_char_p(value.encode())
    if isinstance(value, Sequence):
        return _array(value, target)
    if declared:
        raise ArgumentError(f"is {declared.name}, but is given {_shown(value)}")
    return _number(value, None)


def _shown(value: Any) -> str:
    if isinstance(value, _Cast):
        return f"{value.dtype}({_shown(value.value)})"
    if isinstance(value, ctypes.c_void_p):
        return "the stream"
    if isinstance(value, Pointer):
        return f"the {value.dtype} tensor {value.name}"
    return repr(tuple(map(_shown, value))).replace("'", "") if isinstance(value, list | tuple) else repr(value)


def _number(given: Any, declared: CType | None) -> Any:
    cast, value = (given.dtype, given.value) if isinstance(given, _Cast) else (None, given)
    dtype = declared.name if declared else cast or "int64"
    if not declared and not cast and isinstance(value, float | np.floating):
        raise ArgumentError(
            f"is given {value}, and the library does not say whether it takes a float or a double: "
            "write float32(...) or float64(...)"
        )
    if dtype not in _NUMBERS or cast not in (None, dtype) or not isinstance(value, _REAL):
        raise ArgumentError(f"is {dtype}, but is given {_shown(given)}")
    if FORMATS[dtype].inexact:
        return _NUMBERS[dtype](float(value))
    if not float(value).is_integer() or _NUMBERS[dtype](int(value)).value != value:
        raise ArgumentError(f"is {dtype}, which cannot hold {value}")
    return _NUMBERS[dtype](int(value))


def _tensor(tensor: Pointer, target: CType | None) -> ctypes.c_void_p:
    if target and not _holds(target, FORMATS[tensor.dtype]):
        hint = "the kernel's `dtypes` can narrow the spec's"
        raise ArgumentError(f"is a pointer to {target.name}, but is given {_shown(tensor)} ({hint})")
    tensor.require_reachable()
    return ctypes.c_void_p(tensor.address)


def _holds(element: CType, fmt: Format) -> bool:
    if element.kind == "float":
        return fmt.inexact and element.size == fmt.real.itemsize
    if element.kind in ("int", "uint"):  # bytes, bits, or 16-bit floats packed in a word
        return element.size in (1, fmt.itemsize) or (bool(fmt.computed_in) and element.size > fmt.itemsize)
    return element.kind != "pointer"


def _array(values: Sequence[Any], target: CType | None) -> Any:
    """In host memory, on any device."""
    members = [c_argument(each, target if target and target.kind != "other" else None) for each in values]
    kinds = {type(member) for member in members} or {ctypes.c_int64}
    if len(kinds) > 1:
        raise ArgumentError(f"is given {_shown(list(values))}, whose members differ in type")
    return (kinds.pop() * len(members))(*members)
