import json
import os
import shutil
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

import optest
from optest.cli.main import main
from optest.ops.specs.schema import schema
from optest.ops.specs.suites import open_suite

SPEC = "inputs: {x: {shape: any}}\ndtypes: [float32]\nreference: x\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """command("new", "op") runs it in this process, and gives the exit status and all that was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(os, "environ", {**os.environ})
    return lambda *arguments: (main(arguments), "".join(capsys.readouterr()))


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_an_empty_folder_becomes_a_suite_that_pytest_passes(command, run_python, tmp_path):
    code, output = command("new", "my_op")
    assert code == 0 and "optest run my_op, or pytest" in output and "extends" not in output
    assert "generated_tests/" in (tmp_path / ".gitignore").read_text().split()
    finished = run_python("-m", "pytest")
    assert finished.code == 0 and "24 passed" in finished.output, finished.output


@pytest.mark.parametrize("backend", ["paddle", "jax", "c"])
def test_the_kernel_is_for_the_suites_backend(command, make_suite, run_optest, tmp_path, backend):
    if backend != "c" and not find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    make_suite({"pyproject.toml": f'[tool.optest]\nbackends = ["{backend}"]\n'})
    assert command("new", "my_op")[0] == 0
    run = run_optest(
        "run",
        "--dtype",
        "float32",
        "--check",
        "forward,gradient",
        "--where",
        "values == 'x8' and size < 20",
        env={"XDG_CACHE_HOME": str(tmp_path)},
    )
    assert run.code == 0, run.output
    passed = {(each["backend"], each["check"]) for each in run.results if each["status"] == "passed"}
    assert passed >= {(backend, "forward"), (backend, "gradient")}


def test_with_no_framework_the_kernel_is_in_c(command, monkeypatch):
    monkeypatch.setattr("optest.cli.new_command.find_spec", lambda name: None)
    assert command("new", "my_op")[0] == 0
    assert open_suite(None).load("my_op").backends == ("c",)


def test_another_backend_in_the_settings_is_overridden_in_the_next_step(command, make_suite, monkeypatch):
    monkeypatch.setattr("optest.cli.new_command.find_spec", lambda name: name == "torch")
    make_suite({"pyproject.toml": '[tool.optest]\nbackends = ["jax"]\n'})
    output = command("new", "my_op")[1]
    assert "optest run my_op --backend torch, or pytest --optest-backend=torch" in output


def test_in_a_checkout_the_kernel_joins_the_librarys_bindings(run_python, tmp_path):
    shutil.copytree(Path(optest.__file__).parent, tmp_path / "optest")
    assert "wrote bindings/torch/my_op.py" in run_python("-m", "optest", "new", "my_op").output
    assert run_python("-m", "optest", "run", "--case", "3x5-normal").code == 0


@pytest.mark.parametrize(
    ("name", "op", "arguments"), [("softmax", "softmax", "x, axis"), ("elementwise_add", "add", "x, y")]
)
def test_a_built_in_name_is_offered_extends(command, name, op, arguments):
    code, output = command("new", name)
    assert code == 0 and f"  extends: {op}\n" in output and output.endswith(f": {arguments}\n")


@pytest.mark.parametrize(
    "name",
    [
        "",
        "class",
        "None",
        "a/b",
        "../op",
        "op.yaml",
        "my-op",
        "2x",
        "__init__",
        "\ufb01",
        "op\n",
        "{{7}}",
        "a" * 300,
        "np",
        "torch",
        "test",
        "test_op",
        "conftest",
    ],
)
def test_a_name_that_cannot_work_is_refused(command, tmp_path, name):
    code, output = command("new", name)
    assert (code, output.count("\n"), contents(tmp_path)) == (2, 1, {})


