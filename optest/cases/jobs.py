"""A job is one kernel in one dtype on one device, with the cases that it will get."""

from dataclasses import dataclass, replace

from optest.cases.layouts import family_of
from optest.cases.model import Case, Pooled
from optest.cases.values import ORDINARY
from optest.errors import Place
from optest.ops.expressions import Expression
from optest.ops.known_issues import KnownIssue
from optest.ops.model import OPT_INS, Kernel, Op

POOLED = "pooled"


@dataclass(frozen=True)
class Job:
    """All cases are of one check."""

    op: Op
    kernel: Kernel
    dtype: str
    device: str
    cases: tuple[Case, ...]
    pooled: tuple[Case, ...]  # those whose errors the case named `pooled` averages
    issues: tuple[KnownIssue, ...]
    seed: int
    timeout: float

    def id(self, case: Case) -> str:
        return "/".join((self.op.name, self.kernel.name, self.dtype, case.check, case.name))

    def timeout_of(self, case: Case) -> float:
        return self.timeout * (10 if case.is_slow else 1)


def every_option(op: Op) -> Kernel:
    """A kernel that is never called, and that gets every case."""
    names = Expression(f"[{', '.join((*op.inputs, *op.attrs))}]", Place(str(op.path), 1), op.root)
    return Kernel("reference", "none", names, accepts=OPT_INS)


def admits(job: Job, case: Case, where: Expression | None) -> bool:
    """Whether a case that was not planned is a valid call, and one that the kernel takes."""
    facts, raises = case.facts(job.dtype, job.device), job.op.raises
    conditions = filter(None, (job.op.requires, job.kernel.where, where))
    return all(holds(each, case, job.dtype, job.device) for each in conditions) and not (raises and raises.holds(facts))


def holds(condition: Expression, case: Case, dtype: str, device: str) -> bool:
    """For each call that the case makes, as a member of each of its checks."""
    facts = case.facts(dtype, device)
    is_met = condition.holds(facts) and all(condition.holds({**facts, "check": each}) for each in case.checks[1:])
    if not (is_met and case.earlier):
        return is_met
    # With the case's history, or `values == 'refilled'` would select nothing.
    earlier = replace(case.earlier, factors=replace(case.earlier.factors, history=case.factors.history))
    return condition.holds(earlier.facts(dtype, device))


def is_ordinary(case: Case) -> bool:
    factors = case.factors
    is_drawn = not (factors.listed and factors.listed.literals)
    return factors.values in ORDINARY and is_drawn and not (case.raises or factors.history or isinstance(case, Pooled))


def measured(case: Case) -> str | None:
    """Which error is recorded. On unusual values its size would say more about them than about the kernel."""
    if (
        case.check in ("forward", "gradient", "layout")
        and is_ordinary(case)
        and family_of(case.factors.layout) != "expanded"
    ):
        return "backward" if case.factors.order else "forward"
    return None
