"""The peak memory of `optest replay --json` on 100,000 lines, beside that on 2,000. It needs Linux and Paddle.

No two lines are equal, so each one is mapped and run. Exits 1 if a ratio misses the target.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

TARGET = 1.25
FEW, MANY = 2_000, 100_000
CALLS = (
    'paddle.logical_not(Tensor({shape},"bool"), name="{number}", )',
    'paddle.Tensor.sign(Tensor({shape},"int32"), name="{number}", )',
    'paddle.bitwise_xor(Tensor({shape},"int64"), Tensor([1],"int64"), name="{number}", )',
    'paddle.sum(Tensor({shape},"int64"), axis=list[0,-1,], name="{number}", )',
    'paddle.nn.functional.softsign(Tensor({shape},"float32"), name="{number}", )',  # it has no spec
)


def peak_mib(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), default=0)


def children(process: int) -> list[int]:
    return [int(each) for each in Path(f"/proc/{process}/task/{process}/children").read_text().split()]


def measure(count: int, folder: Path) -> tuple[float, float]:
    """The peaks of the engine, and of any of the kernel's processes."""
    calls, results = folder / "calls.txt", folder / "results.json"
    lines = enumerate(islice(product(range(MANY), range(1, 8), range(1, 8), CALLS), count))
    with calls.open("w") as file:
        for number, (first, second, third, call) in lines:
            print(call.format(shape=[first % 9, second, third], number=number), file=file)
    command = [sys.executable, "-m", "optest", "replay", calls, "--device", "cpu", "--json", results]
    engine = kernel = 0.0
    started = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as replay:
        while replay.poll() is None:
            with suppress(OSError):  # a process has just ended
                engine = max(engine, peak_mib(replay.pid))
                workers = [worker for server in children(replay.pid) for worker in children(server)]
                kernel = max([kernel, *map(peak_mib, workers)])
            time.sleep(0.05)
    found = json.loads(results.read_text())["results"]
    judged = sum(each["status"] != "skipped" for each in found)
    if len(found) != count or judged < 0.7 * count:
        sys.exit(f"{len(found):,} results and {judged:,} verdicts for {count:,} lines")
    seconds = time.monotonic() - started
    print(
        f"{count:>7,} lines  engine {engine:4.0f} MiB  kernel's process {kernel:4.0f} MiB  {seconds:4.0f} s", flush=True
    )
    return engine, kernel


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        few, many = (measure(count, Path(folder)) for count in (FEW, MANY))
    ratios = [large / small for small, large in zip(few, many, strict=True)]
    print(f"ratios: engine {ratios[0]:.2f}, kernel's process {ratios[1]:.2f}; the target is at most {TARGET}")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
