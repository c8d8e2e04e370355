"""Cutting one call of an op with state into several, each of which goes on from the state of the last."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from optest.cases.model import Case
from optest.cases.splitting import resized, shortened
from optest.formats.elements import Array
from optest.ops.leaves import nested, owner
from optest.ops.model import Input, Op, Steps, has_rank

_SINGLE_STEPS = 16  # over which an error that leans one way grows four times as fast as rounding does
_STEPS_AFTER_PREFILL = 3
_PREFILLS = (65, 64, 33, 16, 8, 4, 3, 2)  # the first that the kernel takes. It leaves a chunk partly filled


@dataclass(frozen=True)
class Schedule:
    op: Op
    steps: Steps
    whole: Case  # which only the reference gets
    calls: tuple[Case, ...]

    @property
    def lengths(self) -> list[int]:
        return [each.dims[self.steps.along] for each in self.calls]

    def windows(self, inputs: Mapping[str, Array]) -> Iterator[tuple[Case, dict[str, Array]]]:
        """Each call with its share of the whole one's inputs."""
        for case, length, stop in zip(self.calls, self.lengths, accumulate(self.lengths), strict=True):
            yield case, {leaf: self._cut(leaf, array, stop - length, stop) for leaf, array in inputs.items()}

    def _cut(self, leaf: str, array: Array, start: int, stop: int) -> Array:
        input_ = self.op.inputs[owner(leaf)]
        if input_.holds_offsets_to(self.steps.along):  # the sequences that lie elsewhere are empty in this call
            return np.clip(array, start, stop) - start
        axis = _axis_of(input_, array.ndim, self.steps.along)
        return array if axis is None else array.take(range(start, stop), axis)

    def carried(self, scalars: Mapping[str, Any], arrays: Mapping[str, Array]) -> dict[str, Array]:
        """The next call's state, from the inputs and outputs of this one."""
        scope, state = {**scalars, **nested(arrays)}, {}
        for name, expression in self.steps.carry.items():
            state[name] = value = np.asarray(expression.evaluate(scope))
            if value.shape != arrays[name].shape or value.dtype.kind not in "biufc":
                found, due = f"{value.dtype} of shape {list(value.shape)}", list(arrays[name].shape)
                raise expression.place.error(f"{expression.text} gave {found}, but {name} has the shape {due}")
        return state


def schedules(op: Op, case: Case, takes: Callable[[Case], bool]) -> Iterator[Schedule]:
    """Single steps, and a prefill followed by steps. The other dims are short if the kernel lets them be."""
    if not (steps := op.steps) or steps.carry.keys() & set(case.factors.omitted):
        return
    dim = op.dims[steps.along]

    def call(base: Case, length: int) -> Case | None:
        found = resized(op, base, {steps.along: length}) if dim.admits(length) else None
        return found if found and takes(found) else None

    if not (step := next(filter(None, (call(base, 1) for base in (shortened(op, case), case) if base)), None)):
        return
    lengths = (each for each in (*_PREFILLS, *dim.lengths) if each > 1)
    prefill = next(filter(None, (call(step, each) for each in lengths)), None)
    for calls in ([step] * _SINGLE_STEPS, [prefill, *[step] * _STEPS_AFTER_PREFILL] if prefill else []):
        if calls and (whole := resized(op, step, {steps.along: sum(each.dims[steps.along] for each in calls)})):
            yield Schedule(op, steps, whole, tuple(calls))


def joined(parts: Sequence[Array], like: Array) -> Array:
    """The results of the calls, end to end. Of one that does not grow, such as a state, only the last counts."""
    grown = [axis for axis, (part, whole) in enumerate(zip(parts[-1].shape, like.shape, strict=False)) if part != whole]
    return np.concatenate(parts, grown[0]) if len(grown) == 1 else parts[-1]


def _axis_of(input_: Input, rank: int, along: str) -> int | None:
    form = next((each for each in input_.forms if has_rank(each, rank)), None)
    texts = [getattr(axis, "text", "...") for axis in form] if isinstance(form, tuple) else []
    if along not in texts:
        return None
    at = texts.index(along)
    return at - len(texts) if "..." in texts[:at] else at
