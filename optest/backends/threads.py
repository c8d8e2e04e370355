"""Holding back the threads that a kernel starts, so that work which it does not wait for is not done by luck."""

import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import thread as pools
from contextlib import contextmanager
from itertools import count
from typing import Any

_SECONDS = 0.05
_MOST_DELAYS = 16  # a kernel may wait for thousands of tasks in turn
_JOIN_SECONDS = 1.0


@contextmanager
def slow_threads() -> Iterator[None]:
    """Each new Python thread, and each task of a thread pool, starts late."""
    delays, before, idle = count(), set(threading.enumerate()), threading.Semaphore(0)
    plain, profile, tasks = pools._WorkItem.run, threading.getprofile(), list[object]()

    def wait() -> None:
        if next(delays) < _MOST_DELAYS:
            time.sleep(_SECONDS)

    def started(*_: object) -> None:
        sys.setprofile(None)
        wait()

    def run(task: Any, *arguments: Any) -> None:
        tasks.append(task)
        try:
            wait()
            plain(task, *arguments)
        finally:
            idle.release()

    threading.setprofile(started)
    pools._WorkItem.run = run  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        threading.setprofile(profile)
        pools._WorkItem.run = plain  # type: ignore[method-assign]
        # What is left must not write into the next call's tensors.
        deadline = time.monotonic() + _JOIN_SECONDS
        for each in set(threading.enumerate()) - before:
            each.join(2 * _SECONDS)
        for _ in tasks:
            idle.acquire(timeout=max(deadline - time.monotonic(), 0))
