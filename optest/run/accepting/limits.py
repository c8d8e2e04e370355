"""What a kernel's contract has to allow, so that only what was wrong still fails."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from optest.cases.model import Pooled
from optest.checks.severity import REFUSALS, lacks_backward, scratch_name
from optest.errors import Place
from optest.ops.expressions import Expression
from optest.ops.leaves import owner
from optest.ops.model import Kernel, Op
from optest.oracle.verdict import Finding
from optest.run.accepting.conditions import Seen, terms_against
from optest.run.results import Result, unexcused

_FACTS = ("text", "stage", "input")  # that a contract is made from


@dataclass(frozen=True)
class Graded:
    """What is kept of a result."""

    id: str
    is_judged: bool
    findings: Sequence[tuple[str, Finding]]  # each with its severity

    def without_allowed(self) -> "Graded":
        """Once a contract has been made from it, only faults and refusals are left to count."""
        return replace(
            self, findings=[each for each in self.findings if each[0] == "wrong" or each[1].kind in REFUSALS]
        )


def graded(result: Result) -> Graded:
    result = unexcused(result)  # a known issue names its op, and so will not hold for the new spec
    plain = (
        replace(each, elements=None, facts={key: each.facts[key] for key in _FACTS if key in each.facts})
        for each in result.findings
    )
    return Graded(
        result.job.id(result.case), result.status != "skipped", [*zip(result.severities, plain, strict=False)]
    )


@dataclass
class Accepted:
    kernel: Kernel
    counts: Counter[str] = field(default_factory=Counter)  # of the cases that each key of the spec answers
    unaccepted: int = 0  # refused cases that no `where` tells from the others


def accepting(op: Op, so_far: Accepted, results: Sequence[Graded], cases: Mapping[str, Seen]) -> Accepted:
    """With what these results add. All are of the kernel as `so_far` has it."""
    kernel, counts = so_far.kernel, Counter(so_far.counts)
    wrong = [each for each in results if any(severity == "wrong" for severity, _ in each.findings)]
    refusals = {
        each.id: found
        for each in results
        for severity, found in each.findings
        if severity == "limit" and found.kind in REFUSALS
    }
    for result in results:
        keys = set[str]()
        for severity, finding in result.findings:
            changes = (
                _allowing(kernel, finding)
                if severity == "limit"
                else {"accuracy": "native"}
                if severity == "imprecise"
                else {}
            )
            kernel = replace(kernel, **changes)
            keys |= changes.keys()
        counts.update(keys)
    taken = [cases[each.id] for each in results if each.is_judged and each.id not in refusals]
    kernel, refused = _without_what_it_lacks(
        op, kernel, taken, {cases[name]: each for name, each in refusals.items()}, counts
    )
    is_call = [each for each in taken if not isinstance(each.case, Pooled)]
    kept = [cases[each.id] for each in wrong if not isinstance(cases[each.id].case, Pooled)]
    if terms := terms_against(refused, is_call, kept):
        own = (
            [
                f"({kernel.where.text})"
                if " or " in kernel.where.text or " if " in kernel.where.text
                else kernel.where.text
            ]
            if kernel.where
            else []
        )
        where = Expression(" and ".join([*own, *terms]), Place("--write-spec"), op.root)
        kernel, left = replace(kernel, where=where), [each for each in refused if each.meets(where)]
        counts["where"] += len(refused) - len(left)
        refused = left
    return Accepted(kernel, counts, len(refused))


def _allowing(kernel: Kernel, finding: Finding) -> dict[str, object]:
    def added(names: Iterable[str], name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*names, name)))

    if finding.kind in ("modified", "aliased"):
        return {"scratch": added(kernel.scratch, scratch_name(finding))}
    return {"wider": added(kernel.wider, owner(finding.subject))} if finding.kind == "dtype" else {}


def _without_what_it_lacks(
    op: Op, kernel: Kernel, taken: Sequence[Seen], refused: Mapping[Seen, Finding], counts: Counter[str]
) -> tuple[Kernel, list[Seen]]:
    """A dtype or a derivative that it never gave for a tensor with elements. Returns the other refused cases too."""
    proper = [
        each
        for each in taken
        if each.case.check != "zero_size" and not (each.case.raises or isinstance(each.case, Pooled))
    ]
    lacking = {each.job.dtype for each in refused} - {each.job.dtype for each in proper}
    if lacking and proper:
        kernel = replace(kernel, dtypes=tuple(each for each in kernel.dtypes or op.dtypes if each not in lacking))
        counts["dtypes"] += sum(each.job.dtype in lacking for each in refused)
        refused = {each: finding for each, finding in refused.items() if each.job.dtype not in lacking}
    for order, stage in ((2, "double_backward"), (1, "backward")):
        stopped = [each for each in refused.values() if each.facts.get("stage") == stage]
        is_absent = order == 2 or any(lacks_backward(each.kind, stage, str(each.facts["text"])) for each in stopped)
        # A second derivative that is 0 passes without a backward.
        if stopped and is_absent and (order == 2 or not any(each.case.factors.order for each in proper)):
            kernel, before = replace(kernel, derivatives=min(kernel.derivatives, order - 1)), len(refused)
            refused = {each: finding for each, finding in refused.items() if each.case.factors.order < order}
            counts["derivatives"] += before - len(refused)
    return kernel, list(refused)
