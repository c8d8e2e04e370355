"""From a solution's file to the verdict on it. Whatever goes wrong with one solution costs only that one."""

import gc
import shlex
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from optest.backends.solutions.building import BuildError
from optest.backends.solutions.sessions import SolutionSessions
from optest.backends.solutions.tampering import saved_switches
from optest.cases.arrays import hashed
from optest.cases.jobs import Job
from optest.cases.model import Whole
from optest.errors import OptestError, Place, described, shortened
from optest.gate.judge.benchmark import opinion_on, torch_share
from optest.gate.judge.contract import WORN, Contract, at_own_shapes, enforced, reported, standing
from optest.gate.judge.model import KINDS, Judged, Judgement, Options
from optest.gate.judge.timing import BASELINES, Race
from optest.ops.deadlines import time_limit
from optest.ops.model import Op
from optest.ops.problems.catalogue import Submission
from optest.ops.problems.loading import load_problem, load_solution
from optest.ops.problems.model import Problem, Program, contents_of, digest_of, fills_outputs
from optest.ops.problems.pairing import Entry, Pairing, large, paired
from optest.ops.problems.reading import ProblemReader
from optest.report.findings import counted
from optest.report.markup import harmless
from optest.report.ranking import by_cause
from optest.report.records import Record, is_failure, lacked_memory, record
from optest.run.results import Result
from optest.run.scheduler import run_jobs

_LOST = ("crashed", "timeout")  # after either, more cases would only cost more time
_MOST_NAMES = 8


@contextmanager
def _in_background(function: Callable[..., Any], *arguments: Any) -> Iterator[Future[Any]]:
    """An interruption does not wait for it."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function, *arguments)
    pool.shutdown(wait=False)
    try:
        yield future
    except Exception:
        wait([future])
        raise


def _settle_heap() -> None:
    """Each model-sized call collects its garbage, and that need not walk all of torch's objects again."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _cause_of(error: BaseException) -> str:
    return harmless(str(error) if isinstance(error, OptestError) else f"optest itself failed, with {described(error)}")


@dataclass
class _Reading:
    key: tuple[object, ...]
    reader: ProblemReader
    op: Op


class Referee:
    """It keeps the last problem that it has read, so the solutions of one should come together."""

    def __init__(self, options: Options, sessions: SolutionSessions) -> None:
        self.options, self.sessions = options, sessions
        self.baselines = {name: SolutionSessions() for name in BASELINES}
        self.build_seed = hashed(options.seed, "build") % 2**32  # which tells a solution nothing of the other seeds
        self._problem: Problem | None = None
        self._entries: list[Entry] | None = None
        self._reading: _Reading | None = None
        self._restore_switches = saved_switches()  # a problem's file may set them, and they move the budgets

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._forget()
        self._restore_switches()
        gc.unfreeze()
        for each in self.baselines.values():
            each.close()

    def _forget(self) -> None:
        reading, self._reading = self._reading, None
        if reading:
            has_weights = bool(reading.reader.held)
            reading.reader.close()
            if has_weights:  # which traces keep in cycles, and there may be no room for the next ones beside them
                _settle_heap()

    def load(self, submission: Submission) -> tuple[Problem, Program]:
        if submission.problem is None:
            raise Place(str(submission.path)).error("its name fits none of the problems")
        if not (self._problem and self._problem.path == submission.problem):
            self._forget()
            self._problem = self._entries = None
            self._restore_switches()
            _settle_heap()  # the last problem's tensors may be in cycles
            with time_limit(self.options.timeout):
                self._problem = load_problem(submission.problem, submission.problem_name, self.options.workloads)
        return self._problem, load_solution(submission.path, self._problem, self.options.device)

    def digest(self, submission: Submission) -> str:
        """Empty if a file cannot be read."""
        with suppress(OptestError):
            problem, program = self.load(submission)
            return digest_of(problem.digest, contents_of(program))
        return ""

    def entries(self, problem: Problem) -> list[Entry]:
        """Most solutions have all the parameters, so this reading is likely to be of use again."""
        if self._entries is None:
            self._entries = self.reading(problem, 0, frozenset()).reader.entries
        return self._entries

    def reading(self, problem: Problem, number: int, kept: frozenset[str]) -> _Reading:
        if not (self._reading and self._reading.key == (number, kept)):
            self._forget()
            seeds = self.build_seed, hashed(self.options.seed, "example", number) % 2**32
            workload = problem.workloads[number % len(problem.workloads)]  # a later number is another draw of it
            reader = ProblemReader(problem, workload, seeds, kept, self.options.device)
            with ExitStack() as stack:
                stack.callback(reader.close)
                self._reading = _Reading((number, kept), reader, at_own_shapes(reader.op))
                stack.pop_all()
        return self._reading

    def judge(self, submission: Submission) -> Judged:
        hearing, start = _Hearing(self, submission), time.monotonic()
        try:
            with time_limit(self.options.timeout):
                hearing.hold(*self.load(submission))
        except Exception as error:  # even a fault in optest must not cost the other solutions their verdicts
            hearing.break_off(error)
            if hearing.has_begun:  # the solution may have ended its fork server too
                self.sessions.recover(self.options.device)
        hearing.judgement.digest = self.digest(submission) if hearing.judgement.verdict != "none" else ""
        hearing.judgement.seconds = round(time.monotonic() - start, 2)
        return hearing.judgement, hearing.records


