from signal import SIGINT, SIGKILL

import pytest


@pytest.mark.parametrize(("door", "flags"), [("optest", ()), ("pytest", ("-n", "1"))])
def test_after_a_kill_and_then_ctrl_c_only_the_rest_is_run_and_the_file_is_a_whole_runs(project, door, flags):
    project.run(door, "whole.json")
    every = len(project.calls())
    project.trap(SIGKILL.value, 40)
    assert project.run(door, "out.json").code == -SIGKILL
    with (project.folder / "out.json.partial").open("a") as journal:
        journal.write('{"id": "a line that was cut sh')
    project.trap(SIGINT.value, 40)
    assert project.run(door, "out.json", "--resume").code == {"optest": 130, "pytest": 2}[door]
    part = project.read("out.json")
    assert 0 < len(part["results"]) < part["planned"]
    project.calls()
    last = project.run(door, "out.json", "--resume", *flags)
    assert last.code == 0, last.output
    assert 0 < len(project.calls()) < every - len(part["results"]) / 2
    assert (project.folder / "out.json").read_text() == (project.folder / "whole.json").read_text()
    assert not list(project.folder.glob("*.partial"))


@pytest.mark.parametrize("door", ["optest", "pytest"])
def test_a_kept_failure_still_fails(project, door):
    project.write({"widths.py": "WIDE = 'int64'"})
    first = project.run(door, "out.json", "--resume", "--level=quick")
    assert (first.code, "there is no" in first.output, bool(project.calls())) == (1, True, True), first.output
    again = project.run(door, "out.json", "--resume", "--level=quick")
    assert (again.code, project.calls()) == (1, [])
    assert project.read("out.json")["narrowed"] == ["cases"]
    assert again.output.count("rerun: ") == first.output.count("rerun: ") > 0


def test_another_choice_is_refused_and_a_changed_kernel_is_run_again(project):
    flags = ("a", "--check=forward", "--resume")
    project.run("optest", "out.json", *flags)
    before = (project.folder / "out.json").read_text()
    for flag, cause in {"--seed=1": "the seed", "b": "the choice of cases"}.items():
        refused = project.run("optest", "out.json", flag, *flags)
        assert (refused.code, f"{cause} differs" in refused.output) == (2, True), refused.output
    assert (project.folder / "out.json").read_text() == before
    project.write({"widths.py": "WIDE = 'int64'"})
    changed = project.run("optest", "out.json", *flags)
    assert (changed.code, "a kernel's source has changed" in changed.output) == (1, True), changed.output
    (project.folder / "out.json").write_text(before[:-200])
    damaged = project.run("optest", "out.json", *flags)
    assert (damaged.code, "the results file is damaged" in damaged.output) == (2, True), damaged.output
    assert (project.folder / "out.json").read_text() == before[:-200]
    assert not list(project.folder.glob("*.partial"))
