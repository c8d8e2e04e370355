"""Judging forward values, element by element."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optest.formats.elements import Array, Format
from optest.oracle import drift
from optest.oracle.accuracy import forward_error
from optest.oracle.budget import Budget, distance
from optest.oracle.finite_differences import typical_size
from optest.oracle.sensitivity import SIDES, Sample, alternatives, other_sides, spreads, unmasked
from optest.oracle.verdict import Elements, Error, Finding, Verdict, combined

# After this many probes, an error this far over the budget will not come under it.
_HOPELESS = (4, 1000.0)
_MOST_SHARE = 1e300
# Where many elements tie, finding a kernel's own choice takes many tries.
_FURTHER_SIDES = range(SIDES.stop, 500)


def judge_values(got: Array, sample: Sample, leaf: str, budget: Budget, ignored: Array | None = None) -> Verdict:
    """Hold `got`, wide and of the right shape, to one output of the reference."""
    with np.errstate(all="ignore"):
        expected = sample.outputs[leaf]
        judged = np.ones(got.shape, bool) if ignored is None else ~ignored
        exact = not budget.format.inexact or (budget.rule.accuracy == "exact" and not budget.rule.manual)
        judge = _exactly if exact else _within_budget
        verdict = judge(got, sample, leaf, budget, judged)
        if verdict.findings and "limits" not in budget.rule.keeps and (found := unmasked(sample, leaf)):
            skipped = judged & found[1] & np.isfinite(got)
            parts = ((sample, judged & ~skipped), (found[0], skipped))
            verdict = combined(judge(got, at, leaf, budget, mask) for at, mask in parts)
        findings = verdict.findings + zero_signs(got, expected, leaf, budget, judged)
        count = int(np.count_nonzero(judged))
        # An empty output is judged by its shape and dtype.
        return replace(verdict, findings=findings, judged=count if got.size else 1, left_out=got.size - count)


def zero_signs(got: Array, expected: Array, leaf: str, budget: Budget, judged: Array) -> tuple[Finding, ...]:
    if "signed_zero" in budget.rule.keeps and budget.format.kind == "float":
        flipped = judged & (got == 0) & (expected == 0) & (np.signbit(got) != np.signbit(expected))
        if flipped.any():
            return (describe("zero_sign", leaf, flipped, flipped, got, expected, budget.format),)
    return ()


def unequal(got: Array, expected: Array) -> Array:
    """By value, with NaN equal to NaN."""
    return np.asarray((got != expected) & ~((got != got) & (expected != expected)))


def _exactly(got: Array, sample: Sample, leaf: str, budget: Budget, judged: Array) -> Verdict:
    fmt, expected = budget.format, budget.format.round(sample.outputs[leaf])

    flushes = fmt.kind == "float" and "subnormals" not in budget.rule.keeps

    def differs(candidate: Array) -> Array:
        apart = unequal(got, candidate)
        if flushes and apart.any():
            # A kernel that takes subnormals for zeros may pick any of them as a maximum.
            return apart & ~(np.maximum(np.abs(got), np.abs(candidate)) < budget.compute.smallest_normal)
        return apart

    wrong = judged & differs(expected)
    others = alternatives(sample, leaf, budget)
    while wrong.any() and (other := next(others, None)) is not None:
        wrong = wrong & differs(fmt.round(other))
    if not wrong.any():
        return Verdict(worst_ulp=0.0, worst_share=0.0, error=Error())
    if fmt.inexact:
        ulps = np.where(wrong, distance(got, expected, fmt) / fmt.ulp(expected), 0.0)
    else:
        ulps = np.where(wrong, np.maximum(np.abs(got.astype(float) - expected.astype(float)), 1.0), 0.0)
    findings = findings_of(leaf, wrong, ulps, got, expected, fmt, exact=True)
    return Verdict(findings, worst_ulp=largest(ulps))


class _Comparison:
    """Each element's error against the nearest acceptable answer so far, and its budget so far."""

    def __init__(self, got: Array, sample: Sample, leaf: str, budget: Budget, judged: Array) -> None:
        self.got, self.budget = got, budget
        self.size = sample.outputs[leaf]
        self.error = np.where(judged, distance(got, self.size, budget.format), 0.0)
        self.underflow = underflow(sample, budget)
        self.spread: tuple[Array | float, Array | float] = (0.0, 0.0)
        self.update()

    def update(self) -> None:
        self.share = shares(self.error, self.budget.allowed(self.size, *self.spread) + self.underflow)

    @property
    def wrong(self) -> Array:
        return self.share > 1

    def fits(self, other: Budget) -> bool:
        return bool((self.error <= other.allowed(self.size, *self.spread) + self.underflow).all())

    def looks_cancelled(self) -> bool:
        """Terms of size 1 leave an error near their own epsilon, or nothing of a result that is smaller."""
        left = np.fmin(np.abs(self.size), self.budget.compute.epsilon)
        return self.fits(replace(self.budget, floor=1.0)) and bool(np.mean((self.error > left / 256)[self.wrong]) > 0.5)

    def accept(self, other: Array) -> None:
        error = distance(self.got, other, self.budget.format)
        if (nearer := self.wrong & (error < self.error)).any():
            self.error = np.where(nearer, error, self.error)
            self.size = np.where(nearer & ~(np.abs(other) <= np.abs(self.size)), other, self.size)
            self.update()

    def probe(self, probes: Iterator[tuple[Array, Array | float]]) -> None:
        """Widen the budget until every finite error fits. No probe excuses a NaN."""
        for done in itertools.count():
            worst = largest(self.share)
            if worst <= 1 or (done >= _HOPELESS[0] and worst > _HOPELESS[1]) or not (spread := next(probes, None)):
                return
            self.spread = spread
            self.update()


