"""What the oracle concludes, as data."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from optest.formats.elements import Array
from optest.ops.leaves import owner
from optest.ops.tolerances import worst_standings


@dataclass(frozen=True)
class Elements:
    """What a finding about values was drawn from. All are of the subject's shape."""

    wrong: Array
    excess: Array
    got: Array
    expected: Array


@dataclass(frozen=True)
class Finding:
    kind: str  # one of FINDINGS
    subject: str = ""  # `out`, `x`, `grad_x` or `grad2_x`
    excess: float = 0.0  # an inaccuracy, as a multiple of what was allowed
    facts: Mapping[str, object] = field(default_factory=dict)
    elements: Elements | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        # JSON has no infinity, and no ceiling could admit one.
        object.__setattr__(self, "excess", min(self.excess, 1e300))


@dataclass(frozen=True)
class Drift:
    """Running sums of signed errors, which a sound kernel leaves near zero on average."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def __add__(self, other: "Drift") -> "Drift":
        return Drift(self.count + other.count, self.total + other.total, self.squares + other.squares)


@dataclass(frozen=True)
class Error:
    """Relative to the size of the result."""

    worst: float = 0.0
    mean: float = 0.0


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...] = ()
    judged: int = 0
    left_out: int = 0  # near a pole or a jump, or ignored by the spec
    worst_ulp: float | None = None
    worst_share: float | None = None  # of the budget
    drifts: Mapping[tuple[str, str, str], Drift] = field(default_factory=dict)  # by (test, subject, dtype)
    error: Error | None = None
    bits: str = ""  # a digest of all that the kernel returned
    skipped: str = ""  # why the case could not be put to the kernel
    meets_strict: bool | None = None  # where that was tried beside `native`
    coverage: str = ""  # of a model-sized case: by what means it was judged
    properties: Mapping[str, str] = field(default_factory=dict)  # such as `deterministic`, with its standing
    # Judges the same outcome under `native`, which tells an imprecise kernel from a wrong one.
    natively: "Callable[[], Verdict] | None" = field(default=None, compare=False, repr=False)
    # Finds another value of an attr under which it would pass.
    other_attr: Callable[[], str] | None = field(default=None, compare=False, repr=False)

    @cached_property
    def native_findings(self) -> tuple[Finding, ...]:
        with np.errstate(all="ignore"):
            return self.natively().findings if self.natively else self.findings


_NOTHING = Verdict()


def combined(verdicts: Iterable[Verdict]) -> Verdict:
    if not (verdicts := [each for each in verdicts if each.judged or each != _NOTHING]):
        return _NOTHING
    drifts: dict[tuple[str, str, str], Drift] = {}
    for verdict in verdicts:
        for key, drift in verdict.drifts.items():
            drifts[key] = drifts.get(key, Drift()) + drift
    errors = [verdict.error for verdict in verdicts if verdict.error]
    return Verdict(
        findings=tuple(finding for verdict in verdicts for finding in verdict.findings),
        judged=sum(verdict.judged for verdict in verdicts),
        left_out=sum(verdict.left_out for verdict in verdicts),
        worst_ulp=max((verdict.worst_ulp for verdict in verdicts if verdict.worst_ulp is not None), default=None),
        worst_share=max((each.worst_share for each in verdicts if each.worst_share is not None), default=None),
        drifts=drifts,
        error=Error(max(each.worst for each in errors), max(each.mean for each in errors)) if errors else None,
        skipped=next((verdict.skipped for verdict in verdicts if verdict.skipped), ""),
        meets_strict=min((each.meets_strict for each in verdicts if each.meets_strict is not None), default=None),
        properties=worst_standings(each.properties for each in verdicts),
    )


def combined_natively(verdicts: Iterable[Verdict]) -> Verdict:
    return combined(each.natively() if each.natively else each for each in verdicts)


def distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The worst of each kind in each subject, in the order in which they first came."""
    kept: dict[tuple[object, ...], Finding] = {}
    for each in findings:
        key = each.kind, each.subject, *map(each.facts.get, ("text", "trial", "configuration"))
        if key not in kept or each.excess > kept[key].excess:
            kept[key] = each
    return tuple(kept.values())


def failure(kind: str, subject: str = "", **facts: object) -> Verdict:
    return Verdict((Finding(kind, subject, facts=facts),), judged=1)


def manner(kind: str, subject: str, message: str) -> tuple[str, str, str]:
    """How a case fails, without the lengths and indices."""
    by_text = kind in ("raised", "crashed", "malformed", "sanitizer", "registration", "property")
    text = re.sub(r"[\[(][^\])]*[\])]|\d+|'\w+'", "", message.partition("\n")[0]) if by_text else ""
    return kind, owner(subject).removeprefix("decoy_"), text
