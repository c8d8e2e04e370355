"""The record of a kernel, the decorators that make one, and the witnesses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from . import formulas
from .tools import wide

Call = Callable[..., Any]
# The share of the largest right value past which an error is clearly not rounding.
CLEAR = {torch.float32: 1e-4, torch.float16: 2e-2, torch.bfloat16: 8e-2}


@dataclass(frozen=True)
class Kernel:
    name: str
    op: str
    dtype: str
    fault: str | None
    note: str
    call: Call
    witness: Callable[[], bool] | None


class Draw:
    """Seeded inputs in one dtype."""

    def __init__(self, dtype: str) -> None:
        self.dtype = getattr(torch, dtype)
        self.generator = torch.Generator().manual_seed(0)

    def __call__(self, *shape: int, mean: float = 0.0, std: float = 1.0) -> Tensor:
        return (torch.randn(shape, generator=self.generator, dtype=torch.float64) * std + mean).to(self.dtype)

    def unit(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator).to(self.dtype)

    def index(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self.generator)

    def of(self, values: Any) -> Tensor:
        return torch.tensor(values, dtype=self.dtype)


Shows = Callable[[Call, Call, Draw], bool]  # the kernel, its float64 formula, and a source of inputs
Inputs = Callable[[Draw], tuple[Any, ...]]
REGISTERED: list[Kernel] = []


def faulty(op: str, dtype: str, fault: str, note: str, shows: Shows) -> Callable[[Call], Call]:
    def register(call: Call) -> Call:
        def witness() -> bool:
            return shows(call, getattr(formulas, op), Draw(dtype))

        REGISTERED.append(Kernel(call.__name__, op, dtype, fault, note, call, witness))
        return call

    return register


def sound(op: str, dtype: str, note: str) -> Callable[[Call], Call]:
    def register(call: Call) -> Call:
        REGISTERED.append(Kernel(call.__name__, op, dtype, None, note, call, None))
        return call

    return register


def several(result: Any) -> tuple[Tensor, ...]:
    return tuple(result) if isinstance(result, tuple) else (result,)


def differs(got: Any, right: Any) -> bool:
    """Whether any output is clearly wrong."""
    for mine, true in zip(several(got), several(right), strict=True):
        if mine.is_floating_point():
            room = CLEAR[mine.dtype] * float(true.detach().nan_to_num(0, 0, 0).abs().max())
            if not torch.allclose(mine.double(), true.double(), rtol=0, atol=room, equal_nan=True):
                return True
        elif not torch.equal(mine.long(), true.long()):
            return True
    return False


def values(make: Inputs, **attrs: Any) -> Shows:
    """A witness of one forward call."""

    def shows(call: Call, formula: Call, draw: Draw) -> bool:
        inputs = make(draw)
        right = formula(*map(wide, inputs), **attrs)
        return differs(call(*inputs, **attrs), right)

    return shows


def gradient(
    make: Inputs, by: int = 0, order: int = 1, upstream: Callable[[Tensor], Tensor] = torch.clone, **attrs: Any
) -> Shows:
    """A witness of the first or second derivative by one input."""

    def derivative(function: Call, inputs: list[Any], dtype: str) -> Tensor:
        draw, leaf = Draw(dtype), inputs[by].requires_grad_()
        outputs = [each for each in several(function(*inputs, **attrs)) if each.requires_grad]
        for left in reversed(range(order)):
            weights = [upstream(draw(*each.shape, mean=0.5).to(each.dtype)) for each in outputs]
            outputs = torch.autograd.grad(outputs, leaf, weights, create_graph=left > 0)
        return outputs[0]

    def shows(call: Call, formula: Call, draw: Draw) -> bool:
        inputs, dtype = list(make(draw)), str(draw.dtype).removeprefix("torch.")
        right = derivative(formula, [wide(each) for each in inputs], dtype)
        return differs(derivative(call, inputs, dtype), right)

    return shows
