"""Judging a random op: each draw, put through its own distribution function, must be uniform.

Where a kernel may choose among distributions, that function is known only between two bounds, and so is each uniform
number. A test then takes the numbers within those bounds that suit the kernel best, so its stated chance still holds.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from optest.formats.elements import Array, Format
from optest.oracle.budget import ROUNDINGS
from optest.oracle.verdict import Verdict, failure

SIGNIFICANCE = 1e-10  # for each test, so that a sound kernel all but never fails
_LEAST_SAMPLES = 30
_BINS = 1024
_TAILS = 2.0 ** -np.arange(2, 21)
_LEAST_GRAIN = 2.0**-22  # a draw of any type may come from a float32 generator
_DIRECTIONS = 16  # in which the mean of points on a circle is bounded
_JITTER_SEED = 0x9E3779B97F4A7C15  # no kernel or reference may draw the same numbers


class Bounds(NamedTuple):
    """Of values that are known exactly, both are the same array."""

    lower: Array
    upper: Array

    @classmethod
    def of(cls, values: "Array | Bounds") -> "Bounds":
        return values if isinstance(values, Bounds) else cls(values, values)

    @property
    def is_exact(self) -> bool:
        return self.lower is self.upper

    def map(self, function: Callable[..., Array], *others: "Bounds") -> "Bounds":
        """A function that does not decrease in any argument, applied to each side."""
        lower = function(self.lower, *(each.lower for each in others))
        is_exact = self.is_exact and all(each.is_exact for each in others)
        return Bounds(lower, lower if is_exact else function(self.upper, *(each.upper for each in others)))

    def at(self, *index: Array | slice) -> "Bounds":
        return self.map(lambda values: values[index])


def judge_draws(
    draws: list[Array],
    sound: Array,
    cdf: Callable[[Array, Array], Array | Bounds],
    given: list[Array],
    subject: str,
    fmt: Format,
) -> Verdict:
    """`draws` are the results of consecutive calls, `sound` is the reference's, and `given` sets the distribution.

    `cdf` takes the values to evaluate it at, and the draw that it may be conditional on.
    """

    def bounds(values: Array, drawn: Array) -> Bounds:
        return Bounds.of(cdf(values, drawn))

    rng = np.random.default_rng(_JITTER_SEED)
    given = [each for each in given if each.shape == sound.shape]
    # It is NaN for an element that is not independent of the others. So is a parameter that leaves it open.
    is_open = np.isnan(np.add(*bounds(sound, sound)))
    judged = np.all([np.broadcast_to(~is_open, sound.shape), *map(np.isfinite, given)], axis=0)
    uniforms, mass = [], 0.0
    for draw in draws:
        # A draw stands for every real number that the kernel's arithmetic may round to it.
        centre = np.clip(draw, -fmt.largest, fmt.largest) if fmt.inexact else draw
        arithmetic = ROUNDINGS * fmt.compute.unit_roundoff * np.abs(centre) + fmt.compute.smallest_normal
        # On the inner side of a power of two, the numbers lie twice as close.
        down, up = (
            fmt.ulp(centre + way * np.abs(centre) * fmt.epsilon / 4) / 2 + arithmetic if fmt.inexact else 0.5
            for way in (-1, 1)
        )
        ends = np.fmin(centre - down, draw), np.fmax(centre + up, draw)
        low, high = (bounds(each, draw) for each in ends)
        if not (possible := (high.upper > low.lower) | ~judged).all():
            # Far in a tail, or in float64, the interval's mass is lost to rounding; a flat stretch is wider.
            around = 1e-6 * np.maximum(np.abs(centre), 1.0)
            possible |= bounds(ends[1] + around, draw).upper > bounds(ends[0] - around, draw).lower
        if not possible.all():
            at = tuple(map(int, np.argwhere(~possible)[0]))
            return failure("distribution", subject, test="support", index=at, got=draw[at].item())
        uniforms.append(_between(low, high, rng.random(draw.shape)))
        mass += float(np.sum(high.upper - low.lower, where=judged))
    samples = uniforms[0].map(lambda *each: np.stack(each), *uniforms[1:])
    if not judged.all():
        samples, given = samples.at(slice(None), judged), [each[judged] for each in given]
    grain = max(2 * fmt.epsilon, _LEAST_GRAIN) if fmt.inexact else _LEAST_GRAIN
    for test, chance in _tests(samples, given, grain, mass / max(samples.lower.size, 1)):
        if chance < SIGNIFICANCE:
            return failure("distribution", subject, test=test, chance=chance, count=samples.lower.size)
    return Verdict(judged=max(samples.lower[0].size, 1))


def _between(low: Bounds, high: Bounds, fraction: Array) -> Bounds:
    return low.map(lambda start, end: start + fraction * (end - start), high)


def _tests(uniforms: Array | Bounds, given: Iterable[Array], grain: float, mass: float) -> Iterator[tuple[str, float]]:
    """The first axis of `uniforms` counts the calls, and `mass` is the mean probability of the values drawn.

    Each test comes with a bound on the chance of its outcome.
    """
    samples = Bounds.of(uniforms)
    shape, size = samples.lower.shape, samples.lower.size
    if size < 2 * _LEAST_SAMPLES:
        return
    calls, flat = samples.map(lambda each: each.reshape(shape[0], -1)), samples.map(np.ravel)
    yield "fit", _uniformity(flat, grain)
    for array in given:
        if array.dtype.kind == "f":
            yield "fit", _uniformity_of_parts(calls.at(slice(None), np.argsort(array, axis=None, kind="stable")), grain)
    centred = flat.map(lambda each: each - 0.5)
    if shape[0] > 1:
        yield "repeats", _independence(centred, size // shape[0])
    strides = (math.prod(shape[axis:]) for axis in range(2, len(shape)))
    for lag in {1, *(2**power for power in range(1, 17)), *strides}:
        if size - lag >= _LEAST_SAMPLES:
            yield "neighbours", _independence(centred, lag)
    yield "places", _uniformity_of_parts(calls, grain)
    yield "gaps", _evenness(flat, grain)
    if grain > _LEAST_GRAIN:  # what the others allow for a coarse grid would also hide a wrong scale
        yield "fit", _balance(flat, grain, mass)


def _uniformity_of_parts(calls: Bounds, grain: float) -> float:
    """Faults in different elements may cancel in the whole. With many calls, each element is a part."""
    repeats, size = calls.lower.shape
    parts = np.array_split(np.arange(size), min(size, max(4, repeats // _LEAST_SAMPLES)))
    return len(parts) * min(_uniformity(calls.at(slice(None), part).map(np.ravel), grain) for part in parts)


def _evenness(samples: Bounds, grain: float) -> float:
    """A Chernoff bound on the counts in narrow bins and in the tails, where a gap or a heap barely moves the rest.

    A kernel may draw its uniform numbers on a grid, so each share may be off by `grain`.
    """
    (lower, upper), edges = samples.map(np.sort), np.linspace(0, 1, _BINS + 1)
    lows = np.concatenate([np.zeros(len(_TAILS)), 1 - _TAILS, edges[:-1]])
    highs = np.concatenate([_TAILS, np.ones(len(_TAILS)), edges[1:]])
    fewest = np.searchsorted(upper, highs, "right") - np.searchsorted(lower, lows)
    most = np.searchsorted(lower, highs, "right") - np.searchsorted(upper, lows)
    found = np.clip(highs - lows, fewest / len(lower), most / len(lower))
    due = np.clip(found, highs - lows - grain, highs - lows + grain)
    with np.errstate(all="ignore"):
        divergence = np.nansum([found * np.log(found / due), (1 - found) * np.log((1 - found) / (1 - due))], axis=0)
    return 2 * len(lows) * math.exp(-len(lower) * divergence.max())


def _uniformity(samples: Bounds, grain: float) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz bound on the chance of this Kolmogorov distance, less one step of the grid."""
    count = len(samples.lower)
    gaps = samples.map(lambda each: np.sort(each) - np.arange(count) / count)
    distance = max(gaps.lower.max(), 1 / count - gaps.upper.min()) - grain / 4
    return 2 * math.exp(-2 * count * max(distance, 0.0) ** 2)


