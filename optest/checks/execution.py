"""However a call is made, it gives a right result. Whether it gives the same bits is a property of the kernel."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from optest.backends.calls import Outcome
from optest.backends.trials import REPEATS
from optest.formats.elements import Array
from optest.ops.tolerances import BROKEN, KEPT, RARELY_BROKEN
from optest.oracle.verdict import Finding, Verdict

_MANY_ELEMENTS = 16  # so many do not all agree by chance on other values


def judge_trial(
    trial: str, outcome: Outcome, plain: Outcome, first: Verdict, judged: Callable[[Outcome], Verdict], **facts: object
) -> Verdict:
    """Only what the `first` verdict, on the `plain` call, does not say already."""
    if outcome.abort and outcome.abort.kind in ("no_layout", "out_of_memory"):
        return Verdict()
    if not outcome.abort and outcome.digest() == plain.digest() and trial != "autotune":
        return Verdict()
    verdict, known = judged(outcome), {(each.kind, each.subject) for each in first.findings}
    new = (each for each in verdict.findings if (each.kind, each.subject) not in known)
    findings = tuple(replace(each, facts={**each.facts, "trial": trial, **facts}) for each in new)
    return Verdict(findings, natively=verdict.natively if findings else None)


def judge_registrations(outcome: Outcome) -> Verdict:
    facts = ({"op": op, "part": part, "text": text} for op, part, text in outcome.misregistered)
    return Verdict(tuple(Finding("registration", facts=each) for each in facts))


def judge_capture(outcome: Outcome) -> Verdict:
    """A refusal is no fault, unless it shows work that the call has left on another stream."""
    if not (abort := outcome.abort) or abort.kind not in ("uncapturable", "broken_capture"):
        return Verdict(properties={} if abort else {"capturable": KEPT})
    return Verdict((Finding("unjoined"),) * ("unjoined" in abort.text.lower()), properties={"capturable": BROKEN})


def determinism(outcomes: Sequence[Outcome]) -> str:
    """If no result comes in more than half of the calls, another run will not see them all agree by luck."""
    most = max(Counter(each.digest() for each in outcomes).values())
    return KEPT if most == len(outcomes) else BROKEN if 2 * most <= len(outcomes) > REPEATS else RARELY_BROKEN


def batch_invariance(pairs: Iterable[tuple[Array, Array]]) -> str:
    """Each pair has the same rows of a result, from two batches."""
    differing = 0
    for first, second in pairs:
        bits = (np.ascontiguousarray(each).view(f"V{each.itemsize}") for each in (first, second))
        differing = max(differing, int(np.count_nonzero(next(bits) != next(bits))))
    return KEPT if not differing else RARELY_BROKEN if differing < _MANY_ELEMENTS else BROKEN


def judge_promises(properties: Mapping[str, str], keeps: Iterable[str]) -> Verdict:
    broken = (name for name in keeps if properties.get(name, KEPT) != KEPT)
    return Verdict(tuple(Finding("property", facts={"name": name, "text": name}) for name in broken))
