"""A call writes no memory that is not its own."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from optest.backends.calls import Margins, Outcome, Request
from optest.checks.evidence import Evidence
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import owner
from optest.oracle.verdict import Finding, Verdict


def judge_memory(evidence: Evidence) -> Verdict:
    overruns = (each for margins in evidence.outcome.margins for each in _overruns(margins))
    return Verdict((*buffer_changes(evidence.request, evidence.outcome), *overruns))


def buffer_changes(request: Request, outcome: Outcome) -> Iterator[Finding]:
    """The writes into the request's buffers that were not due."""
    buffers = request.buffers()
    for name, after in outcome.memory.items():
        yield from _changes(name, buffers[name], after, request)


def _changes(name: str, buffer: Buffer, after: Array, request: Request) -> Iterator[Finding]:
    writable = {*request.in_place.values(), *map(owner, request.destinations)}
    if buffer.resident:
        yield from _resident_changes(name, buffer, after, owner(name) in writable)
        return
    if after.tobytes() == buffer.memory.tobytes():
        return
    changed = (after.view(np.uint8) != buffer.memory.view(np.uint8)).reshape(len(after), -1).any(1)
    inside = np.zeros(len(after), bool)
    buffer.view(inside)[...] = True
    if owner(name) not in writable and (count := int((changed & inside).sum())):
        size = int(inside.sum())
        # Elements that share an address overwrite each other, and one that is not refilled has the last call's scratch.
        is_read_again = size < buffer.view().size or name in {*request.reused()} - {*request.refilled()}
        yield Finding("modified", name, facts={"count": count, "size": size, "read_again": is_read_again})
    stray = np.flatnonzero(changed & ~inside) - buffer.offset
    yield from _strays(name, stray, int(np.flatnonzero(inside).max(initial=buffer.offset - 1)) + 1 - buffer.offset)


def _resident_changes(name: str, buffer: Buffer, after: Any, is_writable: bool) -> Iterator[Finding]:
    """Such a buffer is contiguous, and only its guard bands come to the host."""
    size = buffer.view().size
    if not is_writable and (count := after.strided((size,), (1,), buffer.offset).differences(buffer.view())):
        yield Finding("modified", name, facts={"count": count, "size": size, "read_again": False})
    places = np.concatenate([np.arange(buffer.offset), np.arange(buffer.offset + size, after.size)])
    new, old = (each[(places,)].view(np.uint8).reshape(len(places), -1) for each in (after, buffer.memory))
    yield from _strays(name, places[(new != old).any(1)] - buffer.offset, size)


def _overruns(margins: Margins) -> Iterator[Finding]:
    fmt = FORMATS[margins.dtype]
    poison = np.frombuffer(fmt.poison, np.uint8)
    before, after = ((band.reshape(-1, fmt.itemsize) != poison).any(1) for band in (margins.before, margins.after))
    stray = np.concatenate([np.flatnonzero(before) - len(before), np.flatnonzero(after)])
    for finding in _strays("", stray, 0):
        yield Finding(finding.kind, facts={**finding.facts, "allocation": (margins.dtype, margins.shape)})


def _strays(name: str, offsets: Array, end: int) -> Iterator[Finding]:
    """`offsets` count elements from the tensor's first; `end` is just past its last."""
    sides = {"before": offsets < 0, "between": (offsets >= 0) & (offsets < end), "after": offsets >= end}
    for side, mask in sides.items():
        if mask.any():
            yield Finding("out_of_bounds", name, facts={"side": side, "count": int(mask.sum())})
