import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from optest.ops.imports import LIBRARY

DOUBLE = """\
inputs: {x: {shape: [N]}}
dims: {N: {max: 9}}
dtypes: [float32]
reference: 2 * x
kernels:
  jax: x * 2
  numpy: x + x
"""
COUNT_WRITES = """
import os

replace = os.replace

def counted(source, target):
    with open("writes.log", "a") as log:
        print(os.path.basename(target), file=log)
    replace(source, target)

os.replace = counted
"""


@pytest.fixture
def run_pytest(run_python):
    return lambda *arguments, **where: run_python(
        "-m", "pytest", "-q", "-p", "no:hypothesispytest", "-p", "no:cacheprovider", *arguments, **where
    )


def outcomes(path):
    """What JUnit XML says of each test."""
    cases = ElementTree.parse(path).iter("testcase")
    return {case.get("name"): {child.tag for child in case} - {"properties"} for case in cases}


@pytest.mark.parametrize("flags", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_plain_pytest_generates_once_runs_and_lists_other_backends(numpy_suite, run_pytest, flags):
    suite = numpy_suite({"specs/double.yaml": DOUBLE, "conftest.py": COUNT_WRITES})
    run = run_pytest(*flags, "--optest-json=out.json", "--junitxml=out.xml")
    assert run.code == 0, run.output
    assert "the jax kernel: choose it with --optest-backend jax (double)" in run.output
    writes = (suite / "writes.log").read_text().split()
    assert (writes.count("test_double.py"), writes.count("out.json")) == (1, 1)
    document = json.loads((suite / "out.json").read_text())
    assert document["planned"] == len(document["results"]) > 50
    assert f"{document['planned']} cases: {document['planned']} passed\n" in run.output
    checks = ("forward", "special_values", "zero_size", "layout", "execution")
    due = {f"test_{check}[numpy-float32]": set() for check in checks}
    assert outcomes(suite / "out.xml") == due | {"test_large[numpy-float32]": {"skipped"}}  # `dims` forbid it


def test_a_failure_prints_a_command_that_reruns_it_from_the_same_folder(
    numpy_suite, make_suite, run_pytest, run_optest
):
    files = {"specs/double.yaml": DOUBLE.replace("x + x", "x * (2 if N < 9 else 3)"), "pyproject.toml": "[tool.optest]"}
    suite = numpy_suite({f"inner/{name}": text for name, text in files.items()})
    flags = ("--optest-backend=numpy", "--optest-seed=5", "--optest-json=out.json", "--junitxml=out.xml")
    run = run_pytest("inner", "-k", "forward", *flags)
    assert (run.code, outcomes(suite / "out.xml")) == (1, {"test_forward[numpy-float32]": {"failure"}}), run.output
    again = run_optest(*shlex.split(run.output.partition("rerun: optest ")[2].splitlines()[0]))
    (result,) = again.results
    assert (again.code, result in json.loads((suite / "out.json").read_text())["results"]) == (1, True)


def test_two_suites_in_one_run_are_refused(make_suite, run_pytest):
    files = {"specs/double.yaml": DOUBLE, "pyproject.toml": "[tool.optest]"}
    make_suite({f"{name}/{file}": text for name in "ab" for file, text in files.items()})
    run = run_pytest("a", "b")
    assert (run.code, "run a and b apart" in run.output) == (2, True), run.output


def test_the_projects_own_pytest_settings_do_not_hide_the_suite(numpy_suite, run_pytest):
    settings = "[pytest]\ntestpaths = tests\npython_files = *_test.py\n"
    numpy_suite({"specs/double.yaml": DOUBLE, "pytest.ini": settings, "tests/own_test.py": "def test_own(): pass"})
    output = run_pytest("--collect-only").output
    assert "own_test.py::test_own" in output
    assert "test_double.py::test_forward[numpy-float32]" in output


def test_elsewhere_it_does_nothing_and_imports_no_numpy(make_suite, run_pytest):
    test = "import sys\ndef test_light():\n    assert 'optest' in sys.modules and 'numpy' not in sys.modules"
    folder = make_suite({"specs/api.yaml": "openapi: 3", "pyproject.toml": "# [tool.optest]", "test_own.py": test})
    run = run_pytest(imported=[])
    assert (run.code, (folder / "generated_tests").exists()) == (0, False), run.output


def test_generated_tests_met_from_above_say_what_to_do(make_suite, run_pytest):
    make_suite({"inner/generated_tests/test_op.py": "def test_forward(optest_cases): pass"})
    run = run_pytest()
    assert run.code == 1
    assert "name that folder to pytest" in run.output


def test_a_wrong_spec_is_one_line_and_exit_2(numpy_suite, run_pytest):
    numpy_suite({"specs/double.yaml": DOUBLE.replace("dtypes", "dtype")})
    run = run_pytest()
    assert run.code == 2
    assert run.output.strip() == "Exit: optest: specs/double.yaml:3: unknown key 'dtype'; did you mean 'dtypes'?"


@pytest.mark.parametrize(
    ("files", "flags", "cause"),
    [
        ({"specs/double.yaml": DOUBLE.replace("2 * x", "x[99]")}, (), "double.yaml:4: x[99] raised IndexError"),
        ({"specs/double.yaml": DOUBLE.replace("2 * x", "x[99]")}, ("-n", "1"), "double.yaml:4: x[99] raised"),
        ({"specs/double.yaml": DOUBLE, "numpy_backend.py": "import a_framework"}, (), "a_framework is not installed"),
    ],
    ids=["reference", "xdist", "framework"],
)
def test_no_verdict_is_an_error_and_exit_2(numpy_suite, run_pytest, files, flags, cause):
    suite = numpy_suite(files)
    run = run_pytest(*flags, "--junitxml=out.xml")
    assert (run.code, cause in run.output, "Traceback" in run.output) == (2, True, False), run.output
    assert set().union(*outcomes(suite / "out.xml").values()) == {"error", "skipped"}


@pytest.mark.parametrize("cut", ["kernels", "  numpy"], ids=["no kernel", "another backend's"])
def test_a_suite_that_ran_no_kernel_does_not_pass(numpy_suite, run_pytest, cut):
    numpy_suite({"specs/double.yaml": DOUBLE.partition(cut)[0], "test_own.py": "def test_own(): pass"})
    run = run_pytest()
    assert (run.code, "no verdict" in run.output) == (2, True), run.output


@pytest.mark.skipif(Path(__file__).parents[2] != LIBRARY, reason="optest is not installed from this checkout")
def test_at_the_root_the_library_and_our_own_tests_are_apart(run_pytest):
    def folders(*arguments):
        lines = run_pytest("--collect-only", *arguments, cwd=LIBRARY).output.splitlines()
        return {line.partition("/")[0] for line in lines if "::" in line}

    assert folders("--ignore-glob=generated_tests/test_[b-z]*.py") == {"generated_tests"}
    assert folders("tests/report/html") == {"tests"}


def test_one_generated_file_can_be_named_in_the_checkout(run_pytest):
    run = run_pytest("generated_tests/test_relu.py", "-k", "float32 and zero_size", cwd=LIBRARY)
    assert run.code == 0, run.output
    assert "1 passed" in run.output
