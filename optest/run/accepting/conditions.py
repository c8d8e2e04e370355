"""A `where` that leaves out the cases which a kernel refused, and none in which it was wrong."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from optest.cases.jobs import Job, holds
from optest.cases.layouts import FAMILIES
from optest.cases.model import UPSTREAM, Case
from optest.errors import OptestError, Place
from optest.ops.expressions import Expression
from optest.ops.model import Op

_MOST_TERMS = 8
_MOST_LOST = 1 / 4  # of the cases that were taken, unless a term leaves out more refused ones than that
_COST_OF_A_LOSS = 1 / 8  # low, so that one plain term wins over several that fit by chance
_MOST_LISTED = 4
_MULTIPLES = (128, 64, 32, 16, 8, 4, 2)
_PLAIN = (
    *("contiguous", "aligned", "size > 0", "not omitted", "not frozen", "not unused"),
    *(f"layout != {each!r}" for each in FAMILIES[1:]),
)


@dataclass(frozen=True, eq=False)
class Seen:
    job: Job
    case: Case

    def value(self, text: str) -> Any:
        """None where the expression has none for this case."""
        try:
            return _expression(text, self.job.op).evaluate(self.case.facts(self.job.dtype, self.job.device))
        except OptestError:
            return None

    def meets(self, condition: Expression) -> bool | None:
        try:
            return holds(condition, self.case, self.job.dtype, self.job.device)
        except OptestError:
            return None


def _expression(text: str, op: Op) -> Expression:
    return Expression(text, Place("--write-spec"), op.root)


def terms_against(refused: Sequence[Seen], taken: Sequence[Seen], wrong: Sequence[Seen]) -> list[str]:
    """To be joined by `and`, in this order. Each leaves out many refused cases, and few that were `taken`."""
    terms: list[str] = []
    while refused and (taken or wrong) and len(terms) < _MOST_TERMS:
        op, scores = refused[0].job.op, {}
        for text in dict.fromkeys(_candidates(op, [*taken, *wrong], refused)):
            condition = _expression(text, op)
            met = [each.meets(condition) for each in refused]
            if False in met and None not in met and all(each.meets(condition) for each in wrong):
                lost = [each.meets(condition) for each in taken]
                if None not in lost and lost.count(False) < max(met.count(False), len(taken) * _MOST_LOST):
                    scores[text] = met.count(False) - lost.count(False) * _COST_OF_A_LOSS
        if not scores:
            break
        terms.append(best := max(scores, key=scores.__getitem__))
        refused, taken = ([each for each in own if each.meets(_expression(best, op))] for own in (refused, taken))
    return terms


def _candidates(op: Op, taken: Sequence[Seen], refused: Sequence[Seen]) -> Iterator[str]:
    """The plainest first."""
    plain = list(_terms(op, taken, refused))
    yield from plain
    if all(each.case.factors.order for each in refused):
        backward = [each for each in taken if each.case.factors.order]
        yield from (f"(not grad or {each})" for each in _terms(op, backward, refused))


def _terms(op: Op, taken: Sequence[Seen], refused: Sequence[Seen]) -> Iterator[str]:
    yield from _PLAIN
    yield from (f"{name!r} not in noncontiguous" for name in (*op.inputs, UPSTREAM))
    tensors = [name for name, each in op.inputs.items() if each.forms and not each.counts][:3]
    axes = [f"{name}.shape[{axis}]" for name in tensors for axis in (-1, 0, 1, -2)]
    lengths = {text: {*filter(_is_whole, (each.value(text) for each in taken))} for text in ("ndim", *op.dims, *axes)}
    for text, values in lengths.items():
        yield from _bounds(text, values) if values else ()
    for text, values in lengths.items():
        yield from _patterns(text, values) if values else ()
    yield from (f"{first} == {second}" for first in op.dims for second in op.dims if first < second)
    for name in (*op.attrs, "values", "dtype"):
        ever_taken = {repr(each.value(name)) for each in taken}
        never = (each for each in _distinct(each.value(name) for each in refused) if repr(each) not in ever_taken)
        yield from (f"{name} != {each!r}" for each in never)


def _is_whole(value: Any) -> bool:
    return type(value) is int


def _bounds(text: str, values: set[int]) -> Iterator[str]:
    yield from [f"{text} == {min(values)}"] * (len(values) == 1)
    yield from (f"{text} >= {min(values)}", f"{text} <= {max(values)}")


def _patterns(text: str, values: set[int]) -> Iterator[str]:
    yield from (f"{text} % {each} == 0" for each in _MULTIPLES[::-1])
    yield f"{text} & ({text} - 1) == 0"
    yield from [f"{text} in {tuple(sorted(values))}"] * (1 < len(values) <= _MOST_LISTED)


def _distinct(values: Iterable[Any]) -> list[Any]:
    """Those that can be written as literals."""
    literal = (
        each for each in values if isinstance(each, int | str | tuple) or (isinstance(each, float) and each - each == 0)
    )
    return [*{repr(each): each for each in literal}.values()]
