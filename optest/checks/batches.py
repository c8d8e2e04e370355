"""The results of some of a call's rows, from a batch of another size."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.backends.calls import Outcome, Tensor
from optest.cases.splitting import Split, elements_of, taken
from optest.checks.copies import differing
from optest.formats.elements import Array


@dataclass(frozen=True)
class Batch:
    plain: Outcome
    other: Outcome
    split: Split
    rows: Array  # of the plain call, that make up the other
    length: int  # of the plain call

    def pairs(self) -> list[tuple[Array, Array]]:
        """Each has the same rows of a result, from both calls."""
        groups = (self.plain.outputs, self.other.outputs), (self.plain.gradients, self._gradients)
        return [(due, got) for group in groups for _, _, due, got in self._matched(*group)]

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
    ) -> Iterator[tuple[str, Tensor, Array, Array]]:
        for leaf in whole.keys() & self.split.positions.keys():
            before, after, at = whole[leaf], part.get(leaf), self.split.positions[leaf]
            if before and after and before.data.ndim > at:
                due = taken(before.data, at, self.rows, self.length)
                if (due.shape, due.dtype) == (after.data.shape, after.data.dtype):
                    yield leaf, before, due, after.data

    def _changed(self, whole: Mapping[str, Tensor | None], part: Mapping[str, Tensor | None]) -> dict[str, Tensor]:
        found = {}
        for leaf, before, due, got in self._matched(whole, part):
            at, data, places = self.split.positions[leaf], before.data.copy(), np.nonzero(differing(due, got))
            homes = elements_of(self.rows, data.shape[at] // self.length)[places[at]]
            data[(*places[:at], homes, *places[at + 1 :])] = got[places]
            found[leaf] = replace(before, data=data)
        return found
