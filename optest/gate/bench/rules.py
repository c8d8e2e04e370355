"""Which of two timings is faster, if the noise lets us say, and the rules that they must keep."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from optest.gate.bench.timings import Timing
from optest.ops.model import Kernel

_DOUBT = 0.01
_RESOLUTION = 1.05  # where the tensors happen to lie in memory moves a time this much, and repeats do not show it
_BASELINES = {"float16": "float32", "bfloat16": "float32", "int8": "float16"}


@dataclass(frozen=True)
class Interval:
    low: float
    median: float
    high: float


def interval(samples: Sequence[float]) -> Interval:
    """A 99% interval for the median, from order statistics, which assumes nothing about the distribution."""
    ordered, count = sorted(samples), len(samples)
    cut = max(int(np.sum(special.bdtr(np.arange(count), count, 0.5) <= _DOUBT / 2)) - 1, 0)
    return Interval(ordered[cut], statistics.median(ordered), ordered[-1 - cut])


@dataclass(frozen=True)
class Comparison:
    timing: Timing
    baseline: Timing

    @property
    def ratio(self) -> Interval:
        pairs = zip(self.timing.seconds, self.baseline.seconds, strict=True)
        return interval([own / max(other, 1e-12) for own, other in pairs])

    @property
    def verdict(self) -> Literal["faster", "slower"] | None:
        ratio = self.ratio
        return "slower" if ratio.low > _RESOLUTION else "faster" if ratio.high < 1 / _RESOLUTION else None


def comparisons(timings: Sequence[Timing], against: Kernel | None) -> Iterator[Comparison]:
    """Each one is a rule, broken if its verdict is `slower`. The kernel `against` is itself held to none."""
    done = [each for each in timings if each.seconds and not each.fault]
    for timing in (each for each in done if each.kernel is not against):
        for other in done:
            wider = other.kernel is timing.kernel and other.dtype == _BASELINES.get(timing.dtype)
            if wider or (other.kernel is against and other.dtype == timing.dtype):
                yield Comparison(timing, other)
