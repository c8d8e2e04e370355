"""One 4,096-element gradient check in optest, beside torch.autograd.gradcheck on the same kernel and shapes.

optest's time is a whole isolated case: making the inputs, the round trip to the kernel's process, the reference,
and judging the forward values and the gradient. Every input and output is 64 x 64.
Exits 1 if a ratio misses the target.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

import torch

from optest.backends.sessions import Sessions
from optest.cases.geometry import resolve
from optest.cases.model import Factors
from optest.ops.specs.suites import library
from optest.run.runner import run_job
from optest.run.selection import Selection, select

TARGET = 500
ROUNDS, CASES_PER_ROUND = 3, 30
OPS: Mapping[str, tuple[Callable[..., torch.Tensor], Factors]] = {
    "gelu": (torch.nn.functional.gelu, Factors("gradient", (64, 64), order=1)),
    "softmax": (lambda x: x.softmax(-1), Factors("gradient", (64, 64), order=1)),
    "matmul": (torch.matmul, Factors("gradient", (), {"M": 64, "K": 64, "N": 64}, order=1)),
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    if not work():
        sys.exit("a check that should pass did not")
    return time.perf_counter() - start


def compare(op: str, sessions: Sessions) -> tuple[float, float]:
    """The median seconds for optest and for gradcheck, over interleaved rounds."""
    (function, factors), spec = OPS[op], library().load(op)
    chosen = Selection(backends=("torch",), device="cpu", dtypes=("float64",), checks=("gradient",))
    (job,), _ = select([spec], chosen, sessions)
    case = resolve(spec, factors, spec.attrs)
    assert case
    job = replace(job, cases=tuple(replace(case, name=f"{case.name}-{each}") for each in range(CASES_PER_ROUND)))
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in case.shapes.values()]

    def ours() -> bool:
        return all(each.status == "passed" and each.verdict.judged > 1000 for each in run_job(job, sessions))

    ours()
    rounds = [(seconds(ours), seconds(lambda: torch.autograd.gradcheck(function, inputs))) for _ in range(ROUNDS)]
    mine, theirs = map(statistics.median, zip(*rounds, strict=True))
    return mine / CASES_PER_ROUND, theirs


def main() -> int:
    print(f"torch {torch.__version__}, float64, one thread\n")
    print("| op | optest | gradcheck | ratio |\n|---|---|---|---|")
    ratios = []
    with Sessions() as sessions:
        for op in OPS:
            ours, theirs = compare(op, sessions)
            ratios.append(theirs / ours)
            print(f"| {op} | {ours * 1e3:.1f} ms | {theirs:.2f} s | {ratios[-1]:.0f} |", flush=True)
    return min(ratios) < TARGET


if __name__ == "__main__":
    sys.exit(main())
