"""Recorded operations, and running them again.

An operand is a window on a numbered storage. So views need no record, and a write in place reaches every alias.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from optest.formats.elements import Array
from optest.ops.recording.describing import tensors_in
from optest.ops.traces import Arithmetic, Operation
from optest.ops.tracing.tensors import is_inexact, to_array, window


class View(NamedTuple):
    storage: int
    dtype: torch.dtype
    shape: Sequence[int]
    strides: Sequence[int]
    offset: int
    conjugate: bool
    is_whole: bool = False  # it is the very tensor that its storage was made as

    def of(self, storages: dict[int, torch.Tensor]) -> torch.Tensor:
        tensor = storages[self.storage]
        if not self.is_whole:
            tensor = window(tensor, self.dtype, self.shape, self.strides, self.offset)
        return tensor.conj() if self.conjugate else tensor

    def holding(self, values: torch.Tensor) -> torch.Tensor:
        """A storage in which this window shows these values."""
        if values.stride() == self.strides and values.storage_offset() == self.offset and not values.is_conj():
            return values
        span = sum((length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True))
        storage = values.new_zeros(self.offset + max(span, 0) + 1)
        return storage.as_strided(self.shape, self.strides, self.offset).copy_(values)


class Node(NamedTuple):
    operation: Operation
    operands: tuple[View, ...]
    results: tuple[View, ...]
    writes: bool = False  # its result goes into a storage that exists


class Reading(NamedTuple):
    subject: str
    view: View


@dataclass
class Graph:
    steps: list[Node | Reading] = field(default_factory=list)
    inputs: dict[int, torch.Tensor] = field(default_factory=dict)
    constants: dict[int, torch.Tensor] = field(default_factory=dict)
    written: set[int] = field(default_factory=set)
    _expiring: list[list[int]] = field(default_factory=list)

    def run(self, arithmetic: Arithmetic, read: Callable[[torch.Tensor], Any] = to_array) -> dict[str, Array]:
        storages = dict(self.constants)
        for number, values in self.inputs.items():
            storages[number] = arithmetic.entering(values) if is_inexact(values) else values
        storages |= {number: storages[number].clone() for number in self.written & storages.keys()}
        found = {}
        for step, expiring in zip(self.steps, self._last_uses(), strict=True):
            if isinstance(step, Reading):
                found[step.subject] = read(step.view.of(storages))
            else:
                self._evaluate(step, storages, arithmetic)
            for number in expiring:
                del storages[number]
        return found

    def _evaluate(self, node: Node, storages: dict[int, torch.Tensor], arithmetic: Arithmetic) -> None:
        operands = [view.of(storages) for view in node.operands]
        returned = arithmetic.evaluate(node.operation, operands)
        if node.writes:
            target = node.results[0]
            if returned is operands[0] and node.operands[0] == target:
                return
            if target.is_whole and node.operands[0] == target:
                storages[target.storage] = target.holding(returned)
            else:
                target.of(storages).copy_(returned)
            return
        is_decision = node.operation.decided is not None  # which the next run needs as it is
        for view, values in zip(node.results, tensors_in(returned), strict=True):
            storages[view.storage] = view.holding(values.clone() if is_decision else values)

    def _last_uses(self) -> list[list[int]]:
        """For each step, the storages that no later one needs."""
        if len(self._expiring) != len(self.steps):
            last = {}
            for at, step in enumerate(self.steps):
                for view in [step.view] if isinstance(step, Reading) else (*step.operands, *step.results):
                    last[view.storage] = at
            self._expiring = [[] for _ in self.steps]
            for number, at in last.items():
                self._expiring[at].append(number)
        return self._expiring
