"""Judging a random op: each draw, put through its own distribution function, must be uniform."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from optest.formats import Array, Format
from optest.oracle.budget import ROUNDINGS
from optest.oracle.verdict import Verdict, failure

SIGNIFICANCE = 1e-10  # for each test, so that a sound kernel all but never fails
_LEAST_SAMPLES = 30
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
        reach = fmt.ulp(centre) / 2 + arithmetic if fmt.inexact else 0.5
        ends = np.fmin(centre - reach, draw), np.fmax(centre + reach, draw)
        low, high = (cdf(each, draw) for each in ends)
        if not (possible := (high > low) | ~judged).all():
            # Far in a tail, or in float64, the interval's mass is lost to rounding; a flat stretch is wider.
            around = 1e-6 * np.maximum(np.abs(centre), 1.0)
            possible |= cdf(ends[1] + around, draw) > cdf(ends[0] - around, draw)
        if not possible.all():
            at = tuple(map(int, np.argwhere(~possible)[0]))
            return failure("distribution", subject, test="support", index=at, got=draw[at].item())
        uniforms.append(low + rng.random(draw.shape) * (high - low))
    if not judged.all():
        uniforms, given = ([each[judged] for each in arrays] for arrays in (uniforms, given))
    for test, chance in _tests(uniforms, given):
        if chance < SIGNIFICANCE:
            return failure("distribution", subject, test=test, chance=chance, count=uniforms[0].size)
    return Verdict(judged=max(uniforms[0].size, 1))


def _tests(uniforms: list[Array], given: Iterable[Array]) -> Iterator[tuple[str, float]]:
    first = uniforms[0]
    if first.size < _LEAST_SAMPLES:
        return
    yield "fit", _uniformity(np.concatenate([each.ravel() for each in uniforms]))
    for array in given:
        if array.dtype.kind == "f":
            for part in np.array_split(first.ravel()[np.argsort(array, axis=None, kind="stable")], 4):
                yield "fit", _uniformity(part)
    for other in uniforms[1:]:
        yield "repeats", _independence(other, first)
    flat = first.ravel()
    for lag in {1, 2, *(2**power for power in range(2, 17)), *(math.prod(first.shape[k:]) for k in range(first.ndim))}:
        if flat.size - lag >= _LEAST_SAMPLES:
            yield "neighbours", _independence(flat[lag:], flat[:-lag])


def _uniformity(samples: Array) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz bound on the chance of this Kolmogorov distance."""
    gaps = np.sort(samples) - np.arange(len(samples)) / len(samples)
    return 2 * math.exp(-2 * len(samples) * max(gaps.max(), 1 / len(samples) - gaps.min()) ** 2)


def _independence(first: Array, second: Array) -> float:
    """A self-normalised martingale bound on the chance of this covariance. It holds for any number of samples."""
    covariance = float(np.sum((first - 0.5) * (second - 0.5)))
    prior = first.size / 144 / 8
    variance = float(np.sum((second - 0.5) ** 2)) / 12 + prior
    return math.sqrt(variance / prior) * math.exp(-(covariance**2) / (2 * variance))
