"""A line on its way to a spec, as the library's amendments see it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS, Array
from optest.run.replay.model import Skip
from optest.run.replay.paddle_syntax import PaddleTensor, tensors_in

_MOST_CONSTANT_ELEMENTS = 2**22


@dataclass
class Draft:
    """`line["axis"]` is an argument as the reference will see it. Paddle still gets what the line says."""

    arguments: dict[str, Any]  # by Paddle's names, with its defaults
    op: str | None = None  # where the API stands for several
    given: dict[str, Any] = field(default_factory=dict)  # inputs and attrs that no one argument is, by the spec's names
    dims: dict[str, int] = field(default_factory=dict)
    dtype: str | None = None
    outputs: tuple[str, ...] = ()  # those that the API returns, if not all
    output_dtypes: dict[str, str] = field(default_factory=dict)
    accumulates: str = ""  # in place of the spec's expression, where that counts only the planned calls
    # It runs in Paddle's process, so it must be a lambda that names nothing of the library's.
    finish: Callable[[Any], Any] | None = None
    gradients: bool = True
    invalid: str = ""  # these three are as in a Call
    caveat: str = ""
    refusable: str = ""

    def __getitem__(self, name: str) -> Any:
        return self.arguments[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.arguments[name] = value

    def take(self, name: str) -> Any:
        """An argument that the amendment accounts for itself."""
        return self.arguments.pop(name, None)

    def numbers(self, value: Any, choices: Any, sequence: bool = False) -> Any:
        """`value`, with numbers for its tensors: `choices` is one for all, or one for each position."""
        if isinstance(value, list | tuple):
            return type(value)(self.numbers(each, choice) for each, choice in zip(value, _each(choices), strict=False))
        if not isinstance(value, PaddleTensor):
            return value
        if value.size > 64 or value.ndim > 1:
            raise Skip(f"cannot be mapped: no values are known for an argument of shape {list(value.shape)}")
        chosen = [choice for _, choice in zip(range(max(value.size, 1)), _each(choices), strict=False)]
        held = fill(value, np.reshape(chosen[: value.size], value.shape)).ravel().tolist()
        if (sequence and value.ndim) or value.size > 1:
            return held
        if not held:
            self.invalid = "an empty tensor stands for a number"
        return (held or chosen)[0]


def _each(choices: Any) -> Iterator[Any]:
    members = list(choices) if isinstance(choices, list | tuple | range) else [choices]
    yield from members
    while True:
        yield members[-1] if members else 0


def require_small(tensor: PaddleTensor) -> None:
    """Values that are settled here are made before the call's own size is known."""
    if math.prod(length or 1 for length in tensor.shape) > _MOST_CONSTANT_ELEMENTS:
        raise Skip(f"too large: an argument of shape {list(tensor.shape)}")


def fill(tensor: PaddleTensor, values: Any) -> Array:
    """Settle a tensor's values, and give them as its dtype holds them."""
    require_small(tensor)
    tensor.values = FORMATS[tensor.dtype].round(np.broadcast_to(values, tensor.shape))
    return tensor.values


def drawn(tensor: PaddleTensor) -> Array:
    """Normal values in its shape, the same each time."""
    require_small(tensor)
    return np.asarray(np.random.default_rng(0).standard_normal(tensor.shape))


def unused(*values: Any) -> None:
    """Tensors that the call must not depend on."""
    for tensor in tensors_in(values):
        fill(tensor, 1)


def view(tensor: PaddleTensor, restore: Callable[[Any], Any], **changes: Any) -> None:
    """Let the spec see another `shape` or `dtype`. `restore` undoes that, and is a lambda as `finish` is."""
    if tensor.strides or tensor.restore:
        raise Skip("cannot be mapped: the spec would see a copy of a strided tensor")
    tensor.restore = restore
    vars(tensor).update(changes)


def reshaped(tensor: PaddleTensor, shape: tuple[int, ...]) -> None:
    if (own := list(tensor.shape)) != list(shape):
        # To `reshape`, a length of 0 means the input's own.
        view(tensor, lambda seen: seen.view(own) if 0 in own else seen.reshape(own), shape=tuple(shape))
