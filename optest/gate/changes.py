"""How one entry differs from an earlier one, and whether for the worse."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from optest.formats.elements import FORMATS
from optest.gate.entries import DIRECTIONS, STATUSES, UNJUDGED, Entry, Errors, Key, combined
from optest.gate.scopes import implies, scope_changes
from optest.ops.tolerances import KEPT, RARELY_BROKEN

# A factor, and a number of the dtype's epsilons. They cover what another CPU's order of summation and libm change.
_HEADROOM = {"worst": (3.0, 2.0), "typical": (1.5, 0.1)}
# 16-bit results are float32 ones rounded, which hides nearly all of that.
_NARROW_HEADROOM = {"worst": (1.5, 0.25), "typical": (1.2, 0.02)}
_DIFFERENCE_NOISE = 2.0**-28  # a backward's error is measured against finite differences
FEWER_VALUES = 0.95  # a mask may follow the values, and so the seed
_ACCURACIES = ("exact", "strict", "native", "manual")
_SELECTORS = ("where", "checks")  # of a known issue; a lock may lack them
_SIZES = ("floor", "normwise", "rtol", "atol", "ceiling")  # the settings for which a smaller number is tighter


@dataclass(frozen=True)
class Change:
    key: Key
    kind: str
    worse: bool
    facts: Mapping[str, Any] = field(default_factory=dict)


def limit(error: float, figure: str, direction: str, dtype: str) -> float:
    """The largest error that still counts as this one."""
    fmt = FORMATS[dtype] if FORMATS[dtype].inexact else FORMATS["float32"]
    factor, epsilons = (_NARROW_HEADROOM if fmt.computed_in else _HEADROOM)["worst" if figure == "strided" else figure]
    return factor * error + epsilons * fmt.epsilon + _DIFFERENCE_NOISE * (direction == "backward")


def changes(key: Key, old: Entry | None, new: Entry | None, headroom: bool = True) -> Iterator[Change]:
    before, after = (each.status if each else "removed" for each in (old, new))
    if before != after:
        yield Change(key, "status", STATUSES.index(after) < STATUSES.index(before), {"old": before, "new": after})
    # What a refused dtype would be held to does not matter.
    if old is None or new is None or {before, after} & {"removed", "unsupported"}:
        return
    if old.cases != new.cases:
        yield Change(key, "cases", new.cases < old.cases, {"old": old.cases, "new": new.cases})
    issues = list(_issue_changes(key, old, new))
    explained = new.cases < old.cases or any(each.worse for each in issues)
    if new.values < old.values * (FEWER_VALUES if headroom else 1) and not explained:
        yield Change(key, "values", True, {"old": old.values, "new": new.values})
    for direction in DIRECTIONS:
        earlier, later = getattr(old, direction), getattr(new, direction)
        yield from error_changes(key, direction, earlier, later, headroom)
        if earlier and later and "strided" in earlier and "strided" not in later:
            yield Change(key, "unrecorded", True, {"name": f"strided {direction} error"})
    yield from _tolerance_changes(key, old.tolerance, new.tolerance)
    if old.scope is not None and new.scope is None:
        yield Change(key, "unrecorded", True, {"name": "scope"})
    elif old.scope is not None and new.scope is not None:
        for name, narrower in scope_changes(old.scope, new.scope):
            yield Change(key, "scope", narrower, {"name": name, "old": old.scope.get(name), "new": new.scope.get(name)})
    yield from issues
    yield from _unjudged_changes(key, old, new)
    yield from _property_changes(key, old, new)


def _property_changes(key: Key, old: Entry, new: Entry) -> Iterator[Change]:
    """One that is only rarely broken may have been seen kept by luck, so that is no change either way."""
    names = {*old.properties, *new.properties}
    if old.hardware != new.hardware and new.properties:  # a library picks its blocks and vectors by the hardware
        names -= {"batch_invariant"}
    for name in sorted(names):
        before, after = old.properties.get(name), new.properties.get(name)
        if before != after and RARELY_BROKEN not in (before, after):
            yield Change(key, "property", before == KEPT, {"name": name, "new": after})


def _unjudged_changes(key: Key, old: Entry, new: Entry) -> Iterator[Change]:
    if old.unjudged is None or new.unjudged is None:
        yield from [Change(key, "unrecorded", True, {"name": "list of unjudged cases"})] * (old.unjudged is not None)
        return
    before = {case for kind in UNJUDGED for case in old.unjudged.get(kind, ())}
    fresh = {kind: set(new.unjudged.get(kind, ())) - before for kind in UNJUDGED}
    if combined([old.unjudged["all"], *(case for cases in fresh.values() for case in cases)]) == new.unjudged["all"]:
        return  # they are all new cases, so none of them was judged before
    counts = [len(each.get("ignored", ())) for each in (old.unjudged, new.unjudged)]
    if old.unjudged["seed"] != new.unjudged["seed"] and counts[1] - counts[0] <= (1 - FEWER_VALUES) * new.cases:
        del fresh["ignored"]
    for kind, cases in fresh.items():
        if cases:
            yield Change(key, "unjudged", True, {"how": kind, "count": len(cases), "added": new.cases > old.cases})


def error_changes(key: Key, direction: str, old: Errors | None, new: Errors | None, headroom: bool) -> Iterator[Change]:
    if old is None or new is None:
        if old != new:
            yield Change(key, "measured", new is None, {"direction": direction})
        return
    for figure in (each for each in (*_HEADROOM, "strided") if each in old and each in new):
        if figure == "strided" and (old[figure], new[figure]) == (old["worst"], new["worst"]):
            continue  # it would only repeat that
        less, more = sorted((old[figure], new[figure]))
        if more > (limit(less, figure, direction, key.dtype) if headroom else less):
            facts = {"direction": direction, "figure": figure, "old": old[figure], "new": new[figure]}
            yield Change(key, "error", new[figure] > old[figure], facts)


def _tolerance_changes(key: Key, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    for name in sorted({*old, *new}):
        before, after = old.get(name), new.get(name)
        subject, _, setting = name.rpartition(".")
        rules = (old.get(f"{subject}.accuracy"), new.get(f"{subject}.accuracy"))
        # A whole new output has nothing to be looser than.
        if before != after and (rules[0] or not rules[1]):
            looser = _is_looser(setting, before, after, subject)
            yield Change(key, "tolerance", looser, {"name": name, "old": before, "new": after})


def _is_looser(setting: str, old: Any, new: Any, subject: str) -> bool:
    """Two expressions cannot be compared, so any other one counts as looser."""
    if setting == "accuracy":
        # Numbers in place of a derived budget may be wider, and so may the reverse.
        ranks = [_ACCURACIES.index(each) if each in _ACCURACIES else len(_ACCURACIES) for each in (old, new)]
        return ranks[1] > ranks[0] or (old == "manual" and new != "exact")
    if setting in ("keeps", "marks", "scratch", "wider"):
        kept, given = (set(each if isinstance(each, list) else ()) for each in (old, new))
        return bool(kept - given if setting == "keeps" else given - kept)
    if setting in ("reference_grad", "ceiling", "exact_if") and None in (old, new):
        return new is None
    before, after = _size(old), _size(new)
    if setting == "floor" and subject == "grad" and 0 in (before, after):
        return after != 0  # 0 drops the floors that a gradient has by default
    if setting in ("accumulates", "branch", "cdf", "exact_if"):
        return True  # each has a default, which may be the wider
    if setting in _SIZES and before is not None and after is not None:
        return after > before
    return new is not None


def _size(setting: Any) -> float | None:
    """Of a plain number. A budget takes no notice of a floor's sign."""
    try:
        size = abs(float(setting))
    except (TypeError, ValueError):
        return None
    return size if math.isfinite(size) else None


