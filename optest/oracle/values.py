"""Judging forward values, element by element."""

import itertools
from dataclasses import replace

import numpy as np

from optest.formats import Array, Format
from optest.oracle import drift
from optest.oracle.budget import Budget, distance
from optest.oracle.finite_differences import typical_size
from optest.oracle.sensitivity import Point, alternatives, spreads
from optest.oracle.verdict import Finding, Verdict

# After this many probes, an error this far over the budget will not come under it.
_HOPELESS = (4, 1000.0)


def judge_values(got: Array, point: Point, leaf: str, budget: Budget, ignored: Array | None = None) -> Verdict:
    """Hold `got`, wide and of the right shape, to one output of the reference."""
    with np.errstate(all="ignore"):
        expected = point.outputs[leaf]
        judged = np.ones(got.shape, bool) if ignored is None else ~ignored
        exact = not budget.format.inexact or (budget.rule.accuracy == "exact" and not budget.rule.manual)
        verdict = (_exactly if exact else _within_budget)(got, point, leaf, budget, judged)
        if "signed_zero" in budget.rule.keeps and budget.format.kind == "float":
            flipped = judged & (got == 0) & (expected == 0) & (np.signbit(got) != np.signbit(expected))
            if flipped.any():
                finding = describe("zero_sign", leaf, flipped, flipped, got, expected, budget.format)
                verdict = replace(verdict, findings=(*verdict.findings, finding))
        count = int(np.count_nonzero(judged))
        # An empty output is judged by its shape and dtype.
        return replace(verdict, judged=count if got.size else 1, left_out=got.size - count)


def _exactly(got: Array, point: Point, leaf: str, budget: Budget, judged: Array) -> Verdict:
    fmt, expected = budget.format, budget.format.round(point.outputs[leaf])

    def differs(candidate: Array) -> Array:
        return (got != candidate) & ~((got != got) & (candidate != candidate))

    wrong = judged & differs(expected)
    others = alternatives(point, leaf, budget)
    while wrong.any() and (other := next(others, None)) is not None:
        wrong = wrong & differs(fmt.round(other))
    if not wrong.any():
        return Verdict(worst_ulp=0.0, worst_share=0.0)
    if fmt.inexact:
        ulps = np.where(wrong, distance(got, expected, fmt) / fmt.ulp(expected), 0.0)
    else:
        ulps = np.where(wrong, np.maximum(np.abs(got.astype(float) - expected.astype(float)), 1.0), 0.0)
    findings = findings_of(leaf, wrong, ulps, got, expected, fmt, exact=True)
    return Verdict(findings, worst_ulp=largest(ulps))


def _within_budget(got: Array, point: Point, leaf: str, budget: Budget, judged: Array) -> Verdict:
    fmt, expected = budget.format, point.outputs[leaf]
    error = np.where(judged, distance(got, expected, fmt), 0.0)
    plain = budget.allowed(expected)
    allowed = plain + _underflow(point, leaf, budget)
    spread: tuple[Array | float, Array | float] = (0.0, 0.0)
    if (error > allowed).any():
        for other in alternatives(point, leaf, budget):
            error = np.where(error > allowed, np.minimum(error, distance(got, other, fmt)), error)
    # No probe excuses a NaN.
    probes = spreads(point, leaf, budget) if not budget.rule.manual else iter(())
    for done in itertools.count():
        share = shares(error, allowed)
        worst = largest(share)
        if worst <= 1 or (done >= _HOPELESS[0] and worst > _HOPELESS[1]) or (probed := next(probes, None)) is None:
            break
        spread = probed
        allowed = budget.allowed(expected, *spread) + _underflow(point, leaf, budget)
    # A result that cancels to near zero has an arbitrarily small ulp, so a typical result's is the least unit.
    least = max(typical_size(expected), budget.compute.smallest_normal / fmt.epsilon)
    unit = fmt.ulp(
        np.fmax(budget.shared(np.abs(expected)), least if budget.floor is None else np.fmax(budget.floor, least))
    )
    verdict = Verdict(worst_ulp=largest(error / unit), worst_share=largest(share))
    if (wrong := share > 1).any():
        native = budget.rule.accuracy == "strict" and (error <= budget.as_native().allowed(expected, *spread)).all()
        return replace(verdict, findings=findings_of(leaf, wrong, share, got, expected, fmt, native=bool(native)))
    if fmt.kind == "float" and fmt.precision < budget.compute.precision and not budget.rule.manual:
        sharp = judged & (
            budget.arithmetic * (np.abs(expected) + (0.0 if budget.floor is None else budget.floor))
            < fmt.ulp(expected) / 4
        )
        return replace(verdict, drifts=drift.of_values(got[sharp], expected[sharp], leaf, fmt))
    return verdict


def shares(error: Array, allowed: Array) -> Array:
    return np.where(error == 0, 0.0, np.where(np.isinf(error), np.inf, error / allowed))


def largest(values: Array) -> float:
    """The largest of the finite ones."""
    return float(np.max(values, initial=0.0, where=np.isfinite(values)))


def _underflow(point: Point, leaf: str, budget: Budget) -> Array | float:
    """An intermediate may flush to zero before the other operands scale it up again."""
    if "subnormals" in budget.rule.keeps or budget.rule.manual:
        return 0.0
    gain = 4 * float(np.max(budget.terms, initial=1.0))
    for array in point.inexact.values():
        size = np.abs(array)
        gain = gain * (np.fmax(size, 1.0) if point.elementwise else np.max(size, initial=1.0, where=size < np.inf))
    return budget.compute.smallest_normal * np.minimum(gain, 2.0**24)


def findings_of(
    subject: str, wrong: Array, excess: Array, got: Array, expected: Array, fmt: Format, **facts: object
) -> tuple[Finding, ...]:
    """The wrong elements, sorted by what is wrong with them."""
    carried = np.ascontiguousarray(fmt.encode(got))
    unwritten = wrong & (carried.view(f"V{fmt.itemsize}") == np.void(fmt.poison)).reshape(got.shape)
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
    )
