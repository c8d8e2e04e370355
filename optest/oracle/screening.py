"""Clearing nearly all the elements of a model-sized result where its reference is, which may be a GPU.

An element is cleared by the budget of `comparison`, without any of the excuses. The rest go there, as an excerpt.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from optest.formats.elements import Array, Format, Shape
from optest.ops.traces import Arithmetic, Tensor, Trace
from optest.oracle import constants
from optest.oracle.budget import Budget
from optest.oracle.rounding import Precision


@dataclass
class Estimate:
    """One result of one or more slices, in the framework's tensors."""

    truth: Tensor
    squares: Tensor  # the sum of its squared moves in the noisy runs
    runs: int = 0

    @property
    def sigma(self) -> Tensor:
        return (self.squares / max(self.runs, 1)) ** 0.5

    def add_run(self, found: Tensor | None, xp: Any) -> None:
        if found is not None and found.dtype == xp.float64:
            self.squares = self.squares + xp.nan_to_num((found - self.truth) ** 2, nan=0.0, posinf=0.0)
        self.runs += 1


def added(total: Estimate | None, part: Estimate, weight: float) -> Estimate:
    """With one more slice, whose noise is independent of the others'. One that weighs nothing may be NaN."""
    truth, variance = (part.truth * weight, part.sigma**2 * weight**2) if weight else (part.squares * 0,) * 2
    runs = min(part.runs + (total.runs if total else 0), constants.SCREENED_RUNS[0])  # more are made if they are needed
    return (
        Estimate(total.truth + truth, (total.sigma**2 + variance) * runs, runs)
        if total
        else Estimate(truth, variance * runs, runs)
    )


def rounded_again(total: Estimate, precision: Precision, fmt: Format) -> Estimate:
    """The roundings of the slices' results average out, and those of a reference's whole sum would not."""
    level = constants.STORED * constants.ROUNDING * fmt.unit_roundoff * precision.native
    return replace(total, squares=total.squares + (total.truth * level) ** 2 * total.runs)


class Screen:
    """The elements of one result that are not yet cleared."""

    def __init__(self, got: Tensor, truth: Tensor, own: Tensor | None, budget: Budget, xp: Any) -> None:
        """`own` is the reference's result in its own dtypes, where that counts."""
        fmt, self._xp = budget.format, xp
        self.is_open = (got != truth) & ((got == got) | (truth == truth))
        self._beyond: Tensor = None  # what sigma has to account for
        if own is not None:
            self.is_open &= got != own
        if fmt.kind == "float":
            self._beyond = xp.nan_to_num(abs(got - truth), nan=math.inf, posinf=math.inf) - _half_ulp(truth, fmt, xp)
            self.is_open &= ~(self._beyond <= 0)

    def clear(self, estimate: Estimate) -> int:
        """Returns how many are left."""
        if self._beyond is not None and estimate.runs >= constants.RUNS[0]:
            self.is_open &= ~(self._beyond <= constants.SIGMAS * estimate.sigma)
        return int(self.is_open.sum())

    def places(self) -> Tensor:
        return self._xp.where(self.is_open.reshape(-1))[0]


def _half_ulp(values: Tensor, fmt: Format, xp: Any) -> Tensor:
    power = xp.nan_to_num(abs(values / xp.frexp(values)[0]), nan=0.0, posinf=0.0)  # the next power of two
    return (power * (fmt.unit_roundoff / 2)).clip(fmt.smallest_subnormal / 2, fmt.largest * fmt.unit_roundoff)


Term = tuple[Trace, Mapping[str, float]]  # a slice's trace, and its weight in each result


class Excerpt:
    """Some elements of the results of a trace, or of a weighted sum of traces, as a trace that is on the host."""

    has_dtypes = True

    def __init__(
        self,
        terms: Callable[[], Iterator[Term]],
        last: Trace,
        places: Mapping[str, Array],
        truth: Mapping[str, Tensor],
        is_sum: bool,
    ) -> None:
        """`terms` may trace each slice anew, so that only one is in memory. `last` is one of them."""
        self._terms, self._last, self._places, self._is_sum = terms, last, places, is_sum
        self.xp, self.formats = last.xp, {name: last.formats[name] for name in places}
        self.has_steps, self.selects = last.has_steps, last.selects
        self.truth = self.picked(truth)

    def picked(self, results: Mapping[str, Tensor]) -> dict[str, Array]:
        own = ((name, at) for name, at in self._places.items() if name in results)
        return {
            name: self._last.array(results[name].reshape(-1)[self._last.tensor(at, results[name])]) for name, at in own
        }

    def _summed(self, results: Callable[[Trace], Mapping[str, Tensor]], fallback: bool = False) -> dict[str, Array]:
        found: list[dict[str, Array]] = []
        for trace, weights in self._terms():
            picked = self.picked(results(trace) or (trace.truth if fallback else {}))
            found.append(
                {name: _weighted(each, weights[name]) if self._is_sum else each for name, each in picked.items()}
            )
        return {
            name: _total([each[name] for each in found]) for name in self._places if all(name in each for each in found)
        }

    def run(self, arithmetic: Arithmetic) -> dict[str, Array]:
        return self._summed(lambda trace: trace.run(arithmetic))

    def other_side(self, arithmetic: Arithmetic) -> dict[str, Array]:
        return self._summed(lambda trace: trace.other_side(arithmetic), fallback=True)

    def as_traced(self, subject: str) -> Array | None:
        return None if self._is_sum else self.picked({subject: self._last.as_traced(subject)})[subject]

    def as_written(self, strides: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
        return self._summed(lambda trace: trace.as_written(strides))

    def differentiate(self, upstream: Mapping[str, Array], tangents: Mapping[str, Array]) -> None:
        """Its traces have their gradients already."""

    def array(self, values: Tensor) -> Array:
        return self._last.array(values)

    def tensor(self, array: Array, like: Tensor) -> Tensor:
        return self._last.tensor(array, like)

    def cast(self, values: Tensor, fmt: Format) -> Tensor:
        return self._last.cast(values, fmt)

    def window(self, pool: Tensor, start: int, shape: Shape) -> Tensor:
        return self._last.window(pool, start, shape)


def _total(terms: Sequence[Array]) -> Array:
    return sum(terms[1:], terms[0])


def _weighted(term: Array, weight: float) -> Array:
    return term * weight if weight else np.zeros(term.shape)
