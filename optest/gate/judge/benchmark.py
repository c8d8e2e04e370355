"""Calling a solution as its benchmark would, on the benchmark's own draws."""

from collections.abc import Iterator
from dataclasses import dataclass

from optest.backends.calls import Outcome, Request
from optest.backends.solutions.sessions import SolutionSession
from optest.cases.arrays import hashed
from optest.cases.layouts import holding, poisoned
from optest.formats.elements import FORMATS
from optest.gate.judge.contract import Contract
from optest.ops.problems.reading import Draw


@dataclass(frozen=True)
class Opinion:
    accepts: bool
    loopholes: tuple[str, ...]  # what else its rule would accept
    torch_share: float | None
    flops: int  # of the reference's products


def opinion_on(contract: Contract, session: SolutionSession) -> Opinion:
    """Before any other call, while the solution still has the parameters that it was built with."""
    reader, draws = contract.reader, _draws(contract)
    first, second = next(draws), next(draws)
    loopholes, flops = tuple(reader.loopholes(first, second)), first.counted.flops

    def accepted(draw: Draw) -> bool:
        return not (outcome := _called(contract, session, draw)).abort and _is_accepted(contract, draw, outcome)

    session.load(contract.kernel(as_built=True), contract.op)
    outcome = _called(contract, session, first)
    if outcome.abort:
        return Opinion(False, loopholes, None, flops)
    accepts = _is_accepted(contract, first, outcome) and accepted(second)
    del first, outcome
    accepts = accepts and all(map(accepted, draws))
    return Opinion(accepts, loopholes, _torch_share(contract, session, second), flops)


def _draws(contract: Contract) -> Iterator[Draw]:
    seeds = (hashed(contract.options.seed, "draw", at) % 2**32 for at in range(contract.reader.rule.draws))
    return map(contract.reader.draw, seeds)


def _is_accepted(contract: Contract, draw: Draw, outcome: Outcome) -> bool:
    readable = {name: each for name, each in outcome.outputs.items() if each.device and each.dtype in FORMATS}
    return contract.reader.accepts(draw, {name: (each.data, FORMATS[each.dtype]) for name, each in readable.items()})


def _torch_share(contract: Contract, session: SolutionSession, draw: Draw) -> float | None:
    """The work of torch's operators in the solution, over theirs in the reference."""
    session.load(contract.kernel("counted", as_built=True), contract.op)
    if _called(contract, session, draw).abort or (work := session.measured()) is None or not draw.counted.work:
        return None
    return round(min(work / draw.counted.work, 1.0), 3)


def _called(contract: Contract, session: SolutionSession, draw: Draw) -> Outcome:
    op, due = contract.op, draw.expected
    request = Request(
        dtype=contract.example.dtype,
        inputs={name: holding(*each, "contiguous", None) for name, each in draw.inputs.items()},
        scalars=draw.scalars,
        dtype_attrs=(),
        output_names=tuple(op.outputs),
        expected=due,
        in_place={name: each.in_place for name, each in op.outputs.items() if each.in_place},
        destinations={name: poisoned(FORMATS[due[name][0]], due[name][1]) for name in contract.destinations},
    )
    return session.run(request, contract.options.timeout * (10 if contract.example.whole else 1))
