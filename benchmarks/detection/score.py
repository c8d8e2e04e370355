"""Score optest on a set of faulty and sound kernels: `python benchmarks/detection/score.py first`.

The argument is a package beside this file, or the path of a module, that has a list named `KERNELS`. Each kernel gets
what `optest run OP --kernel MODULE:NAME --dtype DTYPE -x` gives it, but the framework is imported once for all.
"""

import argparse
import importlib
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from optest.backends.sessions import Sessions
from optest.ops.specs.suites import library
from optest.report.records import Record, is_failure, record
from optest.run.capacity import usable_cores
from optest.run.parallel import in_parallel
from optest.run.scheduler import run_jobs
from optest.run.selection import Selection, select

TARGET = 0.97


def first_failure(module: str, kernel: Any, seed: int, sessions: Sessions) -> Record | None:
    chosen = Selection(device="cpu", kernel=f"{module}:{kernel.name}", dtypes=(kernel.dtype,), seed=seed, timeout=20)
    jobs, _ = select([library().resolve(kernel.op)], chosen, sessions)
    with closing(run_jobs(jobs, sessions, record)) as records:
        found = next(filter(is_failure, records), None)
    sessions.get("torch", "cpu").restart()  # no kernel inherits another's state
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("names", nargs="*", help="only these kernels")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.set.resolve().parent))
    module, sessions = arguments.set.stem, Sessions()
    kernels = [
        each for each in importlib.import_module(module).KERNELS if each.name in (arguments.names or [each.name])
    ]

    def work(number: int) -> Iterator[tuple[int, Record | None]]:
        yield number, first_failure(module, kernels[number], arguments.seed, sessions)

    missed = alarms = 0
    for number, found in in_parallel(work, range(len(kernels)), usable_cores()):
        kernel = kernels[number]
        if kernel.fault and not found:
            missed += 1
            print(f"missed: {kernel.name} ({kernel.op}, {kernel.dtype}): {kernel.note}", flush=True)
        elif found and not kernel.fault:
            alarms += 1
            print(f"false alarm: {kernel.name} in {found['id']}: {found['message']}", flush=True)
    faulty = sum(bool(each.fault) for each in kernels)
    sound = len(kernels) - faulty
    print(f"caught {faulty - missed} of {faulty} faulty kernels, and passed {sound - alarms} of {sound} sound ones")
    return int(faulty - missed < TARGET * faulty or alarms > 0)


if __name__ == "__main__":
    sys.exit(main())
