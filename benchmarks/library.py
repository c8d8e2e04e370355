"""The whole library on torch with two workers, and its `large` cases apart. Exits 1 if the rest misses the target."""

import sys
from pathlib import Path

from forward_cases import seconds

from optest.ops.model import CHECKS

TARGET_MINUTES = 15


def main() -> int:
    here, run = Path(__file__).parent, ("optest", "run", "--device", "cpu", "-n", "2", "--check")
    peer = seconds(here, "torch.__future__")  # does nothing but import torch
    rest, large = (seconds(here, *run, checks) for checks in (",".join(sorted({*CHECKS} - {"large"})), "large"))
    print("| import torch | all but large | ratio | large | ratio |\n|---|---|---|---|---|")
    print(f"| {peer:.2f} s | {rest / 60:.1f} min | {rest / peer:.0f} | {large / 60:.1f} min | {large / peer:.0f} |")
    return rest > 60 * TARGET_MINUTES


if __name__ == "__main__":
    sys.exit(main())
