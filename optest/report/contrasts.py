"""The factors that some failures share and the other cases lack, as far as the cases' names spell them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from optest.cases.jobs import POOLED
from optest.cases.layouts import LAYOUTS, family_of
from optest.cases.model import HISTORIES, UPSTREAM
from optest.cases.special_values import MASKS, PLACED
from optest.report.records import Record

_NAME = re.compile(r"(?P<shapes>(?:\d+|scalar)(?:[x_](?:\d+|scalar))*)-(?P<values>-?\w+)(?:\.\w+)?(?P<rest>.*)", re.S)
_LAYOUT = re.compile(rf"-({'|'.join(LAYOUTS)})(?:\.(\w+))?(?=-|$)")
_WORDS = {
    r"-(\w+=-?[^-]*(?:(?<=[e,])-[^-]*)*)": "{}",
    r"-no_(\w+)": "{} is omitted",
    r"-frozen_([\w.]+)": "{} needs no gradient",
    r"-unused_([\w.]+)": "{} gets no upstream gradient",
}
_LONG = (64, 1024, 65536)
_CHANCE = 0.05  # that so many failures all have a factor which has nothing to do with them
_FEWEST_OTHERS = 5
_MOST = 2


def only_when(failures: Sequence[Record], records: Sequence[Record]) -> str:
    """`records` are all of the kernel's. The result is empty if nothing sets the failures apart."""
    ids, order = {each["id"] for each in failures}, min(map(order_of, failures))
    judged = (each for each in records if each["status"] != "skipped" and not each["case"].startswith(POOLED))
    dtypes = {each["dtype"] for each in failures}
    peers = [each for each in judged if order_of(each) >= order and each["dtype"] in dtypes]
    tensors = {found[2] for each in peers if (found := _LAYOUT.search(each["case"])) and found[2]}
    named = [{*_factors(each, tensors)} for each in peers if each["id"] in ids]
    others, chosen = [{*_factors(each, tensors)} for each in peers if each["id"] not in ids], list[str]()
    shared = set.intersection(*named) if named else set()
    while shared and len(chosen) < _MOST:
        best = min(shared, key=lambda factor: (sum(factor in each for each in others), len(factor), factor))
        left = [each for each in others if best in each]
        chance = ((len(left) + len(named)) / (len(others) + len(named))) ** len(named)
        if len(others) - len(left) < max(_FEWEST_OTHERS, len(others) / 2) or chance > _CHANCE:
            break
        chosen.append(best)
        shared, others = shared - {best}, left
    return f"only when {' and '.join(chosen)}" if chosen else ""


def order_of(found: Record) -> int:
    """Of the derivative: a case that takes no gradient says nothing about one."""
    return int(match[1] or 1) if (match := re.search(r"-grad(2)?(?:-|$)", found["case"])) else 0


def _factors(found: Record, tensors: Collection[str]) -> Iterator[str]:
    yield from ["the tensors are large"] * (found["check"] == "large")
    if not (name := _NAME.fullmatch(found["case"])):
        return
    lengths = [*map(int, re.findall(r"\d+", name["shapes"]))]
    yield from ["a tensor is empty"] * (0 in lengths)
    yield from (f"an axis is longer than {least:,}" for least in _LONG if max(lengths, default=0) > least)
    yield from _of_values(name["values"])
    for pattern, words in _WORDS.items():
        yield from map(words.format, re.findall(pattern, name["rest"]))
    if layout := _LAYOUT.search(name["rest"]):
        how = "not aligned" if family_of(layout[1]) == "offset" else "not contiguous"
        own = (
            "the upstream gradient" if each == UPSTREAM else each for each in ([layout[2]] if layout[2] else tensors)
        )
        for tensor in (*own, "some tensor"):
            yield from (f"{tensor} is {how}", f"{tensor} is not contiguous or not aligned")


def _of_values(kind: str) -> Iterable[str]:
    if kind in HISTORIES:
        return "there is more than one call", f"the history is {kind}"
    if kind in PLACED:
        what = "a mask of -inf" if kind in MASKS else "a NaN" if "nan" in kind else "an infinity"
        return f"an input has {what}", "an input has NaN or an infinity"
    return [f"the values are {kind}"] * (kind != "normal")
