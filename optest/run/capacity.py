"""How many workers this machine or container has room for, and how many threads each may start."""

import ctypes
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from optest.run.gpus import free_memory, visible_gpus

WORKER_BYTES = 2**30  # the reference's process and the kernel's, with a framework loaded
GPU_WORKER_BYTES = 2 * 2**30  # on the device: a CUDA context, its libraries' workspaces and a case
_COPIES = 6  # of a call's inputs, and of results as large, on their way between the processes
_LEAST_THREADS = 2  # with one, a kernel's parallel code would go untried
_MALLOC_OPTIONS = {-1: 2**28, -4: 0}  # M_TRIM_THRESHOLD and M_MMAP_MAX
_PROCESS = Path("/proc/self")
# The names in a group override one another, so a user who sets one has chosen for the group.
_THREAD_VARIABLES = (
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS"),  # torch and Paddle
    ("PJRT_NPROC", "NPROC"),  # XLA
    ("TORCHINDUCTOR_COMPILE_THREADS",),
)


def auto_workers(device: str | None) -> int:
    most = min(usable_cores(), available_memory() // WORKER_BYTES)
    free = [] if device == "cpu" else [free_memory(gpu) for gpu in visible_gpus()]
    # Workers take the GPUs in turn, so the first to fill up ends the count.
    room = (at + len(free) * (each // GPU_WORKER_BYTES) for at, each in enumerate(free) if each is not None)
    return max(1, min([most, *room]))


def shortage(tensors: float, reference: float, on_gpu: int | None = None) -> str:
    """Why a model-sized call cannot fit, if it cannot. The figures are bytes: of its inputs, and for its reference.

    `on_gpu` is what is free on the GPU, if the reference runs there.
    """
    on_host = (_COPIES * tensors + reference) * (on_gpu is None)
    for place, needed, free in (("", on_host, available_memory()), (" on the GPU", reference, on_gpu)):
        if free is not None and needed > free:
            return (
                f"out of memory: it would need about {needed / 2**30:,.1f} GiB{place}, and {free / 2**30:,.1f} are free"
            )
    return ""


def thread_variables(workers: int, environment: Mapping[str, str]) -> dict[str, str]:
    """What gives each worker its share of the cores, except where `environment` already says."""
    # References are small products: BLAS threads would only spin against the kernel and the other workers.
    found = {} if environment.get("OPENBLAS_NUM_THREADS") else {"OPENBLAS_NUM_THREADS": "1"}
    share = max(_LEAST_THREADS, usable_cores() // workers)
    if workers > 1 or share < len(os.sched_getaffinity(0)):  # frameworks see the affinity, but no quota
        found |= {names[0]: str(share) for names in _THREAD_VARIABLES if not any(map(environment.get, names))}
    return found


def keep_freed_memory() -> None:
    """glibc hands a large array back to the system at once, so each probe of a reference would fault its pages in."""
    for option, size in _MALLOC_OPTIONS.items():
        ctypes.CDLL(None).mallopt(option, size)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0))
    for folder in _cgroups("cpu"):
        words = _words(folder / "cpu.max") or _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
        if len(words) == 2 and all(word.isdigit() and int(word) for word in words):  # no quota is `max` or -1
            cores = min(cores, math.ceil(int(words[0]) / int(words[1])))
    return cores


def available_memory() -> int:
    available = psutil.virtual_memory().available
    for folder in _cgroups("memory"):
        statistics = iter(_words(folder / "memory.stat"))
        counts = dict(zip(statistics, statistics, strict=False))
        cache = sum(int(counts.get(f"total_{key}", counts.get(key, 0))) for key in ("inactive_file", "active_file"))
        used = _number(folder / "memory.current") or _number(folder / "memory.usage_in_bytes") or 0
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            if (limit := _number(folder / name)) is not None:
                available = min(available, limit - max(used - cache, 0))  # the kernel gives its file cache back
    return available


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroups, v1 and v2, and of those above them, whose limits hold too."""
    memberships = (line.split(":", 2) for line in _lines(_PROCESS / "cgroup"))
    paths = {name: PurePosixPath(path) for _, names, path in memberships for name in names.split(",")}
    for line in _lines(_PROCESS / "mountinfo"):
        fields = line.split()
        root, mount, kind, options = fields[3], Path(fields[4]), fields[fields.index("-") + 1], fields[-1].split(",")
        name = "" if kind == "cgroup2" else controller if kind == "cgroup" and controller in options else None
        if name in paths:
            # In a container, the mount may already be the cgroup's own folder.
            inner = paths[name].relative_to(root) if paths[name].is_relative_to(root) else PurePosixPath()
            yield from (mount / each for each in (inner, *inner.parents))


def _lines(path: Path) -> list[str]:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()).splitlines()
    return []


def _words(path: Path) -> list[str]:
    return " ".join(_lines(path)).split()


def _number(path: Path) -> int | None:
    return next((int(word) for word in _words(path) if word.isdigit()), None)
