"""The weights of a definition: the inputs that have one shape in all its workloads.

Large ones keep the benchmark's draw and are no inputs of the op, so no probe or case has to draw and send them.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from optest.errors import OptestError
from optest.ops.problems.pairing import is_uniform
from optest.ops.recording.describing import tensors_in
from optest.ops.tracing.watching import Watcher

_LARGE, _MOST_IN_ALL = 2**16, 2**22  # elements
_MOST_DRAWN = 2**31  # bytes. Fewer are drawn sooner than torch has loaded its meta kernels
_FACTORIES = (torch.randn, torch.rand, torch.randint, torch.empty, torch.zeros)


def among(arguments: Sequence[Any], fixed: Collection[int]) -> dict[int, torch.Tensor]:
    """By their places in the call. There are none unless some other input has values to redraw."""
    tensors = {at: each for at, each in enumerate(arguments) if isinstance(each, torch.Tensor)}
    if not any(each.is_floating_point() for at, each in tensors.items() if at not in fixed):
        return {}
    return {at: each for at, each in tensors.items() if at in fixed and each.is_contiguous()}


def to_hold(weights: Mapping[int, torch.Tensor], call: Callable[[], object]) -> dict[int, torch.Tensor]:
    """The large ones, without any that `call` writes into, or that a solution could ignore as all ones or zeros."""
    large = {at: each for at, each in weights.items() if each.numel() >= _LARGE and not is_uniform(each)}
    if sum(each.numel() for each in large.values()) <= _MOST_IN_ALL:
        return {}
    with (watcher := Watcher(())).watching():
        call()
    return {at: each for at, each in large.items() if not watcher.has_written(each)}


def without(arguments: Sequence[Any], held: Collection[int]) -> list[Any]:
    return [each for at, each in enumerate(arguments) if at not in held]


def drawn_without(draw: Callable[[], Sequence[Any]], held: Mapping[int, torch.Tensor]) -> list[Any]:
    """The other arguments of a new draw. Huge weights get no memory in it, unless one of those needs them."""
    if sum(each.nbytes for each in held.values()) > _MOST_DRAWN:
        with suppress(OptestError):
            with _Undrawn({each.shape for each in held.values() if each.numel() > _MOST_IN_ALL}):
                others = without(draw(), held)
            if not any(each.is_meta for each in tensors_in(others)):
                return others
    return without(draw(), held)


class _Undrawn(TorchFunctionMode):
    """New tensors of these shapes are on the meta device, and stay there."""

    def __init__(self, shapes: Collection[torch.Size]) -> None:
        super().__init__()
        self._shapes = shapes

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if function in _FACTORIES:
            made = function(*args, **kwargs | {"device": "meta"})
            return made if made.shape in self._shapes else function(*args, **kwargs)
        kinds = {each.is_meta for each in tensors_in([*args, *kwargs.values()]) if each.ndim or each.is_meta}
        if len(kinds) > 1:  # some operators would return uninitialised memory
            raise ValueError("another input depends on a weight")
        return args[0] if function is torch.Tensor.to and args[0].is_meta else function(*args, **kwargs)


def with_held(arguments: Sequence[Any], held: Mapping[int, torch.Tensor]) -> list[Any]:
    given = iter(arguments)
    return [held[at] if at in held else next(given) for at in range(len(arguments) + len(held))]


def holding(function: Callable[..., Any], held: Mapping[int, torch.Tensor]) -> Callable[..., Any]:
    """A function of the other arguments, under their own names."""

    def call(*arguments: Any) -> Any:
        return function(*with_held(arguments, held))

    others = without([*inspect.signature(function).parameters.values()], held)
    call.__signature__ = inspect.Signature(others)  # type: ignore[attr-defined]
    return call
