"""The cases of `optest run --huge`: tensors past 2**31 elements, where 32-bit offsets overflow."""

from collections.abc import Sequence
from dataclasses import replace

from optest.cases.jobs import Job, admits
from optest.cases.model import HUGE, Case
from optest.cases.space import space_of
from optest.cases.tiling import Size, Stretched, other_ranks, settings, stretched_cases
from optest.ops.expressions import Expression

SIZE = Size(2**31 + 2**20, tile_elements=2**15, least_rows=31)


def huge_jobs(forward: Sequence[Job], where: Expression | None) -> tuple[list[Job], dict[str, list[str]]]:
    """A job for each case, and the ops that have none, by reason."""
    jobs: list[Job] = []
    untried: dict[str, list[str]] = {}
    for job in forward:
        cases = [] if job.op.is_random else _cases(job, where)
        jobs += (replace(job, cases=(case,), pooled=()) for case in cases)
        if not cases:
            reason = "random" if job.op.is_random else "no call that the kernel takes can grow by independent rows"
            untried.setdefault(reason, []).append(job.op.name)
    return jobs, untried


def _cases(job: Job, where: Expression | None) -> list[Stretched]:
    """One for each set of tensors that can be the huge ones."""

    def takes(case: Case) -> bool:
        return admits(job, case, where)

    space, found = space_of(job.op, job.kernel, job.dtype), dict[frozenset[str], Stretched]()
    for calls in settings(space, "forward"):
        ranked = (each for factors in calls for each in other_ranks(space, factors))
        for case in next(filter(None, (list(stretched_cases(space, each, SIZE, takes)) for each in ranked)), []):
            name, factors = case.name.replace("-normal", f"-{HUGE}"), replace(case.factors, values=HUGE)
            found.setdefault(case.stretch.leaves, replace(case, name=name, factors=factors))
    return list(found.values())
