"""A suite, results, lock and recording that optest 0.1.0 wrote. Every release opens them whole, so never edit them."""

import json
import shutil
from pathlib import Path

import pytest

from optest.backends.sessions import Sessions
from optest.gate.lock import read_lock, write_lock
from optest.ops.specs.suites import Suite
from optest.report.records import record
from optest.report.runs import read_run
from optest.run.scheduler import run_jobs
from optest.run.selection import Selection, select


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    return shutil.copytree(Path(__file__).with_name("v1"), tmp_path, dirs_exist_ok=True)


def test_every_stored_case_still_runs_by_its_name_and_has_its_status(stored):
    suite, then, now = Suite(stored / "specs"), read_run(stored / "results.json").records, []
    with Sessions(in_process=True) as sessions:
        for each in then:
            jobs, _ = select([suite.load(each["op"])], Selection(device="cpu", case=each["case"]), sessions)
            now += run_jobs(jobs, sessions, record)
    assert {(each["op"], each["case"], each["status"]) for each in now} == {
        (each["op"], each["case"], each["status"]) for each in then
    }


def test_the_suite_passes_the_stored_lock_after_one_update(stored, run_optest):
    run = run_optest("run", "--json", "now.json")
    assert run.code == 0, run.output
    for flags in (["--update"], []):
        gate = run_optest("gate", "now.json", *flags)
        assert gate.code == 0, gate.output


def test_the_lock_is_read_with_every_field(stored):
    write_lock(stored / "again.lock", read_lock(stored / "precision.lock"))
    assert (stored / "again.lock").read_text() == (stored / "precision.lock").read_text()


def test_the_results_open_in_report_and_diff(stored, run_optest):
    run, document = read_run(stored / "results.json"), json.loads((stored / "results.json").read_text())
    assert (run.records, run.jobs, run.missing) == (document["results"], document["jobs"], 0)
    assert run_optest("report", "results.json", "--html", "page.html", "--markdown", "page.md").code == 0
    assert "relu-drops-nan" in (stored / "page.html").read_text()
    assert "| c-cpu 0.1.0 | 75 |" in (stored / "page.md").read_text()
    diff = run_optest("diff", "results.json", "results.json")
    assert (diff.code, "76 bit-identical" in diff.output) == (0, True), diff.output


def test_the_results_do_not_say_what_they_judged_so_they_are_run_again(stored, run_optest):
    gate = run_optest("gate", "results.json")
    assert (gate.code, "has no fingerprint" in gate.output) == (1, True), gate.output
    resumed = run_optest("run", "--json", "results.json", "--resume")
    assert (resumed.code, "every case is run again" in resumed.output) == (0, True), resumed.output


def test_every_call_of_the_recording_is_read(stored, run_optest):
    run = run_optest("replay", "calls.txt", "--json", "replayed.json")
    assert run.code == 0, run.output
    records = read_run(stored / "replayed.json").records
    assert [each["line"] for each in records] == [2, 3, 4, 5]
    assert [each["line"] for each in records if (each["op"], each["status"]) == ("relu", "passed")] == [3, 5]
