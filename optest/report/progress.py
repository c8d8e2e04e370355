"""The progress of a run, on standard error."""

import time
from collections.abc import Generator, Iterable

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from optest.report.records import Record, is_failure

_LOG_SECONDS = 20


def with_progress(records: Iterable[Record], planned: int, live: bool) -> Generator[Record, None, None]:
    """A bar on a terminal; in a log, a line now and then."""
    console = Console(stderr=True)
    live = live and console.is_terminal
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    failed, shown, logged = 0, time.monotonic(), False
    # No refresh thread, as workers are forked while the bar is up.
    with Progress(*columns, console=console, transient=True, auto_refresh=False, disable=not live) as bar:
        task = bar.add_task("", total=planned)
        try:
            for done, record in enumerate(records, 1):
                failed += is_failure(record)
                if time.monotonic() - shown > (0.1 if live else _LOG_SECONDS):
                    shown, state = time.monotonic(), f"{failed:,} failed  {record['op']} {record['dtype']}"
                    bar.update(task, completed=done, description=state, refresh=True)
                    if not live:
                        console.out(f"{done:,} of {planned:,} cases  {state}", highlight=False)
                        logged = True
                yield record
        finally:
            if logged:  # a bar erases itself, but these lines would run into the summary's table
                console.line()
