"""Constants that are too large to hold in float64, as the experts of a mixture are.

A trace widens only the part of one that an operator reads, and only for that operator. What is made of one element by
element, as a dequantised weight is, counts as a weight too.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakSet

import torch

from optest.ops.recording.describing import tensors_in
from optest.ops.traces import span
from optest.ops.tracing.schemas import Operator

LEAST_ELEMENTS = 2**26  # of a weight. A product takes about so many of them at a time
PRODUCTS = ("mm", "bmm", "addmm", "baddbmm")
_ELEMENTWISE = ("_to_copy", "clone", "mul", "div", "add", "sub")


class Weights:
    """Those of one call."""

    def __init__(self, own: WeakSet[Any], written: WeakSet[Any]) -> None:
        """`own` has the storages of the call's inputs and of all that it makes, and `written` those that it changes."""
        self._own, self._written, self._derived, self._sizes = own, written, WeakSet[Any](), set[int]()

    def __contains__(self, tensor: torch.Tensor) -> bool:
        storage = tensor.untyped_storage()
        if (size := storage.nbytes() // tensor.element_size()) >= LEAST_ELEMENTS and storage not in self._own:
            self._sizes.add(size)
        elif not (self._sizes and storage in self._derived):
            return False
        return storage not in self._written

    def derives(self, name: str, operands: Sequence[torch.Tensor], options: Mapping[str, Any]) -> bool:
        """Whether this operator makes a weight."""
        if name not in _ELEMENTWISE or "out" in options or not operands:
            return False
        first = max(operands, key=torch.Tensor.numel)
        is_scale = name == "clone" and first.numel() in self._sizes and 0 in first.stride()  # repeated over its blocks
        if not (is_scale or all(each in self for each in operands if each.numel() == first.numel())):
            return False
        dtype, device = options.get("dtype") or first.dtype, options.get("device") or first.device
        is_plain = dtype.is_floating_point and dtype.itemsize > 1 and device == first.device and first.numel() > 1
        return is_plain and all(_broadcasts(each.shape, first.shape) for each in operands)

    def add(self, derived: torch.Tensor) -> None:
        self._derived.add(derived.untyped_storage())


def _broadcasts(shape: Sequence[int], to: Sequence[int]) -> bool:
    return len(shape) <= len(to) and all(own in (1, due) for own, due in zip(shape[::-1], to[::-1], strict=False))


class Deferred(NamedTuple):
    """The operator that made a weight. It is redone in float64 for the rows that are read."""

    operator: Operator
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    result: torch.Tensor  # dense, and on the meta device

    def reads(self, storage: Any) -> bool:
        return any(each.untyped_storage() is storage for each in tensors_in(self.args))

    def rows_of(self, view: torch.Tensor) -> tuple["Deferred", int]:
        """For the fewest rows that have this view of the result, with the view's offset in those."""
        shape, strides = self.result.shape, self.result.stride()
        axis = max(range(len(shape)), key=lambda at: strides[at] * (shape[at] > 1))
        ends = 0, max(span(tuple(view.shape), view.stride()) - 1, 0)
        first, last = (min((view.storage_offset() + each) // strides[axis], shape[axis] - 1) for each in ends)
        rows = axis - len(shape), first, last + 1 - first
        result = on_meta(self.result.narrow(*rows))
        part = self._replace(args=[_narrowed(each, *rows) for each in self.args], result=result)
        return part, view.storage_offset() - first * strides[axis]


def on_meta(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")


def _narrowed(operand: Any, axis: int, start: int, count: int) -> Any:
    """Unless it is broadcast along this axis, which counts from the end."""
    has_axis = isinstance(operand, torch.Tensor) and operand.ndim >= -axis and operand.shape[axis] > 1
    return operand.narrow(axis, start, count) if has_axis else operand


def in_blocks(args: Sequence[torch.Tensor], is_left: bool) -> tuple[int, Iterator[list[torch.Tensor]]]:
    """An axis of a product, and the operands of each block along it. `is_left` says which factor is the weight."""
    *bias, left, right = args
    axis, weight = -3 if left.ndim == 3 else -2 if is_left else -1, left if is_left else right
    length = weight.shape[axis]
    step = max(LEAST_ELEMENTS * length // max(weight.numel(), 1), 1)

    def block(start: int) -> list[torch.Tensor]:
        rows = axis, start, min(step, length - start)
        factors = left if axis == -1 else _narrowed(left, *rows), right if axis == -2 else _narrowed(right, *rows)
        return [*(_narrowed(each, *rows) for each in bias), *factors]

    return axis, map(block, range(0, length, step))
