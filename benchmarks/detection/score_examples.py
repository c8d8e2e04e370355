"""How many faulty kernels `optest.check` catches from a reference and one example, and how many sound ones it passes.

Usage: score_examples.py FILE.py... Exits 1 unless all are judged rightly.
"""

import importlib
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

REJECTED = 10
CHECK = f"""
import importlib, sys, optest
kernel, reference, inputs = importlib.import_module(sys.argv[1]).PAIRS[sys.argv[2]].make()
try:
    optest.check(kernel, reference=reference, inputs=inputs, device="cpu")
except AssertionError:
    sys.exit({REJECTED})
"""


def status(source: Path, name: str) -> int:
    """In a process of its own, so that no kernel sees another's state."""
    environment = {**os.environ, "PYTHONPATH": str(source.parent), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", CHECK, source.stem, name]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True).returncode


def main() -> int:
    right: dict[bool, list[bool]] = {True: [], False: []}
    for source in (Path(each).resolve() for each in sys.argv[1:]):
        sys.path.insert(0, str(source.parent))
        pairs = importlib.import_module(source.stem).PAIRS
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for (name, pair), found in zip(pairs.items(), pool.map(partial(status, source), pairs), strict=True):
                right[bool(pair.fault)].append(is_right := found == (REJECTED if pair.fault else 0))
                if not is_right:
                    print(f"{name} ({pair.fault or 'sound'}): exit status {found}")
    print(f"caught {sum(right[True])} of {len(right[True])}, passed {sum(right[False])} of {len(right[False])}")
    return not all(right[True] + right[False])


if __name__ == "__main__":
    sys.exit(main())
