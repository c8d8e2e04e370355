"""Running jobs in several processes, each with backends of its own."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import chain
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from optest.errors import OptestError

Job = TypeVar("Job")
T = TypeVar("T")
_inherited: dict[str, Any] = {}  # by a forked worker, since a job's kernel need not pickle


def in_parallel(work: Callable[[Job], Iterable[T]], jobs: Sequence[Job], workers: int) -> Iterator[T]:
    """What `work` gives for each job, as soon as it does. No backend may be open, as the workers are forks."""
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start, (work, jobs, results))
    try:
        finished: SimpleQueue[Future[None]] = SimpleQueue()
        for number in range(len(jobs)):
            pool.submit(_run, number).add_done_callback(finished.put)
        unfinished = len(jobs)
        while unfinished:
            while not finished.empty():
                finished.get().result()  # raises what the job did
            with suppress(Empty):
                if (item := results.get(timeout=0.1)) is None:
                    unfinished -= 1
                else:
                    yield item
    except BrokenProcessPool:
        raise OptestError("a worker was killed from outside, perhaps for lack of memory; try a smaller -n") from None
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Job], Iterable[Any]], jobs: Sequence[Job], results: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    gc.freeze()  # the plan may be half a million cases, which each collection would walk and so copy
    _inherited.update(work=work, jobs=jobs, results=results)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> None:
    """None marks the end of a job."""
    for item in chain(_inherited["work"](_inherited["jobs"][number]), [None]):
        _inherited["results"].put(item)
