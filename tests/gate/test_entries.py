"""Which entries a run may write, and what the lock knows of the cases that had no value to judge."""

import json
import subprocess
import sys

import pytest

from optest.cli.main import main
from optest.gate.lock import held

PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", "--optest-json=results.json")
REFUSING = "{numpy: np.exp(x.astype(float)).astype(dtype) if N != 7 else 1 // 0}"


def entries(project):
    return {(each["op"], each["dtype"]): each for each in json.loads(project.lock.read_text())["entries"]}


@pytest.mark.parametrize("flags", [("--case", "7-normal"), ("--check", "forward")])
def test_part_of_an_entry_never_makes_a_new_lock(project, flags):
    project.lock.unlink()
    project.run(*flags)
    code, output = project.gate("--update")
    assert (code, "leaves out some of its cases" in output, project.lock.exists()) == (1, True, False), output


def test_runs_that_make_up_an_entry_between_them_are_taken(project):
    project.run("--check", "forward,layout")
    project.run("--check", "special_values,zero_size,execution", to="rest.json")
    assert (project.gate()[0], project.gate("rest.json")[0]) == (1, 0)


@pytest.mark.parametrize("flags", [("twin",), ("--dtype", "float32"), ("twin", "--kernel", "numpy")])
def test_a_run_that_chooses_writes_its_own_entries_and_removes_no_other(project, flags):
    before = entries(project)
    project.spec("twin")
    project.run(*flags)
    assert (project.gate()[0], project.gate("--update")[0]) == (1, 0)
    assert entries(project).items() >= before.items()
    assert entries(project)["twin", "float32"]["status"] == "supported"


@pytest.mark.parametrize(
    ("flags", "conftest", "narrowed"),
    [
        (["--ignore-glob=*_exp.py"], "", ["ops"]),
        ([], "collect_ignore = ['generated_tests/test_exp.py']", ["ops"]),
        (["-k", "float32"], "", ["dtypes"]),
        ([], "def pytest_collection_modifyitems(items): items[0].add_marker('skip')", ["cases"]),
    ],
)
def test_pytest_is_narrowed_by_what_it_ran(project, run_python, flags, conftest, narrowed):
    before = entries(project)
    project.spec("twin")
    project.write({"conftest.py": conftest})
    assert run_python(*PYTEST, *flags).code == 0
    assert json.loads((project.folder / "results.json").read_text())["narrowed"] == narrowed
    whole = narrowed != ["cases"]
    assert project.gate("--update")[0] == (not whole)
    assert (entries(project).items() >= before.items(), ("twin", "float32") in entries(project)) == (True, whole)


@pytest.mark.parametrize("dims", ["{N: [300, 7]}", "{N: [300, 7, 9, 33, 65]}"], ids=["alone", "among new cases"])
def test_a_passed_case_may_not_come_to_raise(project, dims):
    project.commit()
    project.spec(dims=dims, raises="N == 7", kernels=REFUSING)
    project.run()
    for flags in ([], ["--update", "--base", "HEAD"]):
        code, output = project.gate(*flags)
        assert (code, "must now raise an error" in output) == (1, True), output


def test_a_new_case_that_must_raise_is_an_improvement(project):
    project.spec(cases="[{N: 11, raises: true}]", kernels=REFUSING.replace("7", "11"))
    project.run()
    code, output = project.gate()
    assert (code, "cases were added" in output) == (0, True), output


def test_a_passed_case_may_not_come_to_be_skipped_though_another_takes_its_place(project):
    project.spec(dims="{N: [300, 7, 8]}", outputs="{out: {ignore: reference.hidden(x)}}")
    for length in (8, 7):
        project.gate("--update")
        project.write(
            {"reference.py": f"def hidden(x):\n    return (x != x) | (x == x) if x.size == {length} else x > 9"}
        )
        project.run()
    code, output = project.gate()
    assert (code, "what was judged is now skipped" in output) == (1, True), output


def test_from_a_subfolder_the_gate_has_the_suites_lock_and_ceilings(project, monkeypatch):
    (project.folder / "src").mkdir()
    monkeypatch.chdir(project.folder / "src")
    assert project.command("gate", "../results.json")[0] == 0
    with open(project.folder / "pyproject.toml", "a") as settings:
        settings.write("ceilings = {float16 = 1e-9}\n")
    for flags in ([], ["--update", "--lock", "own.lock"]):
        code, output = project.command("gate", "../results.json", *flags)
        assert (code, "over the ceiling" in output) == (1, True), output


@pytest.mark.parametrize("name", ["results.json", "specs/exp.yaml", "other.json"])
def test_an_update_replaces_nothing_but_a_lock(project, name):
    project.write({"other.json": '{"version": 1, "entries": [], "notes": "mine"}'})
    before = (project.folder / name).read_text()
    assert project.gate("--update", "--lock", name)[0] == 2
    assert (project.folder / name).read_text() == before


def test_an_update_reads_the_lock_only_once_another_is_done(project):
    project.spec("twin")
    project.run("twin")
    earlier = project.lock.read_text()
    project.lock.unlink()
    script = "import fcntl, sys; flock = fcntl.flock; fcntl.flock = lambda *a: (print(flush=True), flock(*a));"
    script += f"from {main.__module__} import main; sys.exit(main(['gate', 'results.json', '--update']))"
    with held(project.lock):
        waiting = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE)
        waiting.stdout.readline()
        project.lock.write_text(earlier)
    waiting.communicate()
    assert (waiting.returncode, {op for op, _ in entries(project)}) == (0, {"exp", "twin"})


def test_an_annotation_names_the_spec_from_the_top_of_the_repository(project, monkeypatch):
    project.spec(tolerance="{floor: 1}")
    project.run()
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.folder.parent))
    assert f"::error file={project.folder.name}/specs/exp.yaml,line=5," in project.gate()[1]
