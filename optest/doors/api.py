"""The Python call for a hand-written test."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from optest.caller.held import HeldKernel
from optest.caller.sessions import CallerSessions
from optest.doors.choices import nothing_to_run, require_dtypes, selection
from optest.engine.jobs import select
from optest.engine.runner import run_job
from optest.engine.substitution import as_call
from optest.errors import OptestError
from optest.reports import summary
from optest.reports.markup import show
from optest.reports.records import is_failure, record
from optest.reports.unjudged import require_verdict
from optest.specs.deadlines import time_limit
from optest.specs.model import Spec
from optest.specs.settings import read_settings
from optest.specs.suites import open_suite


def check(
    op: str,
    kernel: Callable[..., Any] | str,
    *,
    dtypes: Iterable[object] = (),
    checks: Iterable[str] = (),
    where: str | None = None,
    case: str | None = None,
    backend: str = "torch",
    device: str | None = None,
    specs: str | Path | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    in_process: bool = False,
) -> None:
    """Hold `kernel` to the spec of `op`, as `optest run OP --kernel` does.

    Raises AssertionError if the kernel fails, and OptestError if no verdict could be reached.
    """
    __tracebackhide__ = True
    if not isinstance(op, str):
        raise OptestError('the op\'s name comes first: optest.check("softmax", my_kernel)')
    if not callable(kernel) and not isinstance(kernel, str):
        raise OptestError(f"the kernel must be a callable, not {type(kernel).__name__}")
    suite = open_suite(None if specs is None else Path(specs))
    spec = suite.resolve(op)
    chosen = selection(
        read_settings(suite.root),
        backends=[backend],
        device=device,
        kernel=kernel if isinstance(kernel, str) else HeldKernel(kernel),
        dtypes=dtypes,
        checks=checks,
        case=case,
        where=where,
        seed=seed,
        timeout=timeout,
    )
    require_dtypes([spec], chosen)
    function, calls = (None, _calls(spec, kernel)) if isinstance(kernel, str) else (kernel, [])
    limit = nullcontext() if in_process else time_limit(chosen.timeout)
    with CallerSessions(function, calls, in_process) as sessions, limit:
        jobs, untried = select([spec], chosen, sessions)
        if sessions.obstacle:  # before any call, as a crash would end this process
            show([f"optest: the kernel runs in this process, where nothing times out, because {sessions.obstacle}"])
        records = [record(result) for job in jobs for result in run_job(job, sessions)]
    if not records:
        raise nothing_to_run(untried)
    totals = summary.totals(records, len(records))
    show([*summary.table(records), *summary.untried(untried, records), *summary.whose_kernels([spec], records), totals])
    if any(map(is_failure, records)):
        first = next(filter(is_failure, records))
        rerun = f"To rerun one case, add dtypes=[{first['dtype']!r}], case={first['case']!r}"
        raise AssertionError("\n".join([totals, *summary.failures(records, None), "", rerun]))
    require_verdict(records, [spec.op], some_cases=bool(chosen.checks or case or where))


def _calls(spec: Spec, kernel: str) -> list[str]:
    """The expressions that a kernel given as text stands for."""
    named = [each for each in spec.kernels if each.name == kernel]
    return [call.text for each in named for call in (each.forward, each.backward) if call] or [as_call(kernel, spec)]
