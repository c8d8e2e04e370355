"""The module-level state that a kernel can reach, described so that two processes can compare theirs."""

import contextvars
import dis
import enum
import hashlib
import importlib
import inspect
import logging
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from optest.backends.caller.patches import OUTSIDERS, Address, is_followed, is_own, package, possible_patches
from optest.errors import OptestError

ARRAY = "<array>"  # in a description: values that were not compared

_TRITON_SETTINGS = ("fn", "src", "configs", "keys", "values", "reset_to_zero", "restore_value")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_IMPORTERS = frozenset({"import_module", "__import__"})
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_MOST_VALUES = 200_000


class Unsendable(OptestError):
    """Another process cannot be given the caller's state. The message says which part."""


def value_at(address: Address) -> Any:
    found = importlib.import_module(address[0])
    for name in address[1:]:
        found = vars(found)[name] if isinstance(found, type) else getattr(found, name)
    return found


class Reach:
    """All of the user's own modules that the kernel leads to, and what its code names in installed ones."""

    def __init__(self) -> None:
        self.found: dict[Address, Any] = {}
        self._followed: dict[int, Any] = {}
        self._left = _MOST_VALUES

    def follow(self, kernel: object) -> dict[Address, str]:
        """A description of the value at each address."""
        if isinstance(kernel, CodeType):
            self._follow_code(kernel, sys.modules, None)
        else:
            self.describe(kernel)
        self.found |= dict(possible_patches())
        described: dict[Address, str] = {}
        while pending := [address for address in self.found if address not in described]:
            described |= {address: self.describe(self.found[address]) for address in pending}
        return described

    def describe(self, value: object) -> str:
        try:
            return self._text(value, set())
        except RecursionError:
            raise Unsendable("its state is too deeply nested to compare") from None

    def _text(self, value: Any, seen: set[int]) -> str:
        self._left -= 1
        if self._left < 0:
            raise Unsendable("its state is too large to compare")
        kind = type(value)
        if value is None or issubclass(kind, int | float | complex | str | bytes | enum.Enum):
            return repr(value).replace(ARRAY, "")
        if issubclass(kind, ModuleType | type):
            self._follow_namespace(value)
            return f"{getattr(value, '__module__', '')}:{getattr(value, '__qualname__', value.__name__)}"
        if hasattr(kind, "__array__"):
            return ARRAY
        if id(value) in seen:
            return "..."
        self._follow_namespace(kind)
        inside = seen | {id(value)}
        parts = [self._text(part, inside) for part in self._parts(value)]
        return f"{kind.__name__}({', '.join(sorted(parts) if issubclass(kind, set | frozenset) else parts)})"

    def _parts(self, value: Any) -> list[Any]:
        """What decides how this value behaves."""
        kind = type(value)
        if issubclass(kind, list | tuple | set | frozenset):
            return list(value)
        if issubclass(kind, dict):
            return [part for pair in value.items() for part in pair]
        if kind is FunctionType:
            return self._function_parts(value)
        if kind is BuiltinFunctionType or kind.__module__ == "ctypes":
            if kind is not BuiltinFunctionType or is_own(value.__module__):
                raise Unsendable("a compiled library may hold state of its own")
            return [value.__module__, value.__name__]
        if kind is MethodType:
            return [value.__func__, value.__self__]
        if issubclass(kind, partial):
            return [value.func, value.args, value.keywords]
        if issubclass(kind, staticmethod | classmethod | property):
            return [getattr(value, name, None) for name in ("__func__", "fget")]
        if kind is contextvars.ContextVar:
            return [value.get(None)]
        if issubclass(kind, logging.Logger) or kind.__name__ == "ConvertFrameBox":  # dynamo's note of its last call
            return []
        if kind.__module__ == "torch._ops":
            return [str(value), *_registrations(value)]
        if package(kind.__module__) == "triton" and hasattr(value, "fn"):
            return [getattr(value, name, None) for name in _TRITON_SETTINGS]
        slots = [name for base in kind.__mro__ for name in vars(base).get("__slots__", ()) if name[:2] != "__"]
        if not (slots or hasattr(value, "__dict__")):
            return [_ADDRESS.sub("", repr(value))]  # all that a compiled type shows of itself
        return [dict(getattr(value, "__dict__", {})), *(getattr(value, name, None) for name in slots)]

    def _function_parts(self, function: FunctionType) -> list[Any]:
        module, code = function.__globals__.get("__name__"), function.__code__
        cells = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # an empty cell
                cells[name] = cell.cell_contents
        if not is_followed(module):
            # A wrapper of the user's function, such as `torch.compile` makes, keeps its options in its closure.
            inner = getattr(inspect.unwrap(function), "__module__", None)
            return [module, code.co_qualname, vars(function).get("__wrapped__"), cells if is_followed(inner) else None]
        if self._is_new(function):
            self._follow_code(code, function.__globals__ | cells, module if module in sys.modules else None)
            self._follow_namespace(sys.modules.get(str(module)))
        return [_digest(code), function.__defaults__, function.__kwdefaults__, cells, vars(function)]

    def _is_new(self, value: object) -> bool:
        new = id(value) not in self._followed
        self._followed[id(value)] = value
        return new

    def _follow_namespace(self, namespace: Any) -> None:
        if isinstance(namespace, type) and is_followed(namespace.__module__) and self._is_new(namespace):
            for base in namespace.__bases__:
                self._follow_namespace(base)
            home = (namespace.__module__, *namespace.__qualname__.split("."))
            members = {name: each for name, each in vars(namespace).items() if _is_setting(name, each)}
            self.found |= {(*home, name): each for name, each in members.items()}
        elif isinstance(namespace, ModuleType) and is_own(namespace.__name__) and self._is_new(namespace):
            if not str(getattr(namespace, "__file__", ".py")).endswith(".py"):
                raise Unsendable(f"the compiled module {namespace.__name__} may hold state of its own")
            if namespace.__name__ != "__main__" and "@pytest_ar" not in vars(namespace):  # these are sent by value
                members = {name: each for name, each in vars(namespace).items() if _is_setting(name, each)}
                self.found |= {(namespace.__name__, name): each for name, each in members.items()}

    def _follow_code(self, code: CodeType, scope: Mapping[str, Any], module: str | None) -> None:
        instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for at, instruction in enumerate(instructions):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF") and name in scope:
                if module and instruction.opname != "LOAD_DEREF":
                    self.found[module, name] = scope[name]
                self._follow_attributes(scope[name], instructions[at + 1 :])
            elif instruction.opname == "IMPORT_NAME":
                self._follow_import(name, code, module)
        imports = _IMPORTERS.intersection(code.co_names) or {"sys", "modules"} <= set(code.co_names)
        if imports and "-packages" not in code.co_filename:
            self._follow_own_modules()  # it may ask for any of them
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self._follow_code(inner, scope, module)

    def _follow_attributes(self, value: Any, instructions: list[dis.Instruction]) -> None:
        """As in `mine.config.FAST`."""
        address: Address = ()
        for instruction in instructions:
            if not isinstance(value, ModuleType) or package(value.__name__) in OUTSIDERS:
                return
            self._follow_namespace(value)
            if instruction.opname not in _ATTRIBUTE_LOADS or not hasattr(value, instruction.argval):
                return
            address = (*((value.__name__,) if value.__name__ in sys.modules else address), instruction.argval)
            self.found[address] = value = getattr(value, instruction.argval)

    def _follow_import(self, name: str, code: CodeType, importer: str | None) -> None:
        """One inside a function, which may be relative, and may be of a submodule."""
        ancestors = (importer or "").split(".")
        homes = [".".join([*ancestors[:depth], name]).strip(".") for depth in range(len(ancestors) + 1)]
        for home in (f"{each}{tail}" for each in homes for tail in ("", *(f".{word}" for word in code.co_names))):
            if (module := sys.modules.get(home)) and package(home) not in OUTSIDERS:
                self._follow_namespace(module)
                self.found |= {(home, word): vars(module)[word] for word in code.co_names if word in vars(module)}

    def _follow_own_modules(self) -> None:
        for module in list(sys.modules.values()):
            self._follow_namespace(module)


def _registrations(operator: Any) -> list[str]:
    """Of an operator that is not torch's own: where each of its kernels comes from."""
    name = getattr(operator, "_qualified_op_name", None) or getattr(operator, "_name", "aten::")
    return [] if name.startswith("aten::") else [sys.modules["torch"]._C._dispatch_dump(name)]


def _is_setting(name: str, value: object) -> bool:
    """Not the bookkeeping of Python or dynamo."""
    return name != "_abc_impl" and (not name.startswith("__") or (name.endswith("__") and type(value) is FunctionType))


def _digest(code: CodeType) -> str:
    constants = [_digest(each) if isinstance(each, CodeType) else _constant(each) for each in code.co_consts]
    return hashlib.sha256(repr((code.co_code, code.co_names, constants)).encode()).hexdigest()


def _constant(value: object) -> str:
    return repr(sorted(map(repr, value)) if isinstance(value, frozenset) else value)
