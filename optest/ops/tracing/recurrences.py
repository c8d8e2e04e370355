"""Running sums of outer products, such as the state of a linear attention or of a delta rule.

A chunked kernel never forms the state within a chunk. It multiplies each term by the query on its own, and rounds
that. So its error follows the terms, also where they cancel, and no later step corrects it as a recurrence would.
Each state is therefore recorded twice: as it is, and *unrolled*, as the sum of its latest terms with random signs.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch

from optest.formats.elements import Format
from optest.ops.summands import FEW_TERMS
from optest.ops.tracing.primitives import EXACT, Rule

_CHUNK = 64  # steps, as in fla and Mamba-2
_FADING = 1 - 1 / (2 * _CHUNK)  # at each step, so that the squares of all the weights add up to a chunk
_LEAST_TERMS = 3  # fewer are no recurrence
_SCALINGS = ("mul", "div", "neg", "clone")


class _Terms(NamedTuple):
    number: int
    unrolled: torch.Tensor | None = None  # laid out as the state is. A single term stands for itself


class Recurrences:
    def __init__(self, record: Callable[..., torch.Tensor]) -> None:
        self._record, self._terms = record, WeakKeyDictionary[Any, _Terms]()
        self._is_narrow = self._repeats = False

    def note_input(self, tensor: torch.Tensor, fmt: Format) -> None:
        self._is_narrow |= bool(fmt.computed_in) and fmt.itemsize == 2
        long = (axis for axis, length in enumerate(tensor.shape) if length > FEW_TERMS and fmt.inexact)
        self._repeats |= any(torch.equal(tensor.select(axis, 0), tensor.select(axis, -1)) for axis in long)

    @property
    def matter(self) -> bool:
        """They do where terms are rounded to 16 bits, or where sums of equal ones drift."""
        return self._is_narrow or self._repeats

    def begin(self, outer: torch.Tensor) -> None:
        self._terms[outer.untyped_storage()] = _Terms(1)

    def follow(self, name: str, operator: Any, args: Sequence[Any], kwargs: Any, result: torch.Tensor) -> None:
        """Through an operator that scales a state or adds to it."""
        counts = [self._count(each) for each in args[:2]]
        if name in ("add", "sub") and any(counts):
            parts = [self._unrolled(each) for each, count in zip(args, counts, strict=False) if count]
            parts = parts[::-1] if counts[1] > counts[0] else parts
            unrolled = self._record(Rule("term"), _joined, *(each.expand(result.shape) for each in parts), result)
            self._note(result, sum(counts), unrolled)
        elif name in _SCALINGS and (count := max(counts[: 1 if name == "div" else 2])):
            self._note(result, count, self._redone(operator, args, kwargs, least=2))

    def product(self, operator: Any, args: Sequence[Any], kwargs: Any) -> Any:
        """With the unrolled state. A single term can drift, and cancel with the initial state."""
        return self._redone(operator, args, kwargs, least=1 if self._repeats else _LEAST_TERMS)

    def _redone(self, operator: Any, args: Sequence[Any], kwargs: Any, least: int) -> Any:
        """An operator that is linear in a state, on the unrolled one. None if no operand is a state."""
        at = next((at for at, each in enumerate(args[:2]) if self._count(each) >= least), None)
        if at is None:
            return None
        return self._record(EXACT, operator, *args[:at], self._unrolled(args[at]), *args[at + 1 :], **kwargs)

    def copy(self, source: torch.Tensor, target: torch.Tensor) -> None:
        """For a write in place."""
        terms = self._terms.get(source.untyped_storage())
        self._terms.pop(target.untyped_storage(), None)
        if terms and _layout(source) == _layout(target):
            self._terms[target.untyped_storage()] = terms

    def _count(self, operand: Any) -> int:
        terms = self._terms.get(operand.untyped_storage()) if isinstance(operand, torch.Tensor) else None
        return terms.number if terms else 0

    def _unrolled(self, state: torch.Tensor) -> torch.Tensor:
        unrolled = self._terms[state.untyped_storage()].unrolled
        return state if unrolled is None else unrolled.as_strided(state.shape, state.stride(), state.storage_offset())

    def _note(self, state: torch.Tensor, count: int, unrolled: torch.Tensor | None) -> None:
        if unrolled is None or _layout(unrolled) == _layout(state):
            self._terms[state.untyped_storage()] = _Terms(count, unrolled)


def _joined(first: torch.Tensor, *rest: torch.Tensor) -> torch.Tensor:
    """The last of `rest` only gives the layout."""
    return torch.empty_like(rest[-1]).copy_(first * _FADING + sum(rest[:-1]))


def _layout(tensor: torch.Tensor) -> tuple[Any, ...]:
    strides = [stride for length, stride in zip(tensor.shape, tensor.stride(), strict=True) if length > 1]
    return tensor.shape, strides, tensor.storage_offset(), tensor.untyped_storage().nbytes(), tensor.dtype
