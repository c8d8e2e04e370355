"""What a pytest run chose. Any flag, plugin or conftest may leave tests out, so this goes by the tests that ran."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from optest.ops.model import CHECKS, Op
from optest.report.contracts import Contract
from optest.run.selection import Selection, default_backends
from optest.run.shards import Shard, slots_of

Test = tuple[str, ...]  # op, kernel, dtype and check


def named_ops(arguments: Iterable[Path], folder: Path) -> list[str]:
    """The ops whose files in the folder of generated tests are among pytest's arguments."""
    ops: list[str] = []
    for path in arguments:
        if os.path.isfile(path) and path.resolve().parent == folder:
            with suppress(OSError, ValueError):
                ops += map(json.loads, re.findall(r'(?m)^OP = (".*")$', path.read_text(encoding="utf-8")))
    return list(dict.fromkeys(ops))


def narrowing(
    specs: Sequence[Op], chosen: Selection, shard: Shard | None, ran: Collection[Test], jobs: Iterable[Contract]
) -> set[str]:
    """Which of `ops`, `kernel`, `dtypes` and `cases` the tests that did not run stand for."""
    slots = slots_of(shard, specs, chosen) if shard else None
    begun = {test[:length] for test in ran for length in (1, 2, 3)}
    # Which checks an entry has shows only in its plan, but there is always a test of its forward.
    checks: dict[Test, Sequence[str]] = defaultdict(lambda: CHECKS[:1])
    checks |= {(job["op"], job["kernel"], job["dtype"]): job["checks"] for job in jobs}
    due = (
        (op.name, kernel.name, dtype, check)
        for op in specs
        for kernel in op.kernels
        if kernel.backend in (chosen.backends or default_backends(op))
        for dtype in kernel.dtypes or op.dtypes
        for check in checks[op.name, kernel.name, dtype]
        if slots is None or (op.name, dtype, check) in slots
    )
    missed = (test for test in due if test not in ran)
    return {("ops", "kernel", "dtypes", "cases")[sum(test[:n] in begun for n in (1, 2, 3))] for test in missed}
