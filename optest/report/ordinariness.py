"""How ordinary a case's input is, as far as its name and its check tell."""

import re
from functools import lru_cache
from typing import NamedTuple

from optest.cases.jobs import POOLED
from optest.cases.layouts import LAYOUTS, family_of
from optest.cases.model import HISTORIES, HUGE, UPSTREAM
from optest.cases.special_values import MASKS, PLACED, SPREAD, UNREAD

# What each departure from normal contiguous values adds to the rank. NaN outweighs all the others together.
_MILD, _ARRANGED, _UNUSUAL, _MASKED, _EXTREME, _EMPTY, _NOT_FINITE = 1, 2, 3, 4, 6, 8, 20

_NAME = re.compile(r"(?:\d+|scalar)(?:[x_](?:\d+|scalar))*-(?P<values>-?\w+)(?:\.(?P<target>\w+))?(?P<rest>.*)", re.S)
_LAYOUT = re.compile(rf"-({'|'.join(LAYOUTS)})(?:\.(\w+))?(?=-|$)")
_VALUES = {
    **dict.fromkeys(("normal", HUGE, *HISTORIES), (0, "normal values")),
    "listed": (0, "the values that were given"),
    **{kind: (_MILD, f"{kind} values") for kind in ("positive", "negative", "small")},
    "x8": (_MILD, "normal values times 8"),
    "x300": (_UNUSUAL, "normal values times 300"),
    "confident": (_MILD, "rows with one peak"),
    **dict.fromkeys(("zipf", "consecutive", "nearly_consecutive"), (_MILD, "indices such as tokens have")),
    **dict.fromkeys(("left_padded", "right_padded"), (_MILD, "a mask of padding")),
    **dict.fromkeys(("offset", "negative_offset", "very_negative"), (_UNUSUAL, "values far from zero")),
    **dict.fromkeys(("ties", "dyadic"), (_UNUSUAL, "values with ties")),
    **{kind: (_UNUSUAL, f"{kind} values") for kind in ("constant", "ascending", "descending")},
    "zeros": (_UNUSUAL, "values with zeros"),
    "all_zero": (_UNUSUAL, "only zeros"),
    "outlier": (_UNUSUAL, "rows with an outlier"),
    **dict.fromkeys(SPREAD, (_EXTREME, "values of extreme magnitudes")),
    "dense": (_EXTREME, "values near where exp saturates"),
    "near_one": (_EXTREME, "values just beside 1"),
    "signed_zeros": (_EXTREME, "signed zeros"),
    "subnormal": (_EXTREME, "subnormal values"),
    "limits": (_EXTREME, "integers at the ends of their range"),
    **{kind: (_NOT_FINITE, f"values with {'NaN' if 'nan' in kind else 'an infinity'}") for kind in PLACED},
    **dict.fromkeys(MASKS, (_MASKED, "a mask of -inf")),
    "pairs": (_NOT_FINITE + _MILD, "pairs of NaN, infinities and zeros"),
    UNREAD: (_NOT_FINITE, "NaN in unused elements"),
}
# For a name that does not spell its factors, such as that of an exhaustive run's chunk.
_BY_CHECK = {"special_values": (_EXTREME, "special values"), "layout": (_ARRANGED, "an input that is not contiguous")}


class Ordinariness(NamedTuple):
    rank: int  # 0 for normal contiguous values, and higher for rarer ones
    phrase: str  # follows "on"


@lru_cache(maxsize=2**16)
def ordinariness(case: str, check: str) -> Ordinariness:
    if check == "zero_size":
        return Ordinariness(_EMPTY, "an empty tensor")
    if case.partition("-")[0] == POOLED:
        return Ordinariness(0, "ordinary values, averaged over many cases")
    if not (name := _NAME.fullmatch(case)):
        return Ordinariness(*_BY_CHECK.get(check, (_UNUSUAL, "an input that its name does not describe")))
    kind = name["values"]
    rank, values = _VALUES.get(kind, (_UNUSUAL, f"values of the kind {kind}"))
    if name["target"] and kind not in HISTORIES:
        values += f" in {name['target']}"
    departures = [_layout(name["rest"], check)]
    if kind in HISTORIES:
        departures.append((_ARRANGED, f"with more than one call ({kind})"))
    if kind == HUGE or check == "large":
        departures.append((_MASKED, "in a huge tensor") if kind == HUGE else (_ARRANGED, "in a large tensor"))
    if not departures[0][0] and values == "normal values":
        values, departures = "normal contiguous values", departures[1:]
    phrase = ", ".join([values, *(words for _, words in departures if words)])
    return Ordinariness(rank + sum(cost for cost, _ in departures), phrase)


def _layout(rest: str, check: str) -> tuple[int, str]:
    if not (found := _LAYOUT.search(rest)):
        return (_ARRANGED, "not contiguous") if check == "layout" else (0, "")
    layout, target = found.groups()
    who = "the upstream gradient" if target == UPSTREAM else target or "the inputs"
    how = "not aligned" if family_of(layout) == "offset" else "not contiguous"
    return _ARRANGED, f"with {who} {how} ({layout})"
