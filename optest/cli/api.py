"""The Python call for a hand-written test."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from optest.backends.caller.held import HeldKernel
from optest.backends.caller.sessions import CallerSessions
from optest.cli.choices import nothing_to_run, require_dtypes, selection
from optest.errors import OptestError
from optest.ops.deadlines import time_limit
from optest.ops.model import Op
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import open_suite
from optest.report import summary
from optest.report.markup import show
from optest.report.records import by_cause, is_failure, record
from optest.report.unjudged import require_verdict
from optest.run.scheduler import run_jobs
from optest.run.selection import select
from optest.run.substitution import as_call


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
    loaded = suite.resolve(op)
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
    require_dtypes([loaded], chosen)
    function, calls = (None, _calls(loaded, kernel)) if isinstance(kernel, str) else (kernel, [])
    limit = nullcontext() if in_process else time_limit(chosen.timeout)
    with CallerSessions(function, calls, in_process) as sessions, limit:
        jobs, untried = select([loaded], chosen, sessions)
        if sessions.obstacle:  # before any call, as a crash would end this process
            show([f"optest: the kernel runs in this process, where nothing times out, because {sessions.obstacle}"])
        records = list(run_jobs(jobs, sessions, record))
    if not records:
        raise nothing_to_run(untried)
    totals = summary.totals(records, len(records))
    show(
        [*summary.table(records), *summary.untried(untried, records), *summary.whose_kernels([loaded], records), totals]
    )
    if any(map(is_failure, records)):
        first = by_cause(records)[0][0]
        rerun = f"To rerun one case, add dtypes=[{first['dtype']!r}], case={first['case']!r}"
        raise AssertionError("\n".join([totals, *summary.failures(records, None), "", rerun]))
    require_verdict(records, [loaded.name], some_cases=bool(chosen.checks or case or where))


def _calls(op: Op, kernel: str) -> list[str]:
    """The expressions that a kernel given as text stands for."""
    named = [each for each in op.kernels if each.name == kernel]
    return [call.text for each in named for call in (each.forward, each.backward) if call] or [as_call(kernel, op)]
