"""How much harm each kind of finding does, and a few words for it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from optest.ops.model import MEASURED_FINDINGS
from optest.report.findings import compact
from optest.report.records import Record

SIGN, LOUD, MANNERS, MEASURED, GARBAGE, FATAL = range(6)  # from the least harm to the most

# The level, a word for a table's cell, and a title in which {} is the subject.
_KINDS = {
    "zero_sign": (SIGN, "sign of 0", "{} has zeros of the wrong sign"),
    "raised": (LOUD, "raises", "the kernel raised an error"),
    "unsupported": (LOUD, "refuses", "the kernel refused the dtype"),
    "no_backward": (LOUD, "no grad", "the backward is missing"),
    "not_raised": (MANNERS, "no error", "an invalid call raised no error"),
    "dtype": (MANNERS, "dtype", "{} has another dtype"),
    "aliased": (MANNERS, "aliases", "{} shares memory with an input"),
    "modified": (MANNERS, "overwrites", "the kernel changed its input {}"),
    "inaccurate": (MEASURED, "wrong", "{} is over budget"),
    "bias": (MEASURED, "bias", "{} is biased"),
    "scale": (MEASURED, "bias", "{} is off by a factor"),
    "non_finite": (GARBAGE, "NaN", "{} has a wrong or missing NaN or infinity"),
    "unwritten": (GARBAGE, "unwritten", "{} was not all written"),
    "distribution": (GARBAGE, "wrong", "{} has the wrong distribution"),
    "shape": (GARBAGE, "shape", "{} has the wrong shape"),
    "device": (GARBAGE, "device", "{} is on the wrong device"),
    "malformed": (GARBAGE, "wrong", "the kernel's result is malformed"),
    "not_in_place": (GARBAGE, "wrong", "{} was not written in place"),
    "clobbered": (GARBAGE, "state", "{} changed where the op leaves it alone"),
    "no_gradient": (GARBAGE, "lost grad", "the backward gave no {}"),
    "registration": (GARBAGE, "wrong", "a custom op is wrongly registered"),
    "unjoined": (GARBAGE, "wrong", "the kernel leaves work on another stream"),
    "property": (MANNERS, "promise", "a promised property is not kept"),
    "out_of_bounds": (FATAL, "memory", "the kernel wrote outside {}"),
    "sanitizer": (FATAL, "memory", "compute-sanitizer reported an error"),
    "crashed": (FATAL, "crash", "the kernel's process crashed"),
    "timeout": (FATAL, "hang", "the kernel hung"),
}


class Harm(NamedTuple):
    """The greater of two is the worse."""

    level: int
    excess: float  # as a multiple of the budget, or 0 for what is not measured
    word: str


def findings_of(found: Record) -> Sequence[Mapping[str, Any]]:
    """Of a case that did not pass. A record without any has one that is named after its status."""
    return found.get("findings") or [{"kind": found["status"], "subject": ""}]


def harm_of(finding: Mapping[str, Any]) -> Harm:
    """A kind that this version does not know counts as a wrong result."""
    level, word, _ = _KINDS.get(finding["kind"], (GARBAGE, "wrong", ""))
    return Harm(level, finding.get("excess") or 0.0 if finding["kind"] in MEASURED_FINDINGS else 0.0, word)


def times(excess: float) -> str:
    """An error that is over its budget must not be rounded to one that is within it."""
    return ">1" if excess > 1 and compact(excess) == "1" else compact(excess)


def title_of(kind: str, subject: str) -> str:
    if kind in _KINDS:
        return _KINDS[kind][2].format(subject or "a tensor")
    return f"{subject}: {kind}" if subject else kind
