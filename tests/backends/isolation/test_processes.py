"""A kernel that dies costs one case, and no process outlives a run. C kernels keep these quick."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

SPEC = """
inputs:
  x: {shape: [N]}
dtypes: [float32]
reference: x
cases: [{N: 701}, {N: 702}, {N: 703}, {N: 704}, {N: 705}, {N: 706}, {N: 707}]
kernels:
  c:
    source: copy.c
    forward: copy(x, out, N)
    where: 700 < N < 708 and values == 'normal' and check == 'forward'
"""
SOURCE = """
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void copy(const float* x, float* out, long n) {
    BUG;
    while (n--) out[n] = x[n];
}
"""
HANG = 'if (n == 704) { fclose(fopen("hanging", "w")); for (;;) pause(); }'


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def suite(bug, op="copy"):
    return {f"specs/{op}.yaml": SPEC.replace("copy.c", f"{op}.c"), f"{op}.c": SOURCE.replace("BUG", bug)}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


class Run:
    """In a process group of its own, as at a terminal. A mark in the environment identifies its descendants."""

    def __init__(self, folder, *flags):
        self.mark = uuid.uuid4().hex
        command = [sys.executable, "-m", "optest", "run", "--json", "results.json", *flags]
        with (folder / "output").open("w") as output:
            environment = {**os.environ, "RUN_MARK": self.mark}
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def members(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            try:
                found += [int(path.parent.name)] * (self.mark.encode() in path.read_bytes())
            except OSError:
                continue
        return found


@pytest.fixture
def hanging_run(make_suite, tmp_path):
    runs = []

    def start(*flags):
        # With -n 2, `b` holds one worker, so the other has handed in `a` by the time that it hangs in `c`.
        make_suite(suite("", "a") | suite("if (n == 704) for (;;) pause()", "b") if flags else suite("", "a"))
        make_suite(suite(HANG, "c"))
        runs.append(run := Run(tmp_path, *flags))
        assert eventually((tmp_path / "hanging").exists), (tmp_path / "output").read_text()
        assert eventually(lambda: (tmp_path / "results.json.partial").read_text().count('"id": "a/') == 7)
        assert len(run.members()) >= 3
        return run

    yield start
    for run in runs:
        for member in run.members():
            os.kill(member, signal.SIGKILL)
        run.process.wait()


def test_each_way_to_die_costs_one_case(make_suite, run_optest):
    bug = """
    if (n == 702) out[100000] = 0;
    if (n == 703) { puts("last words"); abort(); }
    if (n == 704) { signal(SIGABRT, SIG_IGN); for (;;) pause(); }
    if (n == 705) _exit(0);
    if (n == 706) raise(SIGKILL)
    """
    make_suite(suite(bug.strip().replace("\n", "")))
    finished = run_optest("run", "--timeout", "1")
    results = sorted(finished.results, key=lambda each: each["case"])
    expected = ["passed", "crashed", "crashed", "timeout", "crashed", "crashed", "passed"]
    assert (finished.code, [each["status"] for each in results]) == (1, expected), finished.output
    for result, words in zip(
        results[1:], ["SIGSEGV", "last words", "after 1 s", "exited with 0", "SIGKILL"], strict=False
    ):
        assert words in result["message"]


@pytest.mark.parametrize("flags", [(), ("-n", "2")], ids=["alone", "parallel"])
def test_ctrl_c_keeps_the_results_and_leaves_no_process(hanging_run, tmp_path, flags):
    run = hanging_run(*flags)
    os.killpg(run.process.pid, signal.SIGINT)
    assert run.process.wait(60) == 130
    assert eventually(lambda: not run.members())
    document, output = json.loads((tmp_path / "results.json").read_text()), (tmp_path / "output").read_text()
    assert [each["status"] for each in document["results"] if each["op"] == "a"] == ["passed"] * 7
    assert document["planned"] > len(document["results"])
    assert "not run" in output and "Traceback" not in output


@pytest.mark.parametrize("flags", [(), ("-n", "2")], ids=["alone", "parallel"])
def test_a_killed_run_leaves_no_process(hanging_run, flags):
    run = hanging_run(*flags)
    run.process.kill()
    assert eventually(lambda: not run.members())


@pytest.mark.parametrize("flags", [(), ("--in-process",)], ids=["isolated", "in_process"])
def test_only_in_process_runs_the_kernel_in_the_commands_own_process(make_suite, tmp_path, flags):
    make_suite(suite('FILE* file = fopen("pid", "w"); fprintf(file, "%d", getpid()); fclose(file)'))
    run = Run(tmp_path, *flags)
    assert run.process.wait(120) == 0, (tmp_path / "output").read_text()
    assert (int((tmp_path / "pid").read_text()) == run.process.pid) == bool(flags)
    assert eventually(lambda: not run.members())
