"""Each element of a model-sized result, one slice at a time."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from optest.backends.calls import Tensor
from optest.cases.arrays import generator
from optest.cases.slicing import within
from optest.checks.readings import read_as
from optest.checks.whole import in_the_whole
from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.traces import Trace, Tracer
from optest.oracle import constants
from optest.oracle.budget import Budget
from optest.oracle.comparison import Excuses, judge_traced
from optest.oracle.rounding import Noisy, Precision
from optest.oracle.screening import Estimate, Excerpt, Screen, Term
from optest.oracle.spread import Spread
from optest.oracle.verdict import Verdict, combined


@dataclass(frozen=True)
class Subject:
    """A part of one of the kernel's results."""

    name: str
    tensor: Tensor  # the whole
    window: tuple[slice, ...]
    budget: Budget

    @property
    def part(self) -> Array:
        return within(self.tensor.data, self.window)

    def in_the_whole(self, places: Array) -> Array:
        """From flat places in the part."""
        shape = self.tensor.data.shape
        if not shape:
            return places
        within = np.unravel_index(places, self.part.shape)
        return np.asarray(
            np.ravel_multi_index([at + each.start for at, each in zip(within, self.window, strict=True)], shape)
        )


@dataclass(frozen=True)
class SliceJudge:
    tracer: Tracer
    precision: Precision
    device: str

    def screens(
        self, trace: Trace, subjects: Sequence[Subject], estimates: Mapping[str, Estimate], is_sum: bool
    ) -> dict[str, Screen]:
        found = {}
        for each in subjects:
            truth = estimates[each.name].truth
            got = self.tracer.wide(each.part, FORMATS[each.tensor.dtype], truth)
            own = trace.as_traced(each.name) if self.precision.native and not is_sum else None
            found[each.name] = Screen(got, truth, own, each.budget, trace.xp)
        return found

    def sample(
        self, trace: Trace, estimates: Mapping[str, Estimate], screens: Mapping[str, Screen], least: int, seed: int
    ) -> None:
        """Add noisy runs, at `least` so many, until the screens are clear or more would not help."""
        for run in range(constants.SCREENED_RUNS[1]):
            left = sum(screen.clear(estimates[name]) for name, screen in screens.items())
            enough = constants.EXCERPT if run >= constants.SCREENED_RUNS[0] else 0
            if run >= least and left <= enough and run != 1:
                return
            found = trace.run(Noisy(trace, self.precision, seed + run))
            for name, estimate in estimates.items():
                estimate.add_run(found.get(name), trace.xp)

    def judge(
        self,
        terms: Callable[[], Iterator[Term]],
        last: Trace,
        subjects: Sequence[Subject],
        estimates: Mapping[str, Estimate],
        screens: Mapping[str, Screen],
        is_sum: bool,
    ) -> Verdict:
        """What the screens have left, and a fair sample of all for the tests that take a tensor as a whole."""
        for name, screen in screens.items():
            screen.clear(estimates[name])
        left = {name: screen.places() for name, screen in screens.items()}
        fair = {each.name: _fair_sample(each.part.size) for each in subjects}
        verdicts, most = list[Verdict](), max(map(len, left.values()))
        for start in range(0, max(most, 1), constants.EXCERPT)[: constants.MOST_EXCERPTS]:
            chosen = {name: last.array(each[start : start + constants.EXCERPT]) for name, each in left.items()}
            places = {name: np.union1d(each, fair[name]) for name, each in chosen.items()}
            excerpt = Excerpt(terms, last, places, {name: estimates[name].truth for name in places}, is_sum)
            spread = Spread(excerpt, self.precision, {each.name: each.budget.format for each in subjects})
            spread.fair = {name: np.isin(each, fair[name]) for name, each in places.items()}
            runs = min(estimates[name].runs for name in places)
            spread.start_from(excerpt.picked({name: estimates[name].sigma for name in places}), runs)
            own = cache(partial(self._as_written, excerpt))
            verdicts += (self._judged(each, places[each.name], spread, own) for each in subjects)
            if any(each.findings for each in verdicts):
                break
        found, size = combined(verdicts), sum(each.part.size for each in subjects)
        unseen = sum(max(len(each) - start - constants.EXCERPT, 0) for each in left.values())
        skipped = "too many of its elements are beyond the plain budget to look into each" * bool(unseen)
        left_out = min(found.left_out + unseen, size)
        return replace(found, judged=size - left_out, left_out=left_out, skipped=skipped, drifts={})

    def _as_written(self, excerpt: Excerpt) -> dict[str, Array]:
        return excerpt.as_written({}) if self.precision.native else {}

    def _judged(
        self, subject: Subject, places: Array, spread: Spread, own: Callable[[], Mapping[str, Array]]
    ) -> Verdict:
        name, shape = subject.name, subject.part.shape
        data = subject.part[np.unravel_index(places, shape)] if shape else subject.part.reshape(1)
        due: Format = subject.budget.format
        reading = read_as(name, replace(subject.tensor, data=data), due, data.shape, self.device)
        assert reading.values is not None
        excuses = Excuses(partial(_undefined, name, spread.trace.truth[name]), lambda: own().get(name))
        verdict = judge_traced(reading.values, name, spread, subject.budget, excuses)
        shapes: dict[str, Shape] = {name: subject.tensor.data.shape}
        placed = (in_the_whole(each, shapes, {name: subject.in_the_whole(places)}) for each in verdict.findings)
        return replace(verdict, findings=(*reading.findings, *placed))


def _undefined(name: str, truth: Array, got: Array) -> Array:
    """0 / 0 has no value, and a pole has either sign. But a mask's -inf is due in an output."""
    return np.asarray(
        ~np.isfinite(truth) if name.startswith("grad_") else np.isnan(truth) | np.isinf(truth) & np.isinf(got)
    )


def _fair_sample(size: int) -> Array:
    count = constants.FAIR_SAMPLE
    return np.arange(size) if size <= count else np.unique(generator(size).integers(0, size, count))


def runs_for_a_sum(slices: int) -> int:
    """In each slice. Their variances add up, and so do their degrees of freedom."""
    return max(math.ceil(constants.SCREENED_RUNS[1] / slices), constants.RUNS[0])
