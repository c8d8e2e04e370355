"""Paddle's side of a replayed line: its signatures, and the call that the line names.

The engine builds these values, so Paddle is imported only where one is used.
`python -m optest.backends.paddle.lines FILE MODULE...` writes the modules' signatures.
"""

import importlib
import inspect
import pickle
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import flattened

_PLAIN = (bool, int, float, str, type(None))


@dataclass(frozen=True)
class Api:
    identity: int  # the same for each name of one function
    signature: inspect.Signature | None


@dataclass(frozen=True)
class Slot:
    """Stands for one of the case's inputs. `restore` turns that into the tensor that the line has."""

    leaf: str
    restore: Callable[[Any], Any] | None = None


@dataclass(frozen=True)
class Constant:
    """A tensor that the spec takes as an attr, or not at all."""

    dtype: str
    values: Array


@dataclass(frozen=True)
class Dtype:
    name: str
    spelling: str  # Dtype, VarType, or the name of a Python or NumPy type


@dataclass(frozen=True)
class Invocation:
    api: str
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any]
    written: str | None = None  # the leaf that holds the result, if the API works in place
    finish: Callable[[Any], Any] | None = None  # from what the API returns to the spec's outputs

    def __call__(self, **inputs: Any) -> Any:
        paddle = importlib.import_module("paddle")
        leaves = {leaf: each for name, value in inputs.items() for leaf, each in flattened([name], value).items()}
        if self.written:
            leaves[self.written] = leaves[self.written].clone()

        def real(value: Any) -> Any:
            match value:
                case Slot(leaf, restore):
                    return restore(leaves[leaf]) if restore else leaves[leaf]
                case Constant(dtype, values):
                    bits = paddle.to_tensor(FORMATS[dtype].encode(values))  # Paddle reads uint16 as bfloat16
                    return bits if bits.dtype == getattr(paddle, dtype) else bits.view(dtype)
                case Dtype():
                    return _dtype(paddle, value)
                case slice():
                    return slice(real(value.start), real(value.stop), real(value.step))
                case list() | tuple():
                    return type(value)(map(real, value))
            return value

        function = attrgetter(self.api.removeprefix("paddle."))(paddle)
        returned = function(*real(self.arguments), **{name: real(each) for name, each in self.keywords.items()})
        returned = leaves[self.written] if self.written else returned
        return self.finish(returned) if self.finish else returned


def _dtype(paddle: Any, dtype: Dtype) -> Any:
    if dtype.spelling == "VarType":
        return paddle.base.framework.convert_np_dtype_to_proto_type(dtype.name)
    if dtype.spelling.startswith("numpy."):
        return np.dtype(FORMATS[dtype.name].carrier).type
    builtins = {"bool": bool, "int": int, "float": float, "complex": complex}
    return builtins.get(dtype.spelling) or getattr(paddle, dtype.name)


def _signature(function: Any) -> inspect.Signature | None:
    """Without annotations, or any default that only Paddle could unpickle."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None

    def default(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(default, value))
        return value if value is inspect.Parameter.empty or type(value) in _PLAIN else repr(value)

    return inspect.Signature(
        [inspect.Parameter(each.name, each.kind, default=default(each.default)) for each in parameters]
    )


def _apis(modules: list[str]) -> dict[str, tuple[int, inspect.Signature | None]]:
    paddle = importlib.import_module("paddle")
    found: dict[str, Any] = {}  # it keeps each function alive, and so its id its own
    for module in modules:
        try:
            holder = paddle if module == "paddle" else attrgetter(module.removeprefix("paddle."))(paddle)
        except AttributeError:
            continue
        found |= {f"{module}.{name}": each for name in dir(holder) if callable(each := getattr(holder, name, None))}
    return {name: (id(each), _signature(each)) for name, each in found.items()}


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(_apis(sys.argv[2:])))
