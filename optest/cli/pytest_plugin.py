"""The pytest entry point. It loads the engine only where a run takes in a suite."""

import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

import pytest

from optest.errors import OptestError
from optest.ops.specs.discovery import configured_device, project_root, settings_file
from optest.report.destination import claim_early
from optest.systems import is_linux, require_linux

_SUITES = "optest-suites"


def pytest_addoption(parser: pytest.Parser) -> None:
    flag = parser.getgroup("optest").addoption
    flag("--optest-backend", action="append", default=[], metavar="NAME", help="default: a spec's own; may be repeated")
    flag("--optest-device", metavar="cpu|cuda", help="default: the GPU, if there is one")
    flag("--optest-seed", type=int, metavar="N")
    flag("--optest-json", type=Path, metavar="FILE", help="write every case's result here")
    flag("--optest-level", choices=("quick", "full"), help="quick is a part of the cases (default: full)")
    flag("--optest-shard", metavar="I/N", help="run the Ith of N parts, counting from 1")
    flag(
        "--optest-resume", action="store_true", help="keep the results that --optest-json's file has, and run the rest"
    )
    flag("--optest-no-known", action="store_true", help="ignore the known issues")
    flag("--optest-in-process", action="store_true", help="run kernels in pytest's process, for a debugger")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(args: list[str]) -> None:
    """A broken conftest.py or a wrong flag must not leave an earlier run's results for the gate."""
    if is_linux() and "PYTEST_XDIST_WORKER" not in os.environ:
        claim_early(args, "--optest-json")


def _suite_around(path: Path) -> Path | None:
    root = project_root(path)
    return root if root and os.path.lexists(root / "specs") and settings_file(root) else None


def _implied_suite(config: pytest.Config) -> Path | None:
    """That of a plain `pytest`, unless a folder inside the suite has pytest settings of its own."""
    here = config.invocation_params.dir
    if config.args_source == pytest.Config.ArgsSource.ARGS or not (root := _suite_around(here)):
        return None
    return None if root != here and config.inipath and root in config.inipath.parent.parents else root


def _suites_taken_in(config: pytest.Config) -> list[Path]:
    roots = [_implied_suite(config)]
    paths = [Path(os.path.realpath(config.invocation_params.dir / each.partition("::")[0])) for each in config.args]
    for path in paths:
        folder = next((each.parent for each in (path, *path.parents) if each.name == "generated_tests"), path)
        if os.path.isdir(folder / "specs") and _suite_around(folder) == folder:
            roots.append(folder)
    return list(dict.fromkeys(filter(None, roots)))


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> Generator[None, int, int]:
    """xdist counts the machine's cores, whatever room the container or the GPU has."""
    workers = yield
    if os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS") or not is_linux() or not (roots := _suites_taken_in(config)):
        return workers
    from optest.run.capacity import auto_workers

    return min(workers, auto_workers(config.option.optest_device or configured_device(roots[0])))


def _take_in(config: pytest.Config, roots: list[Path]) -> None:
    require_linux()
    from optest.run.capacity import thread_variables

    # xdist's workers would inherit the controller's variables, and take them for the user's.
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if hasattr(config, "workerinput") or not (config.getoption("numprocesses", 0) or config.getoption("tx", [])):
        os.environ.update(thread_variables(workers, os.environ))
    from optest.cli.pytest_suites import SuiteRun

    config.addinivalue_line("python_files", "generated_tests/test_*.py")  # whatever the project's own pattern
    config.pluginmanager.register(SuiteRun(config, roots), _SUITES)


def pytest_configure(config: pytest.Config) -> None:
    if root := _implied_suite(config):
        # `testpaths` may name only the hand-written tests.
        tests = root / "generated_tests"
        if not any(tests.is_relative_to(config.invocation_params.dir / argument) for argument in config.args):
            config.args.append(str(tests))
    roots = _suites_taken_in(config)
    if roots:
        try:
            _take_in(config, roots)
        except OptestError as error:
            raise pytest.UsageError(f"optest: {error}") from None
    elif flag := next((name for name in ("json", "shard") if config.getoption(f"optest_{name}")), None):
        raise pytest.UsageError(f"--optest-{flag}: this run takes in no folder with specs/ and [tool.optest]")


@pytest.fixture
def optest_cases(request: pytest.FixtureRequest) -> Iterator[Callable[[str, str, str, str], None]]:
    """For generated tests: runs the cases of one op, kernel, dtype and check."""
    folder = request.path.resolve().parent
    run = request.config.pluginmanager.get_plugin(_SUITES)
    if run is None or folder != run.folder:
        cause = "name that folder to pytest, or run pytest there; its pyproject.toml needs [tool.optest]"
        pytest.fail(f"optest: these tests belong to the suite in {folder.parent}: {cause}", pytrace=False)
    yield from run.serve(request.node)
