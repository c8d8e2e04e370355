"""Running jobs in several processes, each with backends of its own."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, TypeVar

import cloudpickle

from optest.errors import OptestError
from optest.ops.deadlines import watch
from optest.run.capacity import keep_freed_memory
from optest.run.gpus import gpu_variables

Task = TypeVar("Task")
T = TypeVar("T")
Event = tuple[int, str, Any]  # a job's number, `start`, `item` or `end`, and the item
_BATCH_SECONDS = 0.1
_TRIES = 2  # of a job beside others, and then as many alone
_inherited: dict[str, Any] = {}  # by a forked worker, since a job's kernel need not pickle


def on_workers(work: Callable[[Task], Iterable[T]], jobs: Sequence[Task], workers: int) -> Iterator[T]:
    """`in_parallel`, but one worker is this process itself."""
    return in_parallel(work, jobs, workers) if workers > 1 else chain.from_iterable(map(work, jobs))


def in_parallel(
    work: Callable[[Task], Iterable[T]],
    jobs: Sequence[Task],
    workers: int,
    name: Callable[[Task], str] = lambda job: "a job",
    gpus: Sequence[str] = (),
) -> Iterator[T]:
    """What `work` gives for each job, as soon as it does. No backend may be open, as the workers are forks.

    A job whose worker is killed runs again, and what it has already given is passed over.
    """
    unfinished, losses = dict.fromkeys(range(len(jobs)), 0), Counter[int]()  # how much each job has given
    while left := sorted((each for each in unfinished if losses[each] < 2 * _TRIES), key=losses.__getitem__):
        # A lost worker takes the pool down, so only a run alone shows which job is the cause.
        shared = [each for each in left if losses[each] < _TRIES]
        given, running = {each: unfinished[each] for each in shared or left}, set()
        events = _pool(lambda number: work(jobs[number]), given, min(workers, len(shared)) or 1, gpus)
        with closing(events), suppress(BrokenProcessPool):
            for number, event, item in events:
                running.add(number)
                if event == "item":
                    unfinished[number] += 1
                    yield item
                elif event == "end":
                    del unfinished[number]
        lost = [each for each in given if each in unfinished]
        losses.update([each for each in lost if each in running] or lost[:1])
    if unfinished:
        names = ", ".join(dict.fromkeys(name(jobs[each]) for each in islice(unfinished, 5)))
        raise OptestError(f"every worker that ran {names} was killed, perhaps for lack of memory in the reference")


def _pool(
    work: Callable[[int], Iterable[Any]], given: dict[int, int], workers: int, gpus: Sequence[str]
) -> Generator[Event, None, None]:
    """Each job's `start`, items and `end`, until all have ended or a worker is lost."""
    context = multiprocessing.get_context("fork")
    # A pipe each: a worker that died in the middle of a message would block a shared queue for good.
    readers, writers = zip(*(context.Pipe(duplex=False) for _ in range(workers)), strict=True)
    pool = ProcessPoolExecutor(workers, context, _start, (work, writers, context.Value("i"), gpus))
    try:
        finished: SimpleQueue[Future[None]] = SimpleQueue()
        for number, count in given.items():
            pool.submit(_run, number, count).add_done_callback(finished.put)
        for writer in writers:
            writer.close()  # the first submission forked every worker
        unfinished = len(given)
        while unfinished:
            while not finished.empty():
                finished.get().result()  # raises what the job did
            for reader in wait(readers, 0.1):
                for event in _received(reader):
                    unfinished -= event[1] == "end"
                    yield event
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)
        for end in (*readers, *writers):
            end.close()


def _received(reader: Any) -> list[Event]:
    try:
        return reader.recv()
    except (EOFError, OSError):
        raise BrokenProcessPool from None


class _Outbox:
    """Sends events in batches. Woken for each one, the parent could serve only some 2,000 cases a second."""

    def __init__(self, writer: Connection) -> None:
        self._writer, self._events, self._lock = writer, list[Event](), threading.Lock()
        threading.Thread(target=self._keep_sending, daemon=True).start()

    def add(self, event: Event) -> None:
        with self._lock:
            self._events.append(event)

    def send(self) -> None:
        with self._lock:
            if self._events:
                self._writer.send_bytes(cloudpickle.dumps(self._events))  # a case's attr may be a lambda
                self._events = []

    def _keep_sending(self) -> None:
        with suppress(OSError):  # the parent is gone
            while True:
                time.sleep(_BATCH_SECONDS)
                self.send()


def _start(work: Callable[[int], Any], writers: Sequence[Connection], started: Any, gpus: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    watch()
    keep_freed_memory()
    gc.freeze()  # the plan may be half a million cases, which each collection would walk and so copy
    with started.get_lock():
        worker, started.value = started.value, started.value + 1
    for other in (*writers[:worker], *writers[worker + 1 :]):
        other.close()
    os.environ.update(gpu_variables(worker, gpus))
    _inherited.update(work=work, outbox=_Outbox(writers[worker]))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int, given: int) -> None:
    outbox = _inherited["outbox"]
    outbox.add((number, "start", None))
    outbox.send()  # before the job can kill this worker
    for item in islice(_inherited["work"](number), given, None):
        outbox.add((number, "item", item))
    outbox.add((number, "end", None))
    outbox.send()
