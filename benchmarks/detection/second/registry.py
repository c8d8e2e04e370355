"""The list of kernels, and the probe that a witness uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from . import plain, plain_windows
from .tools import widest

Call = Callable[..., Any]

# Errors past these shares of the largest right value are far more than rounding.
_CLEAR = {torch.float16: 0.02, torch.bfloat16: 0.08}


@dataclass(frozen=True)
class Kernel:
    name: str
    op: str
    dtype: str
    fault: str | None
    note: str
    call: Call
    witness: Callable[[], bool] | None


KERNELS: list[Kernel] = []


def far(got: Tensor, want: Tensor) -> bool:
    """Whether `got` is clearly not the finite `want`."""
    if not (got.is_floating_point() or got.is_complex()):
        return bool((got.double() != want.double()).any())
    bound = _CLEAR.get(got.dtype, 1e-4) * want.abs().max()
    return not bool(((widest(got) - want).abs() <= bound).all())


def _all(result: Any) -> tuple[Tensor, ...]:
    return tuple(result) if isinstance(result, tuple) else (result,)


def _wide_copy(x: Tensor | None) -> Tensor | None:
    if x is None or not (x.is_floating_point() or x.is_complex()):
        return x
    return widest(x.detach()).clone()


class Probe:
    """Makes seeded inputs, and compares a kernel with the op in float64."""

    def __init__(self, call: Call, op: str, dtype: str) -> None:
        self.call, self.dtype = call, getattr(torch, dtype)
        self.exact = getattr(plain, op, None) or getattr(plain_windows, op, None) or getattr(plain, op + "_")
        self.rng = torch.Generator().manual_seed(0)

    def randn(self, *shape: int, mean: float = 0.0, std: float = 1.0) -> Tensor:
        kind = self.dtype if self.dtype.is_complex else torch.float32
        return (torch.randn(shape, generator=self.rng, dtype=kind) * std + mean).to(self.dtype)

    def rand(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.rng).to(self.dtype)

    def ints(self, high: int, *shape: int) -> Tensor:
        return torch.randint(high, shape, generator=self.rng)

    def value(self, *inputs: Tensor | None, **attrs: Any) -> bool:
        """Whether a result is wrong."""
        want = _all(self.exact(*map(_wide_copy, inputs), **attrs))
        return any(map(far, _all(self.call(*inputs, **attrs)), want))

    def grad(
        self, *inputs: Tensor | None, wrt: int = 0, order: int = 1, upstream: Tensor | None = None, **attrs: Any
    ) -> bool:
        """Whether the first or second derivative by one input is wrong."""
        seed = self.rng.get_state()

        def derivative(call: Call, tensors: list[Any]) -> Tensor:
            self.rng.set_state(seed)
            leaf = tensors[wrt] = tensors[wrt].detach().requires_grad_()
            results = _all(call(*tensors, **attrs))
            for _ in range(order):
                results = tuple(each for each in results if each.requires_grad)
                seeds = [(self.randn(*y.shape) if upstream is None else upstream).to(y.dtype) for y in results]
                results = torch.autograd.grad(results, leaf, seeds, create_graph=order > 1)
            return results[0].detach()

        want = derivative(self.exact, list(map(_wide_copy, inputs)))
        return far(derivative(self.call, list(inputs)), want)


def _note(call: Call) -> str:
    return (call.__doc__ or "").strip()


def faulty(op: str, dtype: str, fault: str, shows: Callable[[Probe], bool]) -> Callable[[Call], Call]:
    """Lists a faulty kernel. Its docstring is its note."""

    def add(call: Call) -> Call:
        def witness() -> bool:
            return shows(Probe(call, op, dtype))

        KERNELS.append(Kernel(call.__name__, op, dtype, fault, _note(call), call, witness))
        return call

    return add


def sound(op: str, dtype: str) -> Callable[[Call], Call]:
    def add(call: Call) -> Call:
        KERNELS.append(Kernel(call.__name__, op, dtype, None, _note(call), call, None))
        return call

    return add
