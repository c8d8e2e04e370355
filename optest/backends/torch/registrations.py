"""Holding the `torch.library` ops that a kernel calls to their schemas, fake tensors and autograd registrations."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

_TESTS = {"test_schema": "schema", "test_faketensor": "fake tensor", "test_autograd_registration": "autograd"}
_TORCHS_OWN = ("aten", "prims", "prim", "profiler", "quantized", "mkldnn", "onednn", "inductor", "c10d")
# An op need not have a fake kernel or a backward. Without one, torch refuses loudly.
_ABSENT = ("no fake impl", "UnsupportedOperatorException", "no autograd formula", "NYI devices", "with Meta tensors")


class _Calls(TorchDispatchMode):
    """The arguments of the first call of each op."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: dict[Any, Any] = {}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Importing Dynamo takes as long as importing torch."""
        return False

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if operator.namespace not in _TORCHS_OWN and operator not in self.seen:
            self.seen[operator] = tree_map_only(torch.Tensor, _copied, (args, kwargs or {}))
        return operator(*args, **(kwargs or {}))


def _copied(tensor: torch.Tensor) -> tuple[torch.Tensor, bool]:
    return _Saved((tensor.detach().clone(), tensor.requires_grad and torch.is_grad_enabled()))


class _Saved(tuple[torch.Tensor, bool]):
    """Under a mode, a copy cannot be made to require a gradient."""


def _allclose(allclose: Callable[..., bool], *tensors: Any, **options: Any) -> bool:
    """opcheck looks for a changed input with `torch.allclose`, which raises for 8-bit floats."""
    return allclose(*tree_map_only(torch.Tensor, _as_bytes, tensors), **options)


def _as_bytes(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.view(torch.uint8) if tensor.itemsize == 1 and tensor.is_floating_point() else tensor


def misregistered(call: Callable[[], object]) -> list[tuple[str, str, str]]:
    """The op, the part of its registration, and what is wrong with that."""
    calls = _Calls()
    eager = torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else nullcontext()
    with suppress(Exception), eager, calls:  # the kernel need not work under a mode
        call()
    found = []
    for operator, saved in calls.seen.items():
        args, kwargs = tree_map_only(_Saved, lambda each: each[0].requires_grad_(each[1]), saved)
        with patch.object(torch, "allclose", partial(_allclose, torch.allclose)):
            results = torch.library.opcheck(operator, args, kwargs, test_utils=tuple(_TESTS), raise_exception=False)
        for test, result in results.items():
            text = f"{type(result).__name__}: {result}"
            if isinstance(result, Exception) and not any(each in text for each in _ABSENT):
                found.append((operator.name(), _TESTS[test], " ".join(str(result).split())[:400]))
    return found