def _issue_changes(key: Key, old: Entry, new: Entry) -> Iterator[Change]:
    for name in sorted({*old.known_issues, *new.known_issues}):
        before, after = old.known_issues.get(name), new.known_issues.get(name)
        if before is None or after is None:
            yield Change(key, "issue", before is None, {"name": name, "how": "removed" if before else "added"})
        elif before != {each: after[each] for each in after if each in before or each not in _SELECTORS}:
            wider = _is_wider(before, after, max(new.cases - old.cases, 0))
            yield Change(key, "issue", wider, {"name": name, "how": "widened" if wider else "narrowed"})


def _is_wider(old: Mapping[str, Any], new: Mapping[str, Any], added_cases: int) -> bool:
    return (
        new["cases"] > old["cases"] + added_cases
        or new.get("ceiling", 0) > old.get("ceiling", 0)
        or ("accuracy" in new and "accuracy" not in old)
        or not set(new["findings"]) <= set(old["findings"])
        or ("subjects" in old and not set(new.get("subjects", [""])) <= set(old["subjects"]))
        or old.get("error", "") not in new.get("error", "")
        or (bool(old.get("checks")) and not set(new.get("checks") or [""]) <= set(old["checks"]))
        or not implies(new.get("where", ""), old.get("where", ""))
        or not implies(new.get("data", ""), old.get("data", ""))
    )
