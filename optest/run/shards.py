"""Dividing a run among the jobs of a CI matrix, from the specs alone, so that a shard plans only its own ops."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.errors import OptestError
from optest.formats.elements import FORMATS
from optest.ops.model import CHECKS, Op
from optest.run.selection import Selection, Untried, default_backends, select

MOST_SHARDS = 1000
_OPS_IN_A_SHARD = 16  # ops differ in cost, which evens out over about so many
_COSTS = {
    "forward": 8,
    "special_values": 4,
    "zero_size": 1,
    "layout": 2,
    "gradient": 8,
    "double_gradient": 2,
    "large": 1,
    "execution": 1,
}

Slot = tuple[str, str, str]  # op, dtype and check: a job for each kernel


@dataclass(frozen=True)
class Shard:
    index: int  # from 1
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


def parse_shard(text: str | None, flag: str) -> Shard | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]) <= MOST_SHARDS:
        raise OptestError(f"{flag}: expected I/N, such as 1/4, with 1 <= I <= N <= {MOST_SHARDS}; found {text!r}")
    return Shard(int(found[1]), int(found[2]))


def slots_of(shard: Shard, ops: Sequence[Op], selection: Selection) -> set[Slot]:
    """Every slot goes to exactly one shard, even one that seems to hold no case. Few ops are each split many ways."""
    costs = [_costs(op, selection) for op in sorted(ops, key=lambda op: (op.family, op.name))]
    ways = math.ceil(_OPS_IN_A_SHARD * shard.count / max(sum(any(each.values()) for each in costs), 1))
    loads, own = [0] * shard.count, set()
    for slots in costs:
        takers = sorted(range(shard.count), key=loads.__getitem__)[:ways]
        for slot in sorted(slots, key=lambda slot: (-slots[slot], slot[2], slot[1])):
            taker = min(takers, key=loads.__getitem__)
            loads[taker] += slots[slot]
            if taker == shard.index - 1:
                own.add(slot)
    return own


def _costs(op: Op, selection: Selection) -> dict[Slot, int]:
    backends = selection.backends or default_backends(op)
    kernels = [kernel for kernel in op.kernels if kernel.backend in backends]

    def cost(dtype: str, check: str) -> int:
        order = {"gradient": 1, "double_gradient": 2}.get(check, 0)
        if order and not (op.grad and FORMATS[dtype].inexact):
            return 0
        taking = sum(order <= each.derivatives and dtype in (each.dtypes or op.dtypes) for each in kernels)
        return _COSTS[check] * (taking if selection.kernel is None else 1)

    dtypes = [dtype for dtype in op.dtypes if dtype in (selection.dtypes or op.dtypes)]
    return {(op.name, dtype, check): cost(dtype, check) for dtype in dtypes for check in selection.checks or CHECKS}


def select_shard(
    shard: Shard, ops: Sequence[Op], selection: Selection, sessions: Sessions
) -> tuple[list[Job], Untried]:
    """As `select`, for one shard."""
    checks = defaultdict(set)
    for op_name, dtype, check in slots_of(shard, ops, selection):
        checks[op_name, dtype].add(check)
    jobs: list[Job] = []
    untried = Untried()
    for op in ops:
        for dtype in op.dtypes:
            if own := tuple(check for check in CHECKS if check in checks[op.name, dtype]):
                found, left = select([op], replace(selection, dtypes=(dtype,), checks=own), sessions)
                jobs += found
                untried.update(left)
    return jobs, untried


def usual_devices(jobs: Sequence[Job]) -> dict[str, str]:
    """Where each backend ran the kernels that left it the choice. The shards of one run agree on that."""
    return {job.kernel.backend: job.device for job in jobs if job.kernel.device is None}
