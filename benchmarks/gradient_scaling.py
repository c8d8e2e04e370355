"""One gradient case beside another of ten times the elements. Exits 1 if it costs over 12 times the time or memory."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import statistics
import sys
import time
import tracemalloc
from dataclasses import replace

from optest.backends.sessions import Sessions
from optest.cases.geometry import resolve
from optest.cases.jobs import Job
from optest.cases.model import Factors
from optest.ops.specs.suites import library
from optest.run.runner import run_job
from optest.run.selection import Selection, select

TARGET = 12
ROUNDS = 15
ROWS = (64, 640)  # of 64 elements each


def job_of(op: str, rows: int, sessions: Sessions) -> Job:
    spec = library().load(op)
    chosen = Selection(backends=("torch",), device="cpu", dtypes=("float64",), checks=("gradient",))
    (job,), _ = select([spec], chosen, sessions)
    sizes = ((), {"M": rows, "K": 64, "N": 64}) if op == "matmul" else ((rows, 64), {})
    case = resolve(spec, Factors("gradient", *sizes, order=1), spec.attrs)
    assert case
    return replace(job, cases=(case,))


def seconds(job: Job, sessions: Sessions) -> float:
    start = time.perf_counter()
    if [each.status for each in run_job(job, sessions)] != ["passed"]:
        sys.exit("a check that should pass did not")
    return time.perf_counter() - start


def peak_bytes(job: Job, sessions: Sessions) -> int:
    """Of the engine's arrays."""
    tracemalloc.start()
    seconds(job, sessions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> int:
    print("| op | 4,096 elements | 40,960 elements | time ratio | memory ratio |\n|---|---|---|---|---|")
    ratios = []
    with Sessions() as sessions:
        for op in ("gelu", "softmax", "matmul"):
            jobs = [job_of(op, rows, sessions) for rows in ROWS]
            rounds = [[seconds(job, sessions) for job in jobs] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            least, most = (peak_bytes(job, sessions) for job in jobs)
            ratios += [large / small, most / least]
            print(f"| {op} | {small * 1e3:.1f} ms | {large * 1e3:.1f} ms | {large / small:.1f} | {most / least:.1f} |")
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main())
