"""The progress of a long list of solutions, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_LOG_SECONDS = 20


@contextmanager
def progress(total: int, what: str) -> Iterator[Callable[[], None]]:
    """A function to call after each item. It moves a bar on a terminal, and writes a line now and then in a log."""
    console, logged = Console(stderr=True), time.monotonic()
    parts = BarColumn(), MofNCompleteColumn(), TextColumn(what), TimeElapsedColumn()
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(what, total=total)

        def advance() -> None:
            nonlocal logged
            bar.advance(task)
            if not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
                console.out(f"{bar.tasks[0].completed:,.0f} of {total:,} {what}", highlight=False)
                logged = time.monotonic()

        yield advance
