"""A call as a line of JSON, with nothing in it that a tensor held."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral, Number, Real
from typing import Any

import torch

from .geometry import is_geometry
from .journal import DISTINCT_CALLS, Journal
from .readouts import Readouts
from .signatures import Argument, Function, bound, public_name

_VARIANTS = 64  # of a call that differ only in their numbers, as under a schedule or in a loop over rows
_SUBSCRIPTS = {"__getitem__": ("input", "key"), "__setitem__": ("input", "key", "value")}


def tensors_in(value: Any) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from tensors_in(each)


def described_tensor(tensor: torch.Tensor) -> dict[str, Any]:
    described: dict[str, Any] = {"tensor": _unprefixed(tensor.dtype)}
    if tensor.is_nested or tensor.layout != torch.strided:
        described["layout"] = "nested" if tensor.is_nested else _unprefixed(tensor.layout)
    if not tensor.is_nested:
        described["shape"] = list(tensor.shape)
    if "layout" not in described:
        described["strides"] = list(tensor.stride())
    if not tensor.is_cpu:
        described["device"] = tensor.device.type
    if tensor.requires_grad and torch.is_grad_enabled():
        described["grad"] = True
    return described


def _unprefixed(constant: Any) -> str:
    return str(constant).removeprefix("torch.")


class Scribe:
    """Writes calls into a journal."""

    def __init__(self, journal: Journal) -> None:
        self.journal, self.readouts = journal, Readouts(journal.folder)
        self._variants: Counter[str] = Counter()

    def write(
        self,
        function: Function,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        before: Mapping[int, dict[str, Any]],
        results: Sequence[torch.Tensor],
    ) -> None:
        """`before` describes each tensor among the arguments, by its id, as it was before the call."""
        arguments = _subscript(function, args) or bound(function, args, kwargs)
        call: dict[str, Any] = {"call": public_name(function), "args": {}}
        if arguments is None:
            call["unnamed"] = True
            named = {**{str(at): value for at, value in enumerate(args)}, **kwargs}
            arguments = {name: Argument(value) for name, value in named.items()}
        shapes = [each.get("shape", ()) for each in before.values()]
        shapes += [each.shape for each in results if not each.is_nested]
        arguments = {
            name: replace(each, is_geometry=partial(is_geometry, call["call"], name, shapes))
            for name, each in arguments.items()
        }
        call["unset"] = [name for name, each in arguments.items() if each.unset]
        call["returns"] = list(dict.fromkeys(_unprefixed(each.dtype) for each in results))
        devices = {each.get("device", "cpu") for each in before.values()} - {"meta"}
        if any(torch.amp.is_autocast_available(each) and torch.is_autocast_enabled(each) for each in devices):
            call["autocast"] = True

        def line(with_numbers: bool) -> str:
            values = {name: self._value(each.value, each, before, with_numbers) for name, each in arguments.items()}
            return json.dumps({**call, "args": values})

        # Numbers that have no name may be data, as those in a tensor's constructor are.
        exact = line(with_numbers="unnamed" not in call)
        if exact not in self.journal and len(self._variants) < DISTINCT_CALLS:
            outline = line(with_numbers=False)
            self._variants[outline] += 1
            exact = exact if self._variants[outline] <= _VARIANTS else outline
        self.journal.add(exact)

    def _value(self, value: Any, argument: Argument, before: Mapping[int, dict[str, Any]], with_numbers: bool) -> Any:
        if isinstance(value, torch.Tensor):
            return before.get(id(value)) or described_tensor(value)
        if isinstance(value, list | tuple):
            if not with_numbers and not argument.unset and not any(True for _ in tensors_in(value)):
                return {"withheld": "list"}
            return [self._value(each, argument, before, with_numbers) for each in value]
        if isinstance(value, Number) and not isinstance(value, bool):
            return self._number(value, argument, with_numbers)
        if isinstance(value, slice):
            return {"slice": self._value([value.start, value.stop, value.step], argument, before, with_numbers)}
        if value is None or isinstance(value, bool | str):
            return value
        if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
            return {"torch": _unprefixed(value)}
        if isinstance(value, torch.device):
            return value.type
        return "..." if value is ... else {"withheld": type(value).__name__}

    def _number(self, value: Any, argument: Argument, with_numbers: bool) -> Any:
        kind = int if isinstance(value, Integral) else float if isinstance(value, Real) else complex
        number: Any = kind(value)
        if not argument.unset and (
            not with_numbers
            or kind is complex
            or self.readouts.may_give(number, argument.is_geometry, argument.is_operand)
        ):
            return {"withheld": kind.__name__}
        return number if kind is int or math.isfinite(number) else {"float": str(number)}


class ElementValue:
    """Stands in for the values that a subscript lists or assigns."""


def _subscript(function: Function, args: Sequence[Any]) -> dict[str, Argument] | None:
    """Indexing has no schema."""
    if function.__name__ not in _SUBSCRIPTS:
        return None
    key = args[1] if isinstance(args[1], tuple) else (args[1],)
    key = tuple(ElementValue() if isinstance(each, list | tuple | bool) else each for each in key)
    assigned = [each if isinstance(each, torch.Tensor) else ElementValue() for each in args[2:]]
    arguments = [Argument(args[0]), Argument(key, is_operand=True), *map(Argument, assigned)]
    return dict(zip(_SUBSCRIPTS[function.__name__], arguments, strict=True))
