"""Compiling the solutions' extensions side by side, so that judging finds them in the cache."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from optest.backends.solutions.sessions import SolutionSessions
from optest.errors import OptestError
from optest.gate.judge.referee import Referee
from optest.ops.problems.catalogue import Submission
from optest.ops.problems.model import Program, needs_compiler


def programs_to_compile(referee: Referee, submissions: Sequence[Submission]) -> Iterator[Program]:
    for each in submissions:
        with suppress(OptestError):  # judging reports it
            if needs_compiler(program := referee.load(each)[1]):
                yield program


def compile_ahead(programs: Sequence[Program], referee: Referee, at_once: int) -> Iterator[Program]:
    """Each one when it is done. One that fails is built again when it is judged, which then says why."""
    options, idle = referee.options, SimpleQueue[SolutionSessions]()

    def built(program: Program) -> Program:
        sessions = idle.get()
        try:
            with suppress(OptestError):
                sessions.on(options.device).build(program, referee.build_seed, options.timeout)
        finally:
            idle.put(sessions)
        return program

    count = min(at_once, len(programs))
    pool = ThreadPoolExecutor(count, "optest-build")
    with ExitStack() as stack:
        for _ in range(count):
            idle.put(stack.enter_context(SolutionSessions()))
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)  # closing a session then ends its build
        yield from pool.map(built, programs)
