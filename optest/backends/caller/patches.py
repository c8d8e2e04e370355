"""Whose code a module is, and what a caller may have put into a framework."""

import sys
from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

Address = tuple[str, ...]  # a module's name, then attributes

# Their switches are sent apart, and the rest of their state is caches.
_FRAMEWORKS = frozenset({"torch", "triton", "jax", "jaxlib", "paddle", "numpy", "scipy"})
OUTSIDERS = frozenset({*sys.stdlib_module_names, "typing_extensions", "sympy", "optest", "pytest", "_pytest"})


def package(module: object) -> str:
    return str(module).partition(".")[0]


def is_followed(module: object) -> bool:
    return package(module) not in _FRAMEWORKS and package(module) not in OUTSIDERS


def is_own(module: object) -> bool:
    """The user's own code, as opposed to an installed package."""
    if not is_followed(module):
        return False
    file = getattr(sys.modules.get(str(module)), "__dict__", {}).get("__file__")
    return module == "__main__" or (isinstance(file, str) and "-packages" not in file)


def possible_patches() -> Iterator[tuple[Address, Any]]:
    """Any of a framework's functions may call these. Most are its own aliases, on which a fresh process will agree."""
    for name, module in list(sys.modules.items()):
        if package(name) in _FRAMEWORKS and isinstance(module, ModuleType) and vars(module).get("__name__") == name:
            yield from _within((name,), module)


def _within(address: Address, namespace: Any) -> Iterator[tuple[Address, Any]]:
    is_public = "._" not in address[0]
    for name, value in list(vars(namespace).items()):
        if _is_foreign(value) or (is_public and name[0] != "_" and _is_stand_in(name, value)):
            yield (*address, name), value
        elif issubclass(type(value), type) and (vars(value).get("__module__"), value.__name__) == (*address, name):
            yield from _within((*address, name), value)


def _is_foreign(value: Any) -> bool:
    kind = type(value)
    if kind is FunctionType:
        return is_own(value.__globals__.get("__name__"))
    if kind is partial or kind is MethodType:
        return _is_foreign(value.func if kind is partial else value.__func__)
    home = vars(value if issubclass(kind, type) else kind).get("__module__")
    return home == "unittest.mock" or is_own(home)


def _is_stand_in(name: str, value: Any) -> bool:
    if type(value) is FunctionType and package(value.__module__) in _FRAMEWORKS:
        # Another package's wrapper has the name of what it wraps.
        return value.__name__ != name or is_followed(value.__globals__.get("__name__"))
    routines = FunctionType, BuiltinFunctionType, MethodDescriptorType
    return type(value) is partial or (type(value) in routines and value.__name__ != name)
