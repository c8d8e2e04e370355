"""Planning many ops on all the workers' cores, which would otherwise wait for the plan."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from optest.cases.plan import PLANNED, Plan, Scope, planned, scope_of
from optest.cases.traits import is_elementwise
from optest.errors import OptestError
from optest.ops.model import Op
from optest.run.parallel import in_parallel
from optest.run.selection import Selection, default_backends

_LEAST_OPS = 8  # fewer are done before the framework is imported


def plan_ahead(ops: Sequence[Op], selection: Selection, workers: int) -> None:
    """Only saves time: `select` plans whatever is missing, and reports any error. No backend may be open."""
    wanted = [(op, scopes) for op in ops if (scopes := list(dict.fromkeys(_scopes(op, selection))))]
    if workers < 2 or len(wanted) < _LEAST_OPS or selection.kernel is not None:
        return

    def work(number: int) -> Iterator[tuple[int, list[Plan]]]:
        with suppress(OptestError):
            yield number, [planned(each) for each in wanted[number][1]]

    for number, plans in in_parallel(work, range(len(wanted)), workers, lambda number: wanted[number][0].name):
        op, scopes = wanted[number]
        PLANNED.update(zip(scopes, plans, strict=True))
        is_elementwise(op)  # once, for every worker to inherit


def _scopes(op: Op, selection: Selection) -> Iterator[Scope]:
    wheres = [selection.where] if selection.where else []
    for kernel in (each for each in op.kernels if each.backend in (selection.backends or default_backends(op))):
        for dtype in (each for each in kernel.dtypes or op.dtypes if each in (selection.dtypes or op.dtypes)):
            yield from (
                scope_of(op, kernel, dtype, selection.device or "cpu", wheres, each) for each in selection.chosen_checks
            )
