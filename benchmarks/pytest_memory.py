"""The peak memory of the pytest process on the whole library with --optest-json, beside that of collecting it.

With --no-kernels every case is planned, recorded and written, but is given a made-up passing verdict: this takes
minutes, and leaves out the arrays of the case in hand. Other arguments go to pytest. Exits 1 past 1 GB.
"""

import json
import multiprocessing
import os
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pytest

from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.cli import pytest_suites
from optest.ops.imports import LIBRARY
from optest.oracle.verdict import Error, Verdict
from optest.run.results import Result, conclude

TARGET_MB = 1000


def made_up(job: Job, sessions: Sessions) -> Iterator[Result]:
    version = sessions.version(job.kernel.backend, job.device)
    for number, case in enumerate(job.cases, 1):
        error = Error(1e-3 / number, 1e-4 / number)
        verdict = Verdict(judged=case.largest or 1, worst_ulp=1 / number, error=error, bits=f"{number:012x}")
        yield conclude(job, case, verdict, version)


def run_made_up(jobs: Sequence[Job], sessions: Sessions, condense: Callable[[Result], Any], **_: Any) -> Iterator[Any]:
    return (condense(result) for job in jobs for result in made_up(job, sessions))


def peak_of_pytest(arguments: list[str]) -> float:
    if pytest.main(["-qq", "-p", "no:cacheprovider", *arguments]) not in (0, 1):
        raise RuntimeError("pytest did not finish")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def in_a_fork(arguments: list[str]) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(peak_of_pytest, arguments).result()


def main() -> int:
    arguments = [each for each in sys.argv[1:] if each != "--no-kernels"]
    if "--no-kernels" in sys.argv:
        pytest_suites.run_jobs = run_made_up
    os.chdir(LIBRARY)
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        collecting = in_a_fork([*arguments, "--collect-only"])
        running = in_a_fork([*arguments, f"--optest-json={results}"])
        cases, size = json.loads(results.read_bytes())["planned"], results.stat().st_size / 1e6
    print(f"{cases:,} cases, {size:.0f} MB of results")
    print(f"collecting {collecting:.0f} MB, running {running:.0f} MB: {running / collecting:.1f}x")
    return int(running > TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
