"""The machine's GPUs, and giving each worker one of them."""

import os
import subprocess
from collections.abc import Sequence


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if (given := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = [name.strip() for name in given.split(",")]
        # CUDA reads no further than an invalid entry, such as -1.
        return names[: next((at for at, name in enumerate(names) if name[:1] in ("", "-")), None)]
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    return [str(number) for number in range(sum(line.startswith(b"GPU ") for line in listing.splitlines()))]


def free_memory(gpu: str) -> int | None:
    """In bytes, or None where the driver does not say, as for a MIG slice."""
    query = ["nvidia-smi", f"--id={gpu}", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    try:
        return int(subprocess.run(query, capture_output=True, timeout=60, check=True).stdout.split()[0]) * 2**20
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return None


def gpu_variables(worker: int, gpus: Sequence[str]) -> dict[str, str]:
    """For the environment that this worker starts its backends in."""
    return {"CUDA_VISIBLE_DEVICES": gpus[worker % len(gpus)]} if len(gpus) > 1 else {}
