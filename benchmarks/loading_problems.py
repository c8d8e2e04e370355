"""How many of the benchmarks' problems load and have a rule for every primitive. Each of the others gets its cause."""

import gc
import json
import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from multiprocessing.connection import Connection
from pathlib import Path

import torch
from problem_sets import Problem, checkouts, problems

from optest.errors import OptestError, described
from optest.ops.deadlines import time_limit
from optest.ops.problems.loading import load_problem
from optest.ops.problems.reading import ProblemReader

TARGET = 195  # of KernelBench's 200


def cause_of(problem: Problem, device: str) -> str:
    """Empty if the first workload is read as `judge` reads it."""
    try:
        with time_limit(60):
            loaded = load_problem(problem.path, "problem", None)
            ProblemReader(loaded, loaded.workloads[0], (0, 0), frozenset(), device).close()
    except Exception as error:
        return str(error) if isinstance(error, OptestError) else f"optest itself failed, with {described(error)}"
    return ""


def serve(left: list[Problem], device: str, causes: Connection) -> None:
    for problem in left:
        causes.send(cause_of(problem, device))
        if device == "cuda":
            gc.collect()
            torch.cuda.empty_cache()
            torch.cuda.synchronize()  # this raises if a reference has ruined the context


def main(chosen: list[Problem], device: str) -> int:
    counts, left = Counter[tuple[str, bool]](), chosen[:]
    while left:  # a process that dies costs one problem
        causes, sender = multiprocessing.Pipe(duplex=False)
        multiprocessing.get_context("fork").Process(target=serve, args=(left, device, sender), daemon=True).start()
        sender.close()
        cause = ""
        while left and cause != "its process died" and "CUDA error" not in cause:
            problem, start = left.pop(0), time.monotonic()
            try:
                cause = causes.recv()
            except EOFError:
                cause = "its process died"
            counts[problem.benchmark, not cause] += 1
            row = {"problem": "/".join(problem.path.parts[-2:]), "seconds": round(time.monotonic() - start, 1)}
            print(json.dumps(row | {"benchmark": problem.benchmark, "cause": cause}), flush=True)
    for benchmark in dict.fromkeys(each.benchmark for each in chosen):
        print(f"{benchmark}: {counts[benchmark, True]} load, and {counts[benchmark, False]} do not")
    return int(counts["KernelBench", False] > 200 - TARGET)


if __name__ == "__main__":
    given = checkouts(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(problems(given, Path(folder), workloads=1), given.device))
