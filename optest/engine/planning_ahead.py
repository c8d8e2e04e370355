"""Sweeping many specs on all the workers' cores, which would otherwise wait for the plan."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from optest.cases.model import Case
from optest.cases.plan import SWEPT, sweep, usual_sweep
from optest.cases.traits import is_elementwise
from optest.engine.jobs import Selection, default_backends
from optest.engine.parallel import in_parallel
from optest.errors import OptestError
from optest.specs.model import Spec

_LEAST_SWEEPS = 8  # fewer are done before the framework is imported


def sweep_ahead(specs: Sequence[Spec], selection: Selection, workers: int) -> None:
    """Only saves time: `select` sweeps whatever is missing, and reports any error. No backend may be open."""
    wanted = list(
        dict.fromkeys(
            usual_sweep(spec, kernel)
            for spec in specs
            for kernel in spec.kernels
            if kernel.backend in (selection.backends or default_backends(spec))
            and set(spec.dtypes) & set(selection.dtypes or spec.dtypes)
        )
    )
    if workers < 2 or len(wanted) < _LEAST_SWEEPS or selection.kernel is not None:
        return

    def work(number: int) -> Iterator[tuple[int, tuple[Case, ...]]]:
        with suppress(OptestError):
            yield number, sweep(*wanted[number])

    for number, cases in in_parallel(work, range(len(wanted)), workers, lambda number: wanted[number][0].op):
        SWEPT[wanted[number]] = cases
        is_elementwise(wanted[number][0])  # once, for every worker to inherit
