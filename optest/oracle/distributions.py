"""Judging a random op: each draw, put through its own distribution function, must be uniform."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from optest.formats.elements import Array, Format
from optest.oracle.budget import ROUNDINGS
from optest.oracle.verdict import Verdict, failure

SIGNIFICANCE = 1e-10  # for each test, so that a sound kernel all but never fails
_LEAST_SAMPLES = 30
_BINS = 1024
_TAILS = 2.0 ** -np.arange(2, 21)
_LEAST_GRAIN = 2.0**-22  # a draw of any type may come from a float32 generator
_JITTER_SEED = 0x9E3779B97F4A7C15  # no kernel or reference may draw the same numbers


def judge_draws(
    draws: list[Array],
    sound: Array,
    cdf: Callable[[Array, Array], Array],
    given: list[Array],
    subject: str,
    fmt: Format,
) -> Verdict:
    """`draws` are the results of consecutive calls, `sound` is the reference's, and `given` sets the distribution.

    `cdf` takes the values to evaluate it at, and the draw that it may be conditional on.
    """
    rng = np.random.default_rng(_JITTER_SEED)
    given = [each for each in given if each.shape == sound.shape]
    # It is NaN for an element that is not independent of the others. So is a parameter that leaves it open.
    judged = np.all([np.broadcast_to(~np.isnan(cdf(sound, sound)), sound.shape), *map(np.isfinite, given)], axis=0)
    uniforms = []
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
        low, high = (cdf(each, draw) for each in ends)
        if not (possible := (high > low) | ~judged).all():
            # Far in a tail, or in float64, the interval's mass is lost to rounding; a flat stretch is wider.
            around = 1e-6 * np.maximum(np.abs(centre), 1.0)
            possible |= cdf(ends[1] + around, draw) > cdf(ends[0] - around, draw)
        if not possible.all():
            at = tuple(map(int, np.argwhere(~possible)[0]))
            return failure("distribution", subject, test="support", index=at, got=draw[at].item())
        uniforms.append(low + rng.random(draw.shape) * (high - low))
    samples = np.stack(uniforms)
    if not judged.all():
        samples, given = samples[:, judged], [each[judged] for each in given]
    grain = max(2 * fmt.epsilon, _LEAST_GRAIN) if fmt.inexact else _LEAST_GRAIN
    for test, chance in _tests(samples, given, grain):
        if chance < SIGNIFICANCE:
            return failure("distribution", subject, test=test, chance=chance, count=samples.size)
    return Verdict(judged=max(samples[0].size, 1))


def _tests(samples: Array, given: Iterable[Array], grain: float) -> Iterator[tuple[str, float]]:
    """The first axis of `samples` counts the calls. Each test comes with a bound on the chance of its outcome."""
    if samples.size < 2 * _LEAST_SAMPLES:
        return
    calls, flat = samples.reshape(len(samples), -1), samples.ravel()
    yield "fit", _uniformity(flat, grain)
    for array in given:
        if array.dtype.kind == "f":
            yield "fit", _uniformity_of_parts(calls[:, np.argsort(array, axis=None, kind="stable")], grain)
    centred, call = flat - 0.5, calls.shape[1]
    if len(calls) > 1:
        yield "repeats", _independence(centred[call:], centred[:-call])
    strides = (math.prod(samples.shape[axis:]) for axis in range(2, samples.ndim))
    for lag in {1, *(2**power for power in range(1, 17)), *strides}:
        if flat.size - lag >= _LEAST_SAMPLES:
            yield "neighbours", _independence(centred[lag:], centred[:-lag])
    yield "places", _uniformity_of_parts(calls, grain)
    yield "gaps", _evenness(flat, grain)


def _uniformity_of_parts(calls: Array, grain: float) -> float:
    """Faults in different elements may cancel in the whole. With many calls, each element is a part."""
    count = min(calls.shape[1], max(4, len(calls) // _LEAST_SAMPLES))
    return count * min(_uniformity(part.ravel(), grain) for part in np.array_split(calls, count, axis=1))


def _evenness(samples: Array, grain: float) -> float:
    """A Chernoff bound on the counts in narrow bins and in the tails, where a gap or a heap barely moves the rest.

    A kernel may draw its uniform numbers on a grid, so each share may be off by `grain`.
    """
    ordered, edges = np.sort(samples), np.linspace(0, 1, _BINS + 1)
    lows = np.concatenate([np.zeros(len(_TAILS)), 1 - _TAILS, edges[:-1]])
    highs = np.concatenate([_TAILS, np.ones(len(_TAILS)), edges[1:]])
    found = (np.searchsorted(ordered, highs, "right") - np.searchsorted(ordered, lows)) / len(samples)
    due = np.clip(found, highs - lows - grain, highs - lows + grain)
    with np.errstate(all="ignore"):
        divergence = np.nansum([found * np.log(found / due), (1 - found) * np.log((1 - found) / (1 - due))], axis=0)
    return 2 * len(lows) * math.exp(-len(samples) * divergence.max())


def _uniformity(samples: Array, grain: float) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz bound on the chance of this Kolmogorov distance, less one step of the grid."""
    gaps = np.sort(samples) - np.arange(len(samples)) / len(samples)
    distance = max(gaps.max(), 1 / len(samples) - gaps.min()) - grain / 4
    return 2 * math.exp(-2 * len(samples) * max(distance, 0.0) ** 2)


def _independence(first: Array, second: Array) -> float:
    """A self-normalised martingale bound on the chance of this covariance of centred samples, however few."""
    covariance = float(first @ second)
    prior = first.size / 144 / 8
    variance = float(second @ second) / 12 + prior
    return math.sqrt(variance / prior) * math.exp(-(covariance**2) / (2 * variance))
