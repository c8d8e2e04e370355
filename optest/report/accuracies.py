"""The accuracy that a kernel does meet, in each dtype."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from optest.report.contracts import Contract
from optest.report.findings import counted
from optest.report.harms import GARBAGE, MEASURED, findings_of, harm_of
from optest.report.records import Record

_WORDS = {"strict": "strict accuracy", "native": "native accuracy", "exact": "exact results"}


@dataclass
class Accuracy:
    """Of one kernel in one dtype."""

    held_to: set[str] = field(default_factory=set)
    within: int = 0  # the cases that passed, or were only imprecise
    beyond: int = 0  # those with wrong values, whether or not a known issue excuses them
    meets_strict: bool | None = None  # if any case tells

    def hold_to(self, job: Contract) -> None:
        own = job["tolerance"].items()
        self.held_to |= {each for key, each in own if key.endswith(".accuracy") and isinstance(each, str)}

    def add(self, found: Record) -> None:
        is_imprecise = found.get("severity") == "imprecise"
        if is_imprecise or "meets_strict" in found:
            self.meets_strict = self.meets_strict is not False and not is_imprecise and found["meets_strict"]
        if is_imprecise or found["status"] == "passed":
            self.within += 1
        elif found["status"] != "skipped":
            self.beyond += any(harm_of(each).level in (MEASURED, GARBAGE) for each in findings_of(found))

    @property
    def words(self) -> str:
        if self.meets_strict is False:
            return "native accuracy but not strict"
        if self.meets_strict:
            return "native accuracy, and strict where that was tried,"
        if not self.held_to or self.held_to - _WORDS.keys():
            return "its budget"
        return _WORDS[next(each for each in ("native", "strict", "exact") if each in self.held_to)]


def accuracy_line(by_dtype: Mapping[str, Accuracy]) -> str:
    """It follows the kernel's name. It is empty if no case was within any budget."""
    dtypes = defaultdict(list)
    for dtype, each in by_dtype.items():
        if each.within:
            dtypes[each.words].append(dtype)
    if not dtypes:
        return ""
    met = "; ".join(f"{words} in {', '.join(own)}" for words, own in dtypes.items())
    if beyond := sum(each.beyond for each in by_dtype.values()):
        return f"has wrong values in {counted(beyond, 'case')}, and otherwise meets {met}"
    return f"meets {met}"


def accuracy_met(records: Iterable[Record], jobs: Iterable[Contract] = ()) -> str:
    """The line for one kernel. Without its `jobs`, a kernel that passes is only said to meet its budget."""
    by_dtype = defaultdict[str, Accuracy](Accuracy)
    for found in records:
        by_dtype[found["dtype"]].add(found)
    for job in jobs:
        by_dtype[job["dtype"]].hold_to(job)
    return accuracy_line(by_dtype)
