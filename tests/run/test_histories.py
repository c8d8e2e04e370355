"""Kernels that remember an earlier call, and fail in the cases of that history alone."""

import importlib.util
import shutil
from pathlib import Path

import pytest

from optest.backends.sessions import Sessions
from optest.errors import Place
from optest.ops.expressions import Expression
from optest.ops.specs.suites import Suite
from optest.report.records import is_failure, record
from optest.run.scheduler import run_jobs
from optest.run.selection import Selection, select

SUITE = Path(__file__).with_name("histories")
C_SOURCE = """
    void scaled(const float* x, const float* w, float* out, long m, long n, float scale, int remembers) {
        static const float* seen;
        static float packed[5];
        for (long j = 0; j < n && !(remembers && w == seen); j++) packed[j] = w[j];
        seen = w;
        for (long i = 0; i < m * n; i++) out[i] = x[i] * packed[i % n] * scale;
    }
"""


@pytest.mark.parametrize("history", ["refilled", "grown", "reconfigured", "backward_twice"])
def test_a_planned_case_of_each_history_shows_what_no_other_does(history):
    pytest.importorskip("torch")
    found = importlib.util.spec_from_file_location("remembering", SUITE / "remembering.py")
    found.loader.exec_module(kernels := importlib.util.module_from_spec(found))
    checks = ("gradient" if history == "backward_twice" else "forward",)
    small = Expression("x.size < 500", Place("--where"), SUITE)
    chosen = Selection(("torch",), "cpu", getattr(kernels, history), checks=checks, where=small)
    with Sessions(in_process=True) as sessions:
        jobs, _ = select([Suite(SUITE / "specs").load("scaled")], chosen, sessions)
        failed = [each["case"] for each in run_jobs(jobs, sessions, record) if is_failure(each)]
        assert failed and all(history in name for name in failed), failed
        kernels.FAULTY = False
        assert {each["status"] for each in run_jobs(jobs, sessions, record)} == {"passed"}


def test_c_gets_new_values_at_the_old_address(make_suite, run_optest, tmp_path):
    call = "{backend: c, source: k.c, forward: 'scaled(x, w, out, M, N, scale, %d)'}"
    spec = (SUITE / "specs/scaled.yaml").read_text() + f"kernels:\n  stale: {call % 1}\n  sound: {call % 0}\n"
    make_suite({"specs/scaled.yaml": spec, "k.c": C_SOURCE})
    flags = ["--device", "cpu", "--check", "forward", "--case", "3x5_5-refilled.w"]
    run = run_optest("run", *flags, env={"XDG_CACHE_HOME": str(tmp_path)})
    assert {each["kernel"]: each["status"] for each in run.results} == {"sound": "passed", "stale": "failed"}


def test_a_condition_can_choose_a_history(numpy_suite, run_optest, tmp_path):
    shutil.copytree(SUITE, numpy_suite({}), dirs_exist_ok=True)
    flags = ["--backend", "numpy", "--kernel", "x * w * scale", "--check", "forward"]
    run = run_optest("run", *flags, "--where", "values == 'grown' and M > 1")
    assert run.code == 0, run.output
    assert all("-grown." in each["case"] for each in run.results)
