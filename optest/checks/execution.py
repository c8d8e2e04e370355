"""However a call is made, it gives a right result. Whether it gives the same bits is a property of the kernel."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from optest.backends.calls import OUT_OF_MEMORY, Outcome
from optest.backends.trials import REPEATS
from optest.ops.tolerances import BROKEN, KEPT, RARELY_BROKEN
from optest.oracle.verdict import Finding, Verdict

_SAME_ERROR = 2.0  # times: another order of summation moves an error that far
_MANY_ELEMENTS = 16  # so many do not all agree by chance on other values


def judge_trial(
    trial: str, outcome: Outcome, plain: Outcome, first: Verdict, judged: Callable[[Outcome], Verdict], **facts: object
) -> Verdict:
    """`first` is the verdict on the `plain` call."""
    if outcome.abort and outcome.abort.kind in ("no_layout", "out_of_memory"):
        return Verdict(skipped=OUT_OF_MEMORY if outcome.abort.kind == "out_of_memory" else "")
    if not outcome.abort and outcome.digest() == plain.digest() and trial != "autotune":
        return Verdict()
    return news(trial, judged(outcome), first, **facts)


def news(trial: str, verdict: Verdict, first: Verdict, **facts: object) -> Verdict:
    """Only what the `first` verdict does not say already."""
    new = (each for each in verdict.findings if not any(_is_like(each, known) for known in first.findings))
    findings = tuple(replace(each, facts={**each.facts, "trial": trial, **facts}) for each in new)
    return Verdict(findings, natively=verdict.natively if findings else None)


def _is_like(found: Finding, known: Finding) -> bool:
    return (found.kind, found.subject) == (known.kind, known.subject) and found.excess <= _SAME_ERROR * known.excess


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


def batch_invariance(differences: Iterable[int]) -> str:
    """Each counts the elements of a result that differ between two batches."""
    most = max(differences)
    return KEPT if not most else RARELY_BROKEN if most < _MANY_ELEMENTS else BROKEN


def judge_promises(properties: Mapping[str, str], keeps: Iterable[str]) -> Verdict:
    broken = (name for name in keeps if properties.get(name, KEPT) != KEPT)
    return Verdict(tuple(Finding("property", facts={"name": name, "text": name}) for name in broken))
