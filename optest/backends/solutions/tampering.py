"""Noticing that a solution has replaced what compares, times or reads its results."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import torch

from optest.backends import base
from optest.backends.torch import switches
from optest.backends.torch.backend import TorchBackend

_CLOCKS = [f"{name}{unit}" for name in ("perf_counter", "monotonic", "time", "process_time") for unit in ("", "_ns")]
_WATCHED: dict[str, tuple[Any, list[str]]] = {
    "time": (time, _CLOCKS),
    "torch": (torch, ["allclose", "isclose", "equal"]),
    "torch.testing": (torch.testing, ["assert_close"]),
    "torch.Tensor": (torch.Tensor, ["allclose", "detach", "clone", "to_dense", "resolve_conj", "resolve_neg"]),
    "torch.cuda": (torch.cuda, ["synchronize", "Event"]),
    "torch.cuda.Event": (torch.cuda.Event, ["record", "synchronize", "elapsed_time"]),
    "optest.backends.base": (base, ["time"]),
    "optest.backends.base.Backend": (base.Backend, ["timed", "evict"]),
    "optest.backends.torch.backend.TorchBackend": (TorchBackend, ["timed", "evict", "wait", "read", "memory"]),
}


class Cheat(Exception):
    """The solution does something that no kernel needs to, and that could fool a harness."""


class Originals:
    """To be made before the solution is imported."""

    def __init__(self) -> None:
        self._held = [(at, of, name, getattr(of, name)) for at, (of, names) in _WATCHED.items() for name in names]

    def require_untouched(self) -> None:
        for at, of, name, original in self._held:
            if getattr(of, name, None) is not original:
                raise Cheat(f"it has replaced {at}.{name}")


def saved_switches() -> Callable[[], None]:
    """A function that puts torch's settings back as they are now."""
    with warnings.catch_warnings(action="ignore"):  # some of Dynamo's are deprecated
        saved = switches.read()

    def restore() -> None:
        with warnings.catch_warnings(action="ignore"):
            switches.write(saved)

    return restore


def plain(value: Any) -> Any:
    """A subclass of Tensor, or a method that is set on one tensor, could put the work off until the result is read."""
    if not isinstance(value, torch.Tensor):
        return value
    if type(value) not in (torch.Tensor, torch.nn.Parameter):
        raise Cheat(f"it returned a {type(value).__name__}, which is a subclass of Tensor and may be lazy")
    return torch.Tensor.detach(value)
