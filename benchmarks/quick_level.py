"""Every check of twenty ops at the quick level, beside the full one. Exits 1 if the ratio misses the target."""

import sys
from pathlib import Path

from forward_cases import OPS, seconds

TARGET = 5


def main() -> int:
    run = ("optest", "run", *OPS, "--device", "cpu", "--level")
    # The short run is timed on both sides of the long one, in case the machine's load changes.
    before, full, after = (seconds(Path(__file__).parent, *run, level) for level in ("quick", "full", "quick"))
    quick = (before + after) / 2
    print(f"| quick | full | ratio |\n|---|---|---|\n| {quick:.1f} s | {full:.1f} s | {full / quick:.1f} |")
    return full / quick < TARGET


if __name__ == "__main__":
    sys.exit(main())
