"""An output takes the place of nothing but an empty file or an unedited output of its kind."""

import pytest

from optest.cli.main import main
from optest.report.destination import is_outdated
from optest.run.replay.recorded_lines import is_own_recording, recording_text

WRONG = "inputs: {x: {shape: [N]}}\ndims: {N: {max: 3}}\ndtypes: [float32]\nreference: 2 * x\nkernels: {numpy: 3 * x}\n"
CALLS = [{"call": "torch.relu", "args": {}, "count": count} for count in (1, 2, 3)]


def test_a_report_replaces_only_an_unedited_one(numpy_suite, run_optest, monkeypatch):
    monkeypatch.chdir(root := numpy_suite({"specs/op.yaml": WRONG}))
    run_optest("run", "--check", "forward", "--json", "results.json")
    for flag, path in {"--html": root / "report.html", "--markdown": root / "report.md"}.items():
        path.touch()
        assert main(["report", "results.json", flag, str(path)]) == 0
        own = path.read_text()
        unsealed = own[: own.rindex("<!--")]
        others = (
            own + "notes\n",
            own.replace("failed", "passed"),
            unsealed + "notes\n",
            "## Test results\nmine",
            WRONG,
        )
        for text in (own, own.replace("\n", "\r\n"), unsealed, *others):
            path.write_text(text)
            code = main(["report", "results.json", flag, str(path)])
            assert (code, path.read_text()) == ((2, text) if text in others else (0, own))


def test_record_refuses_a_source_before_it_runs_the_program(make_suite, run_optest):
    root = make_suite({"train.py": "mine"})
    run = run_optest("record", "-o", "train.py", "--", "touch", "ran")
    assert (run.code, (root / "train.py").read_text(), (root / "ran").exists()) == (2, "mine", False)


@pytest.mark.parametrize("at", range(4))
def test_an_edited_recording_is_known(at):
    lines = recording_text(CALLS).splitlines(keepends=True)
    assert is_own_recording("".join(lines))
    for edit in ([], [lines[at].replace('": ', '": 1', 1)], [lines[at], "# mine\n"], [lines[at]] * 2):
        assert not is_own_recording("".join([*lines[:at], *edit, *lines[at + 1 :]]))


def test_an_edited_schema_stays(make_suite, monkeypatch):
    monkeypatch.chdir(root := make_suite({"specs/op.yaml": "# optest.schema.json\nextends: relu\n"}))
    assert main(["generate"]) == 0
    path = root / "specs/optest.schema.json"
    path.write_text(edited := path.read_text().replace("optest spec", "my spec"))
    assert (main(["generate"]), path.read_text()) == (2, edited)


def test_a_reproducer_replaces_no_other_script(make_suite, run_optest):
    spec = WRONG.replace("{numpy: 3 * x}", "\n  c: {source: k.c, forward: 'k(x, out, x.size)'}")
    source = "void k(const float* x, float* out, long n) { while (n--) out[n] = 3 * x[n]; }"
    root = make_suite({"specs/卷积.yaml": spec, "k.c": source})
    command = ("run", "--case", "3-normal", "--reproduce", "bugs")
    run_optest(*command)
    (path,) = (root / "bugs").iterdir()
    assert path.name.startswith("卷积_")
    path.write_text(edited := path.read_text() + "# my notes\n")
    for _ in range(2):
        assert f"{path.stem}_2.py" in run_optest(*command).output
    assert (path.read_text(), len(list(path.parent.iterdir()))) == (edited, 2)


def test_replays_results_replace_no_source(make_suite, run_optest):
    root = make_suite({"calls.jsonl": recording_text(CALLS), "kernel.c": "mine"})
    run = run_optest("replay", "calls.jsonl", "--json", "kernel.c")
    assert (run.code, (root / "kernel.c").read_text()) == (2, "mine")
    assert "cannot write kernel.c" in run.output


@pytest.mark.parametrize("command", [("optest", "run", "--json"), ("pytest", "--optest-json")])
def test_a_run_with_a_wrong_flag_outdates_the_results(make_suite, run_python, command):
    root = make_suite({"results.json": '{"version": 1, "environment": {}, "planned": 0, "results": []}'})
    assert run_python("-m", *command, "results.json", "--no-such-flag").code
    assert is_outdated(root / "results.json")
