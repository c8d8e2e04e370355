"""The results of some of a call's rows, from a batch of another size."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.backends.calls import Outcome, Tensor
from optest.cases.splitting import Split, elements_of, taken
from optest.checks.copies import differing
from optest.formats.elements import Array
from optest.oracle.verdict import Verdict, combined, failure

_ELEMENTS_ALONE = 48  # enough that a second order of summation changes 16 of them


@dataclass(frozen=True)
class Batch:
    plain: Outcome
    other: Outcome
    split: Split
    rows: Array  # of the plain call, that make up the other
    length: int  # of the plain call

    def differences(self) -> dict[str, int]:
        """By subject, how many elements have other bits than in the plain call."""
        return {subject: int(differing(due.data, got.data).sum()) for subject, due, got in self._pairs()}

    def misfits(self) -> Verdict:
        """The results whose shape or dtype does not go with the plain call's."""
        return combined(
            failure(kind, subject, got=found, expected=expected)
            for subject, due, got in self._pairs()
            for kind, found, expected in (("shape", got.data.shape, due.data.shape), ("dtype", got.dtype, due.dtype))
            if found != expected
        )

    def _pairs(self) -> Iterator[tuple[str, Tensor, Tensor]]:
        groups = ("", self.plain.outputs, self.other.outputs), ("grad_", self.plain.gradients, self._gradients)
        return ((prefix + leaf, due, got) for prefix, *both in groups for leaf, _, due, got in self._matched(*both))

    def in_the_plain_call(self) -> Outcome:
        """With each element that differs in place of its own, so that the plain call's budget judges it."""
        outputs = self._changed(self.plain.outputs, self.other.outputs)
        gradients = self._changed(self.plain.gradients, self._gradients)
        changed = replace(self.plain, outputs=self.plain.outputs | outputs, gradients=self.plain.gradients | gradients)
        return replace(changed, memory={})  # which still has the plain call's results

    @property
    def _gradients(self) -> Mapping[str, Tensor | None]:
        """The gradient of a mean depends on the size of the batch."""
        return {} if self.split.averaged else self.other.gradients

    def _matched(
        self, whole: Mapping[str, Tensor | None], part: Mapping[str, Tensor | None]
    ) -> Iterator[tuple[str, Tensor, Tensor, Tensor]]:
        for leaf in whole.keys() & self.split.positions.keys():
            before, after, at = whole[leaf], part.get(leaf), self.split.positions[leaf]
            if before and after and before.data.ndim > at:
                yield leaf, before, replace(before, data=taken(before.data, at, self.rows, self.length)), after

    def _changed(self, whole: Mapping[str, Tensor | None], part: Mapping[str, Tensor | None]) -> dict[str, Tensor]:
        found = {}
        for leaf, before, due, got in self._matched(whole, part):
            at, data = self.split.positions[leaf], before.data.copy()
            places = np.nonzero(differing(due.data, got.data))
            homes = elements_of(self.rows, data.shape[at] // self.length)[places[at]]
            data[(*places[:at], homes, *places[at + 1 :])] = got.data[places]
            found[leaf] = replace(before, data=data)
        return found


def single_rows(plain: Outcome, split: Split, length: int) -> int:
    """How many rows to call alone. Where a row's result is one number, its bits often agree by chance."""
    sizes = [each.data.size // max(length, 1) for leaf, each in plain.outputs.items() if leaf in split.positions]
    return math.ceil(_ELEMENTS_ALONE / max(max(sizes, default=_ELEMENTS_ALONE), 1))


def differences(batches: Iterable[Batch]) -> list[int]:
    """Of each result in each batch. The rows that were called alone count as one batch."""
    counts = Counter[tuple[object, str]]()
    for at, batch in enumerate(batches):
        for subject, count in batch.differences().items():
            counts[batch.split if len(batch.rows) == 1 else at, subject] += count
    return [*counts.values()]
