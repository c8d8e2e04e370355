"""Naming the tensors and numbers in an example call and in its results, however deeply they are nested."""

import builtins
import inspect
import keyword
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils import _pytree as pytree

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
        def filled(each: Any) -> Any:
            return values[each.name] if isinstance(each, Slot) else each

        args, kwargs = pytree.tree_map(filled, (self.args, self.kwargs))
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


def _words(path: Sequence[Any]) -> list[object]:
    return [next(getattr(key, part) for part in ("key", "idx", "name") if hasattr(key, part)) for key in path]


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
                names[id(value)] = identifier([parameter, *_words(path)], values)
                values[names[id(value)]] = value
            return Slot(names[id(value)])

        return pytree.tree_map_with_path(slot, argument)

    positional = [slotted(name, each) for name, each in zip(_parameters(function, len(args)), args, strict=True)]
    return Template(tuple(positional), {name: slotted(name, each) for name, each in kwargs.items()}), values


def _parameters(function: Callable[..., Any], count: int) -> list[str]:
    try:
        found = inspect.signature(getattr(function, "forward", function)).parameters.values()
    except (TypeError, ValueError):
        found = {}.values()
    names = [each.name for each in found if each.kind.name.startswith("POSITIONAL")]
    return [*names, *(f"arg{at}" for at in range(len(names), count))][:count]


def read_results(returned: Any, taken: Collection[str], device: str) -> dict[str, Any]:
    """By names such as `out`, `out_1` and `out_loss`. A number counts as a tensor, and None as nothing."""
    found: dict[str, Any] = {}
    for path, value in pytree.tree_flatten_with_path(returned)[0]:
        if value is not None:
            is_number = type(value) in (bool, int, float)
            name = identifier(["out", *_words(path)], {*taken, *found})
            found[name] = torch.tensor(value, device=device) if is_number else value
    return found


def require_tensors(results: Mapping[str, Any]) -> None:
    for name, value in results.items():
        if not isinstance(value, torch.Tensor):
            cause = f"the reference gave {type(value).__name__} as {name}"
            raise OptestError(f"{cause}; it must return tensors, alone or in tuples, lists and dicts")
