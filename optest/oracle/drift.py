"""Errors that stay inside each element's budget but all lean one way."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from optest.formats.elements import FORMATS, Array, Format
from optest.oracle.verdict import Drift, Finding, distinct

BIAS_ULP = 0.15
BIAS_SAMPLES = 100
SCALE_EPSILONS = 0.75  # a constant rounded to the storage type is off by half of one
SCALE_SAMPLES = 8
TRUNCATION_SAMPLES = 12
_SIGMAS = 4
MOST_SAMPLES = 8192
_FEW_INACCURATE = 0.1  # of the elements

Drifts = dict[tuple[str, str, str], Drift]


def summed(samples: Array) -> Drift:
    return Drift(samples.size, float(samples.sum()), float(np.square(samples).sum()))


def is_separate(wrong: Array, got: Array, expected: Array) -> bool:
    """Whether a lean in the other elements would be a second fault. Where many are over budget, it is the same one."""
    return bool(np.count_nonzero(wrong & np.isfinite(got) & np.isfinite(expected)) <= _FEW_INACCURATE * got.size)


def _distinct(got: Array, expected: Array, fmt: Format) -> tuple[Array, Array]:
    """Each value once, without those that cannot show a rounding."""
    got, expected = got[:MOST_SAMPLES], expected[:MOST_SAMPLES]
    usable = (np.abs(expected) < fmt.largest) & (np.abs(expected) > fmt.smallest_normal) & np.isfinite(got)
    expected, first = np.unique(expected[usable], return_index=True)
    return got[usable][first], expected


def of_values(got: Array, expected: Array, noise: Array, subject: str, fmt: Format) -> Drifts:
    """`noise` bounds the error before the last rounding. So near a tie, that error decides the rounding."""
    gap = fmt.ulp(expected)
    off_tie = np.abs(np.abs(expected) / gap % 1 - 0.5) * gap
    decided = (off_tie == 0) | (off_tie > np.fmin(noise, gap / 64))
    got, expected = got[decided], expected[decided]
    if expected.size > MOST_SAMPLES and np.mean(fmt.round(head := expected[:256]) == head) > 0.9:
        # Most results need no rounding, as whole quotients do not, so the first ones would show nothing.
        order = np.argsort(fmt.round(expected) == expected, kind="stable")
        got, expected = got[order], expected[order]
    got, expected = _distinct(got, expected, fmt)
    rounded = fmt.round(expected)
    ulps = (got - rounded) / fmt.ulp(expected)
    inexact = (rounded != expected) & (np.abs(ulps) <= 2)
    return {
        ("magnitude", subject, fmt.name): summed((ulps * np.sign(expected))[inexact]),
        ("direction", subject, fmt.name): summed(ulps[inexact]),
        ("truncation", subject, fmt.name): _truncations(got, expected, fmt),
        ("scale", subject, fmt.name): summed(np.clip(got / expected - 1, -8 * fmt.epsilon, 8 * fmt.epsilon)),
    }


def of_gradients(got: Array, expected: Array, subject: str, fmt: Format) -> Drifts:
    """A backward may round its constants, so only outright truncation counts as bias."""
    got, expected = _distinct(got, expected, fmt)
    return {
        ("truncation", subject, fmt.name): _truncations(got, expected, fmt),
        ("scale", subject, fmt.name): summed(np.clip(got / expected - 1, -8 * fmt.epsilon, 8 * fmt.epsilon)),
    }


def _truncations(got: Array, expected: Array, fmt: Format) -> Drift:
    """Of the results that should clearly round away from zero, those that went toward it."""
    gap = fmt.ulp(expected)
    fraction = np.abs(expected) / gap % 1
    return summed((got == np.trunc(expected / gap) * gap)[(fraction > 0.6) & (fraction < 0.98)].astype(float))


def _least_samples(test: str, subject: str, one_case: bool) -> int:
    """Few suffice from different cases, as a loss has only one result in each."""
    if one_case or (test == "truncation" and subject.startswith(("grad_", "grad2_"))):
        return BIAS_SAMPLES
    return {"scale": SCALE_SAMPLES, "truncation": TRUNCATION_SAMPLES}.get(test, BIAS_SAMPLES)


def _is_past(drift: Drift, limit: float) -> bool:
    mean = drift.total / drift.count
    return abs(mean) - _SIGMAS * math.sqrt(max(drift.squares / drift.count - mean**2, 0.0) / drift.count) > limit


def _is_one_cases(parts: Sequence[Drift], limit: float, least: int) -> bool:
    """Whether the other cases show no lean. One rounded factor can lean a whole case, and a large one the pool."""
    others = sum(sorted(parts, key=lambda each: abs(each.total))[:-1], Drift())
    return others.count >= least and abs(others.total) <= limit * others.count


def judge_drifts(
    cases: Sequence[Mapping[tuple[str, str, str], Drift]], one_case: bool
) -> tuple[tuple[Finding, ...], int]:
    """The findings in these cases together, and how many samples were enough to judge."""
    findings = []
    judged = 0
    for key in dict.fromkeys(key for each in cases for key in each):
        (test, subject, dtype), parts = key, [each[key] for each in cases if key in each]
        least = _least_samples(test, subject, one_case)
        if (drift := sum(parts, Drift())).count < least:
            continue
        judged += drift.count
        mean = drift.total / drift.count
        limit = {"scale": SCALE_EPSILONS * FORMATS[dtype].epsilon, "truncation": 0.97}.get(test, BIAS_ULP)
        if _is_past(drift, limit) and (test == "truncation" or not _is_one_cases(parts, limit, least)):
            kind = "scale" if test == "scale" else "bias"
            facts = {"test": test, "mean": mean, "count": drift.count, "limit": limit}
            findings.append(Finding(kind, subject, abs(mean) / limit, facts))
    return distinct(findings), judged