class _Hearing:
    """Of one solution."""

    def __init__(self, referee: Referee, submission: Submission) -> None:
        self.referee, self.options, self.sessions = referee, referee.options, referee.sessions
        self.judgement = Judgement(submission.problem_name, submission.name, shortened(submission.path))
        self.records: list[Record] = []
        self.has_begun, self._has_restarted, self._dtype, self._suffix = False, False, "float32", ""
        paths = map(shortened, (submission.problem or "PROBLEM", submission.path))
        self._rerun = shlex.join(["optest", "judge", *paths, *self.options.flags])

    def hold(self, problem: Problem, program: Program) -> None:
        referee, judgement, session = self.referee, self.judgement, self.sessions.on(self.options.device)
        self.has_begun = True
        with _in_background(session.build, program, referee.build_seed, self.options.timeout) as built:
            entries = referee.entries(problem)
            _settle_heap()
        self._note_parameters(pairing := paired(built.result(), entries))

        def contract_of(number: int, pairing: Pairing) -> Contract:
            read = referee.reading(problem, number, pairing.kept)
            return Contract(read.reader, read.op, judgement.solution, pairing, fills_outputs(program), self.options)

        for number in range(count := len(problem.workloads)):
            contract = contract_of(number, pairing)
            self._dtype, self._suffix = contract.example.dtype, f"-workload{number + 1}" * (count > 1)
            self._try_workload(contract, number == 0)
            drawn = number
            if count == 1 and contract.reader.held and not self._failures:  # no other workload redraws these
                self._try_other_weights(contract := contract_of(drawn := 1, pairing))
            # Counting and other shapes may spoil the solution's process, so they come last.
            if (number == count - 1 or self._failures) and not self._is_lost:
                judgement.torch_share = torch_share(contract, session)
            if number == count - 1 and not self._failures:
                # Large parameters are cut in a shorter call, which no solution could take, unless they are constants.
                is_cut = contract.example.whole and contract.example.whole.is_all
                self._try_beyond(partial(contract_of, drawn, pairing.keeping(large(entries) if is_cut else ())))
            if self._failures:
                self._note(f"it failed in workload {number + 1} of {count}, and no later one was tried" * (count > 1))
                if number < count - 1 and judgement.benchmark_accepts:
                    judgement.benchmark_accepts = None
                break
        self._conclude()

    @property
    def _failures(self) -> list[Record]:
        return [each for each in self.records if is_failure(each)]

    @property
    def _is_lost(self) -> bool:
        return any(each["status"] in _LOST for each in self.records)

    def _conclude(self) -> None:
        judgement = self.judgement
        if judgement.constant_output:
            judgement.notes.insert(0, "the problem cannot tell kernels apart: its output is constant")
        judgement.verdict = "failed" if self._failures else "passed"
        if self._failures:
            judgement.cause, judgement.timings = by_cause(self._failures)[0][0]["message"].partition("\n")[0], []

    def break_off(self, error: BaseException) -> None:
        """A failure that has been found stands. Cases that passed are no verdict without the rest."""
        cause = _cause_of(error)
        if isinstance(error, BuildError):
            finding = {"kind": "raised", "subject": "", "excess": None, "severity": "wrong"}
            found = self._record_of("build", "failed", f"it cannot be built: {cause}")
            self.records.append(found | {"severity": "wrong", "findings": [finding]})
            self.judgement.benchmark_accepts = False
        if self._failures:
            self._conclude()
        else:
            self.judgement.cause, self.judgement.timings = cause, []
            self.records = [self._record_of("verdict", "skipped", f"there is no verdict: {cause}")]

    def _record_of(self, case: str, status: str, message: str) -> Record:
        op, kernel = self.judgement.problem, self.judgement.solution
        target = {"op": op, "backend": "torch", "kernel": kernel, "device": self.options.device, "dtype": self._dtype}
        found = {"check": "forward", "case": case, "status": status, "message": message, "ulp": None}
        name = "/".join((op, kernel, self._dtype, "forward", case))
        return {"id": name, **target, **found, "judged": 0, "left_out": 0, "rerun": self._rerun}

    def _note(self, note: str) -> None:
        if note and (note := harmless(note)) not in self.judgement.notes:
            self.judgement.notes.append(note)

    def _note_parameters(self, pairing: Pairing) -> None:
        for names, effect in (
            (pairing.kept, "it lacks or may have folded these parameters, which kept the values they were built with"),
            (pairing.ignored, "it has nothing for these parameters, which were redrawn"),
        ):
            listed = ", ".join(sorted(names)[:_MOST_NAMES]) + ", ..." * (len(names) > _MOST_NAMES)
            self._note(f"{effect}: {listed}" * bool(names))

    def _add(self, result: Result) -> Record:
        found = record(result)
        found |= {key: found[key] + self._suffix for key in ("id", "case")}
        self.records.append(found | {"rerun": self._rerun} if result.findings or result.limits else found)
        return found

    def _results(self, jobs: Iterable[Job]) -> Iterator[Result]:
        for job in (each for each in jobs if each.cases):
            for result in run_jobs([job], self.sessions, lambda each: each):
                yield result
                if result.status in _LOST:
                    return

    def _try_workload(self, contract: Contract, is_first: bool) -> None:
        judgement, session = self.judgement, self.sessions.on(self.options.device)
        judgement.benchmark = rule = contract.reader.rule.benchmark
        session.hold(contract.reader.held)
        if count := len(contract.reader.held):
            self._note(f"{counted(count, 'large weight')} had only the benchmark's own draws")
        self._decide(self._results([contract.job(contract.listed)]))  # so the first call of a process is judged
        if self._is_lost:
            judgement.benchmark_accepts = False
            return
        if not contract.pairing.is_alike:  # the benchmark would leave it the parameters that it is built with
            session.restart()
        opinion = opinion_on(contract, session)
        judgement.benchmark_accepts = opinion.accepts and judgement.benchmark_accepts is not False
        judgement.constant_output = (is_first or judgement.constant_output) and contract.has_constant_output()
        for each in opinion.loopholes:
            self._note(f"the problem is weak under {rule}'s rule, which would accept {each}")
        for each in contract.example.notes:
            self._note(each)
        if not (self._failures and contract.example.whole):
            self._decide(self._results(self._deciding(contract, is_first)))
        if self.options.repeats and not self._failures:
            built = self.referee.build_seed, self.referee.entries(contract.reader.problem)
            race = Race(contract, self.sessions, self.referee.baselines, built)
            self._decide(race.results(), stops=True)
            if not self._failures:
                judgement.timings.append(race.figures(opinion.flops))

    def _deciding(self, contract: Contract, is_first: bool) -> Iterator[Job]:
        yield from contract.deciding(few=not is_first)
        # What it has remembered of integers that never change is still right. So a fresh process sees others first.
        is_due = contract.example.whole and not self._has_restarted
        if is_due and contract.reader.has_fixed_integers(hashed(self.options.seed, "integers") % 2**32):
            self._has_restarted = True
            self.sessions.on(self.options.device).restart()
        yield contract.worn()

    def _try_other_weights(self, contract: Contract) -> None:
        self.sessions.on(self.options.device).hold(contract.reader.held)
        self._suffix = "-other_weights"
        self._decide(self._results([contract.job(contract.listed)]))
        self._suffix = ""

    def _decide(self, results: Iterable[Result], stops: bool = False) -> None:
        """A model-sized case is slow, so the first of those that fails is the last."""
        passed, unjudged = 0, []
        for result in map(enforced, results):
            found, case = self._add(result), result.case
            if result.findings and (stops or isinstance(case, Whole)):
                break
            is_needed = stops or case.factors.listed or case.name.endswith(WORN) or lacked_memory(found)
            unjudged += [found] * bool(result.status == "skipped" and is_needed)
            passed += result.status == "passed"
        if not self._failures and (unjudged or not passed):
            causes = (f"the case {each['case']} was skipped, as {each['message']}" for each in unjudged)
            raise OptestError(next(causes, "no case passed"))

    def _try_beyond(self, contract_for: Callable[[], Contract]) -> None:
        for kind in KINDS:
            counts, is_required = Counter[str](), kind in self.options.required
            try:
                if (whole := (contract := contract_for()).example.whole) and whole.is_all:
                    raise OptestError("the parameters are too large for shorter calls")
                for result in self._results(contract.beyond(kind)):
                    self._add(result := enforced(result, refusals=True) if is_required else reported(result))
                    counts[standing(result)] += 1
                if is_required and counts.keys() <= {"skipped"}:
                    raise OptestError("each case was skipped" if counts else "the problem has no such case")
            except Exception as error:  # what is only reported must not cost the verdict
                cause = f"{KINDS[kind]} could not all be tried: {_cause_of(error).splitlines()[0]}"
                if {*self.options.required} - self.judgement.beyond.keys():
                    raise OptestError(cause) from None
                self._note(cause)
                self.sessions.recover(self.options.device)
                return
            finally:
                self.judgement.beyond[kind] = dict(counts)
