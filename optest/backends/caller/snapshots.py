"""Giving a fresh process the caller's state, where the caller cannot be forked.

The process imports the kernel's modules and says which values differ from the caller's. It is sent those, and must then
agree on all.
"""

import importlib
import io
import pickle
import re
import sys
import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any

import cloudpickle

from optest.backends.caller import held
from optest.backends.caller.local_modules import sent_by_value
from optest.backends.caller.patches import Address
from optest.backends.caller.reachability import ARRAY, Reach, Unsendable, value_at
from optest.backends.isolation.session import IsolatedSession
from optest.errors import OptestError, described

_FRAMEWORKS = ("torch", "jax", "paddle")  # each has a module of its switches
_TRITON_OPTIONS = ("version", "do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def switches() -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # some are deprecated
        return {name: _switches_of(name).read() for name in _FRAMEWORKS if sys.modules.get(name)}


def set_switches(wanted: Mapping[str, Any]) -> None:
    with warnings.catch_warnings(action="ignore"):
        for name, values in wanted.items():
            _switches_of(name).write(values)


def _switches_of(framework: str) -> Any:
    return importlib.import_module(f"optest.backends.{framework}.switches")


class SnapshotSession(IsolatedSession):
    """`take` raises Unsendable if this process will not do."""

    _state: tuple[Any, ...] | None = None

    def take(self, kernel: Callable[..., Any] | None, calls: Collection[str]) -> None:
        """`calls` are expressions that name the kernel, where it is no callable."""
        reach = Reach()
        with sent_by_value() as local:
            described = reach.follow(kernel)
            for call in calls:
                with suppress(SyntaxError, ValueError):  # which planning reports
                    described |= reach.follow(compile(f"({call}\n)", "<call>", "eval"))
            # The functions of a local module bring their own globals, and its classes their members.
            described = {at: text for at, text in described.items() if at[0] not in local and "<locals>" not in at}
            differing = self._ask("call", _differing, described)
            sent = {at: reach.found[at] for at, text in described.items() if at in differing or ARRAY in text}
            shared = {id(value): at for at, value in reach.found.items() if at in described and at not in sent}
            payload = _pickled(kernel, sent, shared)
        self._state = payload, described, switches(), [name for name, each in sys.modules.items() if each is None]
        self._set_up()

    def _set_up(self) -> None:
        if self._state:
            self._ask("call", _restore, *self._state)
        super()._set_up()


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, shared: Mapping[int, Address]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_id(self, value: Any) -> Address | None:
        """What both processes have is referred to, so that the kernel's copy is the one that its module sees."""
        return None if isinstance(value, int | float | str | tuple | None) else self._shared.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        kind = f"{type(value).__module__}.{type(value).__name__}"
        if kind in ("torch._ops.OpOverloadPacket", "torch._ops.OpOverload"):
            return value_at, (("torch", "ops", *str(value).split(".")),)
        if kind == "triton.runtime.jit.JITFunction":
            return _jitted, (value.fn, {name: getattr(value, name) for name in _TRITON_OPTIONS})
        # A compiled class that its package has renamed, as torch has SDPBackend, is not found by its qualified name.
        if isinstance(value, type) and type(value).__name__ == "pybind11_type":
            module, name = value.__module__, value.__name__
            if getattr(sys.modules.get(module), name, None) is value:
                return _class_named, (module, name)
        return super().reducer_override(value)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, address: Address) -> Any:
        return value_at(address)


def _class_named(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _jitted(function: FunctionType, options: Mapping[str, Any]) -> Any:
    return importlib.import_module("triton").jit(function, **options)


def _pickled(kernel: object, values: Mapping[Address, Any], shared: Mapping[int, Address]) -> bytes:
    """In one piece, so that what is one object here is one there."""
    file = io.BytesIO()
    try:
        _Pickler(file, shared).dump((kernel, values))
    except Exception as error:
        raise Unsendable(f"it cannot be pickled ({_brief(error)})") from None
    return file.getvalue()


def _brief(error: BaseException) -> str:
    return re.sub(r"\s+", " ", described(error))[:200]


def _differing(described_there: Mapping[Address, str]) -> set[Address]:
    """In the kernel's process."""
    for module in dict.fromkeys(address[0] for address in described_there):
        try:
            importlib.import_module(module)
        except (Exception, SystemExit) as error:
            raise Unsendable(f"{module} cannot be imported again ({_brief(error)})") from None
    reach = Reach()

    def here(address: Address) -> str | None:
        try:
            return reach.describe(value_at(address))
        except (AttributeError, KeyError):
            return None

    return {address for address, text in described_there.items() if here(address) != text}


def _restore(
    payload: bytes, described_there: Mapping[Address, str], wanted: Mapping[str, Any], blocked: list[str]
) -> None:
    """In the kernel's process. `blocked` are the modules that the caller has made unimportable."""
    _differing(described_there)  # which imports the modules
    try:
        held.kernel, values = _Unpickler(io.BytesIO(payload)).load()
        for address, value in values.items():
            setattr(value_at(address[:-1]), address[-1], value)
        set_switches(wanted)
        sys.modules.update(dict.fromkeys(blocked))  # type: ignore[arg-type]
    except OptestError:
        raise
    except Exception as error:
        raise Unsendable(f"it cannot be rebuilt ({_brief(error)})") from None
    unlike = [".".join(address) for address in sorted(_differing(described_there))]
    found = switches()
    unlike += [
        f"{name}'s {key}" for name, values in wanted.items() for key in values if found[name].get(key) != values[key]
    ]
    if unlike:
        raise Unsendable(f"{unlike[0]} cannot be made the same there")
