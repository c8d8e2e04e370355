"""What `optest lint --coverage` prints: the interactions that an op's cases meet, and those that its spec rules out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from optest.cases.design import Interaction
from optest.cases.jobs import every_option
from optest.cases.plan import coverings, scope_of
from optest.formats.elements import FORMATS
from optest.ops.model import CHECKS, Op
from optest.report.findings import counted

_SIZES = {1: "level", 2: "pair", 3: "triple"}


def coverage(op: Op) -> Iterator[str]:
    """For a kernel that takes every call, in the op's first floating-point dtype."""
    dtype = next((each for each in op.dtypes if FORMATS[each].kind == "float"), op.dtypes[0])
    for check in CHECKS:
        scope = scope_of(op, every_option(op), dtype, "cpu", (), check)
        for part, covering in coverings(scope, scope.takes):
            ruled_out = set(covering.ruled_out)
            met = [each for each in part.design.interactions if each not in ruled_out]
            counts = ", ".join(counted(sum(len(each) == size for each in met), noun) for size, noun in _SIZES.items())
            cases = counted(len(covering.rows), "case")
            yield f"{op.name} {dtype} {part.title}: {cases} meet {counts}; {len(ruled_out):,} ruled out"
            yield from _listed("met", met)
            yield from _listed("ruled out", covering.ruled_out)


def _listed(heading: str, interactions: Iterable[Interaction]) -> Iterator[str]:
    """Those that differ only in their last label share a line."""
    lines = defaultdict(list)
    for *first, (factor, label) in sorted(interactions, key=lambda each: (len(each), each[:-1], each[-1][0])):
        lines[" with ".join([*(f"{name} {each}" for name, each in first), f"{factor}:"])].append(label)
    yield from (f"  {heading}: {start} {'; '.join(labels)}" for start, labels in lines.items())
