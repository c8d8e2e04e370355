"""Calling a solution as its benchmark would, on the benchmark's own draws."""

from dataclasses import dataclass, replace
from functools import partial

from optest.backends.calls import Outcome, Request
from optest.backends.solutions.sessions import SolutionSession
from optest.cases.arrays import hashed
from optest.formats.elements import FORMATS
from optest.gate.judge.contract import Contract
from optest.ops.problems.reading import Draw
from optest.run.sliced import buffer_of, destination


@dataclass(frozen=True)
class Opinion:
    accepts: bool
    loopholes: tuple[str, ...]  # what else its rule would accept
    flops: int  # of the reference's products


def opinion_on(contract: Contract, session: SolutionSession) -> Opinion:
    """While the solution still has the parameters that it was built with."""
    session.load(contract.kernel(as_built=True), contract.op)

    def accepted(draw: Draw) -> bool:
        return not (outcome := _called(contract, session, draw)).abort and _is_accepted(contract, draw, outcome)

    # Each tensor may have gigabytes, so none is kept for longer than it is needed.
    accepts, flops = accepted(first := _draw(contract, 0)), first.counted.flops
    first = replace(first, inputs={})
    loopholes = tuple(contract.reader.loopholes(first, second := _draw(contract, 1)))
    del first
    accepts = accepts and accepted(second)
    del second
    accepts = accepts and all(accepted(_draw(contract, at)) for at in range(2, contract.reader.rule.draws))
    return Opinion(accepts, loopholes, flops)


def _draw(contract: Contract, number: int) -> Draw:
    assert contract.op.traced
    seed = hashed(contract.options.seed, "draw", number) % 2**32
    return contract.reader.draw(seed, partial(buffer_of, contract.op.traced), counts=number == 0)


def _is_accepted(contract: Contract, draw: Draw, outcome: Outcome) -> bool:
    readable = {name: each for name, each in outcome.outputs.items() if each.device and each.dtype in FORMATS}
    return contract.reader.accepts(draw, {name: (each.data, FORMATS[each.dtype]) for name, each in readable.items()})


def torch_share(contract: Contract, session: SolutionSession) -> float | None:
    """The work of torch's operators in the solution, over theirs in the reference.

    The call also gives the solution back the parameters that the reference was built with.
    """
    draw = _draw(contract, 0)
    session.load(contract.kernel("counted"), contract.op)
    if _called(contract, session, draw).abort or (work := session.measured()) is None or not draw.counted.work:
        return None
    return round(min(work / draw.counted.work, 1.0), 3)


def _called(contract: Contract, session: SolutionSession, draw: Draw) -> Outcome:
    op, due = contract.op, draw.expected
    assert op.traced
    request = Request(
        dtype=contract.example.dtype,
        inputs=draw.inputs,
        scalars=draw.scalars,
        dtype_attrs=(),
        output_names=tuple(op.outputs),
        expected=due,
        in_place={name: each.in_place for name, each in op.outputs.items() if each.in_place},
        destinations={name: destination(op.traced, *due[name]) for name in contract.destinations},
        resident=True,
    )
    if contract.example.whole:
        op.traced.free_bytes()
    return session.run(request, contract.options.timeout * (10 if contract.example.whole else 1))