@pytest.mark.parametrize(
    "files",
    [
        {"specs/op.yaml": "mine"},
        {"specs/family/op.yml": "mine"},
        {"specs/other.yaml": SPEC + "aliases: [op]"},
        {"reference/op.py": "mine"},
        {"reference/op/__init__.py": "mine"},
        {"reference.py": "mine"},
        {"reference": "a file, met only after the spec is written"},
        {"op_kernel.py": "mine"},
        {"op_kernel/__init__.py": "mine"},
        {"specs": "a file"},
        {"pyproject.toml": "[project\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_with_something_in_the_way_nothing_changes(command, make_suite, files):
    before = contents(folder := make_suite(files))
    code, output = command("new", "op")
    assert (code, output.count("\n"), contents(folder)) == (2, 1, before)


def test_an_installed_module_is_not_shadowed(command, make_suite, monkeypatch, tmp_path_factory):
    monkeypatch.syspath_prepend(make_suite({"fast_kernel.py": ""}, tmp_path_factory.mktemp("installed")))
    assert command("new", "fast") == (
        2,
        "optest: fast_kernel.py would shadow an installed module; choose another name\n",
    )


def test_a_second_op_adds_only_its_own_files(command, make_suite, tmp_path):
    command("new", "first")
    before = contents(make_suite({".gitignore": "mine", "specs/half_edited.yaml": "inputs: ["}))
    assert command("new", "second")[0] == 0
    after = contents(tmp_path)
    assert after.keys() - before.keys() == {"specs/second.yaml", "reference/second.py", "second_kernel.py"}
    assert before.items() <= after.items()


@pytest.mark.parametrize(
    "text",
    [
        "",
        '[project]\nname = "zoë"  # no newline at the end',
        '\ufeff[project]\r\nname = "a"\r\n',
        "# [tool.optest]\n[tool.ruff]\nline-length = 99\n",
        "[tool.optest.ceilings]\nfloat16 = 1e-3\n",
    ],
)
def test_an_existing_pyproject_gains_the_table_and_loses_nothing(command, make_suite, text):
    path = make_suite({"pyproject.toml": text.encode()}) / "pyproject.toml"
    assert "added [tool.optest] to pyproject.toml" in command("new", "op")[1]
    after, expected = path.read_bytes().decode(), tomllib.loads(text.lstrip("\ufeff"))
    expected.setdefault("tool", {}).setdefault("optest", {})
    assert after.startswith(text) and tomllib.loads(after.lstrip("\ufeff")) == expected
    assert after.count("\r\n") == after.count("\n") * ("\r" in text)


@pytest.mark.parametrize(
    ("text", "for_pytest"),
    [("[ tool.optest ]\nseed = 1\n", True), ("tool = {ruff = {}}\n", False), ("[tool]\noptest.seed = 1\n", True)],
)
def test_a_pyproject_that_cannot_take_the_header_is_left_alone(command, make_suite, text, for_pytest):
    path = make_suite({"pyproject.toml": text}) / "pyproject.toml"
    code, output = command("new", "op")
    assert (code, path.read_text(), "pytest will not run it" not in output) == (0, text, for_pytest)


@pytest.mark.parametrize(
    ("given", "spec", "root", "step"),
    [
        (".", "specs/op.yaml", ".", "optest run op, or pytest\n"),
        ("specs/norms", "specs/norms/op.yaml", ".", "optest run op, or pytest\n"),
        ("a/b/specs", "a/b/specs/op.yaml", "a/b", "optest run op --specs a/b/specs, or pytest a/b\n"),
        ("my ops", "my ops/specs/op.yaml", "my ops", "optest run op --specs 'my ops/specs', or pytest 'my ops'\n"),
        ("old", "old/op.yaml", ".", "optest run op --specs old\n"),
    ],
)
def test_specs_names_the_folder(command, make_suite, given, spec, root, step):
    folder = make_suite({"old/other.yaml": SPEC})
    assert step in command("new", "op", "--specs", given)[1]
    assert (folder / root / "reference/op.py").is_file()
    named = (folder / spec).read_text().splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    assert json.loads(((folder / spec).parent / named).read_text()) == schema()


@pytest.mark.parametrize("folder", ["specs", "src"])
def test_from_a_subfolder_it_adds_to_the_suite(command, make_suite, monkeypatch, folder):
    root = make_suite({"specs/other.yaml": SPEC, "pyproject.toml": "", "src/a.c": ""})
    monkeypatch.chdir(root / folder)
    assert command("new", "op")[0] == 0
    assert (root / "specs/op.yaml").is_file() and not (root / folder / "specs").exists()


def test_a_name_in_another_script_gives_a_sound_spec(command, tmp_path):
    assert command("new", "卷积")[0] == 0
    assert command("lint") == (0, "1 spec, 0 problems\n")


def test_generate_keeps_the_schema_up_to_date_where_it_is_used(command, make_suite):
    path = make_suite({"specs/op.yaml": SPEC}) / "specs/optest.schema.json"
    assert (command("generate")[0], path.exists()) == (0, False)
    for files in ({"specs/op.yaml": f"# yaml-language-server: $schema={path.name}\n{SPEC}"}, {path: "{}"}):
        make_suite(files)
        assert "wrote specs/optest.schema.json" in command("generate")[1]
        assert json.loads(path.read_text()) == schema()
        assert "wrote" not in command("generate")[1]
