"""Naming the tensors and numbers in an example call and in its results, however deeply they are nested."""

import builtins
import copy
import dataclasses
import inspect
import keyword
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from optest.errors import OptestError
from optest.ops.expressions import GIVEN
from optest.ops.scopes import CASE_FACTS

# Expressions and reproducers have other uses for these.
_RESERVED = {
    *GIVEN,
    *CASE_FACTS,
    "rng",
    "kernel",
    "torch",
    "made",
    "bound",
    "is_valid",
    "upstream",
    "actual",
    "main",
    "expected",
    "predicted",
    "rms",
    "load_state",
    "tensors_of",
    "results",
    "expect",
    "forward",
    "FUNCTION",
    "STATE",
    "RESULTS",
}

_DEPTH = 4  # to which an object is searched for tensors


@dataclass(frozen=True)
class Slot:
    """The place of a named value in a call."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Template:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def call(self, function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
        args, kwargs = mapped(
            (self.args, self.kwargs), lambda _, each: values[each.name] if isinstance(each, Slot) else each
        )
        return function(*args, **kwargs)


def identifier(words: Sequence[object], taken: Collection[str]) -> str:
    name = re.sub(r"[^0-9A-Za-z]+", "_", "_".join(map(str, words))).strip("_") or "x"
    if not name[0].isalpha() or name.startswith(("grad_", "grad2_", "tangent_", "decoy_", "earlier_")):
        name = f"the_{name}"
    while (
        name in taken or name in _RESERVED or keyword.iskeyword(name) or (hasattr(builtins, name) and name != "input")
    ):
        name += "_"
    return name


def mapped(tree: Any, change: Callable[[tuple[object, ...], Any], Any], path: tuple[object, ...] = ()) -> Any:
    """A copy with each leaf changed, given its path. An object that holds tensors, such as a dataclass, is no leaf."""
    if isinstance(tree, dict):
        made = copy.copy(tree)
        for key, each in tree.items():
            made[key] = mapped(each, change, (*path, key))
        return made
    if isinstance(tree, list | tuple) and not isinstance(tree, torch.Size):
        keys = getattr(tree, "_fields", range(len(tree)))
        members = [mapped(each, change, (*path, key)) for key, each in zip(keys, tree, strict=True)]
        return type(tree)(*members) if hasattr(tree, "_make") else type(tree)(members)
    if not isinstance(tree, torch.Tensor | Slot) and not callable(tree) and _holds_tensors(fields := _fields(tree)):
        made = copy.copy(tree)
        for name, each in fields.items():
            object.__setattr__(made, name, mapped(each, change, (*path, name)))  # it may be frozen
        return made
    return change(path, tree)


def _fields(value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return {} if inspect.ismodule(value) else getattr(value, "__dict__", {})


def _holds_tensors(value: Any, depth: int = _DEPTH) -> bool:
    if isinstance(value, torch.Tensor | Slot):
        return True
    members = (
        value if isinstance(value, list | tuple) else (value if isinstance(value, dict) else _fields(value)).values()
    )
    return bool(depth) and not callable(value) and any(_holds_tensors(each, depth - 1) for each in members)


def read_call(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[Template, dict[str, Any]]:
    """The call with a slot for each tensor and number, and their values. A tensor that comes twice has one name."""
    values: dict[str, Any] = {}
    names: dict[int, str] = {}

    def slotted(parameter: str, argument: Any) -> Any:
        def slot(path: Sequence[Any], value: Any) -> Any:
            is_tensor = isinstance(value, torch.Tensor)
            if not (is_tensor or type(value) in (bool, int, float)):
                return value
            if not (is_tensor and id(value) in names):
                names[id(value)] = identifier([parameter, *path], values)
                values[names[id(value)]] = value
            return Slot(names[id(value)])

        return mapped(argument, slot)

    positional = [slotted(name, each) for name, each in zip(_parameters(function, len(args)), args, strict=True)]
    return Template(tuple(positional), {name: slotted(name, each) for name, each in kwargs.items()}), values


def _signature(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(getattr(function, "forward", function)).parameters.values())
    except (TypeError, ValueError):
        return []


def _parameters(function: Callable[..., Any], count: int) -> list[str]:
    names = [each.name for each in _signature(function) if each.kind.name.startswith("POSITIONAL")]
    return [*names, *(f"arg{at}" for at in range(len(names), count))][:count]


def settings_of(function: Callable[..., Any], module: torch.nn.Module | None) -> list[Any]:
    """The defaults of its parameters, and the attributes of its module."""
    attributes = (each for part in (module.modules() if module is not None else ()) for each in vars(part).values())
    return [*(each.default for each in _signature(function)), *attributes]


def read_results(returned: Any, taken: Collection[str], device: str) -> dict[str, Any]:
    """By names such as `out`, `out_1` and `out_loss`. A number counts as a tensor, and None as nothing."""
    found: dict[str, Any] = {}

    def take(path: Sequence[object], value: Any) -> Any:
        if value is not None:
            name = identifier(["out", *path], {*taken, *found})
            found[name] = torch.tensor(value, device=device) if type(value) in (bool, int, float) else value
        return value

    mapped(returned, take)
    return found


def require_tensors(results: Mapping[str, Any]) -> None:
    for name, value in results.items():
        if not isinstance(value, torch.Tensor):
            cause = f"the reference gave {type(value).__name__} as {name}"
            raise OptestError(f"{cause}; it must return tensors, alone or in tuples, lists and dicts")
