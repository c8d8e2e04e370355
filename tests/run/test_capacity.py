"""`-n auto` and each worker's threads, on a made-up machine with 64 cores and 256 GiB."""

import os
from types import SimpleNamespace

import psutil
import pytest

from optest.run import capacity

GIB = 2**30
V2 = ("0::/pod/job", "1 1 0:1 / {root} rw - cgroup2 cgroup2 rw")
V1 = (
    "3:cpu,cpuacct:/docker/a\n2:memory:/docker/a\n0::/",
    "1 1 0:1 /docker/a {root}/cpu rw shared:1 - cgroup cgroup rw,cpu,cpuacct\n"
    "2 1 0:2 /docker/a {root}/memory rw - cgroup cgroup rw,memory",
)


@pytest.fixture
def machine(make_suite, tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "_PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=256 * GIB))
    return lambda kind, files: make_suite({"cgroup": kind[0], "mountinfo": kind[1].format(root=tmp_path), **files})


@pytest.mark.parametrize(
    ("kind", "files", "workers"),
    [
        (("", ""), {}, 64),
        (V2, {"pod/job/cpu.max": "max 100000", "pod/job/memory.max": "max"}, 64),
        (V2, {"pod/job/cpu.max": "max 100000", "pod/cpu.max": "250000 100000"}, 3),
        (V2, {"pod/memory.max": f"{8 * GIB}", "pod/memory.current": f"{3 * GIB}"}, 5),
        (
            V2,
            {"memory.max": f"{8 * GIB}", "memory.current": f"{8 * GIB}", "memory.stat": f"inactive_file {4 * GIB}"},
            4,
        ),
        (V2, {"memory.max": "1000"}, 1),
        (V1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        (V1, {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        (V1, {"memory/memory.limit_in_bytes": f"{7 * GIB}", "memory/memory.usage_in_bytes": f"{GIB}"}, 6),
    ],
)
def test_auto_keeps_to_the_cgroups(machine, kind, files, workers):
    machine(kind, files)
    assert capacity.auto_workers("cpu") == workers


@pytest.mark.parametrize(
    ("visible", "device", "workers"), [("0", None, 8), ("0,1", "cuda", 5), ("2", None, 64), ("1", "cpu", 64)]
)
def test_auto_keeps_to_the_free_memory_of_the_gpus(machine, monkeypatch, visible, device, workers):
    script = "#!/bin/sh\ncase $1 in --id=0) echo 16500;; --id=1) echo 4100;; *) echo '[N/A]';; esac\n"
    root = machine(V2, {"nvidia-smi": script})
    (root / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(root))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert capacity.auto_workers(device) == workers


@pytest.mark.parametrize(
    ("quota", "workers", "given", "threads"),
    [
        ("max", 1, {}, None),
        ("max", 8, {}, "8"),
        ("max", 64, {}, "2"),
        ("400", 1, {}, "4"),
        ("max", 8, {"OMP_NUM_THREADS": "1"}, None),
        ("max", 8, {"MKL_NUM_THREADS": "1"}, None),
    ],
)
def test_each_worker_gets_its_share_of_the_cores(machine, quota, workers, given, threads):
    machine(V2, {"cpu.max": f"{quota} 100"})
    assert capacity.thread_variables(workers, given).get("OMP_NUM_THREADS") == threads
