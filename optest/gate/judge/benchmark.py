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
    torch_share: float | None
    flops: int  # of the reference's products


def opinion_on(contract: Contract, session: SolutionSession) -> Opinion:
    """Before any other call, while the solution still has the parameters that it was built with."""
    reader, seed, tracer = contract.reader, contract.options.seed, contract.op.traced
    assert tracer
    session.load(contract.kernel(as_built=True), contract.op)
    accepts, ran, loopholes, last = True, True, tuple[str, ...](), None
    for at in range(reader.rule.draws):
        if at > 1 and not accepts:
            break
        # Each tensor may have gigabytes, so only the first draw's outputs outlive it, and not for long.
        last = replace(last, inputs={}) if last and at == 1 else None
        first, last = last, reader.draw(hashed(seed, "draw", at) % 2**32, partial(buffer_of, tracer))
        if first:
            loopholes, first = tuple(reader.loopholes(first, last)), None
        if accepts:
            outcome = _called(contract, session, last)
            accepts, ran = not outcome.abort and _is_accepted(contract, last, outcome), at > 0 or not outcome.abort
            del outcome
    assert last
    return Opinion(accepts, loopholes, _torch_share(contract, session, last) if ran else None, last.counted.flops)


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
