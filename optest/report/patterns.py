"""What the failures of one cause have in common. A wrong hint misleads, so each needs many cases that agree."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.cases.layouts import FAMILIES, LAYOUTS, family_of
from optest.cases.values import ORDINARY
from optest.formats.elements import FORMATS
from optest.ops.leaves import owner
from optest.report.contrasts import order_of
from optest.report.records import Record, is_failure

_ABOUT_VALUES = ("inaccurate", "non_finite", "unwritten")
_BLOCKS = tuple(2**power for power in range(2, 13))
_AGREEING = 3  # cases, for any pattern
_CONTRASTING = 10  # cases that passed, for a pattern that says "only"
# Shapes, values and layout are read from a case's name, so that a record that passed need carry nothing more.
_NAME = re.compile(r"(?P<shapes>(?:\d+|scalar)(?:[x_](?:\d+|scalar))*)-(?P<values>-?[a-z0-9_]+)(?P<rest>.*)")
_LAYOUT = re.compile(rf"-({'|'.join(LAYOUTS)})\b(?!=)")


@dataclass(frozen=True)
class _Seen:
    """One case, as far as a pattern can depend on it."""

    dtype: str
    check: str
    shapes: str
    values: str
    layout: str
    symptoms: dict[str, Any]

    @property
    def longest(self) -> int:
        return max(map(int, re.findall(r"\d+", self.shapes)), default=1)

    @property
    def largest(self) -> int:
        return max(math.prod(map(int, re.findall(r"\d+", shape))) for shape in self.shapes.split("_"))


def _seen(found: Record) -> _Seen | None:
    if not (name := _NAME.fullmatch(found["case"])):
        return None
    layout = family_of(match[1]) if (match := _LAYOUT.search(name["rest"])) else "contiguous"
    return _Seen(found["dtype"], found["check"], name["shapes"], name["values"], layout, found.get("symptoms", {}))


def suggestions(group: Sequence[Record], records: Sequence[Record]) -> list[str]:
    """For the failures of one cause, given all the records of their kernel."""
    # One fault shows as a wrong number here and a NaN there, so a pattern has to fit both.
    first = group[0]["findings"][0]
    related = group
    if first["kind"] in _ABOUT_VALUES:
        related = [each for each in records if is_failure(each) and _is_like(each["findings"][0], first)]
    failed = [seen for seen in map(_seen, related) if seen]
    if len(failed) < max(len(related), _AGREEING) or first["kind"] in ("bias", "scale", "unsupported"):
        return []
    dtypes = {each.dtype for each in failed}
    orders = {order_of(each) for each in related}
    peers = (each for each in records if each["status"] == "passed" and each["dtype"] in dtypes)
    passed = [seen for each in peers if order_of(each) >= min(orders) and (seen := _seen(each))]
    where = _layout(failed, passed) or _tail(failed)
    how = _accumulation(failed) or _factor(failed) or _toward_zero(failed)
    return [each for each in (where or (None if how else _length(failed, passed)), how) if each]


def _is_like(finding: Record, other: Record) -> bool:
    return finding["kind"] in _ABOUT_VALUES and owner(finding["subject"]) == owner(other["subject"])


def _layout(failed: Sequence[_Seen], passed: Sequence[_Seen]) -> str | None:
    failing, passing = (Counter(each.layout for each in cases) for cases in (failed, passed))
    sound = [name for name in FAMILIES if passing[name] >= _AGREEING and not failing[name]]
    mostly = any(count >= max(passing[name] / 2, 2) for name, count in failing.items())
    if failing["contiguous"] or not mostly or not sound:
        return None
    # Without contiguous cases, as in one pytest item, only layouts that nearly always fail make a contrast.
    if passing["contiguous"] < _CONTRASTING and failing.total() < 2 * sum(passing[name] for name in failing):
        return None
    names = [name for name in FAMILIES if failing[name]]
    cause = "the storage offset, or the alignment" if names == ["offset"] else "how strides are read"
    return f"fails only in the layout{'s' * (len(names) > 1)} {', '.join(names)}, never in {sound[0]}: check {cause}"


def _tail(failed: Sequence[_Seen]) -> str | None:
    for unit, words in (("tensor", "the tensor"), ("row", "each row")):
        tails = {tuple(each.symptoms[unit]) for each in failed if unit in each.symptoms}
        # The smallest block that fits is the kernel's, as any multiple of it fits too.
        for block in _BLOCKS:
            if all(first >= count // block * block for count, first in tails):
                exact = {count for count, first in tails if first == count // block * block > 0}
                if len(exact) >= _AGREEING and any(count > 4 * block for count in exact):
                    return f"errors lie only in the tail of {words}, after its last whole block of {block:,}"
                break
    return None


def _length(failed: Sequence[_Seen], passed: Sequence[_Seen]) -> str | None:
    checks = {each.check for each in failed}
    plain = [each for each in failed if each.values in ORDINARY]
    others = [each for each in passed if each.values in ORDINARY and each.check in checks]
    # A large tensor is also likelier to hold a rare value, but then the errors are few and anywhere.
    if len({each.shapes for each in plain}) < _AGREEING or sum(map(_is_dense, plain)) < 0.8 * len(plain):
        return None

    def share(least: int, measure: Callable[[_Seen], int]) -> float:
        """Of the cases from this size on, that fail. 0 without smaller ones that pass."""
        below = sum(measure(each) < least for each in others)
        return len(plain) / (len(plain) + len(others) - below) * (least > 32 and below >= _CONTRASTING)

    elements, axis = min(each.largest for each in failed), min(each.longest for each in failed)
    limits = {
        f"{elements:,} elements or more": share(elements, lambda each: each.largest),
        f"an axis of {axis:,} or more": share(axis, lambda each: each.longest),
    }
    if terms := min((each.symptoms["terms"] for each in failed if "terms" in each.symptoms), default=0):
        limits = {f"{terms:,} terms or more along the op's axes": share(terms, lambda each: each.longest)} | limits
    words, failing = next(iter(limits.items())) if terms > 32 else max(limits.items(), key=lambda each: each[1])
    return f"fails only with {words}: look for a block size or a limit at or below that" if failing >= 0.25 else None


def _is_dense(seen: _Seen) -> bool:
    """Whether most is wrong from the first error on."""
    if "share" not in seen.symptoms:
        return True
    stretches = (seen.symptoms[unit] for unit in ("tensor", "row"))
    return any(seen.symptoms["share"] >= (1 - first / count) / 2 for count, first in stretches)


def _measured(failed: Sequence[_Seen], key: str) -> list[dict[str, Any]]:
    return [each.symptoms for each in failed if each.values in ORDINARY and key in each.symptoms]


def _factor(failed: Sequence[_Seen]) -> str | None:
    tried = _measured(failed, "factor")
    factors = [each["factor"] for each in tried if each["factor"] is not None]
    if len(factors) < _AGREEING:
        return None
    factor = statistics.median(factors)
    if factor == 1 or sum(
        abs(each - factor) <= min(abs(factor - 1) / 4, abs(factor) / 50) for each in factors
    ) < 0.9 * len(tried):
        return None
    digits = max(3, 2 - math.floor(math.log10(abs(factor - 1))))
    return f"results are {factor:.{digits}g} times what they should be, whatever the input: check a constant"


def _toward_zero(failed: Sequence[_Seen]) -> str | None:
    tried = _measured(failed, "lean")
    if len(tried) < _CONTRASTING or np.quantile([each["lean"] for each in tried], 0.75) > -0.8:
        return None
    # Truncation costs the same few last bits in every case. A wrong term does not.
    epsilon = max(FORMATS[each.dtype].epsilon for each in failed)
    low, high = np.quantile([each["epsilons"] for each in tried], [0.1, 0.9])
    if high > 3 * low or high * epsilon > 0.02:
        return None
    return "results lean toward zero by a few last bits, as when operands or results are truncated, not rounded"


def _accumulation(failed: Sequence[_Seen]) -> str | None:
    """Rounding each partial sum costs about an epsilon in a short sum, and more with the root of its length."""
    points = [(each["terms"], each["epsilons"]) for each in _measured(failed, "epsilons") if each.get("terms")]
    if not all(FORMATS[each.dtype].computed_in for each in failed) or len(points) < 2 * _AGREEING:
        return None
    terms, errors = np.array(points).T
    short, long = errors[terms <= 4 * terms.min()], errors[terms >= max(terms.max() / 16, 16 * terms.min())]
    if not long.size or np.any(errors > 2 + terms / 2) or np.median(short) > 4:
        return None
    if np.median(long) < max(2.5 * np.median(short), 1.0):
        return None
    dtypes = " and ".join(dict.fromkeys(each.dtype for each in failed))
    return f"the error grows with the number of terms, as when a sum is kept in {dtypes}: accumulate in float32"
