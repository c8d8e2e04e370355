"""Running sums of outer products, such as the state of a linear attention.

A chunked kernel multiplies each term by the query on its own. So its error follows the terms, also where they cancel.
"""

from collections.abc import Callable, Sequence

import numpy as np

from optest.formats.elements import Array
from optest.ops.taping.tape import Tape, Value

_LINEAR = ("exact", "rounded", "stored", "saved", "start")


class Recurrences:
    """It reads the tape only when asked, which few cases do."""

    def __init__(self, tape: Tape) -> None:
        self._tape, self._read, self._unrolled = tape, 0, dict[int, Array]()

    def term_by_term(self, result: Value, product: Callable[..., Array], factors: Sequence[Value], count: int) -> Value:
        """For a product of `count` equal terms. If a factor is a state, what has cancelled in it drifts too."""
        for value in self._tape.values[self._read :]:
            self._follow(value)
        self._read = len(self._tape.values)
        if not any(each.number in self._unrolled for each in factors):
            return result
        own = [np.abs(each.array) for each in factors]
        unrolled = (self._unrolled.get(each.number, size) for each, size in zip(factors, own, strict=True))
        cancelled, pulls = np.fmax(product(*unrolled) - product(*own), 0.0), [lambda g, y: g, None]
        return self._tape.record("unrolled", lambda a, _: a, result, cancelled, pulls=pulls, repeats=True, count=count)

    def _follow(self, value: Value) -> None:
        if not (value.is_float and (step := self._tape.steps.get(value.number))):
            return
        operation, operands = step
        if any(at in self._unrolled for at in operands):
            arrays = [self._unrolled.get(at, self._tape.values[at].array) for at in operands]
            if operation.kind == "difference":
                self._unrolled[value.number] = sum(map(np.abs, arrays), np.zeros(value.shape))
            elif operation.kind in _LINEAR:
                self._unrolled[value.number] = np.abs(operation.apply(arrays))
        if value.number not in self._unrolled and value.summands and value.summands.number == 1:
            self._unrolled[value.number] = np.abs(value.array)
