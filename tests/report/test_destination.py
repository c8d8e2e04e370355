import json

import pytest

from optest.errors import OptestError
from optest.report.destination import claim, claim_early, is_outdated, require_results_path

RESULTS = json.dumps({"version": 1, "environment": {"seed": 0}, "planned": 0, "results": []})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("out.json", '{"version": 1, "entries": []}'),
        ("out.json", '{"name": "a package"}'),
        ("out.json", "int main() {}"),
        ("out.json.partial", "notes"),
        (".out.json.partial", "notes"),
        ("out.json.outdated", "notes"),
    ],
)
def test_another_file_is_never_replaced(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(OptestError, match="not a file of optest's results"):
        claim(tmp_path / "out.json")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(name, content)]


def test_nor_is_an_empty_source_behind_a_link(tmp_path):
    (tmp_path / "__init__.py").touch()
    (tmp_path / "out.json").symlink_to("__init__.py")
    with pytest.raises(OptestError, match="not a file of optest's results"):
        require_results_path(tmp_path / "out.json")


@pytest.mark.parametrize("content", [RESULTS, RESULTS[:45], json.dumps(json.loads(RESULTS), sort_keys=True)])
def test_earlier_results_are_outdated_until_others_take_their_place(tmp_path, content):
    path = tmp_path / "out.json"
    path.write_text(content)
    claim(path)
    assert (is_outdated(path), path.read_text()) == (True, content)
    path.write_text(RESULTS + "\n")
    assert not is_outdated(path)


@pytest.mark.parametrize(
    ("line", "outdated"), [("--json a --typo", True), ("--json=a", True), ("--json a -h", False), ("--json", False)]
)
def test_a_command_line_outdates_results_before_it_is_parsed(tmp_path, monkeypatch, line, outdated):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text(RESULTS)
    claim_early(line.split(), "--json")
    assert is_outdated(tmp_path / "a") == outdated


def test_both_commands_refuse_before_they_run(numpy_suite, run_optest, run_python):
    spec = "{inputs: {x: {shape: [N]}}, dtypes: [float32], reference: x, kernels: {numpy: x + 0}}"
    folder = numpy_suite({"specs/same.yaml": spec})
    runs = run_optest("run", "--json", "specs/same.yaml"), run_python("-m", "pytest", "--optest-json=specs/same.yaml")
    assert [(run.code, "passed" in run.output) for run in runs] == [(2, False)] * 2
    assert (folder / "specs/same.yaml").read_text() == spec
