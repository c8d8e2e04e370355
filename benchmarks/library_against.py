"""The library on torch beside an earlier commit's, on the ops and checks of both. Exits 1 if it has become slower.

The two run at the same time with one worker each, so any other load falls on both.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(tree: Path, *arguments: str) -> str:
    environment = {**os.environ, "PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, *arguments], cwd=tree, env=environment, stdout=subprocess.PIPE, text=True, check=False
    ).stdout


def ops_of(tree: Path) -> set[str]:
    return {each.stem for each in (tree / "specs").glob("*/*.yaml")}


def checks_of(tree: Path) -> set[str]:
    return set(python(tree, "-c", "from optest.ops.model import CHECKS; print(*CHECKS)").split())


def timed(tree: Path, ops: list[str], checks: set[str]) -> tuple[float, str]:
    """The seconds, and the last line of the summary."""
    start = time.perf_counter()
    flags = "--specs", "specs", "--device", "cpu", "-n", "1", "--check", ",".join(sorted(checks))
    summary = python(tree, "-m", "optest", "run", *ops, *flags)
    return time.perf_counter() - start, summary.splitlines()[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--ops", type=int, help="a sample of this many, drawn with seed 0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        earlier = Path(folder)
        archive = subprocess.run(["git", "archive", arguments.commit], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x"], cwd=earlier, input=archive.stdout, check=True)
        ops, checks = sorted(ops_of(earlier) & ops_of(ROOT)), checks_of(earlier) & checks_of(ROOT)
        ops = random.Random(0).sample(ops, arguments.ops or len(ops))
        with ThreadPoolExecutor() as pool:
            before, now = pool.map(lambda tree: timed(tree, ops, checks), (earlier, ROOT))
    print(f"| {len(ops)} ops | time | cases |\n|---|---|---|")
    print(f"| {arguments.commit} | {before[0]:.0f} s | {before[1]} |\n| now | {now[0]:.0f} s | {now[1]} |")
    print(f"ratio {now[0] / before[0]:.2f}")
    return now[0] > before[0]


if __name__ == "__main__":
    sys.exit(main())
