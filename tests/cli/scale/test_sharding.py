import signal

import pytest

from optest.cli.main import main


@pytest.fixture
def command(project, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("optest.ops.specs.settings.backend_names", lambda: ("numpy",))
    return lambda *arguments: (main(list(arguments)), "".join(capsys.readouterr()))


def test_shards_of_either_door_make_up_the_whole_and_the_gate_counts_them(project, command):
    project.run("optest", "whole.json")
    assert project.run("optest", "1.json", "--shard=1/2").code == 0
    assert project.run("pytest", "2.json", "--shard=2/2").code == 0
    first, second, whole = (project.read(f"{name}.json")["results"] for name in (1, 2, "whole"))
    assert sorted(first + second, key=str) == sorted(whole, key=str)
    assert 0.7 < len(first) / len(second) < 1.4
    assert command("gate", "2.json", "1.json", "--update")[0] == 0
    lock = (project.folder / "precision.lock").read_text()
    assert command("gate", "whole.json", "--update", "--lock", "whole.lock")[0] == 0
    assert (project.folder / "whole.lock").read_text() == lock

    project.write({"widths.py": "WIDE = 'float64'"})
    project.run("optest", "later.json", "--shard=2/2")
    for files, cause in {
        ("1.json",): "Shard 2/2 is missing",
        ("1.json", "2.json", "1.json"): "Shard 1/2 is repeated",
        ("1.json", "later.json"): "shards of different runs: a kernel's source differs",
    }.items():
        for flags in ((), ("--update",)):
            code, output = command("gate", *files, *flags)
            assert (code, cause in output, "dropped" in output) == (1, True, False), output
    assert (project.folder / "precision.lock").read_text() == lock
    assert command("diff", "whole.json", "1.json") == (
        2,
        "optest: the runs have different cases: they are a whole run and shard 1/2\n",
    )


def test_an_empty_shard_does_not_pass_but_completes_the_set(project, command):
    flags = ("a", "--dtype=float32", "--check=forward")
    codes = [project.run("optest", f"{index}.json", *flags, f"--shard={index}/2").code for index in (1, 2)]
    assert (codes, project.read("2.json")["planned"]) == ([0, 2], 0)
    output = command("gate", "1.json", "2.json", "--update")[1]
    assert ("missing" in output, "leaves out some of its cases" in output) == (False, True), output


@pytest.mark.parametrize("text", ["0/2", "3/2", "2", "1/0", "a/b", "", "1/99999999999999"])
def test_a_wrong_shard_is_refused(command, text):
    code, output = command("run", f"--shard={text}")
    assert (code, "expected I/N" in output) == (2, True)
