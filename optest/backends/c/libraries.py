"""A loaded shared library, and calls into it."""

import ctypes
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from optest.backends.c.arguments import ArgumentError, c_argument
from optest.backends.c.builds import LAUNCH_ERROR
from optest.backends.c.prototypes import read_prototypes
from optest.errors import OptestError, unknown

_process = ctypes.CDLL(None)


class StatusError(Exception):
    """A function reported that it failed."""


class _SymbolInfo(ctypes.Structure):
    _fields_ = (("file", ctypes.c_char_p), ("rest", ctypes.c_void_p * 3))


@contextmanager
def _floating_point_modes(modes: ctypes.Array[ctypes.c_char]) -> Iterator[None]:
    """Loading a -ffast-math library turns on flush-to-zero. That belongs to its own calls, and to no others."""
    outside = ctypes.create_string_buffer(len(modes))
    _process.fegetenv(outside)
    if any(modes.raw):
        _process.fesetenv(modes)
    try:
        yield
    finally:
        _process.fegetenv(modes)
        _process.fesetenv(outside)


class Library:
    def __init__(self, path: Path, label: str) -> None:
        """`label` is what the user knows it by."""
        self._path, self._label = path, label
        self._modes = ctypes.create_string_buffer(128)
        try:
            with _floating_point_modes(self._modes):
                self._handle = ctypes.CDLL(str(path))
        except OSError as error:
            raise OptestError(f"cannot load {label}: {str(error).removeprefix(f'{path}: ')}") from None
        self._prototypes = read_prototypes(path)

    def defines(self, name: str) -> bool:
        """The loader alone would also find the `erf` of libm."""
        try:
            symbol, info = self._handle[name], _SymbolInfo()
        except AttributeError:
            return False
        return bool(_process.dladdr(symbol, ctypes.byref(info))) and os.path.samefile(info.file, self._path)

    def obstacle(self, name: str) -> str | None:
        """Why a function that is in the library cannot be called."""
        contents, mangled = self._path.read_bytes(), re.escape(f"{len(name.encode())}{name}".encode())
        if re.search(rb"__device_stub__Z(L|N\w*?)?" + mangled, contents):
            return (
                f"{name} is a __global__ function, and only its launcher knows the grid: "
                f'call an extern "C" host function that runs {name}<<<blocks, threads>>>(...)'
            )
        if not self.defines(name) and re.search(rb"\0_Z" + mangled, contents):
            return f'{name} has a mangled C++ name in {self._label}: declare it extern "C"'
        return None

    def absence(self, name: str) -> str:
        choices = [each for each in self._prototypes if each != LAUNCH_ERROR and self.defines(each)]
        cause = unknown("function", name, choices)
        return f'in {self._label}: {cause} (it must not be static, and in C++ it must be extern "C")'

    def arguments(self, name: str, values: Sequence[Any]) -> list[Any]:
        prototype = self._prototypes.get(name)
        parameters = prototype.parameters if prototype else [("", None)] * len(values)
        if len(parameters) != len(values):
            listed = ", ".join(label or "_" for label, _ in parameters)
            raise ArgumentError(f"{name} takes {len(parameters)} arguments ({listed}), but is given {len(values)}")
        arguments = []
        for number, (value, (label, declared)) in enumerate(zip(values, parameters, strict=True), 1):
            try:
                arguments.append(c_argument(value, declared))
            except ArgumentError as error:
                raise ArgumentError(f"argument {number} of {name}{f' ({label})' if label else ''} {error}") from None
        return arguments

    def call(self, name: str, arguments: Sequence[Any]) -> None:
        with _floating_point_modes(self._modes):
            status = self._handle[name](*arguments)
        if status and name in self._prototypes and self._prototypes[name].returns_status:
            raise StatusError(f"{name} returned {status}, where 0 means success")

    def launch_error(self) -> str | None:
        """Takes the last error from the library's CUDA runtime, if that can be reached."""
        if hasattr(self._handle, LAUNCH_ERROR):
            ask, arguments = self._handle[LAUNCH_ERROR], []
        elif hasattr(self._handle, "cudaGetLastError") and (status := self._handle.cudaGetLastError()):
            ask, arguments = self._handle["cudaGetErrorString"], [status]
        else:
            return None
        ask.restype = ctypes.c_char_p
        text = ask(*arguments)
        return text and text.decode()
