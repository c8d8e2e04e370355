"""The Python call for a hand-written test."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import cloudpickle

from optest.doors.choices import nothing_to_run, require_dtypes, selection
from optest.engine.jobs import select
from optest.engine.runner import run_job
from optest.engine.sessions import Sessions
from optest.errors import OptestError
from optest.reports import summary
from optest.reports.records import is_failure, record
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
    if not callable(kernel) and not isinstance(kernel, str):
        raise OptestError(f"the kernel must be a callable, not {type(kernel).__name__}")
    suite = open_suite(None if specs is None else Path(specs))
    spec = suite.resolve(op)
    chosen = selection(
        read_settings(suite.root),
        backends=[backend],
        device=device,
        kernel=kernel,
        dtypes=dtypes if isinstance(dtypes, Iterable) else [dtypes],
        checks=checks,
        case=case,
        where=where,
        seed=seed,
        timeout=timeout,
    )
    require_dtypes([spec], chosen)
    with _sendable(kernel), Sessions(in_process) as sessions:
        jobs, untried = select([spec], chosen, sessions)
        records = [record(result) for job in jobs for result in run_job(job, sessions)]
    if not records:
        raise nothing_to_run(untried)
    totals = summary.totals(records, len(records))
    print("\n".join([*summary.table(records), *summary.untried(untried, records), totals]))
    if any(map(is_failure, records)):
        raise AssertionError("\n".join([totals, *summary.failures(records, None)]))
    if not any(each["status"] == "passed" for each in records):
        raise OptestError("no case passed, so there is no verdict")


@contextlib.contextmanager
def _sendable(kernel: object) -> Iterator[None]:
    """A module that the kernel's process could not import, such as a test under importlib mode, goes by value."""
    module = sys.modules.get(getattr(kernel, "__module__", None) or "")
    top = module.__name__.partition(".")[0] if module else ""
    by_value = module and "-packages" not in getattr(module, "__file__", "-packages") and not PathFinder.find_spec(top)
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
