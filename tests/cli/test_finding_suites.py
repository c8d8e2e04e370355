"""pytest runs the specs wherever the command line would."""

import pytest

WRONG = """\
inputs: {x: {shape: [N]}}
dims: {N: {max: 3}}
dtypes: [float32]
reference: 2 * x
kernels: {numpy: 3 * x}
"""
FILES = {"specs/double.yaml": WRONG, "tests/test_own.py": "def test_own(): assert True"}
PYTEST = ("-m", "pytest", "-q", "-p", "no:hypothesispytest", "-p", "no:cacheprovider")


@pytest.mark.parametrize(
    ("folder", "settings", "flags"),
    [
        (".", "[tool.optest.ceilings]\nfloat16 = 1e-3", ()),
        ("tests", "[tool]\noptest.seed = 0", ()),
        ("tests", "[tool.optest]", ("-n", "1")),
    ],
)
def test_plain_pytest_runs_the_specs(numpy_suite, run_python, monkeypatch, folder, settings, flags):
    root = numpy_suite({**FILES, "pyproject.toml": settings})
    monkeypatch.setenv("PYTHONPATH", str(root))  # for the backend
    run = run_python(*PYTEST, *flags, "-k", "forward or own", cwd=root / folder)
    assert run.code == 1 and "1 failed, 1 passed" in run.output, run.output


def test_broken_settings_stop_pytest(numpy_suite, run_python):
    numpy_suite({**FILES, "pyproject.toml": "[tool.optest", "pytest.ini": "[pytest]"})
    run = run_python(*PYTEST, "-c", "pytest.ini")
    assert run.code == 2 and "pyproject.toml:1: cannot read it" in run.output, run.output