def _within_budget(got: Array, sample: Sample, leaf: str, budget: Budget, judged: Array) -> Verdict:
    fmt, expected = budget.format, sample.outputs[leaf]
    found = _Comparison(got, sample, leaf, budget, judged)
    on_a_step = np.zeros(got.shape, bool)
    for other in alternatives(sample, leaf, budget) if found.wrong.any() else ():
        found.accept(other)
        on_a_step |= other != expected
    if not budget.rule.manual:
        found.probe(spreads(sample, leaf, budget, found.wrong))
    further = other_sides(sample, leaf, budget, _FURTHER_SIDES)
    while found.wrong.any() and on_a_step[found.wrong].any() and (side := next(further, None)) is not None:
        found.accept(side)
    # A result that cancels to near zero has an arbitrarily small ulp, so a typical result's is the least unit.
    # Where all of them cancel, what was added up has the only size. An excused flush to zero is no error to count.
    typical = typical_size(found.size) or typical_size(np.asarray(found.spread[0]))
    least = np.fmax(typical, budget.compute.smallest_normal / fmt.epsilon)
    floor = 0.0 if budget.floor is None else budget.floor
    unit = fmt.ulp(np.fmax(budget.shared(np.abs(found.size)), np.fmax(floor, least)))
    verdict = Verdict(
        worst_ulp=largest((found.error / unit)[(got != 0) | found.wrong]),
        worst_share=largest(found.share),
        error=forward_error(found.error, sample, leaf, fmt, judged) if budget.measured else None,
    )
    if found.wrong.any():
        hint = "native" if budget.rule.accuracy == "strict" and found.fits(budget.as_native()) else None
        hint = "floor" if budget.floor is None and found.looks_cancelled() else hint
        verdict = replace(verdict, findings=findings_of(leaf, found.wrong, found.share, got, expected, fmt, hint=hint))
        if not drift.is_separate(found.wrong, got, expected):
            return verdict
        judged = judged & ~found.wrong
    if fmt.kind == "float" and fmt.precision < budget.compute.precision and not budget.may_lean:
        sharp = judged & ~on_a_step & (budget.arithmetic * (np.abs(expected) + floor) < fmt.ulp(expected) / 4)
        noise = budget.arithmetic * np.fmax(np.abs(expected), typical)
        return replace(verdict, drifts=drift.of_values(got[sharp], expected[sharp], noise[sharp], leaf, fmt))
    return verdict


def shares(error: Array, allowed: Array) -> Array:
    """Only a NaN or an infinity is infinitely wrong: a finite error may still come under a wider budget."""
    found = np.asarray(error / allowed)
    if found.max(initial=0.0) <= _MOST_SHARE:
        return found
    return np.where(error == 0, 0.0, np.where(np.isinf(error), np.inf, np.minimum(found, _MOST_SHARE)))


def largest(values: Array) -> float:
    """The largest of the finite ones."""
    most = float(np.asarray(values).max(initial=0.0))  # a masked maximum takes several times as long
    return most if most < np.inf else float(np.max(values, initial=0.0, where=np.isfinite(values)))


def underflow(sample: Sample, budget: Budget) -> Array | float:
    """An intermediate may flush to zero before the other operands scale it up again."""
    if "subnormals" in budget.rule.keeps or budget.rule.manual:
        return 0.0
    gain: Array | float = 4 * float(np.max(budget.terms, initial=1.0))
    for array in sample.inexact.values():
        size = np.abs(array)
        gain = gain * (np.fmax(size, 1.0) if sample.elementwise else np.max(size, initial=1.0, where=size < np.inf))
    return budget.compute.smallest_normal * np.minimum(gain, 2.0**24)


def is_poison(values: Array, fmt: Format) -> Array:
    """By the bits of the wide values, which keep a NaN's sign and, from 16 bits on, its payload."""
    poison = fmt.decode(np.frombuffer(fmt.poison, fmt.carrier))
    bits = f"V{poison.itemsize}"
    return (np.ascontiguousarray(values, poison.dtype).view(bits) == poison.view(bits)[0]).reshape(np.shape(values))


def findings_of(
    subject: str, wrong: Array, excess: Array, got: Array, expected: Array, fmt: Format, **facts: object
) -> tuple[Finding, ...]:
    """The wrong elements, sorted by what is wrong with them."""
    unwritten = wrong & is_poison(got, fmt)
    finite = np.isfinite(got) & np.isfinite(expected)
    kinds = {
        "unwritten": unwritten,
        "non_finite": wrong & ~finite & ~unwritten,
        "inaccurate": wrong & finite & ~unwritten,
    }
    return tuple(
        describe(kind, subject, mask, excess, got, expected, fmt, **facts) for kind, mask in kinds.items() if mask.any()
    )


def describe(
    kind: str, subject: str, wrong: Array, excess: Array, got: Array, expected: Array, fmt: Format, **facts: object
) -> Finding:
    at = np.unravel_index(np.argmax(np.where(wrong, excess, -1)), np.shape(wrong))
    found = np.argwhere(wrong)
    return Finding(
        kind,
        subject,
        float(excess[at]) if kind == "inaccurate" else 0.0,
        {
            "count": len(found),
            "shape": got.shape,
            "first": tuple(map(int, found.min(0))),
            "last": tuple(map(int, found.max(0))),
            "from_end": got.size - int(np.argmax(wrong)),
            "index": tuple(map(int, at)),
            "got": got[at].item(),
            "expected": expected[at].item(),
            "dtype": fmt.name,
            **facts,
        },
        Elements(wrong, excess, got, expected),
    )
