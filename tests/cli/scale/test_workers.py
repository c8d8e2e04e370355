import re
from signal import SIGKILL

import pytest

DOORS = ["optest", "pytest"]


@pytest.mark.parametrize("door", DOORS)
def test_neither_the_number_of_workers_nor_the_loss_of_one_changes_the_file(project, door):
    project.run(door, "alone.json")
    project.trap(SIGKILL.value, 20)
    run = project.run(door, "two.json", "-n", "2")
    assert (run.code, (project.folder / "trap").exists()) == (0, False), run.output
    assert (project.folder / "two.json").read_text() == (project.folder / "alone.json").read_text()


def test_with_ops_enough_each_stays_on_one_of_xdists_workers_and_survives_its_loss(project):
    spec = (project.folder / "specs/a.yaml").read_text().replace(", float16", "")
    project.write({f"specs/{op}.yaml": spec for op in "abcdefgh"})
    project.trap(SIGKILL.value, 20)
    run = project.pytest("generated_tests", "-n", "2", "-vv", "--optest-level=quick", "--optest-json=out.json")
    assert (run.code, "RERUN" in run.output) == (0, True), run.output
    placed = set(re.findall(r"\[(gw\d)\].* PASSED generated_tests/test_(\w)\.py", run.output))
    assert len(placed) <= 8 + 1 and {op for _, op in placed} == set("abcdefgh")
    assert project.read("out.json")["planned"] == len(project.read("out.json")["results"])


def test_a_test_that_kills_every_worker_is_no_verdict(project):
    project.trap(SIGKILL.value, 0, "always")
    run = project.pytest("-n", "1", "-k", "test_a.py and forward and float32")
    assert (run.code, "every worker that ran" in run.output) == (2, True), run.output


@pytest.mark.parametrize("door", DOORS)
def test_hundreds_of_crashes_are_all_counted(project, door):
    project.write({"crash": ""})
    run = project.run(door, "out.json", "-n", "2")
    found = project.read("out.json")
    assert (run.code, found["planned"]) == (1, len(found["results"])), run.output
    assert sum(each["status"] == "crashed" for each in found["results"]) > 200


@pytest.mark.parametrize("door", DOORS)
def test_workers_take_the_gpus_in_turn(project, door, monkeypatch):
    backend = project.folder / "numpy_backend.py"
    backend.write_text(backend.read_text().replace('"cpu"', '"cuda"'))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    run = project.run(door, "out.json", "-n", "2")
    assert (run.code, set(project.calls())) == (0, {"3", "5"}), run.output


def test_a_suite_that_is_planned_and_run_in_large_parts_gives_the_same_file(project):
    spec = (project.folder / "specs/a.yaml").read_text()
    project.write({f"specs/op{number}.yaml": spec for number in range(14)})
    few = "--level", "quick", "--check", "forward,layout"
    project.run("optest", "alone.json", *few)
    run = project.run("optest", "two.json", *few, "-n", "2")
    assert run.code == 0, run.output
    assert (project.folder / "two.json").read_text() == (project.folder / "alone.json").read_text()


def test_a_spec_that_cannot_be_planned_is_refused_alike_with_workers(project):
    spec = (project.folder / "specs/a.yaml").read_text()
    project.write({f"specs/op{number}.yaml": spec for number in range(8)})
    project.write({"specs/op3.yaml": spec + "cases: [{N: 100000000000}]"})
    alone, two = project.optest("run"), project.optest("run", "-n", "2")
    assert (two.code, two.output) == (2, alone.output)
    assert "op3.yaml" in two.output
