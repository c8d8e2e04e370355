"""Judges a seeded sample of the problems, each with its reference as the solution. Exits 1 over the target."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from problem_sets import Problem, checkouts, problems

SAMPLE = {"KernelBench": 40, "FlashInfer-Bench": 10, "SOL-ExecBench": 10}
TARGET = 10  # seconds, for the median


def sample(every: list[Problem], seed: int) -> list[Problem]:
    pools = {name: [each for each in every if each.benchmark == name and each.complete] for name in SAMPLE}
    return [each for name, count in SAMPLE.items() for each in random.Random(seed).sample(pools[name], count)]


def judged(chosen: list[Problem], folder: Path, seed: int, device: str) -> list[dict]:
    """In one run, as a benchmark would have it. So a solution's seconds leave out the start of Python and torch."""
    copies = []
    for problem in chosen:
        for path in problem.path.parent.iterdir() if problem.path.suffix == ".json" else [problem.path]:
            (copy := folder / problem.path.parent.name / path.name).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
        copies.append(folder / problem.path.parent.name / problem.path.name)
    results = folder.with_suffix(".json")
    words = ["judge", folder, *copies, "--device", device, "--seed", seed, "--json", results]
    subprocess.run([sys.executable, "-m", "optest", *map(str, words)], check=False)
    return json.loads(results.read_text())["solutions"]


if __name__ == "__main__":
    parser = checkouts(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--workloads", type=int, help="so many of each definition's, from small to large (default: all)"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        chosen = sample(problems(given, Path(name, "all"), given.workloads), given.seed)
        rows = judged(chosen, Path(name, "sample"), given.seed, given.device)
    passed, median = sum(row["verdict"] == "passed" for row in rows), statistics.median(row["seconds"] for row in rows)
    print(f"{passed} of {len(chosen)} passed. The median took {median:.1f} s, and the target is {TARGET} s")
    sys.exit(passed < len(chosen) or median > TARGET)