def _balance(samples: Bounds, grain: float, mass: float) -> float:
    """Rayleigh's test, with a Chernoff bound: wrapped around a circle, uniform numbers have their mean at its centre.

    So has any even grid, however it is shifted. But once the draws are rounded, each of about 1 / `mass` values may
    gain or lose a point of the grid. Those errors add up as a random walk, of which four deviations are allowed.
    """
    angles = (np.pi * (samples.lower + samples.upper)).astype(np.float32)
    radius = math.hypot(np.cos(angles).mean(dtype=float), np.sin(angles).mean(dtype=float))
    allowed = 2 * grain * math.sqrt(max(mass, 0.0)) + np.pi * float(np.mean(samples.upper - samples.lower))
    return _DIRECTIONS * math.exp(-len(angles) * (max(radius - allowed, 0.0) * math.cos(np.pi / _DIRECTIONS)) ** 2)


def _independence(centred: Bounds, lag: int) -> float:
    """A self-normalised martingale bound on the chance of this covariance of centred samples, however few."""
    middle = centred.lower if centred.is_exact else (centred.lower + centred.upper) / 2
    first, second = middle[lag:], middle[:-lag]
    covariance = abs(float(first @ second))
    if not centred.is_exact:  # any function of the earlier draws will do for `second`, so only `first` is in doubt
        covariance = max(covariance - float((centred.upper[lag:] - first) @ np.abs(second)), 0.0)
    prior = first.size / 144 / 8
    variance = float(second @ second) / 12 + prior
    return math.sqrt(variance / prior) * math.exp(-(covariance**2) / (2 * variance))
