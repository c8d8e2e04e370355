"""Timing a solution beside the reference. Each round has fresh values, and each of the solution's outputs is judged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from optest.backends.calls import Outcome
from optest.backends.isolation.session import Session
from optest.backends.solutions.building import BuildError
from optest.backends.solutions.sessions import SolutionSession, SolutionSessions
from optest.gate.bench.rates import bytes_moved
from optest.gate.bench.rules import Comparison, interval
from optest.gate.bench.timings import Timing, turns
from optest.gate.judge.contract import Contract
from optest.ops.problems.pairing import Entry, paired
from optest.run.results import Result
from optest.run.runner import run_job

BASELINES = ("eager", "compiled")


@dataclass
class _Rival:
    session: SolutionSession
    timing: Timing


class _Round(Session):
    """Stands for the solution's session, and puts each request to all the rivals in turn."""

    def __init__(self, solution: _Rival, order: Sequence[_Rival], counts: bool) -> None:
        super().__init__("torch", solution.session.device)
        self._solution, self._order, self._counts, self.bytes = solution, order, counts, 0

    def _ask(self, method: str, *arguments: Any) -> Any:
        """The rivals have their kernels already."""

    def receive(self, timeout: float) -> Outcome:
        assert self._sent
        request, self._sent, own = replace(self._sent, timed=True), None, Outcome()
        for rival in (each for each in self._order if not each.timing.fault):
            if (outcome := rival.session.run(request, timeout)).abort:
                rival.timing.fault = outcome.abort.text.partition("\n")[0] or outcome.abort.kind
            elif self._counts:
                rival.timing.seconds.append(rival.session.measured() or 0.0)
            own = outcome if rival is self._solution else own
        self.bytes = bytes_moved(request, own)
        return own


class _Rounds(SolutionSessions):
    def __init__(self, real: SolutionSessions, current: _Round) -> None:
        super().__init__()
        self._real, self._current = real, current

    def get(self, backend: str, device: str | None) -> Session:
        return self._current

    def version(self, backend: str, device: str) -> str:
        return self._real.version(backend, device)


class Race:
    def __init__(
        self,
        contract: Contract,
        sessions: SolutionSessions,
        baselines: Mapping[str, SolutionSessions],
        built: tuple[int, Sequence[Entry]],
    ) -> None:
        """`built` has the seed that the reference is built with, and the parameters that it then has."""
        self._contract, self._sessions, self._bytes = contract, sessions, 0
        self._solution = _rival(contract, sessions.on(contract.options.device))
        self._baselines = {name: self._baseline(name, each, *built) for name, each in baselines.items()}

    def _baseline(self, name: str, sessions: SolutionSessions, seed: int, entries: Sequence[Entry]) -> _Rival:
        contract, options = self._contract, self._contract.options
        session, shared = (
            sessions.on(options.device),
            [each for each in entries if each.name not in contract.pairing.kept],
        )
        try:
            session.build(contract.reader.problem.program, seed, options.timeout, compiles=name == "compiled")
        except BuildError as error:
            return _Rival(session, Timing(contract.kernel(), contract.example.dtype, fault=str(error)))
        session.hold(contract.reader.held)
        return _rival(Contract(contract.reader, contract.op, name, paired(shared, shared), False, options), session)

    def results(self) -> Iterator[Result]:
        """One for each round."""
        contract = self._contract
        for turn, order in turns([self._solution, *self._baselines.values()], contract.options.repeats):
            label = f"timed{turn + 1}" if turn >= 0 else f"warm_up{-turn}"
            current = _Round(self._solution, order, counts=turn >= 0)
            job = contract.job(contract.redrawn(label=label))
            yield from run_job(job, _Rounds(self._sessions, current))
            self._bytes = current.bytes + sum(each.nbytes for each in contract.reader.held.values())

    def figures(self, flops: int) -> dict[str, Any]:
        own = self._solution.timing
        time = interval(own.seconds)
        found: dict[str, Any] = {"seconds": vars(time), "bytes": self._bytes, "flops": flops}
        for name, rival in self._baselines.items():
            if rival.timing.fault:
                found[name] = {"fault": rival.timing.fault[:300]}
            else:
                speedup = Comparison(rival.timing, own).ratio
                found[name] = {"seconds": vars(interval(rival.timing.seconds)), "speedup": vars(speedup)}
        return found


def _rival(contract: Contract, session: SolutionSession) -> _Rival:
    session.load(kernel := contract.kernel("timed"), contract.op)
    return _Rival(session, Timing(kernel, contract.example.dtype))
