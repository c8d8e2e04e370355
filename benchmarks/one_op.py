"""`optest run OP`, from the command to its verdict, beside importing torch. Exits 1 if a full run misses the target."""

import statistics
import subprocess
import sys
import time

TARGET = 3
ROUNDS = 3
OPS = ("relu", "softmax", "matmul")


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    print("| op | import torch | full | ratio | quick | ratio |\n|---|---|---|---|---|---|")
    ratios = []
    for op in OPS:
        run = ("-m", "optest", "run", op, "--device", "cpu")
        commands = (("-c", "import torch"), run, (*run, "--level", "quick"))
        rounds = [[seconds(*command) for command in commands] for _ in range(ROUNDS)]
        peer, full, quick = map(statistics.median, zip(*rounds, strict=True))
        ratios.append(full / peer)
        print(f"| {op} | {peer:.2f} s | {full:.2f} s | {full / peer:.1f} | {quick:.2f} s | {quick / peer:.1f} |")
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main())
