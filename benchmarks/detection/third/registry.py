"""This set's list of kernels. The record and the probe are those of the second set."""

from collections.abc import Callable

import torch
from second import plain, plain_windows
from second import registry as shared
from second.registry import Call, Kernel

from . import more_plain

KERNELS: list[Kernel] = []


class Probe(shared.Probe):
    """Also knows the ops of `more_plain`."""

    def __init__(self, call: Call, op: str, dtype: str) -> None:
        known = vars(plain_windows) | vars(plain) | vars(more_plain)
        self.call, self.dtype = call, getattr(torch, dtype)
        self.exact = known.get(op) or known[op + "_"]
        self.rng = torch.Generator().manual_seed(0)


def _listed(op: str, dtype: str, fault: str | None, shows: Callable[[Probe], bool] | None) -> Callable[[Call], Call]:
    def add(call: Call) -> Call:
        witness = None if shows is None else lambda: shows(Probe(call, op, dtype))
        KERNELS.append(Kernel(call.__name__, op, dtype, fault, (call.__doc__ or "").strip(), call, witness))
        return call

    return add


def faulty(op: str, dtype: str, fault: str, shows: Callable[[Probe], bool]) -> Callable[[Call], Call]:
    """Lists a faulty kernel. Its docstring is its note."""
    return _listed(op, dtype, fault, shows)


def sound(op: str, dtype: str) -> Callable[[Call], Call]:
    """Lists a sound kernel. Its docstring is its note."""
    return _listed(op, dtype, None, None)
