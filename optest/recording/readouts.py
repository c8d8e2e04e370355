"""Telling the numbers that a program read out of its tensors from those that it was written with."""

import itertools
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

_REMEMBERED = 10_000
_TYPED_DIGITS = 6  # a number with more was computed
_COMMONPLACE = (-1, 0, 1, 2)


class Readouts:
    """A number is known by its identity, so one that merely equals an element is not mistaken for it."""

    def __init__(self) -> None:
        self._numbers: OrderedDict[int, Any] = OrderedDict()  # by id, which stays theirs while they are held here
        self.has_arrays = False
        self._has_fractions = False
        self._constants: set[Any] = set()  # the operands from before any fraction was read

    def note(self, result: Any) -> None:
        """`result` is a number, nested lists of numbers, or a NumPy array."""
        if hasattr(result, "dtype"):
            self.has_arrays = True
            self._has_fractions |= result.dtype.kind in "fc"
        for number in itertools.islice(_numbers(result), _REMEMBERED):
            self._has_fractions |= not isinstance(number, int)
            self._numbers[id(number)] = number
            self._numbers.move_to_end(id(number))
            if len(self._numbers) > _REMEMBERED:
                self._numbers.popitem(last=False)

    def include(self, number: Any, is_operand: bool) -> bool:
        """Whether `number` was read out or, as an operand, may have been computed from one that was."""
        if isinstance(number, int):  # elsewhere it is a length or an axis, which the shapes give away
            return is_operand and id(number) in self._numbers and number not in _COMMONPLACE
        if id(number) in self._numbers:
            return True
        if not is_operand:
            return False
        if not self._has_fractions and len(self._constants) < _REMEMBERED:
            self._constants.add(number)
        is_typed = float(f"{number:.{_TYPED_DIGITS}g}") == number or number != number
        return self._has_fractions and not is_typed and number not in self._constants


def _numbers(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for each in value:
            yield from _numbers(each)
    elif isinstance(value, int | float | complex):
        yield value
