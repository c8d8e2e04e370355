"""The search for the smallest and plainest variant of a failure."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from optest.errors import OptestError
from optest.formats.elements import Array
from optest.ops.expressions import Expression
from optest.ops.leaves import owner
from optest.run.shrinking.attempts import Failure, Shrinker
from optest.run.shrinking.plainer_values import rounded, wholesale, with_part
from optest.run.shrinking.smaller_cases import Reshaper, completed, is_free

_FEW = 16  # elements, which are then tried one by one
_MOST_PARTS = 60  # of an input, to overwrite with a constant


def shrink(shrinker: Shrinker, wheres: Sequence[Expression]) -> Failure:
    """`wheres` are the conditions on the cases that the kernel takes."""
    reshaper = Reshaper(shrinker.best.expectation.job, wheres)
    _reshape(shrinker, reshaper)
    if shrinker.best.finding.kind not in ("bias", "scale"):  # which only random values show
        _simplify(shrinker)
        if _reshape(shrinker, reshaper):
            _simplify(shrinker)
    return shrinker.best


def _reshape(shrinker: Shrinker, reshaper: Reshaper) -> bool:
    """Whether anything changed."""
    first, last = shrinker.best, None
    while last is not shrinker.best and not shrinker.expired:
        last = shrinker.best
        while any(map(shrinker.accepts, reshaper.simpler(shrinker.best))):
            pass
        for axis in reshaper.axes(shrinker.best):
            any(shrinker.expired or shrinker.accepts(each) for each in reshaper.shorter(shrinker.best, axis))
    return shrinker.best is not first


def _simplify(shrinker: Shrinker) -> None:
    if shrinker.best.request.upstream and not shrinker.best.variant.upstream:
        # A zero stays one: it marks an output that is not to be differentiated.
        for plainer in (lambda each: (each != 0) * 1.0, lambda each: np.sign(each.real) * np.ceil(np.abs(each))):
            if shrinker.accepts(replace(shrinker.best.variant, upstream=plainer)):
                break
    op = shrinker.best.expectation.job.op
    for leaf, array in shrinker.best.variant.inputs.items():
        if array.size and is_free(op, leaf):
            _Input(shrinker, leaf).simplify()


class _Input:
    def __init__(self, shrinker: Shrinker, leaf: str) -> None:
        self.shrinker, self.leaf = shrinker, leaf
        self.format = shrinker.best.expectation.input_format(leaf)

    @property
    def array(self) -> Array:
        return self.shrinker.best.variant.inputs[self.leaf]

    def simplify(self) -> None:
        if self.take_first(wholesale(self.array, self.format)) and np.all(np.abs(self.array) <= 8):
            self.take_first(rounded(self.array, self.format))
            return
        if self.array.size > _FEW:
            self.overwrite_parts()
        self.take_first(rounded(self.array, self.format))
        values = self.array.ravel()
        unusual = np.flatnonzero((values != 0) & (values != 1))
        for at in unusual.tolist() if unusual.size <= _FEW else ():
            one = self.array.ravel()[at : at + 1]
            choices: list[Array | int] = [1, 0, -1, *rounded(one, self.format)] if self.format.inexact else [1, 0]
            self.take_first(with_part(self.array, slice(at, at + 1), each) for each in choices)

    def overwrite_parts(self) -> None:
        """With a constant, halving each part that the failure needs."""
        constant = 1 if self.allows(np.ones(1, self.array.dtype)) else 0
        parts = [(0, self.array.size)]
        for start, stop in parts:
            if stop - start > 1 and len(parts) < _MOST_PARTS:
                halves = ((start, (start + stop) // 2), ((start + stop) // 2, stop))
                parts += [
                    each for each in halves if not self.take_first([with_part(self.array, slice(*each), constant)])
                ]

    def take_first(self, candidates: Iterable[Array]) -> bool:
        """Whether one of them fails too. The search ends at the present array, as the rest are no plainer."""
        for array in candidates:
            if array.tobytes() == self.array.tobytes() or (self.allows(array) and self.fails_with(array)):
                return True
        return False

    def allows(self, array: Array) -> bool:
        expectation = self.shrinker.best.expectation
        input_ = expectation.job.op.inputs[owner(self.leaf)]
        low, high = input_.range or (-np.inf, np.inf)
        if input_.index_into:
            # Negative ones only for a case that had them.
            low, high = min(self.array.min(), 0), input_.index_into.evaluate(expectation.case.extents()) - 1
        parts = (array.real, array.imag) if array.dtype.kind == "c" else (array,)
        return not any(np.any((part < low) | (part > high)) for part in parts)

    def fails_with(self, array: Array) -> bool:
        old, job = self.shrinker.best.variant, self.shrinker.best.expectation.job
        chosen = {leaf: each for leaf, each in old.inputs.items() if is_free(job.op, leaf)} | {self.leaf: array}
        with suppress(OptestError):
            return self.shrinker.accepts(replace(old, inputs=completed(job, old.case, chosen), simplified=True))
        return False
